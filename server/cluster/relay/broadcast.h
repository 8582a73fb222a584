// The owner's end of a relay. While any node asks for a world, it is one more viewer of the hub, and publishes each
// tick once, however many nodes and viewers follow. Nodes that ask for a snapshot at about the same time share one.
//
// Each function but the first does nothing with NULL, which is what a room has outside a cluster.
#ifndef OA_CLUSTER_RELAY_BROADCAST_H
#define OA_CLUSTER_RELAY_BROADCAST_H

#include "hosting/room.h"

// Gives the room's new world its `broadcast`, in a cluster. False if there is no memory.
bool oa_broadcast_begin(oa_room *room);

// Tells the nodes that follow, and frees it. Call it while the hub is there.
void oa_broadcast_end(oa_broadcast *broadcast, bool has_moved);

// After each step. `news` is the room's as it was before that.
void oa_broadcast_tick(oa_broadcast *broadcast, const oa__hub_news *news);

// Before a world that has come from another node runs a tick: begins the snapshot that followers have asked for.
void oa_broadcast_catch_up(oa_broadcast *broadcast);

// A viewer's grant has changed: to `ids`, or with NULL to none.
void oa_broadcast_grant(oa_broadcast *broadcast, const char *viewer, const oa__map *ids);

void oa_broadcast_housekeep(oa_broadcast *broadcast);

// The nodes that relay it, and their viewers as they last said.
uint32_t oa_broadcast_followers(const oa_broadcast *broadcast);
uint32_t oa_broadcast_viewers(const oa_broadcast *broadcast);

#endif
