// A shard's end of the hand-overs that come to it. A world that has arrived runs only once its sender says so.
#ifndef OA_CLUSTER_HANDOVER_ARRIVALS_H
#define OA_CLUSTER_HANDOVER_ARRIVALS_H

#include "cluster/bus.h"

typedef struct oad_arrival oad_arrival;

typedef struct oad_arrivals {
    oad_shard *shard;
    oad_ticket requests;
    uint32_t count;
} oad_arrivals;

// False if there is no memory. Cancelling `requests` closes it.
bool oad_arrivals_open(oad_arrivals *arrivals, oad_shard *shard);

void oad_arrival_drop(oad_arrival *arrival);

// Drops it if its sender has fallen silent.
void oad_arrival_housekeep(oad_arrival *arrival);

#endif
