#include "image/play.h"
#include "support/allocator.h"
#include "support/suite.h"
#include "world/saved.h"

static const oa_allocator heap = {0};

static oa_world *new_world(uint32_t tick_rate) {
    oa_world_def def = oa_world_def_default();
    def.tick_rate = tick_rate;
    oa_world *world;
    REQUIRE(oa_world_create(&def, &world) == OA_OK);
    return world;
}

static oa__writer saved(const oa_world *world) {
    oa__writer w = {.allocator = &heap};
    size_t size;
    REQUIRE(oa_world_save(world, NULL, 0, &size) == OA_ERR_FULL);
    REQUIRE(oa__room(&w, size) != NULL);
    REQUIRE(oa_world_save(world, w.items, size, &size) == OA_OK);
    w.count = (uint32_t)size;
    return w;
}

// NULL if it is refused.
static oa_world *restored(const oa__writer *w, const char **cause) {
    oa_world_def def = oa_world_def_default();
    oa_world *world;
    oa_status status = oa_world_restore(&def, w->items, w->count, &world, cause);
    REQUIRE((status == OA_OK) == (world != NULL) && (status == OA_OK) == (*cause == NULL));
    return world;
}

static void play_in(oa_world *world, uint64_t seed, uint32_t ticks) {
    player p;
    player_start(&p, seed, world);
    while (ticks-- > 0) {
        player_tick(&p);
    }
    player_release(&p);
}

static oa__writer saved_after(uint64_t seed, uint32_t ticks) {
    oa_world *world = new_world(60);
    play_in(world, seed, ticks);
    oa__writer w = saved(world);
    oa_world_destroy(world);
    return w;
}

static void move_to_a_copy(player *moved, const oa_world *twin) {
    oa__writer ours = saved(moved->world);
    oa__writer theirs = saved(twin);
    REQUIRE(ours.count == theirs.count && memcmp(ours.items, theirs.items, ours.count) == 0);
    const char *cause;
    oa_world *world = restored(&ours, &cause);
    ck_assert_pstr_eq(cause, NULL);
    oa_world_destroy(moved->world);
    player_move(moved, world);
    oa__writer_release(&ours);
    oa__writer_release(&theirs);
}

TEST_EACH(world_that_is_moved_again_and_again_plays_as_one_that_never_was, seed, 60) {
    static const uint32_t rates[] = {60, 30, 144, 10, 999};
    player players[2];
    for (int i = 0; i < 2; i++) {
        player_start(&players[i], (uint64_t)seed, new_world(rates[(size_t)seed % OA__COUNT_OF(rates)]));
    }
    uint64_t random = (uint64_t)seed;
    for (int tick = 0; tick < 500; tick++) {
        player_tick(&players[0]);
        player_tick(&players[1]);
        if (players[0].hash != players[1].hash) {
            ck_abort_msg("they differ in tick %d", tick);
        }
        if (oa__random_below(&random, 8) == 0) {
            move_to_a_copy(&players[1], players[0].world);
        }
    }
    for (int i = 0; i < 2; i++) {
        player_release(&players[i]);
        oa_world_destroy(players[i].world);
    }
}

TEST(every_tick_rate_survives) {
    for (uint32_t tick_rate = OA_TICK_RATE_MIN; tick_rate <= OA_TICK_RATE_MAX; tick_rate++) {
        oa_world *world = new_world(tick_rate);
        oa__writer w = saved(world);
        oa_world *copy = restored(&w, &(const char *){0});
        REQUIRE(copy != NULL && oa_world_step_ns(copy) == oa_world_step_ns(world));
        oa_world_destroy(world);
        oa_world_destroy(copy);
        oa__writer_release(&w);
    }
}

TEST_EACH(damaged_state_is_refused_with_a_cause_or_can_be_played, seed, 8) {
    oa__writer w = saved_after((uint64_t)seed, 150);
    uint64_t random = (uint64_t)seed;
    uint32_t refusals = 0;
    for (int i = 0; i < 300; i++) {
        uint8_t *byte = &w.items[oa__random_below(&random, w.count)];
        uint8_t before = *byte;
        *byte ^= (uint8_t)(1U << oa__random_below(&random, 8));
        oa__seal(w.items, w.count); // So that the damage gets further.
        oa_world *world = restored(&w, &(const char *){0});
        refusals += world == NULL;
        if (world != NULL) {
            play_in(world, random, 5);
            oa_world_destroy(world);
        }
        *byte = before;
    }
    ck_assert_uint_gt(refusals, 0);
    oa__writer_release(&w);
}

TEST(restore_without_memory_says_so_and_leaks_nothing) {
    oa__writer w = saved_after(1, 150);
    for (size_t request = 1, refusals = 1; refusals > 0; request++) {
        test_heap counted = {.refuse_from = request};
        oa_world_def def = oa_world_def_default();
        def.allocator = test_heap_allocator(&counted);
        oa_world *world;
        oa_status status = oa_world_restore(&def, w.items, w.count, &world, NULL);
        oa_world_destroy(world);
        refusals = counted.refusals;
        ck_assert_uint_eq(counted.bytes, 0);
        ck_assert_int_eq(status, refusals > 0 ? OA_ERR_MEMORY : OA_OK);
    }
    oa__writer_release(&w);
}

TEST(world_with_more_components_than_the_receiver_allows_is_refused) {
    oa__writer w = saved_after(1, 20);
    oa_world_def def = oa_world_def_default();
    def.components_max = 2;
    oa_world *world;
    const char *cause;
    ck_assert_int_eq(oa_world_restore(&def, w.items, w.count, &world, &cause), OA_ERR_FULL);
    ck_assert_str_eq(cause, "it has more components than a world may");
    oa__writer_release(&w);
}
