// What a session may do: its token, and how often it may ask.
#include "access/rate.h"
#include "access/verifier.h"
#include "session/session.h"

bool oa_session_allow(oa_session *session, bool is_allowed, const char *refusal) {
    if (!is_allowed) {
        oa_session_refuse(session, OA_REFUSAL(FORBIDDEN), "%s", refusal);
    }
    return is_allowed;
}

bool oa_session_may_view(oa_session *session) {
    const oa_view *view = &session->view;
    bool knows_places = oa_claims_has(session->claims, OA_RIGHT_TRANSFORMS);
    // A sphere tells where a component is as surely as its transform does.
    bool has_sphere = session->has_interest && session->interest.radius > 0;
    return oa_session_allow(session, knows_places || view->transform_rate == 0,
                            "transforms need a token with the `transforms` claim") &&
           oa_session_allow(session, knows_places || !has_sphere,
                            "an interest with a radius needs a token with the `transforms` claim") &&
           oa_session_allow(session, oa_claims_has(session->claims, OA_RIGHT_POSES) || view->motion_rate == 0,
                            "motion and poses need a token with the `poses` claim");
}

bool oa_session_may_enter(oa_session *session, const char *world) {
    return oa_session_allow(session, oa_claims_covers(session->claims, world), "the token is not for this world") &&
           oa_session_allow(session,
                            session->role != OA_ROLE(AUTHORITY) || oa_claims_has(session->claims, OA_RIGHT_COMMAND),
                            "only an authority's token may command a world");
}

bool oa_session_take_token(oa_session *session, const char *token) {
    oa_shard *shard = session->shard;
    if (shard->directory->verifier == NULL) {
        return true;
    }
    oa_claims claims;
    const char *cause;
    oa_verdict verdict = oa_verifier_check(shard->directory->verifier, token, &claims, &cause);
    if (verdict != OA_TOKEN_GOOD) {
        oa_session_refuse(session,
                          verdict == OA_TOKEN_EXPIRED ? OA_REFUSAL(TOKEN_EXPIRED) : OA_REFUSAL(UNAUTHENTICATED), "%s",
                          cause);
        return false;
    }
    if (session->claims == NULL) {
        session->claims = oa__allocate_zeroed(shard->allocator, sizeof claims);
    } else if (!oa_session_allow(session, strcmp(claims.subject, session->claims->subject) == 0,
                                 "a session's new token must have the same `sub`")) {
        return false;
    }
    if (session->claims == NULL) {
        oa_session_refuse_for_limit(session, "memory");
        return false;
    }
    *session->claims = claims;
    session->expires_ns = shard->now_ns + claims.lifetime_ns;
    return true;
}

void oa_session_refresh_token(oa_session *session, const char *token) {
    if (oa_session_take_token(session, token) && session->room != NULL &&
        oa_session_may_enter(session, session->room->name) && oa_session_may_view(session)) {
        oa_session_apply_visibility(session);
    }
}

bool oa_session_charge(oa_session *session, uint32_t requests) {
    const oa_shard *shard = session->shard;
    if (session->authority != NULL ||
        oa_rate_allows(&session->paid_until_ns, shard->now_ns, requests, shard->limits->viewer_requests)) {
        return true;
    }
    oa_session_refuse_for_limit(session, "requests from one viewer");
    return false;
}
