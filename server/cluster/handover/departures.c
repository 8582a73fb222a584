// No tick may run on both nodes. So the receiver runs nothing until it is told to start, and once it may have been
// told, the world never runs here again.
#include "cluster/handover/departures.h"

#include "cluster/handover/image.h"
#include "cluster/handover/messages.h"
#include "maths/scalar.h"

#include <math.h>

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
    TARGETS_MAX = 64,
};

typedef enum stage { IDLE, OFFERING, HALTING, SENDING, MOVING, STARTING, RECLAIMING } stage;

typedef struct departure {
    struct oa_departures *all;
    stage stage;
    char world[OA_NAME_MAX + 1];
    oa_handover_request request;
    oa_cluster_node target;
    uint32_t thread;
    uint32_t referrals, starts;
    uint64_t epoch;
    oa__writer image;
    oa_bus_request asking;
    oa_query query;
    int64_t asked_ns;
} departure;

// What this shard knows of a node beyond what that last said.
typedef struct target {
    uint64_t id;
    uint32_t worlds; // With those that it has been sent.
    int64_t avoided_until_ns;
} target;

struct oa_departures {
    oa_shard *shard;
    departure items[DEPARTURES_MAX];
    target targets[TARGETS_MAX];
    uint32_t next_target;
    bool has_resumed;
};

static target *find_target(oa_departures *all, uint64_t id) {
    for (uint32_t i = 0; i < TARGETS_MAX; i++) {
        if (all->targets[i].id == id) {
            return &all->targets[i];
        }
    }
    return NULL;
}

static target *note_target(oa_departures *all, uint64_t id) {
    target *known = find_target(all, id);
    if (known == NULL) {
        known = &all->targets[all->next_target++ % TARGETS_MAX];
        *known = (target){.id = id};
    }
    return known;
}

static bool choose_target(oa_departures *all, oa_cluster_node *best) {
    oa_cluster *cluster = all->shard->directory->cluster;
    float least = INFINITY;
    oa_cluster_node node;
    for (uint32_t i = 1; oa_cluster_node_at(cluster, i, &node); i++) {
        const target *known = find_target(all, node.id);
        node.worlds = known != NULL ? OA__MAX(node.worlds, known->worlds) : node.worlds;
        if (oa_cluster_node_has_room(&node) && (known == NULL || all->shard->now_ns >= known->avoided_until_ns) &&
            oa_cluster_node_cost(&node, 0) < least) {
            least = oa_cluster_node_cost(&node, 0);
            *best = node;
        }
    }
    return least < INFINITY;
}

// NULL if its world has ended, or been lost.
static oa_room *room_of(const departure *d) {
    oa_room *room = oa_room_find(d->all->shard, d->request.world);
    return room != NULL && room->world != NULL && room->news.epoch == d->epoch ? room : NULL;
}

static void on_reply(oa_bus_request *asking, oa_bus_outcome outcome, oa__span bytes);
static void on_answer(oa_query *query, const oa_answer *answer);

// With a timeout of 0, no reply is expected.
static bool send_request(departure *d, uint32_t timeout_ms) {
    oa_shard *shard = d->all->shard;
    oa__writer w = {.allocator = shard->allocator};
    oa_handover_pack(&w, &d->request.base);
    char subject[OA_SUBJECT_BYTES];
    oa_handover_subject(subject, d->target.id, d->thread);
    oa__span bytes = {w.items, w.count};
    d->asking = (oa_bus_request){.on_reply = on_reply, .context = d};
    bool is_sent = !w.has_failed && (timeout_ms > 0 ? oa_bus_ask(shard->bus, &d->asking, subject, bytes, timeout_ms)
                                                    : oa_bus_publish(shard->bus, subject, bytes));
    oa__writer_release(&w);
    return is_sent;
}

