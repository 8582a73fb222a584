// Claims are what a verified token allows. Where a function takes NULL for them, the daemon asks for no tokens, and
// everything is allowed. docs/security.md has the claims.
#ifndef OA_ACCESS_CLAIMS_H
#define OA_ACCESS_CLAIMS_H

#include "common/secrets.h"

#include <overanim/base.h>

struct oad_jws_part;

typedef enum oad_right {
    OAD_RIGHT_COMMAND = 1, // An authority's token, which has the next four too.
    OAD_RIGHT_TRANSFORMS = 2,
    OAD_RIGHT_POSES = 4,
    OAD_RIGHT_SIGNALS = 8,
    OAD_RIGHT_OVERVIEW = 16,    // No authority can hide a component from it, so it may have a world's totals.
    OAD_RIGHT_EVERY_WORLD = 32, // It has the `all_worlds` claim.
} oad_right;

typedef struct oad_claims {
    unsigned rights;
    bool is_granted_only; // It sees nothing without a list, even in a world that uses none.
    int64_t lifetime_ns;  // From the moment that it was verified.
    uint64_t signer;      // The fingerprint of the key.
    char subject[OA_NAME_MAX + 1];
    char worlds[OA_TOKEN_BYTES_MAX * 3 / 4]; // Each ends with a NUL, and an empty one ends the list.
} oad_claims;

typedef enum oad_verdict { OAD_TOKEN_GOOD, OAD_TOKEN_BAD, OAD_TOKEN_EXPIRED } oad_verdict;

// Reads the claims of a token whose signature is good. `*cause` is set to a sentence that quotes none of them.
oad_verdict oad_claims_read(oad_claims *claims, const struct oad_jws_part *json, const char *audience,
                            double unix_time_s, const char **cause);

static inline bool oad_claims_has(const oad_claims *claims, unsigned rights) {
    return claims == NULL || (claims->rights & rights) == rights;
}

bool oad_claims_covers(const oad_claims *claims, const char *world);

#endif
