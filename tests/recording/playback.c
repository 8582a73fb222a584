#include "take.h"

static oa_player *open_reel(const take *t, size_t index) {
    oa_player *player;
    REQUIRE(reel_open(t->reels[index], t->replica, &player) == OA_OK);
    return player;
}

TEST_EACH(playback_equals_the_live_world_after_any_seek, seed, 12) {
    uint64_t random = (uint64_t)seed;
    take *t = take_record((take_plan){oad_settings_default(), random, 1500, 0});
    oa_player *player = open_reel(t, 0);
    oa_player_status status = status_of(player);
    REQUIRE(status.first_tick == 0 && status.last_tick == 1499 && status.end == OA_RECORDING_CLOSED);
    for (int i = 0; i < 300; i++) {
        uint32_t tick = oa__random_below(&random, 1490);
        REQUIRE(oa_player_seek(player, tick + oa__random_unit(&random)) == OA_OK);
        for (uint32_t next = tick + (i % 2 == 1); next < tick + 4; next++) {
            REQUIRE(oa_player_seek(player, next) == OA_OK && status_of(player).position == next);
            REQUIRE(shows_the_live_world(t, player));
        }
    }
    ck_assert_uint_eq(t->starts, 0);
    oa_player_destroy(player);
    take_release(t);
}

TEST_EACH(a_recording_simulates_to_the_same_results_and_events, seed, 12) {
    oad_settings settings = oad_settings_default();
    settings.record.file_bytes = 20000;
    settings.record.transform_rate = (uint32_t)seed;
    take *t = take_record((take_plan){settings, (uint64_t)seed, 1500, 0});
    ck_assert(take_verifies(t));
    take_release(t);
}

TEST(it_plays_at_any_speed_in_both_directions_and_stops_at_the_ends) {
    take *t = take_record((take_plan){oad_settings_default(), 1, 600, 0});
    oa_player *player = open_reel(t, 0);
    static const double speeds[] = {0.25, 1, 8, 0, -0.5, -4};
    double expected = 0;
    for (size_t i = 0; i < OA__COUNT_OF(speeds); i++) {
        uint64_t starts = t->starts;
        for (int frame = 0; frame < 4; frame++) {
            REQUIRE(oa_player_play(player, 0.25, speeds[i]) == OA_OK);
        }
        expected += 60 * speeds[i];
        ck_assert_double_eq(status_of(player).position, expected);
        ck_assert(shows_the_live_world(t, player));
        ck_assert(speeds[i] > 0 ? speeds[i] < 8 || t->starts > starts : t->starts == starts);
    }
    ck_assert(oa_player_play(player, 1, INFINITY) == OA_OK && status_of(player).position == 599);
    ck_assert(oa_player_play(player, 1, -1000) == OA_OK && status_of(player).position == 0);
    ck_assert_int_eq(oa_player_seek(player, NAN), OA_ERR_ARGUMENT);
    oa_player_destroy(player);
    take_release(t);
}

TEST(rotated_files_each_play_alone_and_leave_no_gap) {
    oad_settings settings = oad_settings_default();
    settings.record.file_bytes = 20000;
    take *t = take_record((take_plan){settings, 2, 1500, 0});
    ck_assert_uint_gt(t->reel_count, 3);
    uint64_t tick = 0;
    for (size_t i = 0; i < t->reel_count; i++) {
        oa_player *player = open_reel(t, i);
        oa_player_status status = status_of(player);
        REQUIRE(status.part == i && status.first_tick == tick);
        REQUIRE(status.end == (i + 1 < t->reel_count ? OA_RECORDING_ROTATED : OA_RECORDING_CLOSED));
        for (; tick <= status.last_tick; tick++) {
            REQUIRE(oa_player_seek(player, (double)tick) == OA_OK && shows_the_live_world(t, player));
        }
        oa_player_destroy(player);
    }
    ck_assert_uint_eq(tick, 1500);
    take_release(t);
}

TEST(a_snapshot_that_takes_several_ticks_leaves_each_of_them_exact) {
    oad_settings settings = oad_settings_default();
    settings.limits.viewer_queue_bytes = 2048; // A snapshot gets a quarter of this in each tick.
    take *t = take_record((take_plan){settings, 3, 700, 300});
    oa_player *player = open_reel(t, 0);
    for (int tick = 699; tick >= 30; tick--) {
        REQUIRE(oa_player_seek(player, tick) == OA_OK && shows_the_live_world(t, player));
    }
    oa_player_destroy(player);
    take_release(t);
}

typedef struct meter {
    reel reel;
    size_t bytes_read;
    bool is_broken;
} meter;

static bool read_metered(void *context, uint64_t offset, void *bytes, size_t size) {
    meter *m = context;
    REQUIRE(offset + size <= m->reel.size);
    memcpy(bytes, m->reel.bytes + offset, size);
    m->bytes_read += size;
    return !m->is_broken;
}

static oa_player *open_metered(const take *t, meter *m) {
    oa_player_def def = oa_player_def_default();
    def.read = read_metered;
    def.context = m;
    def.size = m->reel.size;
    def.replica = t->replica;
    oa_player *player;
    REQUIRE(oa_player_create(&def, &player) == OA_OK);
    return player;
}

TEST(opening_and_seeking_read_only_a_little_even_of_a_cut_file) {
    oad_settings settings = oad_settings_default();
    settings.tick_rate = 10;
    take *t = take_record((take_plan){settings, 4, 2000, 0});
    meter m = {.reel = {t->reels[0].bytes, t->reels[0].size - 100}};
    oa_player *player = open_metered(t, &m);
    ck_assert(oa_player_seek(player, 1100) == OA_OK && shows_the_live_world(t, player));
    ck_assert_uint_lt(m.bytes_read, m.reel.size / 5);
    oa_player_destroy(player);
    take_release(t);
}

TEST(a_file_that_grows_plays_on_and_a_failed_read_can_be_tried_again) {
    take *t = take_record((take_plan){oad_settings_default(), 5, 600, 0});
    meter m = {.reel = {t->reels[0].bytes, t->reels[0].size / 2}};
    oa_player *player = open_metered(t, &m);
    ck_assert(oa_player_seek(player, 599) == OA_OK && status_of(player).position < 599);
    m.reel = t->reels[0];
    ck_assert(oa_player_grow(player, m.reel.size) == OA_OK && status_of(player).end == OA_RECORDING_CLOSED);
    m.is_broken = true;
    ck_assert_int_eq(oa_player_play(player, 100, 1), OA_ERR_IO);
    m.is_broken = false;
    ck_assert(oa_player_play(player, 100, 1) == OA_OK && status_of(player).position == 599);
    ck_assert(shows_the_live_world(t, player));
    ck_assert_int_eq(oa_player_grow(player, 1), OA_ERR_ARGUMENT);
    oa_player_destroy(player);
    take_release(t);
}
