// A session's view. It is kept here as well as in the hub, because a viewer outlasts its world.
#include "host/convert.h"
#include "hosting/visibility.h"
#include "session/session.h"

bool oa_session_apply_visibility(oa_session *session) {
    const oa_interest *interest = session->has_interest ? &session->interest : NULL;
    if (session->viewer != NULL &&
        !oa__viewer_set_scope(session->viewer, interest, oa_visibility_of(session->room, session->claims))) {
        oa_session_refuse_for_limit(session, "memory");
        return false;
    }
    return true;
}

bool oa_session_set_interest(oa_session *session, const Overanim__V1__Interest *interest) {
    session->has_interest = interest != NULL;
    if (interest != NULL) {
        session->interest = (oa_interest){.components = interest->components,
                                          .component_count = interest->n_components,
                                          .center = oa_convert_position(interest->center),
                                          .radius = interest->radius};
        const char *fault = oa__view_fault(NULL, &session->interest);
        if (fault != NULL) {
            oa_session_refuse(session, OA_REFUSAL(MALFORMED), "%s", fault);
            return false;
        }
    }
    bool has_memory = true;
    session->interest_ids.count = 0;
    for (size_t i = 0; has_memory && interest != NULL && i < interest->n_components; i++) {
        has_memory = OA__PUSH(session->shard->allocator, session->interest_ids, interest->components[i]);
    }
    session->interest.components = session->interest_ids.items;
    if (!has_memory) {
        oa_session_refuse_for_limit(session, "memory");
        return false;
    }
    return oa_session_may_view(session) && oa_session_apply_visibility(session);
}

bool oa_session_set_view(oa_session *session, const Overanim__V1__View *view) {
    static const Overanim__V1__View whole_state = OVERANIM__V1__VIEW__INIT;
    view = view != NULL ? view : &whole_state;
    if (view->stream != OVERANIM__V1__STREAM__STREAM_STATE && view->stream != OVERANIM__V1__STREAM__STREAM_EVENTS) {
        oa_session_refuse(session, OA_REFUSAL(MALFORMED), "the view's stream must be state or events");
        return false;
    }
    session->has_view = true;
    session->view = (oa_view){
        .stream = view->stream == OVERANIM__V1__STREAM__STREAM_STATE ? OA_STREAM_STATE : OA_STREAM_EVENTS,
        .transform_rate = view->transform_rate,
        .delivery_rate = view->delivery_rate,
        .response_values = view->response_values,
        .motion_rate = view->motion_rate,
        .motion_poses = view->motion_poses,
    };
    return oa_session_set_interest(session, view->interest);
}

void oa_session_begin_view(oa_session *session) {
    oa__hub *hub = session->room->hub;
    if (!session->has_view || hub == NULL) {
        return;
    }
    const oa_interest *interest = session->has_interest ? &session->interest : NULL;
    session->viewer = oa__hub_add(hub, &session->view, interest, &session->outbox, session->next_reason);
    session->next_reason = OA_SNAPSHOT_RESTART;
    session->has_seen_world = true;
    if (session->viewer == NULL) {
        oa_session_refuse_for_limit(session, "memory");
    } else if (session->claims != NULL) {
        oa_session_apply_visibility(session);
    }
}

void oa_session_end_view(oa_session *session) {
    if (session->viewer != NULL) {
        oa__viewer_remove(session->viewer);
        session->viewer = NULL;
    }
}

void oa_session_world_ended(oa_session *session) {
    if (session->has_seen_world) {
        session->has_seen_world = false;
        oa__write_heartbeat(&session->outbox, session->viewer);
        oa_session_end_view(session);
        Overanim__V1__WorldEnded ended = OVERANIM__V1__WORLD_ENDED__INIT;
        oa_session_reply(session, OA_SERVER_MESSAGE(WORLD_ENDED, world_ended, &ended));
    }
    if (session->authority != NULL) {
        oa_session_refuse(session, OA_REFUSAL(WORLD_CLOSED), "the world has been closed");
    } else {
        oa_session_flush(session);
    }
}
