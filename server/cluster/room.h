// What a cluster keeps with each room.
#ifndef OA_CLUSTER_ROOM_H
#define OA_CLUSTER_ROOM_H

#include "cluster/bus.h"
#include "hosting/room.h"

typedef struct oad_cluster_room {
    oad_room room; // First, so that a room of a cluster is one of these.

    // While viewers wait for its world: has it begun elsewhere?
    oad_ticket question;
    int64_t asked_ns;

    // Each may be NULL.
    struct oad_mirror *mirror;       // Of its world on another node.
    struct oad_broadcast *broadcast; // Of its world here.
    struct oad_arrival *arrival;
    struct oad_departure *departure;

    // Of its world's hand-overs.
    uint64_t attempt; // That brought it here.
    uint32_t halts;   // That came to nothing.
    int64_t retry_ns;
} oad_cluster_room;

static inline oad_cluster_room *oad_cluster_room_of(const oad_room *room) {
    return (oad_cluster_room *)room;
}

static inline void oad_inquiry_release(oad_inquiry *inquiry) {
    LIST_REMOVE(inquiry, links);
    oad_bus_cancel(inquiry->shard, &inquiry->ticket);
    inquiry->cancel = NULL;
}

// It waits in `list` until it is cancelled.
static inline void oad_inquiry_hold(oad_inquiry *inquiry, oad_inquiries *list) {
    LIST_INSERT_HEAD(list, inquiry, links);
    inquiry->cancel = oad_inquiry_release;
}

static inline void oad_inquiries_cancel(oad_inquiries *list) {
    OAD_EACH(oad_inquiry, inquiry, list, links) {
        oad_inquiry_cancel(inquiry);
    }
}

#endif
