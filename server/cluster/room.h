// What a cluster keeps with each room.
#ifndef OA_CLUSTER_ROOM_H
#define OA_CLUSTER_ROOM_H

#include "cluster/bus.h"
#include "hosting/room.h"

typedef struct oa_cluster_room {
    oa_room room; // First, so that a room of a cluster is one of these.

    // While viewers wait for its world: has it begun elsewhere?
    oa_ticket question;
    int64_t asked_ns;

    // Each may be NULL.
    struct oa_mirror *mirror;       // Of its world on another node.
    struct oa_broadcast *broadcast; // Of its world here.
    struct oa_arrival *arrival;
    struct oa_departure *departure;

    // Of its world's hand-overs.
    uint64_t attempt; // That brought it here.
    uint32_t halts;   // That came to nothing.
    int64_t retry_ns;
} oa_cluster_room;

static inline oa_cluster_room *oa_cluster_room_of(const oa_room *room) {
    return (oa_cluster_room *)room;
}

static inline void oa_inquiry_release(oa_inquiry *inquiry) {
    LIST_REMOVE(inquiry, links);
    oa_bus_cancel(inquiry->shard, &inquiry->ticket);
    inquiry->cancel = NULL;
}

// It waits in `list` until it is cancelled.
static inline void oa_inquiry_hold(oa_inquiry *inquiry, oa_inquiries *list) {
    LIST_INSERT_HEAD(list, inquiry, links);
    inquiry->cancel = oa_inquiry_release;
}

static inline void oa_inquiries_cancel(oa_inquiries *list) {
    OA_EACH(oa_inquiry, inquiry, list, links) {
        oa_inquiry_cancel(inquiry);
    }
}

#endif
