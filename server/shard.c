// A shard's clockwork: ticks as they fall due, and slower rounds for timeouts and memory.
#include "access/verifier.h"
#include "cluster/handover/arrivals.h"
#include "cluster/handover/departures.h"
#include "cluster/relay/mirror.h"
#include "hosting/authority.h"
#include "hosting/changes.h"
#include "hosting/profiles.h"
#include "hosting/recorder.h"
#include "hosting/waiter.h"
#include "maths/scalar.h"
#include "session/session.h"
#include "world/host.h"

#include <stdlib.h>

#define HOUSEKEEPING_NS (250 * OA__NS_PER_MS)
#define TRIMMING_NS (10 * OA__NS_PER_S)

// A message unpacks into at most this many times the size limit. A full batch of the smallest commands needs 12.
enum { UNPACKED_FACTOR = 32 };

static bool join_cluster(oa_shard *shard) {
    return (shard->bus = oa_bus_create(shard)) != NULL && (shard->lister = oa_world_lister_create(shard)) != NULL &&
           (shard->arrivals = oa_arrivals_create(shard)) != NULL &&
           (shard->departures = oa_departures_create(shard)) != NULL;
}

oa_shard *oa_shard_create(oa_directory *directory, uint32_t index, uint64_t seed, int64_t (*stopwatch)(void)) {
    oa_shard *shard = malloc(sizeof *shard);
    if (shard != NULL) {
        const oa_limits *limits = &directory->settings.limits;
        *shard = (oa_shard){.directory = directory,
                            .limits = limits,
                            .allocator = &directory->allocator,
                            .counters = &directory->counters[index],
                            .index = index,
                            .random = seed,
                            .stopwatch = stopwatch,
                            .arena.limit = UNPACKED_FACTOR * OA__MAX(limits->message_bytes, (size_t)1 << 20)};
    }
    if (shard != NULL && directory->cluster != NULL && !join_cluster(shard)) {
        oa_shard_destroy(shard);
        return NULL;
    }
    return shard;
}

static void free_finished(oa_shard *shard) {
    OA_EACH(oa_session, session, &shard->finished_sessions, shard_links) {
        oa_session_free(session);
    }
}

void oa_shard_destroy(oa_shard *shard) {
    if (shard == NULL) {
        return;
    }
    OA_EACH(oa_session, session, &shard->sessions, shard_links) {
        oa_session_abort(session);
    }
    free_finished(shard);
    oa_arrivals_destroy(shard->arrivals);
    oa_departures_destroy(shard->departures);
    OA_EACH(oa_room, room, &shard->rooms, links) {
        oa_room_destroy(room);
    }
    oa_world_lister_destroy(shard->lister);
    oa_bus_destroy(shard->bus);
    oa_profiles_release(&shard->profiles);
    oa_arena_release(&shard->arena);
    free(shard);
}

void oa_shard_stop(oa_shard *shard, int64_t now_ns) {
    shard->now_ns = now_ns;
    shard->is_stopping = true;
    OA_EACH(oa_room, room, &shard->rooms, links) {
        oa_room_settle(room);
        oa_mirror_redirect_all(room->mirror);
    }
    OA_EACH(oa_session, session, &shard->sessions, shard_links) {
        oa_session_refuse(session, OA_REFUSAL(SHUTTING_DOWN), "the daemon is stopping");
    }
    OA_EACH(oa_room, room, &shard->rooms, links) {
        oa_waiters_release(room, false);
    }
    oa_waiters_wake(shard);
}

static void trim(oa_shard *shard) {
    shard->trimming_ns = shard->now_ns + TRIMMING_NS;
    OA_EACH(oa_session, session, &shard->sessions, shard_links) {
        oa_session_trim(session);
    }
    OA_EACH(oa_room, room, &shard->rooms, links) {
        if (room->world != NULL) {
            oa_room_trim(room);
        }
    }
}

static void measure_sessions(const oa_shard *shard) {
    uint64_t viewers = 0, relayed = 0, input = 0, batches = 0, output = 0;
    OA_EACH(oa_session, session, &shard->sessions, shard_links) {
        const oa_authority *authority = session->authority;
        viewers += session->has_view;
        relayed += session->room != NULL && session->room->mirror != NULL;
        input += session->inbox.count;
        batches += authority != NULL ? authority->waiting.count - authority->waiting_start : 0;
        output += oa__outbox_size(&session->outbox);
    }
    oa_counter_set(&shard->counters->viewers, viewers);
    oa_counter_set(&shard->counters->relayed_viewers, relayed);
    oa_counter_set(&shard->counters->input_bytes, input);
    oa_counter_set(&shard->counters->batch_bytes, batches);
    oa_counter_set(&shard->counters->output_bytes, output);
}

static void measure_worlds(const oa_shard *shard) {
    uint64_t components = 0, responses = 0, recordings = 0;
    OA_EACH(oa_room, room, &shard->rooms, links) {
        if (room->world != NULL) {
            components += oa__world_info_of(room->world).component_count;
            responses += oa__world_info_of(room->world).response_count;
            recordings += oa_recorder_is_running(room->recorder);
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
    OA_EACH(oa_session, session, &shard->sessions, shard_links) {
        if (session->state == OA_SESSION_OPEN && oa_verifier_has_revoked(shard->directory->verifier, session->claims)) {
            oa_session_refuse(session, OA_REFUSAL(UNAUTHENTICATED), "the key that signed the token has been removed");
        } else {
            oa_session_housekeep(session);
        }
    }
    oa_arrivals_housekeep(shard->arrivals);
    OA_EACH(oa_room, room, &shard->rooms, links) {
        oa_room_housekeep(room);
    }
    measure_sessions(shard);
    measure_worlds(shard);
    uint32_t busy_permille = (uint32_t)(shard->busy_ns * 1000 / HOUSEKEEPING_NS);
    oa_counter_set(&shard->counters->busy_permille, busy_permille);
    oa_directory_report_load(shard->directory, shard->index, busy_permille);
    shard->busy_ns = 0;
    if (shard->now_ns >= shard->trimming_ns) {
        trim(shard);
    }
}

int64_t oa_shard_service(oa_shard *shard, int64_t now_ns) {
    shard->now_ns = now_ns;
    oa_profiles_catch_up(shard);
    int64_t next_ns = INT64_MAX;
    int64_t bus_ns = shard->bus != NULL ? oa_bus_service(shard->bus) : INT64_MAX;
    OA_EACH(oa_room, room, &shard->rooms, links) {
        if (oa_room_due_ns(room) <= now_ns) {
            oa_room_service(room);
        }
        next_ns = OA__MIN(next_ns, oa_room_due_ns(room));
    }
    if (oa_departures_service(shard->departures)) {
        next_ns = now_ns;
    }
    if (now_ns >= shard->housekeeping_ns) {
        housekeep(shard);
    }
    if (oa_waiters_wake(shard)) {
        next_ns = now_ns; // One of them may have started a world.
    }
    free_finished(shard);
    next_ns = next_ns != INT64_MAX ? next_ns : shard->housekeeping_ns; // Ticks come often enough for housekeeping too.
    return OA__MIN(next_ns, bus_ns);
}
