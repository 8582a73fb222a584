#include "hosting/room.h"

#include "base/name.h"
#include "cluster/relay/broadcast.h"
#include "cluster/relay/mirror.h"
#include "hosting/authority.h"
#include "hosting/changes.h"
#include "hosting/profiles.h"
#include "hosting/recorder.h"
#include "hosting/visibility.h"
#include "hosting/waiter.h"
#include "maths/scalar.h"
#include "model/defaults.h"
#include "session/session.h"
#include "support/entropy.h"
#include "world/journal.h"

#include <stdio.h>

#define WARNING_INTERVAL_NS (10 * OA__NS_PER_S)
#define GATHERING_NS (200 * OA__NS_PER_MS)

oa_room *oa_room_find(const oa_shard *shard, const char *name) {
    OA_EACH(oa_room, room, &shard->rooms, links) {
        if (strcmp(room->name, name) == 0) {
            return room;
        }
    }
    return NULL;
}

oa_room *oa_room_create(oa_shard *shard, const char *name) {
    oa_room *room = oa__allocate_zeroed(shard->allocator, sizeof *room);
    if (room == NULL) {
        oa_directory_remove(shard->directory, name);
        return NULL;
    }
    room->shard = shard;
    room->name_key = oa__name_key(name);
    snprintf(room->name, sizeof room->name, "%s", name);
    LIST_INSERT_HEAD(&shard->rooms, room, links);
    return room;
}

oa_listing oa_room_listing(const oa_room *room) {
    oa_listing listing = {.shard = room->shard->index};
    memcpy(listing.name, room->name, sizeof listing.name);
    if (room->world != NULL) {
        listing.epoch = room->news.epoch;
        listing.tick = oa_world_tick(room->world);
        listing.tick_rate = room->news.tick_rate;
        listing.dropped_ns = room->news.anchor.dropped_ns;
        listing.load = room->load;
        oa__world_info info = oa__world_info_of(room->world);
        listing.time_scale = info.base_scale;
        listing.is_paused = info.is_paused;
        listing.viewers = oa_broadcast_viewers(room->broadcast);
        listing.components = info.component_count;
        listing.responses = info.response_count;
    }
    OA_EACH(oa_session, session, &room->sessions, room_links) {
        listing.authorities += session->authority != NULL;
        listing.viewers += session->has_view;
    }
    return listing;
}

void oa_room_publish_listing(const oa_room *room) {
    oa_listing listing = oa_room_listing(room);
    oa_directory_update(room->shard->directory, &listing);
}

static void count_snapshots(oa_room *room) {
    for (size_t i = 0; i < OA__COUNT_OF(room->news.snapshots); i++) {
        oa_counter_add(&room->shard->counters->snapshots[i], room->news.snapshots[i]);
        room->news.snapshots[i] = 0;
    }
}

static void free_world(oa_room *room) {
    count_snapshots(room);
    oa_broadcast_end(room->broadcast, true);
    oa_recorder_finish(room->recorder);
    room->recorder = NULL;
    oa__hub_destroy(room->hub);
    oa_visibility_clear(room);
    OA__RELEASE(room->shard->allocator, room->owners);
    oa__map_release(&room->list_owners, room->shard->allocator);
    oa_held_states_release(&room->held_states, room->shard->allocator);
    oa_origins_release(&room->origins, room->shard->allocator);
    oa_world_destroy(room->world);
    room->hub = NULL;
    room->world = NULL;
    room->transit = (oa_transit){.is_expected = room->transit.is_expected};
    atomic_fetch_sub(&room->shard->directory->worlds, 1);
    atomic_fetch_sub(&room->shard->directory->http_worlds, room->was_started_over_http);
    room->was_started_over_http = false;
}

static bool make_world(oa_room *room, uint32_t tick_rate) {
    const oa_settings *settings = &room->shard->directory->settings;
    oa_world_def def = oa_world_def_default();
    def.tick_rate = tick_rate;
    def.components_max = settings->limits.components;
    def.allocator = *room->shard->allocator;
    bool is_whole =
        oa_world_create(&def, &room->world) == OA_OK && oa__journal_start(room->world, settings->recent_signals);
    for (uint32_t i = 0; is_whole && i < room->shard->profiles.count; i++) {
        oa_command command = oa_command_for_world(OA_COMMAND_PROFILE);
        command.profile = room->shard->profiles.items[i]->def;
        is_whole = oa_world_apply(room->world, &command).result == OA_RESULT_APPLIED;
    }
    room->hub = is_whole
                    ? oa__hub_create(oa__world_scene(room->world), &room->news, settings->limits.viewer_queue_bytes)
                    : NULL;
    return room->hub != NULL;
}

