// A room is a world's place on its shard: the world if it exists, its clock, and the sessions that name it.
#ifndef OA_HOSTING_ROOM_H
#define OA_HOSTING_ROOM_H

#include "cluster/placement.h"
#include "host/arena.h"
#include "hosting/held_states.h"
#include "hosting/origins.h"
#include "hosting/owners.h"
#include "hosting/world_settings.h"
#include "shard.h"
#include "stream/hub.h"
#include "support/list.h"

#include <overanim/world.h>

typedef struct oa_room oa_room;
typedef struct oa_authority oa_authority;
typedef struct oa_recorder oa_recorder;
typedef struct oa_broadcast oa_broadcast;
typedef struct oa_mirror oa_mirror;

struct oa_shard {
    oa_directory *directory;
    const oa_limits *limits;
    const oa_allocator *allocator;
    oa_counters *counters;
    oa_bus *bus; // NULL outside a cluster, as are the next three.
    struct oa_world_lister *lister;
    struct oa_arrivals *arrivals;
    struct oa_departures *departures;
    uint32_t index;
    uint64_t random;
    int64_t (*stopwatch)(void);
    bool is_stopping;

    int64_t now_ns;
    int64_t awake_since_ns; // Peers are not blamed for silence while the process itself stood still.
    int64_t housekeeping_ns, trimming_ns;
    int64_t busy_ns; // Since the last housekeeping.

    oa_profile_set profiles; // Every one of its worlds has been given these.
    uint32_t profile_revision;

    oa_arena arena; // Holds one message at a time.
    LIST_HEAD(, oa_session) sessions, finished_sessions;
    LIST_HEAD(, oa_room) rooms;
    LIST_HEAD(, oa_waiter) released_waiters;
};

#define OA_SHARD_EVENT(shard, ...) oa_log_event_line((shard)->directory->settings.log_level, __VA_ARGS__)

// Whether `limit_ms` have passed since then, with the process running.
static inline bool oa_has_waited(const oa_shard *shard, int64_t since_ns, uint32_t limit_ms) {
    return shard->now_ns - OA__MAX(since_ns, shard->awake_since_ns) >= (int64_t)limit_ms * 1000000;
}

typedef enum oa_run_state {
    OA_ROOM_RUNNING,
    OA_ROOM_HALTING,   // It halts when the open tick has run.
    OA_ROOM_HALTED,    // Between two ticks. Nothing lands, and its authorities are not read.
    OA_ROOM_GATHERING, // The same, on a new node, while its sessions follow it there.
} oa_run_state;

// A room's part in its world's move between nodes.
typedef struct oa_transit {
    oa_run_state run_state;
    bool is_expected;       // Another node is sending its world.
    bool is_leaving;        // It has been offered to one,
    bool is_changing_hands; // and its lease may be on either,
    bool has_left;          // or it runs there.
    uint32_t halts;         // That came to nothing.
    int64_t retry_ns;
    uint64_t attempt; // That brought it here.
    uint32_t awaited_sessions;
    int64_t gathering_ends_ns;
} oa_transit;

// The files of one world's recording have one start time, and are numbered. All zero is a new recording.
typedef struct oa_series {
    uint32_t part;
    int64_t start_unix_ms;
} oa_series;

// A world that has run on another node.
typedef struct oa_adoption {
    oa_world *world;
    uint64_t epoch;
    int64_t dropped_ns, overdue_ns;
    uint32_t session_count;
    oa_series series;
    // Gives the room its authorities and grants before anyone sees it. Returns NULL, or what prevents that.
    const char *(*restore_room)(oa_room *room, void *context);
    void *context;
} oa_adoption;

struct oa_room {
    LIST_ENTRY(oa_room) links;
    oa_shard *shard;
    char name[OA_NAME_MAX + 1];
    uint64_t name_key;
    LIST_HEAD(, oa_session) sessions;
    LIST_HEAD(, oa_authority) authorities; // With those that may yet resume.
    LIST_HEAD(, oa_waiter) waiters;
    oa_placement placement;
    oa_transit transit;

    oa_mirror *mirror; // Of a world on another node, or NULL. It sets `hub`, `news` and the grants.
    oa_world *world;   // NULL while viewers wait for it; the rest then means nothing.
    oa__hub *hub;      // NULL while there is nothing to view.
    oa_broadcast *broadcast;
    oa__hub_news news;
    oa_recorder *recorder; // May be NULL.
    oa_owners owners;
    oa_world_settings settings;
    oa_held_states held_states;
    oa_origins origins;
    uint32_t pending_count; // Signals that wait for the end of this tick.
    LIST_HEAD(, oa_grant) grants;
    struct oa_grant *next_grant; // For oa_visibility_next().
    uint32_t grant_count;
    oa__map list_owners;  // By a hash of the viewer.
    bool uses_visibility; // A viewer with a `sub` and no grant sees nothing.
    bool is_closing;
    bool was_started_over_http;
    int64_t attended_ns; // When it last had an authority, or a command over HTTP.
    int64_t warned_ns;
    float load; // The share of one core that its ticks take, over about a second.
};

oa_room *oa_room_find(const oa_shard *shard, const char *name);

// The directory must have placed the name on this shard. NULL if there is no memory, and then it is unlisted again.
oa_room *oa_room_create(oa_shard *shard, const char *name);

// Ends its world. It must have no sessions.
void oa_room_destroy(oa_room *room);

// NULL, or the limit that prevents it.
const char *oa_room_start_world(oa_room *room, uint32_t tick_rate);

// The same. It takes the world either way. The first tick here waits a moment for the sessions, so that they miss none.
const char *oa_room_adopt_world(oa_room *room, const oa_adoption *adoption);

void oa_room_halt(oa_room *room);

// Outside any tick. The time for which it stood still counts as a stall.
void oa_room_resume(oa_room *room);

static inline bool oa_room_stands_still(const oa_room *room) {
    return room->transit.run_state >= OA_ROOM_HALTED;
}

// Whether a change to its world might be left behind, or a new world take the place of one that is on its way.
static inline bool oa_room_is_in_transit(const oa_room *room) {
    return room->transit.run_state == OA_ROOM_HALTED || room->transit.is_expected;
}

#define OA_IN_TRANSIT "the world is moving to another node"

// A session has been welcomed and has begun its view; with NULL, a node has begun to relay the world.
// `is_back` if it has been in this world before.
void oa_room_greet(oa_room *room, oa_session *session, bool is_back);

// Between ticks, writes the snapshots that its viewers wait for, so that they see the next tick's effects start.
void oa_room_catch_up(oa_room *room);

// When to service it next, or INT64_MAX.
int64_t oa_room_due_ns(const oa_room *room);

// It must have one. Its viewers stay.
void oa_room_end_world(oa_room *room, const char *why);

// When the next tick runs. It must have a hub.
oa__anchor oa_room_anchor(const oa_room *room);

// Runs the ticks that are due.
void oa_room_service(oa_room *room);

// Runs the open tick ahead of its time if anyone waits for its results, because no later chance will come.
void oa_room_settle(oa_room *room);

void oa_room_housekeep(oa_room *room);
oa_listing oa_room_listing(const oa_room *room);
void oa_room_publish_listing(const oa_room *room);

#endif