static bool ask_to_move(departure *d, uint64_t from, uint64_t to) {
    d->query = (oa_query){.on_answer = on_answer, .context = d};
    d->asked_ns = d->all->shard->now_ns;
    return oa_query_ask(d->all->shard->bus, &d->query, d->request.world,
                        (oa_question){.kind = OA_ASK_MOVE, .from = from, .to = to});
}

static void drop_image(departure *d) {
    oa__writer_release(&d->image);
    OA_FILL(d->request, part, (ProtobufCBinaryData){0});
}

static void finish(departure *d) {
    oa_room *room = room_of(d);
    if (room != NULL) {
        room->transit.is_leaving = room->transit.is_changing_hands = false;
    }
    oa_bus_cancel(&d->asking);
    oa_query_cancel(&d->query);
    drop_image(d);
    d->stage = IDLE;
    d->all->shard->directory->handovers--;
}

static void call_off(departure *d) {
    oa_bus_cancel(&d->asking);
    drop_image(d);
    OA_FILL(d->request, step, OA_STEP(CANCEL));
    send_request(d, 0);
    finish(d);
}

static void go_on_here(departure *d, oa_room *room, const char *cause) {
    oa_shard *shard = d->all->shard;
    target *known = note_target(d->all, d->target.id);
    known->worlds -= known->worlds > 0;
    known->avoided_until_ns = shard->now_ns + AVOID_MS * OA__NS_PER_MS;
    if (room->transit.run_state == OA_ROOM_HALTED) {
        room->transit.halts++;
        room->transit.retry_ns = shard->now_ns + RETRY_MS * OA__NS_PER_MS;
    }
    oa_counter_add(&shard->counters->handovers[OA_HANDOVER_FAILED], 1);
    OA_SHARD_EVENT(shard, OA_LOG_WARNING,
                   OA_EVENT("handover_failed", .world = room->name, .address = d->target.address, .may_flood = true),
                   "world \"%s\" goes on here, as node %s could not be given it: %s", room->name, d->target.name,
                   cause);
    oa_room_resume(room);
    d->all->has_resumed = true;
}

// While the lease is still here.
static void fail(departure *d, oa_room *room, const char *cause) {
    go_on_here(d, room, cause);
    call_off(d);
}

// Once it may not be. The world does not wait for it, as NATS may be down.
static void reclaim(departure *d, oa_room *room, const char *cause) {
    go_on_here(d, room, cause);
    d->stage = RECLAIMING;
    ask_to_move(d, d->target.id, d->all->shard->directory->cluster->id);
}

static void leave(departure *d, oa_room *room) {
    oa_shard *shard = d->all->shard;
    oa_counter_add(&shard->counters->handovers[OA_HANDOVER_SENT], 1);
    OA_SHARD_EVENT(shard, OA_LOG_INFO,
                   OA_EVENT("world_handed_over", .world = room->name, .address = d->target.address,
                            .quantity = "image_bytes", .amount = (double)d->request.image_size),
                   "world \"%s\" has been handed to node %s, in %llu bytes", room->name, d->target.name,
                   (unsigned long long)d->request.image_size);
    finish(d);
    room->transit.has_left = true;
    oa_placement_lose(room, &d->target);
}

static void offer(departure *d, oa_room *room) {
    if (!send_request(d, REPLY_MS)) {
        fail(d, room, OA_OUT_OF_TOUCH);
    }
}

static void send_part(departure *d, oa_room *room) {
    oa_handover_request *request = &d->request;
    OA_FILL(*request, offset, request->offset + request->part.len);
    size_t size = OA__MIN(request->image_size - request->offset, (uint64_t)PART_BYTES);
    OA_FILL(*request, part, ((ProtobufCBinaryData){size, d->image.items + request->offset}));
    bool is_last = request->offset + size == request->image_size;
    if (!send_request(d, REPLY_MS + (is_last ? d->image.count / RESTORED_BYTES_PER_MS : 0))) {
        fail(d, room, OA_OUT_OF_TOUCH);
    }
}

