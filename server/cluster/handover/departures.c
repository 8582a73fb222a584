// No tick may run on both nodes. So the receiver runs nothing until it is told to start, and once it may have been
// told, the world never runs here again.
#include "cluster/handover/departures.h"

#include "cluster/handover/image.h"
#include "cluster/handover/messages.h"
#include "hosting/recorder.h"
#include "maths/scalar.h"

#include <math.h>
#include <stdlib.h>

enum {
    DEPARTURES_MAX = 4, // Leases move one at a time, and a world should not stand halted in that queue.
    PART_BYTES = 512 * 1024,
    REPLY_MS = 1000,
    RESTORED_BYTES_PER_MS = 2048, // A fraction of what a node manages, for the wait after the last part.
    REFERRALS_MAX = 2,
    STARTS_MAX = 3,
    HALTS_MAX = 3, // A world that has stood still so often for nothing stays.
    RETRY_MS = 1000,
    AVOID_MS = 2000,
};

typedef enum stage { OFFERING, HALTING, SENDING, MOVING, STARTING, RECLAIMING } stage;

struct oa_departure {
    oa_departures *all;
    oa_room *room;
    stage stage;
    oa_handover_request request;
    oa_cluster_node target;
    uint32_t thread;
    uint32_t referrals, starts;
    oa__writer image;
    oa_ticket awaited; // A reply or an answer.
    int64_t asked_ns;  // To have the lease back.
};

static oa_target *find_target(oa_departures *all, uint64_t id) {
    for (uint32_t i = 0; i < OA_TARGETS_MAX; i++) {
        if (all->targets[i].id == id) {
            return &all->targets[i];
        }
    }
    return NULL;
}

static oa_target *note_target(oa_departures *all, uint64_t id) {
    oa_target *known = find_target(all, id);
    if (known == NULL) {
        known = &all->targets[all->next_target++ % OA_TARGETS_MAX];
        *known = (oa_target){.id = id};
    }
    return known;
}

static bool choose_target(oa_departures *all, const oa_shard *shard, oa_cluster_node *best) {
    oa_cluster *cluster = oa_shard_cluster(shard);
    float least = INFINITY;
    oa_cluster_node node;
    for (uint32_t i = 1; oa_cluster_node_at(cluster, i, &node); i++) {
        const oa_target *known = find_target(all, node.id);
        node.worlds = known != NULL ? OA__MAX(node.worlds, known->worlds) : node.worlds;
        if (oa_cluster_node_has_room(&node) && (known == NULL || shard->now_ns >= known->avoided_until_ns) &&
            oa_cluster_node_cost(&node, 0) < least) {
            least = oa_cluster_node_cost(&node, 0);
            *best = node;
        }
    }
    return least < INFINITY;
}

static oa_on_letter on_reply, on_answer;

static bool send_request(oa_departure *d, uint32_t timeout_ms) {
    char subject[OA_SUBJECT_BYTES];
    return oa_bus_request(d->room->shard, (oa_recipient){&d->awaited, on_reply, .context = d},
                          oa_handover_subject(subject, d->target.id, d->thread), &d->request.base, timeout_ms);
}

static bool ask_to_move(oa_departure *d, uint64_t from, uint64_t to) {
    return oa_bus_ask(d->room->shard, (oa_recipient){&d->awaited, on_answer, .context = d}, d->room->name,
                      (oa_question){.kind = OA_ASK_MOVE, .from = from, .to = to});
}

static void drop_image(oa_departure *d) {
    oa__writer_release(&d->image);
    d->request.has_part = false;
}

static void finish(oa_departure *d) {
    oa_shard *shard = d->room->shard;
    d->room->is_moving = false;
    oa_cluster_room_of(d->room)->departure = NULL;
    oa_bus_cancel(shard, &d->awaited);
    drop_image(d);
    d->all->count--;
    oa_shard_cluster(shard)->handovers--;
    free(d);
}

void oa_departure_call_off(oa_departure *d) {
    char subject[OA_SUBJECT_BYTES];
    drop_image(d);
    d->request.step = OA_STEP(CANCEL);
    oa_bus_send(d->room->shard, oa_handover_subject(subject, d->target.id, d->thread), &d->request.base);
    finish(d);
}

