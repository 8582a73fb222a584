// A shard's end of the hand-overs that come to it. A world that has arrived runs only once its sender says so.
#ifndef OA_CLUSTER_HANDOVER_ARRIVALS_H
#define OA_CLUSTER_HANDOVER_ARRIVALS_H

#include "cluster/bus.h"

typedef struct oa_arrival oa_arrival;

typedef struct oa_arrivals {
    oa_shard *shard;
    oa_ticket requests;
    uint32_t count;
} oa_arrivals;

// False if there is no memory. Cancelling `requests` closes it.
bool oa_arrivals_open(oa_arrivals *arrivals, oa_shard *shard);

void oa_arrival_drop(oa_arrival *arrival);

// Drops it if its sender has fallen silent.
void oa_arrival_housekeep(oa_arrival *arrival);

#endif
