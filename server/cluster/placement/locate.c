#include "cluster/placement/locate.h"

#include "cluster/handover/departures.h"
#include "cluster/relay/mirror.h"
#include "hosting/authority.h"
#include "hosting/peer.h"
#include "maths/scalar.h"

// How often a room asks after the world that its viewers wait for, in case it missed the announcement.
enum { ASK_AGAIN_MS = 3000 };

// An authority that has heard nothing for so long looks for its world at another node.
#define SILENCE_NS (3 * OA__NS_PER_S)

// Its lease may have run out, or been ended while the process stood still. Then other nodes may have taken its worlds.
static bool is_cut_off(const oa_shard *shard) {
    const oa_directory *directory = shard->directory;
    int64_t renewed_ns = oa_cluster_of(directory)->renewed_ns;
    return shard->now_ns - renewed_ns >= directory->settings.cluster.lease_ms * OA__NS_PER_MS ||
           shard->awake_since_ns - renewed_ns >= OA_FROZEN_NS;
}

// Whether the room has a world that may be commanded without asking who owns it.
static bool is_sure(const oa_room *room) {
    const oa_shard *shard = room->shard;
    return room->run.world != NULL && (!is_cut_off(shard) || !LIST_EMPTY(&room->run.authorities) ||
                                       !oa_has_waited(shard, room->run.attended_ns, shard->limits->resume_ms));
}

// An authority may come back to a world that it has left, but meanwhile it may be playing in another copy.
static bool may_be_viewed(const oa_room *room) {
    int64_t heard_ns = LIST_EMPTY(&room->run.authorities) ? room->run.attended_ns : 0;
    OA_EACH(oa_authority, authority, &room->run.authorities, links) {
        const oa_peer *peer = authority->peer;
        heard_ns = OA__MAX(heard_ns, peer != NULL ? peer->type->heard_ns(peer) : authority->detached_ns);
    }
    return room->run.world != NULL && (!is_cut_off(room->shard) || room->shard->now_ns - heard_ns < SILENCE_NS);
}

static void on_answer(void *context, const oa_letter *letter) {
    oa_inquiry *inquiry = context;
    oa_inquiry_cancel(inquiry);
    inquiry->on_answer(inquiry->context, oa_answer_of(letter));
}

oa_answer oa_locate(oa_inquiry *inquiry, const char *world, oa_room *room, bool may_start, const oa_view *view,
                    oa_inquiries *roomless) {
    const oa_answer *answer = inquiry->answer;
    if (room != NULL && (view != NULL ? may_be_viewed(room) : is_sure(room))) {
        return (oa_answer){.owner = OA_OWNER_HERE};
    }
    if (room != NULL && view != NULL) {
        if (answer != NULL && answer->owner == OA_OWNER_ELSEWHERE) {
            oa_mirror_begin(room, &answer->node);
        }
        oa_mirror *mirror = oa_cluster_room_of(room)->mirror;
        if (mirror != NULL) {
            return (oa_answer){.owner = oa_mirror_admit(mirror, inquiry, view) ? OA_OWNER_HERE : OA_OWNER_PENDING};
        }
    }
    if (answer != NULL) {
        return *answer;
    }
    if (!oa_bus_ask(inquiry->shard, (oa_recipient){&inquiry->ticket, on_answer, .context = inquiry}, world,
                    (oa_question){.kind = may_start ? OA_ASK_CLAIM : OA_ASK_LOCATE})) {
        return (oa_answer){.why = OA_OUT_OF_TOUCH};
    }
    oa_inquiry_hold(inquiry, room != NULL ? &room->inquiries : roomless);
    return (oa_answer){.owner = OA_OWNER_PENDING};
}

static void on_room_answer(void *room, const oa_letter *letter) {
    const oa_answer *answer = oa_answer_of(letter); // A world that begins here cancels the question.
    if (answer->owner == OA_OWNER_ELSEWHERE && !oa_mirror_begin(room, &answer->node)) {
        oa_room_redirect(room, &answer->node);
    }
}

static void ask_for_viewers(oa_room *room) {
    oa_cluster_room *placed = oa_cluster_room_of(room);
    placed->asked_ns = room->shard->now_ns;
    oa_bus_ask(room->shard, (oa_recipient){&placed->question, on_room_answer, .context = room}, room->name,
               (oa_question){.kind = OA_ASK_LOCATE});
}

void oa_locate_housekeep(oa_room *room) {
    const oa_cluster_room *placed = oa_cluster_room_of(room);
    if (LIST_EMPTY(&room->peers) || placed->mirror != NULL || may_be_viewed(room)) {
        return;
    }
    if (is_cut_off(room->shard)) { // The world may be running elsewhere, where they would see it.
        OA_EACH(oa_peer, peer, &room->peers, room_links) {
            if (peer->authority == NULL) {
                oa_peer_refuse(peer, OA_REFUSAL(UNAVAILABLE), OA_UNPLACED, OA_OUT_OF_TOUCH);
            }
        }
    } else if (room->run.world == NULL && oa_has_waited(room->shard, placed->asked_ns, ASK_AGAIN_MS)) {
        ask_for_viewers(room);
    }
}

void oa_locate_take_letter(void *shard, const oa_letter *letter) {
    oa_room *room = oa_room_find(shard, letter->subject);
    const oa_cluster_room *placed = oa_cluster_room_of(room);
    if (room == NULL || (placed->departure != NULL && oa_departure_is_moving_lease(placed->departure))) {
        return; // A hand-over will hear where the lease is.
    }
    if (letter->kind == OA_LETTER_LOST) {
        oa_room_redirect(room, &oa_answer_of(letter)->node);
    } else if (room->run.world == NULL && placed->mirror == NULL) {
        ask_for_viewers(room);
    }
}
