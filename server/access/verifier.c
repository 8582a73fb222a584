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
    bool (*read)(oad_key_set *set, const char *path, char *cause, size_t cause_size);
    oad_key_set keys;
} key_file;

struct oad_verifier {
    const char *audience;
    pthread_rwlock_t lock; // For the keys.
    key_file files[FILE_COUNT];
};

// On failure it adds to `cause`.
static void reload_file(oad_verifier *verifier, key_file *file, char *cause, size_t cause_size) {
    char fault[160];
    oad_key_set keys = {0};
    if (file->read(&keys, file->path, fault, sizeof fault)) {
        pthread_rwlock_wrlock(&verifier->lock);
        oad_key_set_release(&file->keys);
        file->keys = keys;
        pthread_rwlock_unlock(&verifier->lock);
    } else {
        oa_append(cause, cause_size, "%s%s %s %s", cause[0] != '\0' ? "; " : "", file->flag, file->path, fault);
        oad_key_set_release(&keys);
    }
}

bool oad_verifier_reload(oad_verifier *verifier, char *cause, size_t cause_size) {
    cause[0] = '\0';
    for (key_file *file = verifier->files; file < verifier->files + FILE_COUNT; file++) {
        if (file->path != NULL) {
            reload_file(verifier, file, cause, cause_size);
        }
    }
    return cause[0] == '\0';
}

oad_verifier *oad_verifier_open(const oad_access_settings *settings, char *cause, size_t cause_size) {
    oad_verifier *verifier = malloc(sizeof *verifier);
    if (verifier == NULL) {
        snprintf(cause, cause_size, "there is no memory for the keys");
        return NULL;
    }
    *verifier = (oad_verifier){
        .audience = settings->audience,
        .files[SECRETS] = {"--auth-secret-file", settings->secret_file, .read = oad_key_set_read_secrets},
        .files[PUBLIC_KEYS] = {"--auth-public-key-file", settings->public_key_file, .read = oad_key_set_read_public},
    };
    pthread_rwlock_init(&verifier->lock, NULL);
    if (!oad_verifier_reload(verifier, cause, cause_size)) {
        oad_verifier_close(verifier);
        return NULL;
    }
    return verifier;
}

void oad_verifier_close(oad_verifier *verifier) {
    if (verifier != NULL) {
        pthread_rwlock_destroy(&verifier->lock);
        oad_key_set_release(&verifier->files[SECRETS].keys);
        oad_key_set_release(&verifier->files[PUBLIC_KEYS].keys);
        free(verifier);
    }
}

static bool find_signer(oad_verifier *verifier, const oad_jws *jws, uint64_t *fingerprint) {
    const oad_key_set *keys = &verifier->files[jws->algorithm == OAD_HS256 ? SECRETS : PUBLIC_KEYS].keys;
    bool is_found = false;
    pthread_rwlock_rdlock(&verifier->lock);
    for (const oad_trusted_key *each = keys->items; !is_found && each < keys->items + keys->count; each++) {
        is_found = each->algorithm == jws->algorithm && oad_jws_is_signed_by(jws, each->key);
        *fingerprint = each->fingerprint;
    }
    pthread_rwlock_unlock(&verifier->lock);
    return is_found;
}

oad_verdict oad_verifier_check(oad_verifier *verifier, const char *token, oad_claims *claims, const char **cause) {
    oad_jws jws;
    *cause = token == NULL || token[0] == '\0' ? "this daemon needs a token" : oad_jws_read(&jws, token);
    if (*cause != NULL) {
        return OAD_TOKEN_BAD;
    }
    uint64_t signer = 0;
    if (!find_signer(verifier, &jws, &signer)) {
        *cause = "none of this daemon's keys has signed the token";
        return OAD_TOKEN_BAD;
    }
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    double unix_time_s = (double)now.tv_sec + (double)now.tv_nsec / 1e9;
    oad_verdict verdict = oad_claims_read(claims, &jws.claims, verifier->audience, unix_time_s, cause);
    claims->signer = signer;
    return verdict;
}

bool oad_verifier_has_revoked(oad_verifier *verifier, const oad_claims *claims) {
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
