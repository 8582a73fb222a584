#include "support/random_play.h"
#include "support/skeletons.h"
#include "take.h"

#include <stdlib.h>

enum { TICKS = 700 };

TEST(a_recording_sought_to_any_tick_gives_the_pose_that_was_live) {
    static test_skeleton skeleton;
    static reaction r;
    static uint64_t live[TICKS];
    oa_rig *rig = make_usual_rig(&skeleton);
    random_play play = {.seed = 3};
    take *t = calloc(1, sizeof *t);
    REQUIRE(t != NULL);
    studio s;
    studio_open(&s, oad_settings_default());
    for (int tick = 0; tick < TICKS; tick++) {
        studio_apply(&s, 1, play_character_command(&play));
        studio_step(&s);
        REACT(oa_world_pose_rig, s.room->run.world, 1, rig, skeleton, r);
        live[tick] = hash_of_reaction(&r);
    }
    t->reel_count = studio_close(&s, t->reels, TAKE_REELS_MAX);
    oa_replica_def def = oa_replica_def_default();
    oa_player *player;
    REQUIRE(oa_replica_create(&def, &t->replica) == OA_OK && reel_open(t->reels[0], t->replica, &player) == OA_OK);
    int reactions = 0;
    for (int i = 0; i < 200; i++) {
        uint32_t tick = oa__random_below(&play.seed, TICKS);
        REQUIRE(oa_player_seek(player, tick) == OA_OK);
        reactions += REACT(oa_replica_pose_rig, t->replica, 1, rig, skeleton, r);
        REQUIRE(hash_of_reaction(&r) == live[tick]);
    }
    ck_assert(reactions > 150 && take_verifies(t));
    oa_player_destroy(player);
    take_release(t);
    oa_rig_destroy(rig);
}
