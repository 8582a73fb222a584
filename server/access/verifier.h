// The verifier holds the keys, and turns tokens into claims. Any thread may use it.
#ifndef OA_ACCESS_VERIFIER_H
#define OA_ACCESS_VERIFIER_H

#include "access/claims.h"
#include "settings.h"

typedef struct oad_verifier oad_verifier;

static inline bool oad_asks_for_tokens(const oad_access_settings *settings) {
    return settings->secret_file != NULL || settings->public_key_file != NULL;
}

// The settings' strings must outlive it. On failure it returns NULL, and `cause` is a line that names the file.
oad_verifier *oad_verifier_open(const oad_access_settings *settings, char *cause, size_t cause_size);

// Reads the files again. One that is bad keeps the keys that it had, and the other is still read.
bool oad_verifier_reload(oad_verifier *verifier, char *cause, size_t cause_size);

// `verifier` may be NULL.
void oad_verifier_close(oad_verifier *verifier);

// `token` may be NULL. Unless it is good, `*cause` is a sentence that is safe to log and to send.
oad_verdict oad_verifier_check(oad_verifier *verifier, const char *token, oad_claims *claims, const char **cause);

// Whether the key that signed their token has been removed since. Either may be NULL.
bool oad_verifier_has_revoked(oad_verifier *verifier, const oad_claims *claims);

#endif
