// From a hello to a welcome.
#include "base/name.h"
#include "hosting/authority.h"
#include "hosting/changes.h"
#include "hosting/visibility.h"
#include "session/session.h"

#define REFUSE(code, ...) (oa_session_refuse(session, OA_REFUSAL(code), __VA_ARGS__), false)

static bool check_name(oa_session *session, const char *what, const char *name) {
    const char *fault = oa__name_fault(name);
    return fault == NULL || REFUSE(MALFORMED, "the hello's %s %s", what, fault);
}

static bool check(oa_session *session, const Overanim__V1__Hello *hello) {
    if (hello->protocol_version != OA_PROTOCOL_VERSION) {
        return REFUSE(UNSUPPORTED_VERSION, "the hello's protocol_version is %u, and this daemon speaks %d",
                      hello->protocol_version, OA_PROTOCOL_VERSION);
    }
    // A later simulation version only adds to the earlier ones, so no client is too old.
    if (hello->has_simulation_version && hello->simulation_version == 0) {
        return REFUSE(UNSUPPORTED_VERSION,
                      "the hello's simulation_version is 0; they begin at 1, and this daemon runs %d",
                      OA_SIMULATION_VERSION);
    }
    if (!oa_session_take_token(session, hello->token)) {
        return false;
    }
    session->role = hello->role;
    if (hello->role == OA_ROLE(ADMIN)) {
        return true;
    }
    if (hello->role != OA_ROLE(AUTHORITY) && hello->role != OA_ROLE(VIEWER)) {
        return REFUSE(MALFORMED, "the hello's role must be authority, viewer or admin");
    }
    if (!check_name(session, "world", oa_arena_text(hello->world)) ||
        !check_name(session, "name", oa_arena_text(hello->name))) {
        return false;
    }
    if (oa__name_is_none(hello->world)) {
        return REFUSE(MALFORMED, "the hello names no world");
    }
    if (hello->has_tick_rate && (hello->tick_rate < OA_TICK_RATE_MIN || hello->tick_rate > OA_TICK_RATE_MAX)) {
        return REFUSE(MALFORMED, "the hello's tick_rate must be from %d to %d", OA_TICK_RATE_MIN, OA_TICK_RATE_MAX);
    }
    if (!oa_session_may_enter(session, hello->world)) {
        return false;
    }
    if (hello->keeps_changes && oa_directory_was_closed(session->shard->directory, hello->last_epoch)) {
        return REFUSE(WORLD_CLOSED, "the world has been closed");
    }
    return (hello->view == NULL && hello->role != OA_ROLE(VIEWER)) || oa_session_set_view(session, hello->view);
}

// False if the session is refused, or must move to the world's shard.
static bool find_room(oa_session *session, const char *name, oa_room **room) {
    oa_shard *shard = session->shard;
    *room = oa_room_find(shard, name);
    if (*room != NULL) {
        return true;
    }
    session->destination = oa_directory_place(shard->directory, name, shard->index, !session->has_moved);
    if (session->destination != shard->index && session->destination != OA__NONE) {
        session->state = OA_SESSION_MOVING;
        return false;
    }
    *room = session->destination != OA__NONE ? oa_room_create(shard, name) : NULL;
    if (*room == NULL) {
        oa_session_refuse_for_limit(session, "memory");
    }
    return *room != NULL;
}

// The image has counted the sessions that are to follow it. A viewer may wait where a world is expected.
static bool is_open_to(oa_session *session, const oa_room *room) {
    bool must_wait =
        session->role == OA_ROLE(AUTHORITY) ? oa_room_is_in_transit(room) : room->transit.run_state == OA_ROOM_HALTED;
    return !must_wait || REFUSE(UNAVAILABLE, OA_IN_TRANSIT);
}

