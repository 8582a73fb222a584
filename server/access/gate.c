#include "access/gate.h"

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

struct oa_gate {
    const char *audience;
    pthread_rwlock_t lock; // For the keys.
    key_file files[FILE_COUNT];
};

// On failure it adds to `cause`.
static void reload_file(oa_gate *gate, key_file *file, char *cause, size_t cause_size) {
    char fault[160];
    oa_key_set keys = {0};
    if (file->read(&keys, file->path, fault, sizeof fault)) {
        pthread_rwlock_wrlock(&gate->lock);
        oa_key_set_release(&file->keys);
        file->keys = keys;
        pthread_rwlock_unlock(&gate->lock);
    } else {
        oa_append(cause, cause_size, "%s%s %s %s", cause[0] != '\0' ? "; " : "", file->flag, file->path, fault);
        oa_key_set_release(&keys);
    }
}

bool oa_gate_reload(oa_gate *gate, char *cause, size_t cause_size) {
    cause[0] = '\0';
    for (key_file *file = gate->files; file < gate->files + FILE_COUNT; file++) {
        if (file->path != NULL) {
            reload_file(gate, file, cause, cause_size);
        }
    }
    return cause[0] == '\0';
}

oa_gate *oa_gate_open(const oa_access_settings *settings, char *cause, size_t cause_size) {
    oa_gate *gate = malloc(sizeof *gate);
    if (gate == NULL) {
        snprintf(cause, cause_size, "there is no memory for the keys");
        return NULL;
    }
    *gate = (oa_gate){
        .audience = settings->audience,
        .files[SECRETS] = {"--auth-secret-file", settings->secret_file, .read = oa_key_set_read_secrets},
        .files[PUBLIC_KEYS] = {"--auth-public-key-file", settings->public_key_file, .read = oa_key_set_read_public},
    };
    pthread_rwlock_init(&gate->lock, NULL);
    if (!oa_gate_reload(gate, cause, cause_size)) {
        oa_gate_close(gate);
        return NULL;
    }
    return gate;
}

void oa_gate_close(oa_gate *gate) {
    if (gate != NULL) {
        pthread_rwlock_destroy(&gate->lock);
        oa_key_set_release(&gate->files[SECRETS].keys);
        oa_key_set_release(&gate->files[PUBLIC_KEYS].keys);
        free(gate);
    }
}

static bool find_signer(oa_gate *gate, const oa_jws *jws, uint64_t *fingerprint) {
    const oa_key_set *keys = &gate->files[jws->algorithm == OA_HS256 ? SECRETS : PUBLIC_KEYS].keys;
    bool is_found = false;
    pthread_rwlock_rdlock(&gate->lock);
    for (const oa_trusted_key *each = keys->items; !is_found && each < keys->items + keys->count; each++) {
        is_found = each->algorithm == jws->algorithm && oa_jws_is_signed_by(jws, each->key);
        *fingerprint = each->fingerprint;
    }
    pthread_rwlock_unlock(&gate->lock);
    return is_found;
}

oa_verdict oa_gate_check(oa_gate *gate, const char *token, oa_pass *pass, const char **cause) {
    oa_jws jws;
    *cause = token == NULL || token[0] == '\0' ? "this daemon needs a token" : oa_jws_read(&jws, token);
    if (*cause != NULL) {
        return OA_TOKEN_BAD;
    }
    uint64_t signer = 0;
    if (!find_signer(gate, &jws, &signer)) {
        *cause = "none of this daemon's keys has signed the token";
        return OA_TOKEN_BAD;
    }
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    double unix_time_s = (double)now.tv_sec + (double)now.tv_nsec / 1e9;
    oa_verdict verdict = oa_pass_read(pass, &jws.claims, gate->audience, unix_time_s, cause);
    pass->signer = signer;
    return verdict;
}

bool oa_gate_has_revoked(oa_gate *gate, const oa_pass *pass) {
    if (gate == NULL || pass == NULL) {
        return false;
    }
    bool has_signer = false;
    pthread_rwlock_rdlock(&gate->lock);
    for (const key_file *file = gate->files; file < gate->files + FILE_COUNT; file++) {
        for (size_t i = 0; i < file->keys.count; i++) {
            has_signer |= file->keys.items[i].fingerprint == pass->signer;
        }
    }
    pthread_rwlock_unlock(&gate->lock);
    return !has_signer;
}
