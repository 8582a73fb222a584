// A draining shard's worlds, on their way to other nodes. One that cannot leave goes on here.
#ifndef OA_CLUSTER_HANDOVER_DEPARTURES_H
#define OA_CLUSTER_HANDOVER_DEPARTURES_H

#include "cluster/bus.h"

typedef struct oad_departure oad_departure;

enum { OAD_TARGETS_MAX = 64 };

// What a shard knows of a node beyond what that last said.
typedef struct oad_target {
    uint64_t id;
    uint32_t worlds; // With those that it has been sent.
    int64_t avoided_until_ns;
} oad_target;

// All zero to begin with.
typedef struct oad_departures {
    uint32_t count;
    oad_target targets[OAD_TARGETS_MAX];
    uint32_t next_target;
} oad_departures;

// Begins as many as may be under way.
void oad_departures_service(oad_departures *all, oad_shard *shard);

// Call it as soon as the world has halted.
void oad_departure_send(oad_departure *departure);
void oad_departure_call_off(oad_departure *departure);

// Whether its world's lease may be on either node.
bool oad_departure_is_moving_lease(const oad_departure *departure);

// Whether a draining node should stay for hand-overs that are under way, or may yet be. Any thread may call it.
bool oad_handovers_are_pending(oad_cluster *cluster);

#endif