static void open_world(oa_room *room, oa_series series) {
    room->origins.era = room->origins.era != 0 ? room->origins.era : (uint64_t)room->shard->directory->unix_ms();
    room->pending_count = 0;
    room->is_closing = false;
    room->load = 0;
    room->recorder = oa_recorder_start(room, series);
    oa_placement_world_began(room);
    OA_EACH(oa_session, session, &room->sessions, room_links) {
        oa_session_begin_view(session);
    }
}

const char *oa_room_start_world(oa_room *room, uint32_t tick_rate) {
    oa_shard *shard = room->shard;
    if (!oa_count_in(&shard->directory->worlds, shard->limits->worlds)) {
        return "worlds";
    }
    oa_mirror_end(room->mirror);
    if (!make_world(room, tick_rate) || !oa_broadcast_begin(room)) {
        free_world(room);
        return "memory";
    }
    // Worlds of one rate tick at the same moments, so that the thread wakes once for all of them.
    int64_t step_ns = oa_world_step_ns(room->world);
    uint64_t epoch;
    oa_fill_unguessably(&epoch, sizeof epoch);
    room->news = (oa__hub_news){
        .epoch = epoch | 1, .tick_rate = tick_rate, .anchor.time_ns = (shard->now_ns / step_ns + 1) * step_ns};
    oa_settings_begin(room);
    room->attended_ns = shard->now_ns;
    OA_SHARD_EVENT(shard, OA_LOG_INFO,
                   OA_EVENT("world_started", .world = room->name, .quantity = "tick_rate", .amount = tick_rate),
                   "world \"%s\" starts, at %u ticks a second", room->name, tick_rate);
    open_world(room, (oa_series){0});
    return NULL;
}

static void destroy_authorities(oa_room *room) {
    OA_EACH(oa_authority, authority, &room->authorities, links) {
        oa_authority_destroy(authority);
    }
}

const char *oa_room_adopt_world(oa_room *room, const oa_adoption *adoption) {
    oa_shard *shard = room->shard;
    if (!oa_count_in(&shard->directory->worlds, shard->limits->worlds)) {
        oa_world_destroy(adoption->world);
        return "worlds";
    }
    bool was_follower = room->mirror != NULL; // Then it was counted among those to wait for.
    oa_mirror_end(room->mirror);
    room->world = adoption->world;
    // This node's clock has another origin. The next tick is due as long ago as it was there, to the nearest step.
    int64_t step_ns = oa_world_step_ns(room->world);
    int64_t due_ns = OA__MAX(shard->now_ns - adoption->overdue_ns + step_ns / 2, 0) / step_ns * step_ns;
    room->news = (oa__hub_news){.epoch = adoption->epoch,
                                .tick_rate = oa__tick_rate(step_ns),
                                .anchor = {oa_world_tick(room->world), due_ns, adoption->dropped_ns}};
    if (oa__journal_start(room->world, shard->directory->settings.recent_signals)) {
        room->hub = oa__hub_create(oa__world_scene(room->world), &room->news, shard->limits->viewer_queue_bytes);
    }
    bool has_hub = room->hub != NULL && oa__hub_take_up(room->hub);
    const char *limit = has_hub ? adoption->restore_room(room, adoption->context) : "memory";
    limit = limit == NULL && !oa_broadcast_begin(room) ? "memory" : limit;
    if (limit != NULL) {
        destroy_authorities(room);
        free_world(room);
        return limit;
    }
    room->transit.run_state = OA_ROOM_GATHERING;
    room->transit.awaited_sessions = adoption->session_count - (was_follower && adoption->session_count > 0);
    room->transit.gathering_ends_ns = shard->now_ns + GATHERING_NS;
    open_world(room, adoption->series);
    oa_room_catch_up(room);
    oa_room_publish_listing(room);
    return NULL;
}

void oa_room_catch_up(oa_room *room) {
    OA_EACH(oa_session, session, &room->sessions, room_links) {
        if (session->viewer != NULL) {
            oa__viewer_catch_up(session->viewer);
        }
    }
}