static void send_image(departure *d, oa_room *room) {
    d->image = (oa__writer){.allocator = d->all->shard->allocator};
    oa_image_save(&d->image, room);
    if (d->image.has_failed || d->image.count > OA_IMAGE_BYTES_MAX) {
        fail(d, room, d->image.has_failed ? "there is no memory for its image" : "its image is over 256 MiB");
        return;
    }
    d->stage = SENDING;
    OA_FILL(d->request, step, OA_STEP(PART));
    OA_FILL(d->request, image_size, d->image.count);
    send_part(d, room);
}

static void move_lease(departure *d, oa_room *room) {
    drop_image(d);
    d->stage = MOVING;
    room->transit.is_changing_hands = true;
    if (!ask_to_move(d, d->all->shard->directory->cluster->id, d->target.id)) {
        fail(d, room, OA_OUT_OF_TOUCH);
    }
}

static void send_start(departure *d, oa_room *room) {
    d->stage = STARTING;
    OA_FILL(d->request, step, OA_STEP(START));
    OA_FILL(d->request, overdue_ns, d->all->shard->now_ns - oa_room_anchor(room).time_ns);
    if (d->starts < STARTS_MAX && send_request(d, REPLY_MS)) {
        d->starts++;
    } else if (d->starts == 0) {
        reclaim(d, room, OA_OUT_OF_TOUCH);
    } else {
        leave(d, room);
    }
}

static void on_answer(oa_query *query, const oa_answer *answer) {
    departure *d = query->context;
    oa_room *room = room_of(d);
    if (room == NULL) {
        call_off(d);
    } else if (answer->owner == OA_OWNER_ELSEWHERE && d->stage == MOVING && answer->node.id == d->target.id) {
        send_start(d, room);
    } else if (answer->owner == OA_OWNER_ELSEWHERE) {
        call_off(d);
        oa_placement_lose(room, &answer->node);
    } else if (d->stage == MOVING) {
        reclaim(d, room, answer->why != NULL ? answer->why : "its lease did not move");
    } else if (answer->owner == OA_OWNER_HERE) {
        oa_placement_world_began(room);
        call_off(d);
    }
}

static void take_refusal(departure *d, oa_room *room, const oa_handover_reply *reply, bool is_in_doubt) {
    const char *cause = reply->cause != NULL ? reply->cause : "it gives no cause";
    if (d->stage == STARTING && is_in_doubt) {
        send_start(d, room);
    } else if (d->stage == STARTING && d->starts == 1) {
        reclaim(d, room, cause);
    } else if (d->stage == STARTING) {
        leave(d, room); // An earlier start may have been obeyed.
    } else if (d->stage == OFFERING && reply->is_referral && d->referrals++ < REFERRALS_MAX) {
        d->thread = reply->thread;
        OA_FILL(d->request, is_referred, true);
        offer(d, room);
    } else {
        fail(d, room, cause);
    }
}

static void on_reply(oa_bus_request *asking, oa_bus_outcome outcome, oa__span bytes) {
    departure *d = asking->context;
    oa_room *room = room_of(d);
    oa_arena *arena = &d->all->shard->arena;
    oa_arena_reset(arena);
    const oa_handover_reply *reply =
        outcome == OA_BUS_REPLIED
            ? oa_arena_unpack(arena, &overanim__image__v1__handover_reply__descriptor, bytes.bytes, bytes.size)
            : NULL;
    if (room == NULL) {
        call_off(d);
    } else if (reply == NULL) {
        take_refusal(d, room, &(oa_handover_reply){.cause = "it does not answer"}, outcome != OA_BUS_NO_RESPONDERS);
    } else if (!reply->is_accepted) {
        take_refusal(d, room, reply, false);
    } else if (d->stage == OFFERING) {
        d->stage = HALTING;
        oa_room_halt(room);
    } else if (d->stage == STARTING) {
        leave(d, room);
    } else if (d->request.offset + d->request.part.len < d->request.image_size) {
        send_part(d, room);
    } else {
        move_lease(d, room);
    }
}

