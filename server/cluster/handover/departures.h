// A draining shard's worlds, on their way to other nodes. One that cannot leave goes on here.
#ifndef OA_CLUSTER_HANDOVER_DEPARTURES_H
#define OA_CLUSTER_HANDOVER_DEPARTURES_H

#include "shard.h"

typedef struct oa_departures oa_departures;

// For a shard that has a bus. NULL if there is no memory.
oa_departures *oa_departures_create(oa_shard *shard);

// Before the shard's bus goes. This and the next do nothing with NULL.
void oa_departures_destroy(oa_departures *all);

// Straight after the rooms' ticks. Returns whether it has let a halted world go on.
bool oa_departures_service(oa_departures *all);

// Whether a draining node should stay for hand-overs that are under way, or may yet be. Any thread may call it.
bool oa_handovers_are_pending(oa_directory *directory);

#endif
