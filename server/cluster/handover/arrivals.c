#include "cluster/handover/arrivals.h"

#include "base/name.h"
#include "cluster/handover/image.h"
#include "cluster/handover/messages.h"

enum { ARRIVALS_MAX = 64, SILENCE_MS = 10000, REQUEST_ARENA_BYTES = 2 << 20 };
#define OVERDUE_MAX_NS INT64_C(1000000000000000)

static const char no_memory[] = "there is no memory for it";

typedef struct arrival {
    LIST_ENTRY(arrival) links;
    oa_room *room; // Kept for it.
    uint64_t attempt;
    int64_t heard_ns;
    oa__writer bytes;
    oa_image image; // It has a world once the last part has come.
} arrival;

struct oa_arrivals {
    oa_shard *shard;
    oa_subscription subscription;
    LIST_HEAD(, arrival) list;
    uint32_t count;
};

static void drop(oa_arrivals *arrivals, arrival *a) {
    a->room->transit.is_expected = false;
    oa_image_close(&a->image);
    oa__writer_release(&a->bytes);
    LIST_REMOVE(a, links);
    arrivals->count--;
    arrivals->shard->directory->handovers--;
    oa__free(arrivals->shard->allocator, a, sizeof *a);
}

static arrival *find(const oa_arrivals *arrivals, const char *world) {
    OA_EACH(arrival, a, &arrivals->list, links) {
        if (strcmp(a->room->name, world) == 0) {
            return a;
        }
    }
    return NULL;
}

// These return NULL, or why they refuse. What would refuse the image is best found before the world has halted for it.
static const char *check_offer(const oa_arrivals *arrivals, const oa_handover_request *offer) {
    const oa_shard *shard = arrivals->shard;
    if (shard->directory->is_draining) {
        return "it is draining too";
    }
    if (shard->directory->worlds >= shard->limits->worlds || arrivals->count == ARRIVALS_MAX) {
        return "it has, or is being sent, as many worlds as it may";
    }
    if (offer->components > shard->limits->components) {
        return "it has more components than a world may";
    }
    return oa_image_check_version(offer->version, offer->simulation_version);
}

static const char *take_offer(oa_arrivals *arrivals, const oa_handover_request *offer, oa_handover_reply *reply) {
    oa_shard *shard = arrivals->shard;
    const char *cause = check_offer(arrivals, offer);
    if (cause != NULL) {
        return cause;
    }
    oa_room *room = oa_room_find(shard, offer->world);
    if (room == NULL) {
        OA_FILL(*reply, thread, oa_directory_place(shard->directory, offer->world, shard->index, !offer->is_referred));
        OA_FILL(*reply, is_referral, reply->thread != shard->index && reply->thread != OA__NONE);
        if (reply->is_referral) {
            return "it belongs on another thread";
        }
        room = reply->thread != OA__NONE ? oa_room_create(shard, offer->world) : NULL;
    }
    if (room != NULL && room->world != NULL) {
        return "it runs a world of that name";
    }
    arrival *a = room != NULL ? oa__allocate_zeroed(shard->allocator, sizeof *a) : NULL;
    if (a == NULL) {
        return no_memory;
    }
    *a = (arrival){
        .room = room, .attempt = offer->attempt, .heard_ns = shard->now_ns, .bytes.allocator = shard->allocator};
    LIST_INSERT_HEAD(&arrivals->list, a, links);
    arrivals->count++;
    shard->directory->handovers++;
    room->transit.is_expected = true;
    return NULL;
}

static const char *take_part(oa_shard *shard, arrival *a, const oa_handover_request *request) {
    oa__writer *bytes = &a->bytes;
    if (a->image.world != NULL || request->offset != bytes->count ||
        bytes->count + request->part.len > request->image_size || request->image_size > OA_IMAGE_BYTES_MAX) {
        return "a part of its image is out of place";
    }
    if (!OA__RESERVE(bytes->allocator, *bytes, request->image_size - bytes->count)) {
        return no_memory;
    }
    oa__write(bytes, request->part.data, request->part.len);
    a->heard_ns = shard->now_ns;
    return bytes->count < request->image_size ? NULL
                                              : oa_image_open(&a->image, shard, (oa__span){bytes->items, bytes->count});
}

