// Where a room meets the cluster: which hellos are served here, and what happens when its world is elsewhere.
#ifndef OA_CLUSTER_PLACEMENT_H
#define OA_CLUSTER_PLACEMENT_H

#include "cluster/ownership.h"

typedef struct oa_room oa_room;
typedef struct oa_session oa_session;

// A room's part.
typedef struct oa_placement {
    oa_query query; // While viewers wait for its world: has it begun elsewhere?
    int64_t asked_ns;
    uint32_t hellos; // That wait for an answer. The room stays for them.
} oa_placement;

// Whether the session, whose hello has been checked, may enter the room now. If not, it has been refused or redirected,
// or it waits and its hello will be handled again.
bool oa_placement_admit(oa_session *session, oa_room *room);

// For a session that is ending.
void oa_placement_forget(oa_session *session);

// Whether the room has a world that may be served without asking who owns it.
bool oa_placement_is_sure(const oa_room *room);

// `owner` has the world: redirects the room's sessions, and ends its world if it has one.
void oa_placement_lose(oa_room *room, const oa_cluster_node *owner);

// Handles again the hellos that waited for that. It uses the shard's arena.
void oa_placement_mirror_is_whole(oa_room *room);

// The room calls these. They do nothing outside a cluster.
void oa_placement_world_began(oa_room *room);
void oa_placement_world_ended(oa_room *room);
void oa_placement_housekeep(oa_room *room);

// For the bus: an OA_LETTER_BEGAN or an OA_LETTER_LOST.
void oa_placement_take_letter(struct oa_shard *shard, const oa_letter *letter);

#endif
