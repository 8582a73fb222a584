// The file of shared secrets with which tokens are signed. Nothing here puts a secret into a message.
#ifndef OA_COMMON_SECRETS_H
#define OA_COMMON_SECRETS_H

#include <stdbool.h>
#include <stddef.h>

#define OA_DEFAULT_AUDIENCE "overanim"

enum {
    OA_TOKEN_BYTES_MAX = 3000, // It must fit in a hello.
    OA_KEYS_MAX = 8,           // In one file.
    OA_SECRET_BYTES_MIN = 32,
    OA_KEY_BYTES_MAX = 2048,
};

typedef struct oa_key {
    unsigned char bytes[OA_KEY_BYTES_MAX];
    size_t size;
} oa_key;

typedef struct oa_keys {
    oa_key items[OA_KEYS_MAX];
    size_t count;
} oa_keys;

// A text file has a secret on each line that is not blank and does not start with `#`, without the spaces around it.
// Any other file is one secret. On failure, `cause` is like "has no secret".
bool oa_secrets_read(const char *path, oa_keys *secrets, char *cause, size_t cause_size);

#endif
