// A shard's end of the hand-overs that come to it. A world that has arrived runs only once its sender says so.
#ifndef OA_CLUSTER_HANDOVER_ARRIVALS_H
#define OA_CLUSTER_HANDOVER_ARRIVALS_H

#include "shard.h"

typedef struct oa_arrivals oa_arrivals;

// For a shard that has a bus. NULL if there is no memory.
oa_arrivals *oa_arrivals_create(oa_shard *shard);

// Before the shard's rooms go. This and the next do nothing with NULL.
void oa_arrivals_destroy(oa_arrivals *arrivals);

// Drops those whose senders have fallen silent.
void oa_arrivals_housekeep(oa_arrivals *arrivals);

#endif
