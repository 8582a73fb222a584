// A token's compact form and its signature, as in RFC 7515 and RFC 7518.
//
// libjwt cannot do this job. It checks a signature only while it decodes, and its decoding refuses any `typ` but JWT,
// and any integer past 64 bits in any claim.
#ifndef OA_ACCESS_JWS_H
#define OA_ACCESS_JWS_H

#include "common/secrets.h"

#include <jansson.h>
#include <openssl/evp.h>

typedef enum oa_algorithm { OA_HS256, OA_RS256, OA_ES256, OA_ALGORITHM_COUNT } oa_algorithm;

// A part of a token, decoded.
typedef struct oa_jws_part {
    unsigned char bytes[OA_TOKEN_BYTES_MAX * 3 / 4];
    size_t size;
} oa_jws_part;

typedef struct oa_jws {
    oa_algorithm algorithm; // That its header names.
    const char *token;
    size_t signed_size; // The signature covers so much of the token.
    oa_jws_part claims, signature;
} oa_jws;

// NULL, or what is wrong with the token, which must outlive `jws`. Nothing has been verified yet.
const char *oa_jws_read(oa_jws *jws, const char *token);

// The key must be one for the token's algorithm.
bool oa_jws_is_signed_by(const oa_jws *jws, EVP_PKEY *key);

// To be released. NULL unless the part is a JSON object. Its numbers are all reals, and its strings may hold NULs.
json_t *oa_jws_object(const oa_jws_part *part);

// NULL unless the value, which may be NULL, is a string without a NUL in it.
const char *oa_jws_text(const json_t *value);

#endif
