// What both ends of a relay agree on, beside relay.proto.
#ifndef OA_CLUSTER_RELAY_SUBJECTS_H
#define OA_CLUSTER_RELAY_SUBJECTS_H

#include "cluster/room.h"
#include "cluster/world_key.h"
#include "overanim/v1/relay.pb-c.h"

#include <inttypes.h>
#include <stdio.h>

enum { OAD_RELAY_VERSION = 1, OAD_RELAY_RENEWAL_MS = 1000 };

// A world has two subjects, so that neither end needs to know where the other is.
typedef struct oad_relay_subjects {
    char feed[32], requests[32];
} oad_relay_subjects;

static inline oad_relay_subjects oad_relay_subjects_of(const oad_room *room) {
    oad_relay_subjects subjects;
    uint64_t key = oad_world_key(room->name);
    snprintf(subjects.feed, sizeof subjects.feed, "relay.feed.%016" PRIx64, key);
    snprintf(subjects.requests, sizeof subjects.requests, "relay.requests.%016" PRIx64, key);
    return subjects;
}

#endif