void oa_room_greet(oa_room *room, oa_session *session, bool is_back) {
    if (room->transit.run_state == OA_ROOM_GATHERING) {
        room->transit.awaited_sessions -= is_back && room->transit.awaited_sessions > 0;
        // Or what the next tick starts would reach it late, in its snapshot.
        if (session != NULL && session->viewer != NULL) {
            oa__viewer_catch_up(session->viewer);
        }
    }
}

void oa_room_halt(oa_room *room) {
    room->transit.run_state = OA_ROOM_HALTING;
}

static void begin_tick(oa_room *room) {
    OA_EACH(oa_authority, authority, &room->authorities, links) {
        oa_authority_begin_tick(authority);
    }
}

static void carry_on(oa_room *room) {
    OA_EACH(oa_session, session, &room->sessions, room_links) {
        oa_session_after_ticks(session);
    }
}

void oa_room_resume(oa_room *room) {
    bool stood_still = oa_room_stands_still(room);
    room->transit.run_state = OA_ROOM_RUNNING;
    if (stood_still) {
        begin_tick(room);
        carry_on(room);
    }
}

static void end_gathering(oa_room *room) {
    oa_shard *shard = room->shard;
    double late_ms = (double)OA__MAX(shard->now_ns - oa_room_anchor(room).time_ns, 0) / 1e6;
    OA_SHARD_EVENT(shard, OA_LOG_INFO,
                   OA_EVENT("world_received", .world = room->name, .quantity = "late_ms", .amount = late_ms),
                   "world \"%s\" has come from another node, and goes on %.0f ms late", room->name, late_ms);
    oa_broadcast_catch_up(room->broadcast);
    room->news.has_anchor = true;
    room->warned_ns = shard->now_ns; // That line has said it.
    oa_room_resume(room);
}

int64_t oa_room_due_ns(const oa_room *room) {
    const oa_transit *transit = &room->transit;
    if (room->world == NULL || transit->run_state == OA_ROOM_HALTED) {
        return INT64_MAX;
    }
    bool awaits = transit->run_state == OA_ROOM_GATHERING && transit->awaited_sessions > 0;
    return awaits ? transit->gathering_ends_ns : oa_room_anchor(room).time_ns;
}

void oa_room_end_world(oa_room *room, const char *why) {
    OA_SHARD_EVENT(room->shard, OA_LOG_INFO, OA_EVENT("world_ended", .world = room->name), "world \"%s\" ends: %s",
                   room->name, why);
    oa_broadcast_end(room->broadcast, false);
    oa_waiters_release(room, false);
    OA_EACH(oa_session, session, &room->sessions, room_links) {
        oa_session_world_ended(session);
    }
    destroy_authorities(room);
    free_world(room);
    oa_placement_world_ended(room);
    oa_room_publish_listing(room);
}

void oa_room_destroy(oa_room *room) {
    if (room->world != NULL) {
        oa_room_end_world(room, "the daemon is stopping");
    }
    oa_mirror_end(room->mirror);
    oa_query_cancel(&room->placement.query);
    oa_directory_remove(room->shard->directory, room->name);
    LIST_REMOVE(room, links);
    oa__free(room->shard->allocator, room, sizeof *room);
}

oa__anchor oa_room_anchor(const oa_room *room) {
    if (room->mirror != NULL) {
        return oa_mirror_anchor(room->mirror);
    }
    return oa__anchor_at(room->news.anchor, oa_world_tick(room->world), oa_world_step_ns(room->world));
}

static bool may_warn(oa_room *room) {
    if (room->warned_ns != 0 && room->shard->now_ns - room->warned_ns < WARNING_INTERVAL_NS) {
        return false;
    }
    room->warned_ns = room->shard->now_ns;
    return true;
}

static void drop_stall(oa_room *room) {
    int64_t dropped_ns =
        oa__drop_stall(&room->news, oa_world_tick(room->world), oa_world_step_ns(room->world), room->shard->now_ns);
    oa_counter_add(&room->shard->counters->dropped_ns, (uint64_t)dropped_ns);
    if (dropped_ns > 0 && may_warn(room)) {
        OA_SHARD_EVENT(
            room->shard, OA_LOG_WARNING,
            OA_EVENT("fell_behind", .world = room->name, .quantity = "dropped_ms", .amount = (double)dropped_ns / 1e6),
            "world \"%s\" fell behind, and dropped %.0f ms (%.0f ms in all)", room->name, (double)dropped_ns / 1e6,
            (double)room->news.anchor.dropped_ns / 1e6);
    }
}