static bool can_resume(const oa_authority *authority, const Overanim__V1__Hello *hello) {
    return authority->is_resumable && !authority->is_leaving && hello->resume_token.len == sizeof authority->token &&
           memcmp(hello->resume_token.data, authority->token, sizeof authority->token) == 0 &&
           hello->results_seen >= authority->results.forgotten_through && hello->results_seen <= authority->last_batch;
}

// The authority that the hello resumes or displaces, if any.
static oa_authority *find_predecessor(const oa_room *room, const Overanim__V1__Hello *hello, uint32_t owner,
                                      uint32_t *count) {
    oa_authority *found = NULL;
    OA_EACH(oa_authority, authority, &room->authorities, links) {
        found = authority->owner == owner || can_resume(authority, hello) ? authority : found;
        ++*count;
    }
    return found;
}

static oa_authority *begin_afresh(oa_room *room, const Overanim__V1__Hello *hello, uint32_t owner) {
    oa_authority *authority = oa_authority_create(room, owner);
    if (authority == NULL) {
        return NULL;
    }
    if (!oa_owner_arrive(room, owner, hello->name, hello->last_epoch != 0)) {
        oa_authority_destroy(authority);
        return NULL;
    }
    authority->instance = hello->instance;
    authority->is_resumable = hello->resumable;
    if (hello->reset) {
        oa_owner_find(room, owner)->has_reset = true;
        oa_room_reset_owned(room, owner);
    }
    return authority;
}

// A resumed session can gain or lose the feature, when its world has come from a node of another release.
static void begin_copy(oa_authority *authority, const Overanim__V1__Hello *hello, bool is_resumed) {
    oa_copy *copy = &authority->copy;
    bool goes_on = is_resumed && copy->is_kept;
    copy->is_kept = (hello->features & OVERANIM__V1__FEATURE__FEATURE_COPY) != 0;
    copy->is_awaited = copy->is_kept && hello->keeps_changes && (!is_resumed || copy->is_awaited);
    copy->must_begin |= !goes_on;
    if (goes_on) {
        oa_copy_resume(authority, hello->changes_seen);
    }
}

static bool seat_authority(oa_session *session, oa_room *room, const Overanim__V1__Hello *hello, bool *is_resumed) {
    oa_shard *shard = session->shard;
    if (room->world == NULL && shard->directory->is_draining) {
        return REFUSE(SHUTTING_DOWN, "the daemon is draining, and starts no new world");
    }
    uint32_t tick_rate = hello->has_tick_rate ? hello->tick_rate : shard->directory->settings.tick_rate;
    const char *limit = room->world == NULL ? oa_room_start_world(room, tick_rate) : NULL;
    uint32_t owner = oa_owner_number(room, hello->name);
    uint32_t count = 0;
    oa_authority *authority = find_predecessor(room, hello, owner, &count);
    if (limit != NULL || (authority == NULL && count >= shard->limits->authorities)) {
        oa_session_refuse_for_limit(session, limit != NULL ? limit : "authorities in a world");
        return false;
    }
    if (authority != NULL && hello->has_instance && hello->instance == authority->instance &&
        hello->attempt <= authority->attempt) {
        return REFUSE(OUT_OF_ORDER, "this client has connected again since it sent this hello");
    }
    *is_resumed = authority != NULL && can_resume(authority, hello);
    if (authority != NULL && authority->session != NULL) {
        oa_session_refuse(authority->session, OA_REFUSAL(DISPLACED),
                          "another session has taken this authority's place");
    }
    if (!*is_resumed) {
        if (authority != NULL) {
            oa_authority_destroy(authority);
        }
        authority = begin_afresh(room, hello, owner);
    }
    // A world that has come from a node of the first release has no list of its owners.
    if (authority == NULL || (*is_resumed && !oa_owner_arrive(room, authority->owner, hello->name, true))) {
        oa_session_refuse_for_limit(session, "memory");
        return false;
    }
    authority->attempt = hello->attempt;
    authority->session = session;
    session->authority = authority;
    shard->directory->authorities++;
    begin_copy(authority, hello, *is_resumed);
    session->has_pinged = authority->copy.is_kept; // It is bound to, so silence gives it away from the start.
    if (hello->uses_visibility) {
        oa_visibility_begin(room);
    }
    return true;
}

