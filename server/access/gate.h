// The gate holds the keys, and turns tokens into passes. Any thread may use it.
#ifndef OA_ACCESS_GATE_H
#define OA_ACCESS_GATE_H

#include "access/pass.h"
#include "settings.h"

typedef struct oa_gate oa_gate;

static inline bool oa_asks_for_tokens(const oa_access_settings *settings) {
    return settings->secret_file != NULL || settings->public_key_file != NULL;
}

// The settings' strings must outlive it. On failure it returns NULL, and `cause` is a line that names the file.
oa_gate *oa_gate_open(const oa_access_settings *settings, char *cause, size_t cause_size);

// Reads the files again. One that is bad keeps the keys that it had, and the other is still read.
bool oa_gate_reload(oa_gate *gate, char *cause, size_t cause_size);

// `gate` may be NULL.
void oa_gate_close(oa_gate *gate);

// `token` may be NULL. Unless it is good, `*cause` is a sentence that is safe to log and to send.
oa_verdict oa_gate_check(oa_gate *gate, const char *token, oa_pass *pass, const char **cause);

// Whether the key that signed the pass's token has been removed since. Either may be NULL.
bool oa_gate_has_revoked(oa_gate *gate, const oa_pass *pass);

#endif
