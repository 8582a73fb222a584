// The keys in one of the daemon's files.
#ifndef OA_ACCESS_KEYS_H
#define OA_ACCESS_KEYS_H

#include "access/jws.h"

#include <stdint.h>

typedef struct oa_trusted_key {
    EVP_PKEY *key;
    oa_algorithm algorithm; // It is used with no other, whatever a token asks for.
    uint64_t fingerprint;   // The same each time that it is read.
} oa_trusted_key;

typedef struct oa_key_set {
    oa_trusted_key items[OA_KEYS_MAX];
    size_t count;
} oa_key_set;

// Each fills an empty set, which is to be released either way. On failure, `cause` is like "has no secret".
bool oa_key_set_read_secrets(oa_key_set *set, const char *path, char *cause, size_t cause_size);
bool oa_key_set_read_public(oa_key_set *set, const char *path, char *cause, size_t cause_size);

void oa_key_set_release(oa_key_set *set);

#endif
