#include "take.h"

#include "hosting/changes.h"
#include "load/digest.h"
#include "replay/verify.h"
#include "support/random_play.h"

#include <stdlib.h>
#include <unistd.h>

static uint64_t digest(oa_source source) {
    oa_id_list ids = {0};
    source.has_responses = true;
    oa_source_list(&source, false, &ids);
    uint64_t sum = oa_digest_components(&source, &ids);
    free(ids.items);
    return sum;
}

static void play_tick(studio *s, random_play *play, uint64_t *random) {
    uint32_t owner = 1 + 2 * oa__random_below(random, 2);
    for (uint32_t count = oa__random_below(random, 3); count > 0; count--) {
        studio_apply(s, owner, play_command(play));
    }
    switch (oa__random_below(random, 200)) {
    case 0: oad_run_release_owned(&s->room->run, owner); break;
    case 1: oad_run_reset_owned(&s->room->run, 3); break;
    case 2: oad_run_trim(&s->room->run); break;
    default: break;
    }
}

static void count_start(void *context, const oa_response_start *start) {
    (void)start;
    ((take *)context)->starts++;
}

take *take_record(take_plan plan) {
    take *t = calloc(1, sizeof *t);
    REQUIRE(t != NULL);
    studio s;
    studio_open(&s, plan.settings);
    random_play play = {.seed = plan.seed};
    for (uint64_t tick = 0; tick < plan.ticks; tick++) {
        for (uint32_t i = 0; tick == 1 && i < plan.extras; i++) {
            studio_apply(&s, 5, oa_command_for(OA_COMMAND_SPAWN, 100 + i));
        }
        if (tick % 500 < 350) { // With quiet spells, in which most ticks have no record.
            play_tick(&s, &play, &plan.seed);
        }
        studio_step(&s);
        t->digests[tick] = digest((oa_source){.world = s.room->run.world});
    }
    t->reel_count = studio_close(&s, t->reels, TAKE_REELS_MAX);
    oa_replica_def def = oa_replica_def_default();
    def.context = t;
    def.on_response_start = count_start;
    REQUIRE(t->reel_count <= TAKE_REELS_MAX && oa_replica_create(&def, &t->replica) == OA_OK);
    return t;
}

void take_release(take *t) {
    for (size_t i = 0; i < t->reel_count; i++) {
        free(t->reels[i].bytes);
    }
    oa_replica_destroy(t->replica);
    free(t);
}

oa_player_status status_of(const oa_player *player) {
    oa_player_status status;
    oa_player_get_status(player, &status);
    return status;
}

bool shows_the_live_world(const take *t, const oa_player *player) {
    oa_replica_status status;
    oa_replica_get_status(t->replica, &status);
    return status.is_exact && status.position == status_of(player).position &&
           digest((oa_source){.replica = t->replica}) == t->digests[(size_t)status.position];
}

bool take_verifies(const take *t) {
    oa_verifier verifier;
    bool is_same = true;
    REQUIRE(t->reel_count > 0);
    for (size_t i = 0; i < t->reel_count; i++) {
        char path[] = "/tmp/overanim-take-XXXXXX";
        int file = mkstemp(path);
        oa_recording recording;
        REQUIRE(write(file, t->reels[i].bytes, t->reels[i].size) > 0 && oa_recording_open(&recording, path));
        unlink(path);
        close(file);
        REQUIRE(i > 0 || oa_verifier_init(&verifier, &recording.header));
        while (is_same && oa_recording_next(&recording)) {
            is_same = oa_verifier_take(&verifier, &recording.arena, oa_recording_unpack(&recording));
        }
        is_same &= recording.reading == OA__READ_OK;
        oa_recording_close(&recording);
    }
    oa_verifier_release(&verifier);
    return is_same;
}
