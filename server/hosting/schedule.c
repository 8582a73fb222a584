// A world's ticks: when they fall due, and what happens around each step.
#include "hosting/authority.h"
#include "hosting/changes.h"
#include "hosting/waiter.h"
#include "maths/scalar.h"

#define WARNING_INTERVAL_NS (10 * OA__NS_PER_S)

oa__anchor oa_room_anchor(const oa_room *room) {
    // A mirror's anchor is its latest tick.
    uint64_t tick = room->run.world != NULL ? oa_world_tick(room->run.world) : room->stream_info.anchor.tick + 1;
    return oa__anchor_at(room->stream_info.anchor, tick, oa__step_ns(room->stream_info.tick_rate));
}

int64_t oa_room_due_ns(const oa_room *room) {
    const oa_schedule *schedule = &room->run.schedule;
    if (room->run.world == NULL || schedule->state == OA_ROOM_HALTED) {
        return INT64_MAX;
    }
    bool awaits = schedule->state == OA_ROOM_GATHERING && schedule->awaited_peers > 0;
    return awaits ? schedule->gathering_ends_ns : oa_room_anchor(room).time_ns;
}

void oa_room_halt(oa_room *room) {
    room->run.schedule.state = OA_ROOM_HALTING;
}

static void begin_tick(oa_room *room) {
    OA_EACH(oa_authority, authority, &room->run.authorities, links) {
        oa_authority_begin_tick(authority);
    }
}

void oa_room_resume(oa_room *room) {
    bool stood_still = oa_room_stands_still(room);
    room->run.schedule.state = OA_ROOM_RUNNING;
    if (stood_still) {
        begin_tick(room);
        oa_room_deliver(room);
    }
}

void oa_room_count_arrival(oa_room *room) {
    room->run.schedule.awaited_peers -= room->run.schedule.awaited_peers > 0;
}

static void end_gathering(oa_room *room) {
    oa_shard *shard = room->shard;
    double late_ms = (double)OA__MAX(shard->now_ns - oa_room_anchor(room).time_ns, 0) / 1e6;
    OA_SHARD_EVENT(shard, OA_LOG_INFO,
                   OA_EVENT("world_received", .world = room->name, .quantity = "late_ms", .amount = late_ms),
                   "world \"%s\" has come from another node, and goes on %.0f ms late", room->name, late_ms);
    oa_room_notify(room, (oa_notice){.kind = OA_WORLD_GATHERED});
    room->stream_info.has_anchor = true;
    room->run.schedule.warned_ns = shard->now_ns; // That line has said it.
    oa_room_resume(room);
}

static bool may_warn(oa_room *room) {
    if (room->run.schedule.warned_ns != 0 && room->shard->now_ns - room->run.schedule.warned_ns < WARNING_INTERVAL_NS) {
        return false;
    }
    room->run.schedule.warned_ns = room->shard->now_ns;
    return true;
}

static void drop_stall(oa_room *room) {
    int64_t dropped_ns = oa__drop_stall(&room->stream_info, oa_world_tick(room->run.world),
                                        oa_world_step_ns(room->run.world), room->shard->now_ns);
    oa_counter_add(&room->shard->counters->dropped_ns, (uint64_t)dropped_ns);
    if (dropped_ns > 0 && may_warn(room)) {
        OA_SHARD_EVENT(
            room->shard, OA_LOG_WARNING,
            OA_EVENT("fell_behind", .world = room->name, .quantity = "dropped_ms", .amount = (double)dropped_ns / 1e6),
            "world \"%s\" fell behind, and dropped %.0f ms (%.0f ms in all)", room->name, (double)dropped_ns / 1e6,
            (double)room->stream_info.anchor.dropped_ns / 1e6);
    }
}

static void tick(oa_room *room) {
    oa_run_step(&room->run);
    oa_waiters_release(&room->run, true);
    OA_EACH(oa_authority, authority, &room->run.authorities, links) {
        oa_authority_report(authority);
    }
    if (room->run.is_closing) {
        oa_directory_note_closed(room->shard->directory, room->stream_info.epoch);
        oa_room_end_world(room, "it was closed", false);
    } else if (room->run.schedule.state == OA_ROOM_HALTING) {
        room->run.schedule.state = OA_ROOM_HALTED;
    } else {
        begin_tick(room);
    }
    oa_room_give_way(room);
}

void oa_room_service(oa_room *room) {
    oa_shard *shard = room->shard;
    int64_t started_ns = oa_shard_stopwatch(shard);
    int64_t allowed_ns = 0;
    uint64_t ticks = 0;
    if (room->run.schedule.state == OA_ROOM_GATHERING) {
        end_gathering(room);
    }
    drop_stall(room);
    while (oa_room_due_ns(room) <= shard->now_ns) {
        allowed_ns += oa_world_step_ns(room->run.world);
        ticks++;
        tick(room);
    }
    oa_room_deliver(room);
    int64_t spent_ns = oa_shard_stopwatch(shard) - started_ns;
    shard->busy_ns += spent_ns;
    oa_count_ticks(shard->counters, ticks, (uint64_t)spent_ns);
    oa_counter_add(&shard->counters->overruns, spent_ns > allowed_ns ? ticks : 0);
    room->run.schedule.load += ((float)spent_ns - room->run.schedule.load * (float)allowed_ns) / (float)OA__NS_PER_S;
    if (spent_ns > allowed_ns && may_warn(room)) {
        OA_SHARD_EVENT(
            shard, OA_LOG_WARNING,
            OA_EVENT("overran", .world = room->name, .quantity = "work_ms", .amount = (double)spent_ns / 1e6),
            "world \"%s\" overran its tick: %.1f ms of work for %.1f ms of time", room->name, (double)spent_ns / 1e6,
            (double)allowed_ns / 1e6);
    }
    if (room->run.schedule.state == OA_ROOM_HALTED) {
        oa_room_notify(room, (oa_notice){.kind = OA_WORLD_HALTED});
    }
}

void oa_room_settle(oa_room *room) {
    bool is_awaited = !LIST_EMPTY(&room->run.waiters);
    OA_EACH(oa_authority, authority, &room->run.authorities, links) {
        is_awaited |= authority->results.batches.count > 0;
    }
    if (is_awaited && room->run.world != NULL) {
        tick(room);
    }
}
