// A room is a world's place on its shard: the peers that name it, what they can view, and the world if it runs here.
#ifndef OA_HOSTING_ROOM_H
#define OA_HOSTING_ROOM_H

#include "hosting/run.h"
#include "hosting/visibility.h"

// A world that has run on another node.
typedef struct oa_adoption {
    oa_world *world;
    uint64_t epoch;
    int64_t dropped_ns, overdue_ns;
    uint32_t peer_count;
    oa_series series;
    // Gives the room its authorities and grants before anyone sees it. Returns NULL, or what prevents that.
    const char *(*restore_room)(oa_room *room, void *context);
    void *context;
} oa_adoption;

struct oa_room {
    LIST_ENTRY(oa_room) links;
    oa_shard *shard;
    char name[OA_NAME_MAX + 1];
    LIST_HEAD(, oa_peer) peers;
    oa_inquiries inquiries; // That wait for the placement. The room stays for them.
    bool is_moving;         // A world is on its way to it, or has been offered from it.

    // What its peers view. Where no world runs, the placement may provide it.
    oa__hub *hub; // NULL while there is nothing to view.
    oa__stream_info stream_info;
    oa_visibility visibility;
    uint32_t remote_peers, remote_viewers; // Other nodes that relay it, and their viewers as they last said.

    oa_run run;
};

static inline bool oa_room_notify(oa_room *room, oa_notice notice) {
    notice.room = room;
    return oa_shard_notify(room->shard, &notice);
}

// room.c: its life, and its peers.
oa_room *oa_room_find(const oa_shard *shard, const char *name);

// The directory must have placed the name on this shard. NULL if there is no memory, and then it is unlisted again.
oa_room *oa_room_create(oa_shard *shard, const char *name);

// Finds or creates it. A new one goes to the least loaded shard if `may_choose`. With NULL, `*elsewhere` is the shard
// that it belongs to, or OA__NONE if there is no memory.
oa_room *oa_room_open(oa_shard *shard, const char *name, bool may_choose, uint32_t *elsewhere);

// Ends its world. It must have no peers.
void oa_room_destroy(oa_room *room);

// Sends its peers to the node that has the world, and ends its own if it has one.
void oa_room_redirect(oa_room *room, const oa_cluster_node *owner);

// It has a new hub: gives each peer its view.
void oa_room_begin_views(oa_room *room);

// Between ticks, writes the snapshots that its viewers wait for, so that they see the next tick's effects start.
void oa_room_catch_up(oa_room *room);

// After ticks, lets each peer send what they wrote.
void oa_room_deliver(oa_room *room);

void oa_room_housekeep(oa_room *room);
oa_listing oa_room_listing(const oa_room *room);
void oa_room_publish_listing(const oa_room *room);

// world.c: its world's beginning and end.

// NULL, or the limit that prevents it.
const char *oa_room_start_world(oa_room *room, uint32_t tick_rate);

// The same. It takes the world either way. The first tick here waits a moment for the peers, so that they miss none.
const char *oa_room_adopt_world(oa_room *room, const oa_adoption *adoption);

// It must have one. Its viewers stay.
void oa_room_end_world(oa_room *room, const char *why, bool has_moved);

// Ends a world that nobody commands and that has nothing to lose, if it might keep a new one out.
void oa_room_give_way(oa_room *room);
void oa_room_housekeep_world(oa_room *room);

// schedule.c: its world's ticks.

// When the next tick runs. It must have a hub.
oa__anchor oa_room_anchor(const oa_room *room);

// When to service it next, or INT64_MAX.
int64_t oa_room_due_ns(const oa_room *room);

// Runs the ticks that are due.
void oa_room_service(oa_room *room);

// Runs the open tick ahead of its time if anyone waits for its results, because no later chance will come.
void oa_room_settle(oa_room *room);

void oa_room_halt(oa_room *room);

// Outside any tick. The time for which it stood still counts as a stall.
void oa_room_resume(oa_room *room);

// A peer, or a node that relays the world, has followed it here.
void oa_room_count_arrival(oa_room *room);

static inline bool oa_room_stands_still(const oa_room *room) {
    return room->run.schedule.state >= OA_ROOM_HALTED;
}

// Whether a change to its world might be left behind, or a new world take the place of one that is on its way.
static inline bool oa_room_is_in_transit(const oa_room *room) {
    return room->run.world != NULL ? room->run.schedule.state == OA_ROOM_HALTED : room->is_moving;
}

#define OA_IN_TRANSIT "the world is moving to another node"

#endif
