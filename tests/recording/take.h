// A take is a seeded world's recording, beside a digest of the live world at each tick.
#ifndef OA_TESTS_RECORDING_TAKE_H
#define OA_TESTS_RECORDING_TAKE_H

#include "support/studio.h"
#include "support/suite.h"

enum { TAKE_TICKS_MAX = 2000, TAKE_REELS_MAX = 64 };

typedef struct take {
    uint64_t digests[TAKE_TICKS_MAX];
    reel reels[TAKE_REELS_MAX];
    size_t reel_count;
    oa_replica *replica;
    uint64_t starts; // Calls of the replica's on_response_start.
} take;

typedef struct take_plan {
    oad_settings settings;
    uint64_t seed, ticks;
    uint32_t extras; // Components beyond those that are played with.
} take_plan;

take *take_record(take_plan plan);
void take_release(take *t);

oa_player_status status_of(const oa_player *player);

// Whether the replica is exact at the player's position, which is a whole tick, and equals the live world there.
bool shows_the_live_world(const take *t, const oa_player *player);

// Whether each command gives the same result again, and each tick the same events.
bool take_verifies(const take *t);

#endif