static void go_on_here(oa_departure *d, const char *cause) {
    oa_room *room = d->room;
    oa_shard *shard = room->shard;
    oa_target *known = note_target(d->all, d->target.id);
    known->worlds -= known->worlds > 0;
    known->avoided_until_ns = shard->now_ns + AVOID_MS * OA__NS_PER_MS;
    if (room->run.schedule.state == OA_ROOM_HALTED) {
        oa_cluster_room_of(room)->halts++;
        oa_cluster_room_of(room)->retry_ns = shard->now_ns + RETRY_MS * OA__NS_PER_MS;
    }
    oa_shard_cluster(shard)->handover_outcomes[OA_HANDOVER_FAILED]++;
    OA_SHARD_EVENT(shard, OA_LOG_WARNING,
                   OA_EVENT("handover_failed", .world = room->name, .address = d->target.address, .may_flood = true),
                   "world \"%s\" goes on here, as node %s could not be given it: %s", room->name, d->target.name,
                   cause);
    oa_room_resume(room);
}

// While the lease is still here.
static void fail(oa_departure *d, const char *cause) {
    go_on_here(d, cause);
    oa_departure_call_off(d);
}

static void ask_for_lease(oa_departure *d) {
    d->asked_ns = d->room->shard->now_ns;
    ask_to_move(d, d->target.id, oa_shard_cluster(d->room->shard)->id);
}

// Once it may not be. The world does not wait for it, as NATS may be down.
static void reclaim(oa_departure *d, const char *cause) {
    go_on_here(d, cause);
    d->stage = RECLAIMING;
    ask_for_lease(d);
}

static void leave(oa_departure *d) {
    oa_room *room = d->room;
    oa_cluster_node target = d->target;
    oa_shard_cluster(room->shard)->handover_outcomes[OA_HANDOVER_SENT]++;
    OA_SHARD_EVENT(room->shard, OA_LOG_INFO,
                   OA_EVENT("world_handed_over", .world = room->name, .address = target.address,
                            .quantity = "image_bytes", .amount = (double)d->request.image_size),
                   "world \"%s\" has been handed to node %s, in %" PRIu64 " bytes", room->name, target.name,
                   d->request.image_size);
    finish(d);
    oa_recorder_finish(room->run.recorder, true);
    oa_room_redirect(room, &target);
}

static void send_or_fail(oa_departure *d, uint32_t timeout_ms) {
    if (!send_request(d, timeout_ms)) {
        fail(d, OA_OUT_OF_TOUCH);
    }
}

static void send_part(oa_departure *d) {
    oa_handover_request *request = &d->request;
    OA_FILL(*request, offset, request->offset + request->part.len);
    size_t size = OA__MIN(request->image_size - request->offset, (uint64_t)PART_BYTES);
    OA_FILL(*request, part, ((ProtobufCBinaryData){size, d->image.items + request->offset}));
    bool is_last = request->offset + size == request->image_size;
    send_or_fail(d, REPLY_MS + (is_last ? d->image.count / RESTORED_BYTES_PER_MS : 0));
}

void oa_departure_send(oa_departure *d) {
    oa_image_save(&d->image, d->room);
    if (d->image.has_failed || d->image.count > OA_IMAGE_BYTES_MAX) {
        fail(d, d->image.has_failed ? "there is no memory for its image" : "its image is over 256 MiB");
        return;
    }
    d->stage = SENDING;
    d->request.step = OA_STEP(PART);
    OA_FILL(d->request, image_size, d->image.count);
    send_part(d);
}

static void move_lease(oa_departure *d) {
    drop_image(d);
    d->stage = MOVING;
    if (!ask_to_move(d, oa_shard_cluster(d->room->shard)->id, d->target.id)) {
        fail(d, OA_OUT_OF_TOUCH);
    }
}

bool oa_departure_is_moving_lease(const oa_departure *d) {
    return d->stage >= MOVING;
}

static void send_start(oa_departure *d) {
    d->stage = STARTING;
    d->request.step = OA_STEP(START);
    OA_FILL(d->request, overdue_ns, d->room->shard->now_ns - oa_room_anchor(d->room).time_ns);
    if (d->starts < STARTS_MAX && send_request(d, REPLY_MS)) {
        d->starts++;
    } else if (d->starts == 0) {
        reclaim(d, OA_OUT_OF_TOUCH);
    } else {
        leave(d);
    }
}

static void on_answer(void *context, const oa_letter *letter) {
    oa_departure *d = context;
    const oa_answer *answer = oa_answer_of(letter);
    if (answer->owner == OA_OWNER_ELSEWHERE && d->stage == MOVING && answer->node.id == d->target.id) {
        send_start(d);
    } else if (answer->owner == OA_OWNER_ELSEWHERE) {
        oa_room_redirect(d->room, &answer->node); // Its world's end calls it off.
    } else if (d->stage == MOVING) {
        reclaim(d, answer->why != NULL ? answer->why : "its lease did not move");
    } else if (answer->owner == OA_OWNER_HERE) {
        oa_bus_report(d->room->shard, OA_LETTER_BEGAN, d->room->name);
        oa_departure_call_off(d);
    }
}

