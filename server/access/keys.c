#include "access/keys.h"

#include <errno.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/sha.h>
#include <string.h>

enum { RSA_BITS_MIN = 2048 };

static void add(oad_key_set *set, EVP_PKEY *key, oad_algorithm algorithm, const unsigned char *bytes, size_t size) {
    unsigned char digest[SHA256_DIGEST_LENGTH] = {0};
    SHA256(bytes, size, digest);
    oad_trusted_key *added = &set->items[set->count++];
    *added = (oad_trusted_key){.key = key, .algorithm = algorithm};
    memcpy(&added->fingerprint, digest, sizeof added->fingerprint);
}

bool oad_key_set_read_secrets(oad_key_set *set, const char *path, char *cause, size_t cause_size) {
    oa_keys secrets;
    bool is_read = oa_secrets_read(path, &secrets, cause, cause_size);
    for (size_t i = 0; is_read && i < secrets.count; i++) {
        const oa_key *secret = &secrets.items[i];
        EVP_PKEY *key = EVP_PKEY_new_raw_private_key(EVP_PKEY_HMAC, NULL, secret->bytes, secret->size);
        is_read = key != NULL;
        if (is_read) {
            add(set, key, OAD_HS256, secret->bytes, secret->size);
        } else {
            snprintf(cause, cause_size, "has a secret for which there is no memory");
        }
    }
    OPENSSL_cleanse(&secrets, sizeof secrets);
    return is_read;
}

static oad_algorithm algorithm_for(const EVP_PKEY *key) {
    char curve[32] = "";
    if (EVP_PKEY_is_a(key, "RSA") && EVP_PKEY_get_bits(key) >= RSA_BITS_MIN) {
        return OAD_RS256;
    }
    EVP_PKEY_get_group_name(key, curve, sizeof curve, NULL);
    return strcmp(curve, "prime256v1") == 0 ? OAD_ES256 : OAD_ALGORITHM_COUNT;
}

// NULL, or what is wrong with the file.
static const char *add_public(oad_key_set *set, const unsigned char *der, long der_size) {
    if (set->count == OA_KEYS_MAX) {
        return "has more than 8 keys";
    }
    EVP_PKEY *key = d2i_PUBKEY(NULL, &(const unsigned char *){der}, der_size);
    oad_algorithm algorithm = key != NULL ? algorithm_for(key) : OAD_ALGORITHM_COUNT;
    if (algorithm == OAD_ALGORITHM_COUNT) {
        EVP_PKEY_free(key);
        return "may hold only PUBLIC KEY blocks, for RSA of 2048 bits or more or for the curve P-256";
    }
    add(set, key, algorithm, der, (size_t)der_size);
    return NULL;
}

bool oad_key_set_read_public(oad_key_set *set, const char *path, char *cause, size_t cause_size) {
    FILE *file = fopen(path, "re");
    if (file == NULL) {
        snprintf(cause, cause_size, "cannot be read: %s", strerror(errno));
        return false;
    }
    const char *fault = NULL;
    char *name;
    char *header;
    unsigned char *der;
    long der_size;
    ERR_clear_error();
    while (fault == NULL && PEM_read(file, &name, &header, &der, &der_size)) {
        fault = add_public(set, der, der_size);
        OPENSSL_free(name);
        OPENSSL_free(header);
        OPENSSL_clear_free(der, (size_t)der_size);
    }
    fclose(file);
    bool is_whole = ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE;
    if (fault == NULL && (!is_whole || set->count == 0)) {
        fault = "must hold one or more whole public keys, in PEM";
    }
    ERR_clear_error();
    snprintf(cause, cause_size, "%s", fault != NULL ? fault : "");
    return fault == NULL;
}

void oad_key_set_release(oad_key_set *set) {
    while (set->count > 0) {
        EVP_PKEY_free(set->items[--set->count].key);
    }
}
