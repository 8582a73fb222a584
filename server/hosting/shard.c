// A shard's rounds: ticks as they fall due, and slower ones for timeouts and memory.
#include "hosting/authority.h"
#include "hosting/changes.h"
#include "hosting/peer.h"
#include "hosting/profiles.h"
#include "hosting/recorder.h"
#include "hosting/waiter.h"
#include "maths/scalar.h"
#include "world/host.h"

#include <stdlib.h>

#define HOUSEKEEPING_NS (250 * OA__NS_PER_MS)
#define TRIMMING_NS (10 * OA__NS_PER_S)

// A message unpacks into at most this many times the size limit. A full batch of the smallest commands needs 12.
enum { UNPACKED_FACTOR = 32 };

oa_shard *oa_shard_create(oa_directory *directory, uint32_t index, uint64_t seed, int64_t (*stopwatch)(void)) {
    oa_shard *shard = calloc(1, directory->placement->shard_bytes);
    if (shard == NULL) {
        return NULL;
    }
    const oa_limits *limits = &directory->settings.limits;
    *shard = (oa_shard){.directory = directory,
                        .limits = limits,
                        .allocator = &directory->allocator,
                        .counters = &directory->counters[index],
                        .index = index,
                        .random = seed,
                        .stopwatch = stopwatch,
                        .arena.limit = UNPACKED_FACTOR * OA__MAX(limits->message_bytes, (size_t)1 << 20)};
    if (!oa_shard_notify(shard, &(oa_notice){.kind = OA_SHARD_OPENED})) {
        oa_shard_destroy(shard);
        return NULL;
    }
    return shard;
}

static void free_finished(oa_shard *shard) {
    OA_EACH(oa_peer, peer, &shard->finished_peers, shard_links) {
        peer->type->destroy(peer);
    }
}

void oa_shard_destroy(oa_shard *shard) {
    if (shard == NULL) {
        return;
    }
    OA_EACH(oa_peer, peer, &shard->peers, shard_links) {
        peer->type->destroy(peer);
    }
    free_finished(shard);
    OA_EACH(oa_room, room, &shard->rooms, links) {
        oa_room_destroy(room);
    }
    oa_shard_notify(shard, &(oa_notice){.kind = OA_SHARD_CLOSING});
    oa_profiles_release(&shard->profiles);
    oa_arena_release(&shard->arena);
    free(shard);
}

void oa_shard_stop(oa_shard *shard, int64_t now_ns) {
    shard->now_ns = now_ns;
    shard->is_stopping = true;
    OA_EACH(oa_room, room, &shard->rooms, links) {
        oa_room_settle(room);
        oa_room_notify(room, (oa_notice){.kind = OA_ROOM_STOPPING});
    }
    OA_EACH(oa_peer, peer, &shard->peers, shard_links) {
        oa_peer_refuse(peer, OA_REFUSAL(SHUTTING_DOWN), "the daemon is stopping");
    }
    OA_EACH(oa_room, room, &shard->rooms, links) {
        oa_waiters_release(&room->run, false);
    }
    oa_waiters_wake(shard);
}

static void measure_peers(const oa_shard *shard) {
    uint64_t viewers = 0, input = 0, batches = 0, output = 0;
    OA_EACH(oa_peer, peer, &shard->peers, shard_links) {
        const oa_authority *authority = peer->authority;
        viewers += peer->view.is_wanted;
        input += peer->unhandled_bytes;
        batches += authority != NULL ? authority->waiting.count - authority->waiting_start : 0;
        output += oa__outbox_size(&peer->outbox);
    }
    oa_counter_set(&shard->counters->viewers, viewers);
    oa_counter_set(&shard->counters->input_bytes, input);
    oa_counter_set(&shard->counters->batch_bytes, batches);
    oa_counter_set(&shard->counters->output_bytes, output);
}

static void measure_worlds(const oa_shard *shard) {
    uint64_t components = 0, responses = 0, recordings = 0;
    OA_EACH(oa_room, room, &shard->rooms, links) {
        if (room->run.world != NULL) {
            components += oa__world_info_of(room->run.world).component_count;
            responses += oa__world_info_of(room->run.world).response_count;
            recordings += oa_recorder_is_running(room->run.recorder);
        }
    }
    oa_counter_set(&shard->counters->components, components);
    oa_counter_set(&shard->counters->responses, responses);
    oa_counter_set(&shard->counters->recordings, recordings);
}

static void housekeep(oa_shard *shard) {
    if (shard->now_ns - shard->housekeeping_ns > OA__NS_PER_S) {
        shard->awake_since_ns = shard->now_ns;
    }
    shard->housekeeping_ns = shard->now_ns + HOUSEKEEPING_NS;
    bool should_trim = shard->now_ns >= shard->trimming_ns;
    shard->trimming_ns = should_trim ? shard->now_ns + TRIMMING_NS : shard->trimming_ns;
    OA_EACH(oa_peer, peer, &shard->peers, shard_links) {
        peer->type->housekeep(peer, should_trim);
    }
    OA_EACH(oa_room, room, &shard->rooms, links) {
        if (should_trim && room->run.world != NULL) {
            oa_run_trim(&room->run);
        }
        oa_room_housekeep(room);
    }
    measure_peers(shard);
    measure_worlds(shard);
    uint32_t busy_permille = (uint32_t)(shard->busy_ns * 1000 / HOUSEKEEPING_NS);
    oa_counter_set(&shard->counters->busy_permille, busy_permille);
    oa_directory_report_load(shard->directory, shard->index, busy_permille);
    shard->busy_ns = 0;
}

int64_t oa_shard_service(oa_shard *shard, int64_t now_ns) {
    shard->now_ns = now_ns;
    oa_profiles_catch_up(shard);
    int64_t next_ns = INT64_MAX;
    const oa_placement *placement = shard->directory->placement;
    int64_t placement_ns = placement->service != NULL ? placement->service(shard) : INT64_MAX;
    OA_EACH(oa_room, room, &shard->rooms, links) {
        if (oa_room_due_ns(room) <= now_ns) {
            oa_room_service(room);
        }
        next_ns = OA__MIN(next_ns, oa_room_due_ns(room));
    }
    if (now_ns >= shard->housekeeping_ns) {
        housekeep(shard);
    }
    if (oa_waiters_wake(shard)) {
        next_ns = now_ns; // One of them may have started a world.
    }
    free_finished(shard);
    next_ns = next_ns != INT64_MAX ? next_ns : shard->housekeeping_ns; // Ticks come often enough for housekeeping too.
    return OA__MIN(next_ns, placement_ns);
}