static bool is_unattended(const oa_room *room) {
    return room->world != NULL && LIST_EMPTY(&room->authorities) && LIST_EMPTY(&room->waiters);
}

static bool is_empty(const oa_room *room) {
    return oa__world_info_of(room->world).component_count == 0 && room->origins.profiles.count == 0 &&
           !oa_settings_are_set(room) && !oa_visibility_is_used(room);
}

// A world that nobody commands and that has nothing to lose must not keep a new one out.
static bool is_in_the_way(const oa_room *room) {
    const oa_shard *shard = room->shard;
    return is_unattended(room) && room->transit.run_state == OA_ROOM_RUNNING && !room->transit.is_leaving &&
           shard->directory->worlds > shard->limits->worlds / 2 && is_empty(room);
}

static void tick(oa_room *room) {
    oa_room_step(room);
    oa_waiters_release(room, true);
    OA_EACH(oa_authority, authority, &room->authorities, links) {
        oa_authority_report(authority);
    }
    if (room->is_closing) {
        oa_directory_note_closed(room->shard->directory, room->news.epoch);
        oa_room_end_world(room, "it was closed");
    } else if (room->transit.run_state == OA_ROOM_HALTING) {
        room->transit.run_state = OA_ROOM_HALTED;
    } else {
        begin_tick(room);
    }
    if (is_in_the_way(room)) {
        oa_room_end_world(room, "it is empty and has no authority, and the daemon is short of room for worlds");
    }
}

void oa_room_service(oa_room *room) {
    oa_shard *shard = room->shard;
    int64_t started_ns = shard->stopwatch != NULL ? shard->stopwatch() : 0;
    int64_t allowed_ns = 0;
    uint64_t ticks = 0;
    if (room->transit.run_state == OA_ROOM_GATHERING) {
        end_gathering(room);
    }
    drop_stall(room);
    while (oa_room_due_ns(room) <= shard->now_ns) {
        allowed_ns += oa_world_step_ns(room->world);
        ticks++;
        tick(room);
    }
    carry_on(room);
    int64_t spent_ns = shard->stopwatch != NULL ? shard->stopwatch() - started_ns : 0;
    shard->busy_ns += spent_ns;
    oa_count_ticks(shard->counters, ticks, (uint64_t)spent_ns);
    oa_counter_add(&shard->counters->overruns, spent_ns > allowed_ns ? ticks : 0);
    room->load += ((float)spent_ns - room->load * (float)allowed_ns) / (float)OA__NS_PER_S;
    if (spent_ns > allowed_ns && may_warn(room)) {
        OA_SHARD_EVENT(
            shard, OA_LOG_WARNING,
            OA_EVENT("overran", .world = room->name, .quantity = "work_ms", .amount = (double)spent_ns / 1e6),
            "world \"%s\" overran its tick: %.1f ms of work for %.1f ms of time", room->name, (double)spent_ns / 1e6,
            (double)allowed_ns / 1e6);
    }
}

void oa_room_settle(oa_room *room) {
    bool is_awaited = !LIST_EMPTY(&room->waiters);
    OA_EACH(oa_authority, authority, &room->authorities, links) {
        is_awaited |= authority->results.batches.count > 0;
    }
    if (is_awaited && room->world != NULL) {
        tick(room);
    }
}

void oa_room_housekeep(oa_room *room) {
    const oa_shard *shard = room->shard;
    if (oa_room_stands_still(room)) {
        return;
    }
    OA_EACH(oa_authority, authority, &room->authorities, links) {
        if (authority->session != NULL) {
            room->attended_ns = shard->now_ns;
        } else if (oa_has_waited(shard, authority->detached_ns, shard->limits->resume_ms)) {
            oa_authority_depart(authority);
        }
    }
    oa_owners_housekeep(room);
    count_snapshots(room);
    oa_recorder_flush(room->recorder);
    if (is_unattended(room) && oa_has_waited(shard, room->attended_ns, shard->limits->idle_world_ms)) {
        oa_room_end_world(room, "it has had no authority for too long");
    }
    oa_broadcast_housekeep(room->broadcast);
    oa_mirror_housekeep(room->mirror);
    oa_placement_housekeep(room);
    if (room->world == NULL && LIST_EMPTY(&room->sessions) && room->placement.hellos == 0 &&
        !room->transit.is_expected) {
        oa_room_destroy(room);
    } else {
        oa_room_publish_listing(room);
    }
}
