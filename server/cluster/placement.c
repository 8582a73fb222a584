#include "cluster/placement.h"

#include "cluster/relay/broadcast.h"
#include "cluster/relay/mirror.h"
#include "hosting/authority.h"
#include "maths/scalar.h"
#include "session/session.h"

// How often a room asks after the world that its viewers wait for, in case it missed the announcement.
enum { ASK_AGAIN_MS = 3000 };

// How long a hello waits for a mirror to be whole, so that its welcome can tell of the world.
enum { MIRROR_WAIT_MS = 1000 };

// An authority that has heard nothing for so long looks for its world at another node.
#define SILENCE_NS (3 * OA__NS_PER_S)

// Its lease may have run out, or been ended while the process stood still. Then other nodes may have taken its worlds.
static bool is_cut_off(const oa_shard *shard) {
    const oa_directory *directory = shard->directory;
    int64_t renewed_ns = directory->cluster->renewed_ns;
    return shard->now_ns - renewed_ns >= directory->settings.cluster.lease_ms * OA__NS_PER_MS ||
           shard->awake_since_ns - renewed_ns >= OA_FROZEN_NS;
}

bool oa_placement_is_sure(const oa_room *room) {
    const oa_shard *shard = room->shard;
    return room->world != NULL && (shard->bus == NULL || !is_cut_off(shard) || !LIST_EMPTY(&room->authorities) ||
                                   !oa_has_waited(shard, room->attended_ns, shard->limits->resume_ms));
}

// One that does not ping, or is not being read, has no way to show that it is there but its connection.
static int64_t last_heard_ns(const oa_authority *authority) {
    const oa_session *session = authority->session;
    return session == NULL                              ? authority->detached_ns
           : session->has_pinged && session->is_reading ? session->heard_ns
                                                        : session->shard->now_ns;
}

// An authority may come back to a world that it has left, but meanwhile it may be playing in another copy.
static bool may_be_viewed(const oa_room *room) {
    int64_t heard_ns = LIST_EMPTY(&room->authorities) ? room->attended_ns : 0;
    OA_EACH(oa_authority, authority, &room->authorities, links) {
        heard_ns = OA__MAX(heard_ns, last_heard_ns(authority));
    }
    return room->world != NULL && (!is_cut_off(room->shard) || room->shard->now_ns - heard_ns < SILENCE_NS);
}

static void refuse_as_unavailable(oa_session *session, const char *why) {
    oa_session_refuse(session, OA_REFUSAL(UNAVAILABLE), "the cluster cannot place the world for now: %s", why);
}

void oa_placement_forget(oa_session *session) {
    oa_query_cancel(&session->query);
    if (session->awaited_room != NULL) {
        session->awaited_room->placement.hellos--;
        session->awaited_room = NULL;
    }
}

static void on_hello_answer(oa_query *query, const oa_answer *answer) {
    oa_session *session = query->context;
    oa_placement_forget(session);
    session->answer = answer;
    oa_session_greet_again(session);
    session->answer = NULL;
}

static void hold(oa_session *session, oa_room *room) {
    session->state = OA_SESSION_PLACING;
    session->awaited_room = room;
    room->placement.hellos++;
}

static void ask_for_hello(oa_session *session, oa_room *room) {
    oa_question question = {.kind = session->role == OA_ROLE(AUTHORITY) ? OA_ASK_CLAIM : OA_ASK_LOCATE};
    session->query = (oa_query){.on_answer = on_hello_answer, .context = session};
    if (oa_query_ask(room->shard->bus, &session->query, room->name, question)) {
        hold(session, room);
    } else {
        refuse_as_unavailable(session, OA_OUT_OF_TOUCH);
    }
}

static void stop_awaiting_mirror(oa_ticket *ticket, const oa_letter *letter) {
    (void)letter;
    on_hello_answer((oa_query *)ticket, NULL);
}

static void await_mirror(oa_session *session, oa_room *room) {
    oa_mirror_admit(room->mirror, &session->view);
    if (room->hub == NULL && !session->has_awaited_mirror) {
        session->has_awaited_mirror = true;
        session->query = (oa_query){.ticket.on_letter = stop_awaiting_mirror, .context = session};
        if (oa_ticket_open(room->shard->bus, &session->query.ticket, MIRROR_WAIT_MS)) {
            hold(session, room);
        }
    }
}