static bool may_leave(const oa_room *room) {
    const oa_transit *transit = &room->transit;
    return room->world != NULL && !transit->is_leaving && transit->run_state == OA_ROOM_RUNNING &&
           transit->halts < HALTS_MAX && room->shard->now_ns >= transit->retry_ns;
}

// False if there is no world to send, or nowhere to send it.
static bool begin(oa_departures *all, departure *d) {
    oa_shard *shard = all->shard;
    oa_room *room = LIST_FIRST(&shard->rooms);
    while (room != NULL && !may_leave(room)) {
        room = LIST_NEXT(room, links);
    }
    *d = (departure){.all = all, .image.allocator = shard->allocator};
    if (room == NULL || !choose_target(all, &d->target)) {
        return false;
    }
    note_target(all, d->target.id)->worlds = d->target.worlds + 1;
    d->stage = OFFERING;
    d->epoch = room->news.epoch;
    d->request = (oa_handover_request)OVERANIM__IMAGE__V1__HANDOVER_REQUEST__INIT;
    d->request.world = memcpy(d->world, room->name, sizeof room->name);
    OA_FILL(d->request, step, OA_STEP(OFFER));
    OA_FILL(d->request, version, OA_IMAGE_VERSION);
    OA_FILL(d->request, simulation_version, OA_SIMULATION_VERSION);
    OA_FILL(d->request, components, oa__world_info_of(room->world).component_count);
    OA_FILL(d->request, attempt, oa__random_next(&shard->random) | 1);
    room->transit.is_leaving = true;
    shard->directory->handovers++;
    offer(d, room);
    return true;
}

// The stages in which no callback is awaited.
static void carry_on(departure *d) {
    oa_shard *shard = d->all->shard;
    oa_room *room = room_of(d);
    if (room == NULL) {
        call_off(d);
    } else if (d->stage == HALTING && room->transit.run_state == OA_ROOM_HALTED) {
        send_image(d, room);
    } else if (d->stage == RECLAIMING && oa_has_waited(shard, d->asked_ns, RETRY_MS / 4)) {
        ask_to_move(d, d->target.id, shard->directory->cluster->id);
    }
}

bool oa_departures_service(oa_departures *all) {
    if (all == NULL || !all->shard->directory->is_draining || all->shard->is_stopping) {
        return false;
    }
    bool may_begin = all->shard->directory->cluster->is_in_touch && oa_bus_is_connected(all->shard->bus);
    all->has_resumed = false;
    for (departure *d = all->items; d < all->items + DEPARTURES_MAX; d++) {
        if (d->stage == HALTING || (d->stage == RECLAIMING && d->query.ticket.bus == NULL)) {
            carry_on(d);
        }
        if (d->stage == IDLE && may_begin) {
            may_begin = begin(all, d);
        }
    }
    return all->has_resumed;
}

oa_departures *oa_departures_create(oa_shard *shard) {
    oa_departures *all = oa__allocate_zeroed(shard->allocator, sizeof *all);
    if (all != NULL) {
        all->shard = shard;
    }
    return all;
}

void oa_departures_destroy(oa_departures *all) {
    if (all == NULL) {
        return;
    }
    for (departure *d = all->items; d < all->items + DEPARTURES_MAX; d++) {
        if (d->stage != IDLE) {
            call_off(d);
        }
    }
    oa__free(all->shard->allocator, all, sizeof *all);
}

bool oa_handovers_are_pending(oa_directory *directory) {
    oa_cluster *cluster = directory->cluster;
    bool has_target = false;
    oa_cluster_node node;
    for (uint32_t i = 1; cluster != NULL && cluster->is_in_touch && oa_cluster_node_at(cluster, i, &node); i++) {
        has_target |= oa_cluster_node_has_room(&node);
    }
    return directory->handovers > 0 || (has_target && directory->worlds > 0);
}
