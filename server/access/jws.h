// A token's compact form and its signature, as in RFC 7515 and RFC 7518.
//
// libjwt cannot do this job. It checks a signature only while it decodes, and its decoding refuses any `typ` but JWT,
// and any integer past 64 bits in any claim.
#ifndef OA_ACCESS_JWS_H
#define OA_ACCESS_JWS_H

#include "common/secrets.h"

#include <jansson.h>
#include <openssl/evp.h>

typedef enum oad_algorithm { OAD_HS256, OAD_RS256, OAD_ES256, OAD_ALGORITHM_COUNT } oad_algorithm;

// A part of a token, decoded.
typedef struct oad_jws_part {
    unsigned char bytes[OA_TOKEN_BYTES_MAX * 3 / 4];
    size_t size;
} oad_jws_part;

typedef struct oad_jws {
    oad_algorithm algorithm; // That its header names.
    const char *token;
    size_t signed_size; // The signature covers so much of the token.
    oad_jws_part claims, signature;
} oad_jws;

// NULL, or what is wrong with the token, which must outlive `jws`. Nothing has been verified yet.
const char *oad_jws_read(oad_jws *jws, const char *token);

// The key must be one for the token's algorithm.
bool oad_jws_is_signed_by(const oad_jws *jws, EVP_PKEY *key);

// To be released. NULL unless the part is a JSON object. Its numbers are all reals, and its strings may hold NULs.
json_t *oad_jws_object(const oad_jws_part *part);

// NULL unless the value, which may be NULL, is a string without a NUL in it.
const char *oad_jws_text(const json_t *value);

#endif