void oa_placement_mirror_is_whole(oa_room *room) {
    OA_EACH(oa_session, session, &room->shard->sessions, shard_links) {
        if (session->awaited_room == room && session->has_awaited_mirror) {
            stop_awaiting_mirror(&session->query.ticket, NULL);
        }
    }
}

bool oa_placement_admit(oa_session *session, oa_room *room) {
    const oa_answer *answer = session->answer;
    if (room->shard->bus == NULL ||
        (session->role == OA_ROLE(VIEWER) ? may_be_viewed(room) : oa_placement_is_sure(room))) {
        return true;
    }
    bool is_elsewhere = answer != NULL && answer->owner == OA_OWNER_ELSEWHERE;
    if (session->role == OA_ROLE(VIEWER) &&
        (room->mirror != NULL || (is_elsewhere && oa_mirror_begin(room, &answer->node)))) {
        await_mirror(session, room);
    } else if (answer == NULL) {
        ask_for_hello(session, room);
    } else if (answer->owner == OA_OWNER_UNKNOWN) {
        refuse_as_unavailable(session, answer->why);
    } else if (is_elsewhere) {
        oa_session_redirect(session, &answer->node);
    }
    return session->state == OA_SESSION_GREETING;
}

void oa_placement_lose(oa_room *room, const oa_cluster_node *owner) {
    OA_EACH(oa_session, session, &room->sessions, room_links) {
        oa_session_redirect(session, owner);
    }
    if (room->world != NULL) {
        oa_broadcast_end(room->broadcast, true);
        oa_room_end_world(room, "another node has it");
    }
}

static void on_room_answer(oa_query *query, const oa_answer *answer) {
    oa_room *room = query->context;
    if (room->world == NULL && answer->owner == OA_OWNER_ELSEWHERE && !oa_mirror_begin(room, &answer->node)) {
        oa_placement_lose(room, &answer->node);
    }
}

static void ask_for_viewers(oa_room *room) {
    oa_placement *placement = &room->placement;
    oa_query_cancel(&placement->query);
    placement->query = (oa_query){.on_answer = on_room_answer, .context = room};
    placement->asked_ns = room->shard->now_ns;
    oa_query_ask(room->shard->bus, &placement->query, room->name, (oa_question){.kind = OA_ASK_LOCATE});
}

static void tell_coordinator(const oa_room *room, oa_letter_kind kind) {
    oa_cluster *cluster = room->shard->directory->cluster;
    if (cluster != NULL) {
        oa_mailbox_post(&cluster->to_coordinator, &(oa_letter){.kind = kind, .subject = room->name, .is_vital = true});
    }
}

void oa_placement_world_began(oa_room *room) {
    oa_query_cancel(&room->placement.query);
    tell_coordinator(room, OA_LETTER_BEGAN);
}

void oa_placement_world_ended(oa_room *room) {
    tell_coordinator(room, OA_LETTER_ENDED);
}

void oa_placement_housekeep(oa_room *room) {
    if (room->shard->bus == NULL || LIST_EMPTY(&room->sessions) || room->mirror != NULL || may_be_viewed(room)) {
        return;
    }
    if (is_cut_off(room->shard)) { // The world may be running elsewhere, where they would see it.
        OA_EACH(oa_session, session, &room->sessions, room_links) {
            if (session->authority == NULL) {
                refuse_as_unavailable(session, OA_OUT_OF_TOUCH);
            }
        }
    } else if (room->world == NULL && oa_has_waited(room->shard, room->placement.asked_ns, ASK_AGAIN_MS)) {
        ask_for_viewers(room);
    }
}

void oa_placement_take_letter(oa_shard *shard, const oa_letter *letter) {
    oa_room *room = oa_room_find(shard, letter->subject);
    if (room != NULL && room->transit.is_changing_hands) {
        return; // Its hand-over will hear where the lease is.
    }
    if (room != NULL && letter->kind == OA_LETTER_LOST) {
        oa_placement_lose(room, &((const oa_answer *)letter->bytes.bytes)->node);
    } else if (room != NULL && room->world == NULL && room->mirror == NULL) {
        ask_for_viewers(room);
    }
}
