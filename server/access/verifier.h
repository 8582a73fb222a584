// The verifier holds the keys, and turns tokens into claims. Any thread may use it.
#ifndef OA_ACCESS_VERIFIER_H
#define OA_ACCESS_VERIFIER_H

#include "access/claims.h"
#include "settings.h"

typedef struct oa_verifier oa_verifier;

static inline bool oa_asks_for_tokens(const oa_access_settings *settings) {
    return settings->secret_file != NULL || settings->public_key_file != NULL;
}

// The settings' strings must outlive it. On failure it returns NULL, and `cause` is a line that names the file.
oa_verifier *oa_verifier_open(const oa_access_settings *settings, char *cause, size_t cause_size);

// Reads the files again. One that is bad keeps the keys that it had, and the other is still read.
bool oa_verifier_reload(oa_verifier *verifier, char *cause, size_t cause_size);

// `verifier` may be NULL.
void oa_verifier_close(oa_verifier *verifier);

// `token` may be NULL. Unless it is good, `*cause` is a sentence that is safe to log and to send.
oa_verdict oa_verifier_check(oa_verifier *verifier, const char *token, oa_claims *claims, const char **cause);

// Whether the key that signed their token has been removed since. Either may be NULL.
bool oa_verifier_has_revoked(oa_verifier *verifier, const oa_claims *claims);

#endif