static void take_refusal(oa_departure *d, const oa_handover_reply *reply, bool is_in_doubt) {
    const char *cause = reply == NULL ? "it does not answer" : reply->cause != NULL ? reply->cause : "";
    if (d->stage == STARTING && is_in_doubt) {
        send_start(d);
    } else if (d->stage == STARTING && d->starts == 1) {
        reclaim(d, cause);
    } else if (d->stage == STARTING) {
        leave(d); // An earlier start may have been obeyed.
    } else if (d->stage == OFFERING && reply != NULL && reply->is_referral && d->referrals++ < REFERRALS_MAX) {
        d->thread = reply->thread;
        OA_FILL(d->request, is_referred, true);
        send_or_fail(d, REPLY_MS);
    } else {
        fail(d, cause);
    }
}

static void on_reply(void *context, const oa_letter *letter) {
    oa_departure *d = context;
    const oa_handover_reply *reply =
        oa_bus_unpack(d->room->shard, &overanim__image__v1__handover_reply__descriptor, letter);
    if (reply == NULL || !reply->is_accepted) {
        take_refusal(d, reply, reply == NULL && letter->kind != OA_LETTER_NO_RESPONDERS);
    } else if (d->stage == OFFERING) {
        d->stage = HALTING;
        oa_room_halt(d->room);
    } else if (d->stage == STARTING) {
        leave(d);
    } else if (d->request.offset + d->request.part.len < d->request.image_size) {
        send_part(d);
    } else {
        move_lease(d);
    }
}

// False if there is nowhere to send its world.
static bool begin(oa_departures *all, oa_room *room) {
    oa_shard *shard = room->shard;
    oa_cluster_node target = {0};
    // Outside the worlds' memory, so that a full node can say why its worlds stay.
    oa_departure *d = choose_target(all, shard, &target) ? malloc(sizeof *d) : NULL;
    if (d == NULL) {
        return false;
    }
    note_target(all, target.id)->worlds = target.worlds + 1;
    *d = (oa_departure){.all = all,
                        .room = room,
                        .request = OVERANIM__IMAGE__V1__HANDOVER_REQUEST__INIT,
                        .target = target,
                        .image.allocator = shard->allocator};
    d->request.world = room->name;
    OA_FILL(d->request, step, OA_STEP(OFFER));
    OA_FILL(d->request, attempt, oa__random_next(&shard->random) | 1);
    OA_FILL(d->request, version, OA_IMAGE_VERSION);
    OA_FILL(d->request, simulation_version, OA_SIMULATION_VERSION);
    OA_FILL(d->request, components, oa_room_listing(room).components);
    oa_cluster_room_of(room)->departure = d;
    room->is_moving = true;
    all->count++;
    oa_shard_cluster(shard)->handovers++;
    send_or_fail(d, REPLY_MS);
    return true;
}

static bool may_leave(const oa_room *room) {
    const oa_cluster_room *past = oa_cluster_room_of(room);
    return room->run.world != NULL && !room->is_moving && room->run.schedule.state == OA_ROOM_RUNNING &&
           past->halts < HALTS_MAX && room->shard->now_ns >= past->retry_ns;
}

void oa_departures_service(oa_departures *all, oa_shard *shard) {
    if (!shard->directory->is_draining || shard->is_stopping) {
        return;
    }
    bool may_begin = oa_cluster_is_usable(oa_shard_cluster(shard));
    OA_EACH(oa_room, room, &shard->rooms, links) {
        oa_departure *d = oa_cluster_room_of(room)->departure;
        if (d != NULL && d->stage == RECLAIMING && d->awaited == 0 && oa_has_waited(shard, d->asked_ns, RETRY_MS / 4)) {
            ask_for_lease(d);
        } else if (may_begin && all->count < DEPARTURES_MAX && may_leave(room)) {
            may_begin = begin(all, room);
        }
    }
}

bool oa_handovers_are_pending(oa_cluster *cluster) {
    bool has_target = false;
    oa_cluster_node node;
    for (uint32_t i = 1; cluster->is_in_touch && oa_cluster_node_at(cluster, i, &node); i++) {
        has_target |= oa_cluster_node_has_room(&node);
    }
    return cluster->handovers > 0 || (has_target && cluster->directory->worlds > 0);
}
