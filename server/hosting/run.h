// A run is a world's time in one room, from its start or adoption to its end: the world, and what the daemon keeps on
// it.
#ifndef OA_HOSTING_RUN_H
#define OA_HOSTING_RUN_H

#include "hosting/held_states.h"
#include "hosting/origins.h"
#include "hosting/owners.h"
#include "hosting/shard.h"
#include "hosting/world_settings.h"

#include <overanim/world.h>

typedef struct oa_authority oa_authority;
typedef struct oa_recorder oa_recorder;

typedef enum oa_run_state {
    OA_ROOM_RUNNING,
    OA_ROOM_HALTING,   // It halts when the open tick has run.
    OA_ROOM_HALTED,    // Between two ticks. Nothing lands, and its authorities are not read.
    OA_ROOM_GATHERING, // The same, after it has been adopted, while its peers follow it here.
} oa_run_state;

// Whether a world's ticks run, and what they cost.
typedef struct oa_schedule {
    oa_run_state state;
    uint32_t awaited_peers;    // While it gathers them,
    int64_t gathering_ends_ns; // which it does until then at the latest.
    int64_t warned_ns;
    float load; // The share of one core that its ticks take, over about a second.
} oa_schedule;

// The files of one world's recording have one start time, and are numbered. All zero is a new recording.
typedef struct oa_series {
    uint32_t part;
    int64_t start_unix_ms;
} oa_series;

struct oa_run {
    oa_room *room;
    oa_shard *shard;
    oa_world *world; // NULL while the room has no run; the rest then means nothing.
    oa_schedule schedule;
    LIST_HEAD(, oa_authority) authorities; // With those that may yet resume.
    LIST_HEAD(, oa_waiter) waiters;
    oa_recorder *recorder; // May be NULL.
    oa_owners owners;
    oa_world_settings settings;
    oa_held_states held_states;
    oa_origins origins;
    uint32_t pending_count; // Signals that wait for the end of this tick.
    bool is_closing;
    bool was_started_over_http;
    int64_t attended_ns; // When it last had an authority, or a command over HTTP.
};

#endif
