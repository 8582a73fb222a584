// One hosted world that is recorded into a temporary folder, as fast as it is stepped. Any failure aborts.
#ifndef OA_TESTS_SUPPORT_STUDIO_H
#define OA_TESTS_SUPPORT_STUDIO_H

#include "hosting/room.h"

#include <overanim/recording.h>

typedef struct studio {
    char folder[32];
    oad_directory directory;
    oad_shard *shard;
    oad_room *room;
} studio;

typedef struct reel {
    uint8_t *bytes; // From malloc().
    size_t size;
} reel;

// It sets the folder.
void studio_open(studio *s, oad_settings settings);
oa_outcome studio_apply(studio *s, uint32_t owner, oa_command command);
void studio_step(studio *s);

// Ends the world, reads its first `capacity` files in order, and removes the folder. Returns how many there were.
size_t studio_close(studio *s, reel *reels, size_t capacity);

oa_status reel_open(reel r, oa_replica *replica, oa_player **out_player);

#endif
