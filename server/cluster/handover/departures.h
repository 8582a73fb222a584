// A draining shard's worlds, on their way to other nodes. One that cannot leave goes on here.
#ifndef OA_CLUSTER_HANDOVER_DEPARTURES_H
#define OA_CLUSTER_HANDOVER_DEPARTURES_H

#include "cluster/bus.h"

typedef struct oa_departure oa_departure;

enum { OA_TARGETS_MAX = 64 };

// What a shard knows of a node beyond what that last said.
typedef struct oa_target {
    uint64_t id;
    uint32_t worlds; // With those that it has been sent.
    int64_t avoided_until_ns;
} oa_target;

// All zero to begin with.
typedef struct oa_departures {
    uint32_t count;
    oa_target targets[OA_TARGETS_MAX];
    uint32_t next_target;
} oa_departures;

// Begins as many as may be under way.
void oa_departures_service(oa_departures *all, oa_shard *shard);

// Call it as soon as the world has halted.
void oa_departure_send(oa_departure *departure);
void oa_departure_call_off(oa_departure *departure);

// Whether its world's lease may be on either node.
bool oa_departure_is_moving_lease(const oa_departure *departure);

// Whether a draining node should stay for hand-overs that are under way, or may yet be. Any thread may call it.
bool oa_handovers_are_pending(oa_cluster *cluster);

#endif
