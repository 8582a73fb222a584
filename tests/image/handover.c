#include "cluster/handover/departures.h"
#include "cluster/handover/image.h"
#include "cluster/handover/messages.h"
#include "image/pair.h"
#include "support/suite.h"

enum { TWO_PARTS = 45000, MESSAGES = 10, STARTS_LOST = 9 }; // An offer, two parts, a move and a start, with answers.

static pair p;

static uint64_t count_of(uint32_t node, int outcome) {
    return oad_cluster_of(&p.nodes[node].directory)->handover_outcomes[outcome];
}

// Drains the old node for so long, and requires that no tick runs on both. Returns the last tick that ran, plus 1.
static uint64_t drain(int seconds) {
    p.nodes[OLD].directory.is_draining = true;
    uint64_t old_ticks = 0;
    uint64_t first_new_tick = UINT64_MAX;
    uint64_t ticks = 0;
    for (int step = 0; step < seconds * 200; step++) {
        pair_step(&p);
        const oad_room *old = pair_room(&p, OLD);
        const oad_room *new = pair_room(&p, NEW);
        old_ticks = old != NULL ? oa_world_tick(old->run.world) : old_ticks;
        first_new_tick = new != NULL ? OA__MIN(first_new_tick, new->stream_info.anchor.tick) : first_new_tick;
        ticks = new != NULL ? oa_world_tick(new->run.world) : old_ticks;
        REQUIRE(first_new_tick == UINT64_MAX || first_new_tick == old_ticks);
    }
    return ticks;
}

TEST(handover_keeps_the_epoch_and_drops_no_time) {
    pair_open(&p, TWO_PARTS, oad_settings_default());
    uint64_t epoch = pair_room(&p, OLD)->stream_info.epoch;
    ck_assert(oad_handovers_are_pending(oad_cluster_of(&p.nodes[OLD].directory)));
    ck_assert_uint_ge(drain(2), 2 * 60 - 2);
    ck_assert_uint_eq(p.message_count, MESSAGES);
    ck_assert_ptr_null(pair_room(&p, OLD));
    ck_assert_uint_eq(pair_room(&p, NEW)->stream_info.epoch, epoch);
    ck_assert_int_eq(pair_room(&p, NEW)->stream_info.anchor.dropped_ns, 0);
    ck_assert_uint_eq(oa_world_components(pair_room(&p, NEW)->run.world, NULL, 0), TWO_PARTS);
    ck_assert(!oad_handovers_are_pending(oad_cluster_of(&p.nodes[OLD].directory)));
    pair_close(&p);
}

TEST_EACH(world_moves_and_runs_no_tick_twice_whichever_messages_are_lost, index, 2 * MESSAGES) {
    pair_open(&p, TWO_PARTS, oad_settings_default());
    p.lost_from = 1 + (uint32_t)index / 2;
    p.lost_through = p.lost_from + (uint32_t)index % 2;
    ck_assert_uint_gt(drain(20), (20 - 5) * 60);
    ck_assert_ptr_null(pair_room(&p, OLD));
    ck_assert_ptr_nonnull(pair_room(&p, NEW));
    ck_assert_uint_eq(p.lease, NEW);
    ck_assert_uint_eq(count_of(NEW, OAD_HANDOVER_RECEIVED), 1);
    pair_close(&p);
}

TEST_EACH(world_goes_on_where_it_was_if_nats_fails_before_it_is_told_to_start, index, STARTS_LOST - 1) {
    pair_open(&p, TWO_PARTS, oad_settings_default());
    p.lost_from = 1 + (uint32_t)index;
    p.lost_through = UINT32_MAX;
    ck_assert_uint_gt(drain(20), (20 - 4) * 60);
    ck_assert_int_ne(pair_room(&p, OLD)->run.schedule.state, OAD_ROOM_HALTED);
    ck_assert_ptr_null(oad_room_find(p.nodes[NEW].shard, "w"));
    ck_assert_uint_gt(count_of(OLD, OAD_HANDOVER_FAILED), 0);
    pair_close(&p);
}

TEST(world_that_may_have_started_elsewhere_is_never_run_again) {
    pair_open(&p, TWO_PARTS, oad_settings_default());
    p.lost_from = MESSAGES;
    p.lost_through = UINT32_MAX;
    drain(10);
    ck_assert_ptr_null(pair_room(&p, OLD));
    ck_assert_ptr_nonnull(pair_room(&p, NEW));
    pair_close(&p);
}

TEST(world_that_is_too_large_for_the_other_node_never_halts) {
    oad_settings settings = oad_settings_default();
    settings.limits.components = 9;
    pair_open(&p, 10, settings);
    drain(5);
    ck_assert_uint_gt(count_of(OLD, OAD_HANDOVER_FAILED), 0);
    ck_assert_uint_eq(oad_cluster_room_of(pair_room(&p, OLD))->halts, 0);
    pair_close(&p);
}

TEST(world_halts_only_three_times_for_a_node_that_has_no_memory_for_it) {
    oad_settings settings = oad_settings_default();
    settings.limits.memory_bytes = 2 << 20;
    pair_open(&p, TWO_PARTS, settings);
    ck_assert_uint_ge(drain(20), 20 * 60 - 2);
    ck_assert_uint_eq(count_of(OLD, OAD_HANDOVER_FAILED), 3);
    ck_assert_uint_eq(p.lease, OLD);
    pair_close(&p);
}
