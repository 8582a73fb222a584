// Whether a request's token allows what its route does.
#include "access/rate.h"
#include "access/verifier.h"
#include "common/words.h"
#include "http/api.h"

#include <strings.h>

// A viewer's request counts as this many against its rate: it has a signature to verify, and a reply to print.
enum { REQUESTS_EACH = 10 };

static const char *bearer_token(const oa_request *request) {
    static const char scheme[] = "Bearer ";
    if (strncasecmp(request->authorization, scheme, strlen(scheme)) != 0) {
        return NULL;
    }
    const char *rest = request->authorization + strlen(scheme);
    return rest + strspn(rest, " ");
}

// NULL if it is allowed.
static const char *objection(const oa_http *http, oa_route_access access) {
    const oa_claims *claims = http->claims;
    if (access == OA_FOR_ANY_TOKEN) {
        return NULL;
    }
    if (access == OA_FOR_VIEWERS || access == OA_FOR_AUTHORITIES) {
        if (!oa_claims_covers(claims, http->request.segments[OA_SEGMENT_WORLD])) {
            return "the token is not for this world";
        }
        bool is_allowed = access == OA_FOR_VIEWERS || oa_claims_has(claims, OA_RIGHT_COMMAND);
        return is_allowed ? NULL : "only an authority's token may command a world";
    }
    if (!oa_claims_has(claims, OA_RIGHT_EVERY_WORLD | OA_RIGHT_OVERVIEW)) {
        return "this needs a token with `all_worlds`, and a viewer's must have `sees_all` or no `sub`";
    }
    bool is_allowed =
        access == OA_FOR_OVERSEERS || oa_claims_has(claims, OA_RIGHT_TRANSFORMS | OA_RIGHT_POSES | OA_RIGHT_SIGNALS);
    return is_allowed ? NULL : "recordings need a token with the `transforms`, `poses` and `signals` claims";
}

bool oa_http_authorize(oa_http *http, oa_route_access access) {
    oa_verifier *verifier = http->directory->verifier;
    if (verifier == NULL || access == OA_FOR_ANYONE) {
        return true;
    }
    const char *cause;
    http->claims = &http->claims_storage;
    if (oa_verifier_check(verifier, bearer_token(&http->request), &http->claims_storage, &cause) != OA_TOKEN_GOOD) {
        // Or one read of pipelined requests could hold up the thread's worlds with hundreds of signatures to verify.
        http->request.keeps_alive = false;
        oa_reply_refusal(http, (oa_reply){.status = 401, .headers = "WWW-Authenticate: Bearer\r\n"}, "%s", cause);
        return false;
    }
    if (!oa_claims_has(http->claims, OA_RIGHT_COMMAND) && !http->has_moved &&
        !oa_rate_allows(&http->paid_until_ns, http->shard->now_ns, REQUESTS_EACH,
                        http->shard->limits->viewer_requests)) {
        oa_reply_error(http, 429, "the daemon is at its limit of requests from one viewer");
        return false;
    }
    cause = objection(http, access);
    if (cause != NULL) {
        oa_reply_error(http, 403, "%s", cause);
    }
    return cause == NULL;
}