static void welcome(oa_session *session, bool is_resumed) {
    const oa_limits *limits = session->shard->limits;
    Overanim__V1__Limits stated = OVERANIM__V1__LIMITS__INIT;
    OA_FILL(stated, message_bytes, (uint32_t)limits->message_bytes);
    OA_FILL(stated, commands_per_tick, limits->commands_per_tick);
    OA_FILL(stated, components, limits->components);
    OA_FILL(stated, resume_window_ms, limits->resume_ms);
    OA_FILL(stated, silence_ms, limits->silence_ms);

    Overanim__V1__Welcome welcome = OVERANIM__V1__WELCOME__INIT;
    welcome.limits = &stated;
    OA_FILL(welcome, protocol_version, OA_PROTOCOL_VERSION);
    OA_FILL(welcome, simulation_version, OA_SIMULATION_VERSION);
    const oa_room *room = session->room;
    if (room != NULL && room->hub != NULL) {
        OA_FILL(welcome, epoch, room->news.epoch);
        OA_FILL(welcome, tick, oa_room_anchor(room).tick);
        OA_FILL(welcome, tick_rate, room->news.tick_rate);
    }
    oa_authority *authority = session->authority;
    if (authority != NULL) {
        OA_FILL(welcome, resumed, is_resumed);
        OA_FILL(welcome, last_batch, authority->last_batch);
        OA_FILL(welcome, features, authority->copy.is_kept ? OVERANIM__V1__FEATURE__FEATURE_COPY : 0);
        OA_FILL(welcome, wants_copy, authority->copy.is_awaited);
        OA_FILL(welcome, uses_visibility, oa_visibility_is_used(room));
        welcome.has_resume_token = authority->is_resumable;
        welcome.resume_token = (ProtobufCBinaryData){sizeof authority->token, authority->token};
    }
    session->state = OA_SESSION_OPEN;
    session->message_bytes_max = limits->message_bytes;
    oa_session_reply(session, OA_SERVER_MESSAGE(WELCOME, welcome, &welcome));
}

void oa_session_greet(oa_session *session, const Overanim__V1__Hello *hello) {
    if (!check(session, hello)) {
        return;
    }
    if (hello->role == OA_ROLE(ADMIN)) {
        welcome(session, false);
        return;
    }
    oa_room *room;
    bool is_resumed = false;
    if (!find_room(session, hello->world, &room) || !oa_placement_admit(session, room) || !is_open_to(session, room) ||
        (hello->role == OA_ROLE(AUTHORITY) && !seat_authority(session, room, hello, &is_resumed))) {
        return;
    }
    if (hello->role == OA_ROLE(VIEWER)) { // Nothing has been written yet.
        session->outbox.buffer.allocator = &session->shard->directory->backlog_allocator;
    }
    session->room = room;
    LIST_INSERT_HEAD(&room->sessions, session, room_links);
    OA_SHARD_EVENT(session->shard, OA_LOG_DEBUG,
                   OA_EVENT("session_began", .world = room->name, .peer = session->link->peer), "%s %s world \"%s\"",
                   session->link->peer,
                   session->authority == NULL ? "views"
                   : is_resumed               ? "resumes in"
                                              : "commands",
                   room->name);
    welcome(session, is_resumed);
    if (is_resumed) {
        oa__results *results = &session->authority->results;
        oa__results_forget(results, hello->results_seen);
        oa_copy_tell(session->authority, true);
        oa_session_reply_bytes(session, (oa__span){results->unseen.items, results->unseen.count});
    }
    oa_session_begin_view(session);
    oa_room_greet(room, session, is_resumed || hello->last_epoch == room->news.epoch);
    oa_room_publish_listing(room);
}
