#include "cluster/handover/arrivals.h"

#include "base/name.h"
#include "cluster/handover/messages.h"
#include "image/image.h"

#include <stdio.h>

enum { ARRIVALS_MAX = 64, SILENCE_MS = 10000 };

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

// What would refuse the image is best found before the world has halted for it.
static bool is_welcome(const oa_arrivals *arrivals, const oa_handover_request *offer, oa_image_fault *fault) {
    const oa_shard *shard = arrivals->shard;
    if (shard->directory->is_draining) {
        return oa_image_fail(fault, "it is draining too");
    }
    if (shard->directory->worlds >= shard->limits->worlds || arrivals->count == ARRIVALS_MAX) {
        return oa_image_fail(fault, "it has, or is being sent, as many worlds as it may");
    }
    if (offer->components > shard->limits->components) {
        return oa_image_fail(fault, "it has more components than a world may");
    }
    return oa_image_is_readable(offer->version, offer->simulation_version, fault);
}

static bool take_offer(oa_arrivals *arrivals, const oa_handover_request *offer, oa_handover_reply *reply,
                       oa_image_fault *fault) {
    oa_shard *shard = arrivals->shard;
    if (!is_welcome(arrivals, offer, fault)) {
        return false;
    }
    oa_room *room = oa_room_find(shard, offer->world);
    if (room == NULL) {
        reply->thread = oa_directory_place(shard->directory, offer->world, shard->index, !offer->is_referred);
        reply->is_referral = reply->thread != shard->index && reply->thread != OA__NONE;
        if (reply->is_referral) {
            return false;
        }
        room = reply->thread != OA__NONE ? oa_room_create(shard, offer->world) : NULL;
    }
    if (room != NULL && room->world != NULL) {
        return oa_image_fail(fault, "it runs a world of that name");
    }
    arrival *a = room != NULL ? oa__allocate_zeroed(shard->allocator, sizeof *a) : NULL;
    if (a == NULL) {
        return oa_image_lacks_memory(fault);
    }
    *a = (arrival){
        .room = room, .attempt = offer->attempt, .heard_ns = shard->now_ns, .bytes.allocator = shard->allocator};
    LIST_INSERT_HEAD(&arrivals->list, a, links);
    arrivals->count++;
    shard->directory->handovers++;
    room->transit.is_expected = true;
    return true;
}

static bool take_part(oa_shard *shard, arrival *a, const oa_handover_request *request, oa_image_fault *fault) {
    oa__writer *bytes = &a->bytes;
    if (a->image.world != NULL || request->offset != bytes->count ||
        bytes->count + request->part.size > request->image_size) {
        return oa_image_fail(fault, "a part of its image is out of place");
    }
    if (!OA__RESERVE(bytes->allocator, *bytes, request->image_size - bytes->count)) {
        return oa_image_lacks_memory(fault);
    }
    oa__write(bytes, request->part.bytes, request->part.size);
    a->heard_ns = shard->now_ns;
    return bytes->count < request->image_size ||
           oa_image_open(&a->image, shard, (oa__span){bytes->items, bytes->count}, fault);
}

static bool start(oa_shard *shard, arrival *a, const oa_handover_request *request, oa_image_fault *fault) {
    if (a->image.world == NULL || a->room->world != NULL) {
        return oa_image_fail(fault, "its image is not whole, or a world of its name has started");
    }
    if (!oa_image_install(&a->image, a->room, request->overdue_ns, fault)) {
        return false;
    }
    a->room->transit.attempt = a->attempt;
    oa_counter_add(&shard->counters->handovers[OA_HANDOVER_RECEIVED], 1);
    return true;
}

// The reply to a start may be lost, and then it comes again.
static bool has_started(const oa_shard *shard, const oa_handover_request *request) {
    const oa_room *room = oa_room_find(shard, request->world);
    return request->step == OA_STEP(START) && room != NULL && room->transit.attempt == request->attempt;
}

static bool take(oa_arrivals *arrivals, const oa_handover_request *request, oa_handover_reply *reply,
                 oa_image_fault *fault) {
    oa_shard *shard = arrivals->shard;
    if (oa__name_is_none(request->world) || oa__name_fault(request->world) != NULL || request->attempt == 0) {
        return oa_image_fail(fault, "the request names no world or no attempt");
    }
    arrival *a = find(arrivals, request->world);
    if (request->step == OA_STEP(OFFER)) {
        if (a != NULL) {
            drop(arrivals, a);
        }
        return take_offer(arrivals, request, reply, fault);
    }
    if (a == NULL || a->attempt != request->attempt) {
        return has_started(shard, request) || oa_image_fail(fault, "it expects no such world");
    }
    bool is_taken = false;
    if (shard->is_stopping) {
        oa_image_fail(fault, "it is stopping");
    } else if (request->step == OA_STEP(PART)) {
        is_taken = take_part(shard, a, request, fault);
    } else if (request->step == OA_STEP(START)) {
        is_taken = start(shard, a, request, fault);
    }
    if (!is_taken || request->step != OA_STEP(PART)) {
        drop(arrivals, a);
    }
    return is_taken;
}

static void on_message(oa_subscription *subscription, const oa_bus_message *message) {
    oa_arrivals *arrivals = subscription->context;
    oa_handover_request request;
    oa_handover_reply reply = {0};
    oa_image_fault fault = {0};
    reply.is_accepted = oa_layout_read(&oa_handover_request_layout, message->bytes, &request, &fault) &&
                        take(arrivals, &request, &reply, &fault);
    snprintf(reply.cause, sizeof reply.cause, "%.*s", (int)sizeof reply.cause - 1, fault.text);
    static const oa_allocator heap = {0}; // It must be able to say that the worlds' memory is full.
    oa__writer w = {.allocator = &heap};
    oa_layout_put_fields(&w, &oa_handover_reply_layout, &reply);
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
