// Tokens. An input is tried as a token, and as claims that the daemon's key has signed, which no mutation would reach.
#include "access/gate.h"
#include "fuzz/fuzz.h"

#include <jansson.h>
#include <jwt.h>

static const char secret[] = "a secret that only this target knows";

static oa_gate *the_gate(void) {
    static oa_gate *gate;
    if (gate == NULL) {
        char cause[256];
        oa_access_settings settings = {.secret_file = fuzz_file((const uint8_t *)secret, strlen(secret)),
                                       .audience = OA_DEFAULT_AUDIENCE};
        gate = oa_gate_open(&settings, cause, sizeof cause);
        INVARIANT(gate != NULL);
    }
    return gate;
}

// To be freed. NULL if the text is no JSON object.
static char *sign(const char *claims) {
    jwt_t *jwt = NULL;
    INVARIANT(jwt_new(&jwt) == 0);
    INVARIANT(jwt_set_alg(jwt, JWT_ALG_HS256, (const unsigned char *)secret, (int)strlen(secret)) == 0);
    char *token = jwt_add_grants_json(jwt, claims) == 0 ? jwt_encode_str(jwt) : NULL;
    jwt_free(jwt);
    return token;
}

// A pass allows its worlds, and nothing that its claims do not give.
static void check_pass(const oa_pass *pass, const json_t *claims) {
    const json_t *worlds = json_object_get(claims, "worlds");
    bool has_every_world = json_is_true(json_object_get(claims, "all_worlds"));
    for (size_t i = 0; i < json_array_size(worlds); i++) {
        INVARIANT(oa_pass_covers(pass, json_string_value(json_array_get(worlds, i))));
    }
    INVARIANT(oa_pass_covers(pass, "\xff") == has_every_world); // JSON cannot spell that name.
    bool is_authority = strcmp(json_string_value(json_object_get(claims, "role")), "authority") == 0;
    const char *subject = json_string_value(json_object_get(claims, "sub"));
#define GIVES(claim) (is_authority || json_is_true(json_object_get(claims, claim)))
    INVARIANT(oa_pass_has(pass, OA_RIGHT_COMMAND) == is_authority);
    INVARIANT(oa_pass_has(pass, OA_RIGHT_OVERVIEW) == (GIVES("sees_all") || subject == NULL));
    INVARIANT(oa_pass_has(pass, OA_RIGHT_TRANSFORMS) == GIVES("transforms"));
    INVARIANT(oa_pass_has(pass, OA_RIGHT_POSES) == GIVES("poses"));
    INVARIANT(oa_pass_has(pass, OA_RIGHT_SIGNALS) == GIVES("signals"));
    INVARIANT(strcmp(pass->subject, subject != NULL ? subject : "") == 0 && pass->lifetime_ns >= 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = strndup((const char *)data, size);
    INVARIANT(text != NULL);
    oa_pass pass;
    const char *cause = NULL;
    INVARIANT(oa_gate_check(the_gate(), text, &pass, &cause) == OA_TOKEN_BAD && cause != NULL);

    char *token = sign(text);
    if (token != NULL && oa_gate_check(the_gate(), token, &pass, &cause) == OA_TOKEN_GOOD) {
        json_t *claims = json_loads(text, 0, NULL);
        check_pass(&pass, claims);
        json_decref(claims);
        char *byte = &token[size % strlen(token)];
        *byte = *byte == 'A' ? 'B' : 'A';
        INVARIANT(oa_gate_check(the_gate(), token, &pass, &cause) == OA_TOKEN_BAD);
    }
    free(token);
    free(text);
    return 0;
}
