#include "access/jws.h"

#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/sha.h>
#include <string.h>

enum { P256_BYTES = 32, P256_DER_BYTES_MAX = 72 };

static const char *const algorithm_names[OAD_ALGORITHM_COUNT] = {"HS256", "RS256", "ES256"};

// Decodes base64url up to `end`, and moves `*text` past that. The spare bits must be 0, so a token has one spelling.
static bool read_part(const char **text, char end, oad_jws_part *part) {
    static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    unsigned bits = 0;
    unsigned bit_count = 0;
    part->size = 0;
    for (size_t length = strspn(*text, alphabet); length > 0; length--) {
        bits = bits << 6 | (unsigned)(strchr(alphabet, *(*text)++) - alphabet);
        bit_count += 6;
        if (bit_count >= 8) {
            bit_count -= 8;
            part->bytes[part->size++] = (unsigned char)(bits >> bit_count);
            bits &= (1U << bit_count) - 1;
        }
    }
    return *(*text)++ == end && bits == 0 && bit_count < 6;
}

json_t *oad_jws_object(const oad_jws_part *part) {
    json_t *value = json_loadb((const char *)part->bytes, part->size, JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, NULL);
    if (!json_is_object(value)) {
        json_decref(value);
        return NULL;
    }
    return value;
}

const char *oad_jws_text(const json_t *value) {
    const char *text = json_string_value(value);
    return text != NULL && strlen(text) == json_string_length(value) ? text : NULL;
}

static const char *read_header(oad_jws *jws, const json_t *header) {
    if (header == NULL) {
        return "the token's header is not a JSON object";
    }
    if (json_object_get(header, "crit") != NULL) {
        return "the token's `crit` asks for extensions, and this daemon knows none";
    }
    const char *name = oad_jws_text(json_object_get(header, "alg"));
    for (jws->algorithm = 0; name != NULL && jws->algorithm < OAD_ALGORITHM_COUNT; jws->algorithm++) {
        if (strcmp(name, algorithm_names[jws->algorithm]) == 0) {
            return NULL;
        }
    }
    return "the token's `alg` must be HS256, RS256 or ES256";
}

const char *oad_jws_read(oad_jws *jws, const char *token) {
    if (strlen(token) > OA_TOKEN_BYTES_MAX) {
        return "a token may have at most 3000 bytes";
    }
    oad_jws_part header;
    const char *rest = token;
    if (!read_part(&rest, '.', &header) || !read_part(&rest, '.', &jws->claims) ||
        !read_part(&rest, '\0', &jws->signature)) {
        return "the token must be a JWT: three parts in base64url without padding, with dots between them";
    }
    jws->token = token;
    jws->signed_size = (size_t)(strrchr(token, '.') - token);
    json_t *object = oad_jws_object(&header);
    const char *fault = read_header(jws, object);
    json_decref(object);
    return fault;
}

static bool has_mac(const oad_jws *jws, EVP_MD_CTX *context, EVP_PKEY *secret) {
    unsigned char mac[SHA256_DIGEST_LENGTH];
    size_t size = sizeof mac;
    return jws->signature.size == sizeof mac && EVP_DigestSignInit(context, NULL, EVP_sha256(), NULL, secret) == 1 &&
           EVP_DigestSign(context, mac, &size, (const unsigned char *)jws->token, jws->signed_size) == 1 &&
           CRYPTO_memcmp(mac, jws->signature.bytes, sizeof mac) == 0;
}

static bool verify(const oad_jws *jws, EVP_MD_CTX *context, EVP_PKEY *key, const unsigned char *signature,
                   size_t size) {
    return EVP_DigestVerifyInit(context, NULL, EVP_sha256(), NULL, key) == 1 &&
           EVP_DigestVerify(context, signature, size, (const unsigned char *)jws->token, jws->signed_size) == 1;
}

// A token has the two numbers side by side, and OpenSSL takes them in DER.
static bool verify_pair(const oad_jws *jws, EVP_MD_CTX *context, EVP_PKEY *key) {
    if (jws->signature.size != (size_t)2 * P256_BYTES) {
        return false;
    }
    unsigned char der[P256_DER_BYTES_MAX];
    int size = 0;
    ECDSA_SIG *pair = ECDSA_SIG_new();
    BIGNUM *r = BN_bin2bn(jws->signature.bytes, P256_BYTES, NULL);
    BIGNUM *s = BN_bin2bn(jws->signature.bytes + P256_BYTES, P256_BYTES, NULL);
    if (pair != NULL && ECDSA_SIG_set0(pair, r, s) == 1) {
        size = i2d_ECDSA_SIG(pair, &(unsigned char *){der});
    } else {
        BN_free(r);
        BN_free(s);
    }
    ECDSA_SIG_free(pair);
    return size > 0 && verify(jws, context, key, der, (size_t)size);
}

bool oad_jws_is_signed_by(const oad_jws *jws, EVP_PKEY *key) {
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    bool is_signed = false;
    if (context != NULL) {
        is_signed = jws->algorithm == OAD_HS256 ? has_mac(jws, context, key)
                    : jws->algorithm == OAD_ES256
                        ? verify_pair(jws, context, key)
                        : verify(jws, context, key, jws->signature.bytes, jws->signature.size);
    }
    EVP_MD_CTX_free(context);
    ERR_clear_error();
    return is_signed;
}
