#include "access/verifier.h"

#include "access/keys.h"
#include "common/words.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

enum { SECRETS, PUBLIC_KEYS, FILE_COUNT };

typedef struct key_file {
    const char *flag;
    const char *path; // May be NULL.
    bool (*read)(oa_key_set *set, const char *path, char *cause, size_t cause_size);
    oa_key_set keys;
} key_file;

struct oa_verifier {
    const char *audience;
    pthread_rwlock_t lock; // For the keys.
    key_file files[FILE_COUNT];
};

// On failure it adds to `cause`.
static void reload_file(oa_verifier *verifier, key_file *file, char *cause, size_t cause_size) {
    char fault[160];
    oa_key_set keys = {0};
    if (file->read(&keys, file->path, fault, sizeof fault)) {
        pthread_rwlock_wrlock(&verifier->lock);
        oa_key_set_release(&file->keys);
        file->keys = keys;
        pthread_rwlock_unlock(&verifier->lock);
    } else {
        oa_append(cause, cause_size, "%s%s %s %s", cause[0] != '\0' ? "; " : "", file->flag, file->path, fault);
        oa_key_set_release(&keys);
    }
}

bool oa_verifier_reload(oa_verifier *verifier, char *cause, size_t cause_size) {
    cause[0] = '\0';
    for (key_file *file = verifier->files; file < verifier->files + FILE_COUNT; file++) {
        if (file->path != NULL) {
            reload_file(verifier, file, cause, cause_size);
        }
    }
    return cause[0] == '\0';
}

oa_verifier *oa_verifier_open(const oa_access_settings *settings, char *cause, size_t cause_size) {
    oa_verifier *verifier = malloc(sizeof *verifier);
    if (verifier == NULL) {
        snprintf(cause, cause_size, "there is no memory for the keys");
        return NULL;
    }
    *verifier = (oa_verifier){
        .audience = settings->audience,
        .files[SECRETS] = {"--auth-secret-file", settings->secret_file, .read = oa_key_set_read_secrets},
        .files[PUBLIC_KEYS] = {"--auth-public-key-file", settings->public_key_file, .read = oa_key_set_read_public},
    };
    pthread_rwlock_init(&verifier->lock, NULL);
    if (!oa_verifier_reload(verifier, cause, cause_size)) {
        oa_verifier_close(verifier);
        return NULL;
    }
    return verifier;
}

void oa_verifier_close(oa_verifier *verifier) {
    if (verifier != NULL) {
        pthread_rwlock_destroy(&verifier->lock);
        oa_key_set_release(&verifier->files[SECRETS].keys);
        oa_key_set_release(&verifier->files[PUBLIC_KEYS].keys);
        free(verifier);
    }
}

static bool find_signer(oa_verifier *verifier, const oa_jws *jws, uint64_t *fingerprint) {
    const oa_key_set *keys = &verifier->files[jws->algorithm == OA_HS256 ? SECRETS : PUBLIC_KEYS].keys;
    bool is_found = false;
    pthread_rwlock_rdlock(&verifier->lock);
    for (const oa_trusted_key *each = keys->items; !is_found && each < keys->items + keys->count; each++) {
        is_found = each->algorithm == jws->algorithm && oa_jws_is_signed_by(jws, each->key);
        *fingerprint = each->fingerprint;
    }
    pthread_rwlock_unlock(&verifier->lock);
    return is_found;
}

oa_verdict oa_verifier_check(oa_verifier *verifier, const char *token, oa_claims *claims, const char **cause) {
    oa_jws jws;
    *cause = token == NULL || token[0] == '\0' ? "this daemon needs a token" : oa_jws_read(&jws, token);
    if (*cause != NULL) {
        return OA_TOKEN_BAD;
    }
    uint64_t signer = 0;
    if (!find_signer(verifier, &jws, &signer)) {
        *cause = "none of this daemon's keys has signed the token";
        return OA_TOKEN_BAD;
    }
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    double unix_time_s = (double)now.tv_sec + (double)now.tv_nsec / 1e9;
    oa_verdict verdict = oa_claims_read(claims, &jws.claims, verifier->audience, unix_time_s, cause);
    claims->signer = signer;
    return verdict;
}

bool oa_verifier_has_revoked(oa_verifier *verifier, const oa_claims *claims) {
    if (verifier == NULL || claims == NULL) {
        return false;
    }
    bool has_signer = false;
    pthread_rwlock_rdlock(&verifier->lock);
    for (const key_file *file = verifier->files; file < verifier->files + FILE_COUNT; file++) {
        for (size_t i = 0; i < file->keys.count; i++) {
            has_signer |= file->keys.items[i].fingerprint == claims->signer;
        }
    }
    pthread_rwlock_unlock(&verifier->lock);
    return !has_signer;
}