static const char *start(oa_shard *shard, arrival *a, const oa_handover_request *request) {
    if (a->image.world == NULL || a->room->world != NULL) {
        return "its image is not whole, or a world of its name has started";
    }
    int64_t overdue_ns = OA__MIN(OA__MAX(request->overdue_ns, -OVERDUE_MAX_NS), OVERDUE_MAX_NS);
    const char *cause = oa_image_install(&a->image, a->room, overdue_ns);
    if (cause == NULL) {
        a->room->transit.attempt = a->attempt;
        oa_counter_add(&shard->counters->handovers[OA_HANDOVER_RECEIVED], 1);
    }
    return cause;
}

// The reply to a start may be lost, and then it comes again.
static bool has_started(const oa_shard *shard, const oa_handover_request *request) {
    const oa_room *room = oa_room_find(shard, request->world);
    return request->step == OA_STEP(START) && room != NULL && room->transit.attempt == request->attempt;
}

static const char *take(oa_arrivals *arrivals, const oa_handover_request *request, oa_handover_reply *reply) {
    oa_shard *shard = arrivals->shard;
    if (oa__name_is_none(oa_arena_text(request->world)) || oa__name_fault(request->world) != NULL ||
        request->attempt == 0) {
        return "the request names no world or no attempt";
    }
    arrival *a = find(arrivals, request->world);
    if (request->step == OA_STEP(OFFER)) {
        if (a != NULL) {
            drop(arrivals, a);
        }
        return take_offer(arrivals, request, reply);
    }
    if (a == NULL || a->attempt != request->attempt) {
        return has_started(shard, request) ? NULL : "it expects no such world";
    }
    const char *cause = shard->is_stopping                ? "it is stopping"
                        : request->step == OA_STEP(PART)  ? take_part(shard, a, request)
                        : request->step == OA_STEP(START) ? start(shard, a, request)
                                                          : "it has been called off";
    if (cause != NULL || request->step != OA_STEP(PART)) {
        drop(arrivals, a);
    }
    return cause;
}

static void on_message(oa_subscription *subscription, const oa_bus_message *message) {
    oa_arrivals *arrivals = subscription->context;
    oa_arena arena = {.limit = REQUEST_ARENA_BYTES}; // A start resets the shard's.
    const oa_handover_request *request = oa_arena_unpack(&arena, &overanim__image__v1__handover_request__descriptor,
                                                         message->bytes.bytes, message->bytes.size);
    oa_handover_reply reply = OVERANIM__IMAGE__V1__HANDOVER_REPLY__INIT;
    reply.cause = (char *)(request != NULL ? take(arrivals, request, &reply) : "the request is malformed");
    OA_FILL(reply, is_accepted, reply.cause == NULL);
    oa_arena_release(&arena);
    static const oa_allocator heap = {0}; // It must be able to say that the worlds' memory is full.
    oa__writer w = {.allocator = &heap};
    oa_handover_pack(&w, &reply.base);
    if (message->reply[0] != '\0' && !w.has_failed) {
        oa_bus_publish(arrivals->shard->bus, message->reply, (oa__span){w.items, w.count});
    }
    oa__writer_release(&w);
}

oa_arrivals *oa_arrivals_create(oa_shard *shard) {
    oa_arrivals *arrivals = oa__allocate_zeroed(shard->allocator, sizeof *arrivals);
    if (arrivals == NULL) {
        return NULL;
    }
    *arrivals = (oa_arrivals){.shard = shard, .subscription = {.on_message = on_message, .context = arrivals}};
    char subject[OA_SUBJECT_BYTES];
    if (!oa_bus_subscribe(shard->bus, &arrivals->subscription,
                          oa_handover_subject(subject, shard->directory->cluster->id, shard->index))) {
        oa_arrivals_destroy(arrivals);
        return NULL;
    }
    return arrivals;
}

void oa_arrivals_destroy(oa_arrivals *arrivals) {
    if (arrivals == NULL) {
        return;
    }
    OA_EACH(arrival, a, &arrivals->list, links) {
        drop(arrivals, a);
    }
    oa_bus_unsubscribe(&arrivals->subscription);
    oa__free(arrivals->shard->allocator, arrivals, sizeof *arrivals);
}

void oa_arrivals_housekeep(oa_arrivals *arrivals) {
    if (arrivals == NULL) {
        return;
    }
    OA_EACH(arrival, a, &arrivals->list, links) {
        if (oa_has_waited(arrivals->shard, a->heard_ns, SILENCE_MS)) {
            drop(arrivals, a);
        }
    }
}
