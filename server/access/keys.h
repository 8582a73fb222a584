// The keys in one of the daemon's files.
#ifndef OA_ACCESS_KEYS_H
#define OA_ACCESS_KEYS_H

#include "access/jws.h"

#include <stdint.h>

typedef struct oad_trusted_key {
    EVP_PKEY *key;
    oad_algorithm algorithm; // It is used with no other, whatever a token asks for.
    uint64_t fingerprint;    // The same each time that it is read.
} oad_trusted_key;

typedef struct oad_key_set {
    oad_trusted_key items[OA_KEYS_MAX];
    size_t count;
} oad_key_set;

// Each fills an empty set, which is to be released either way. On failure, `cause` is like "has no secret".
bool oad_key_set_read_secrets(oad_key_set *set, const char *path, char *cause, size_t cause_size);
bool oad_key_set_read_public(oad_key_set *set, const char *path, char *cause, size_t cause_size);

void oad_key_set_release(oad_key_set *set);

#endif
