// Two nodes on a fake clock. It stands in for NATS and for their coordinators, and can lose any one of their messages.
#ifndef OA_TESTS_IMAGE_PAIR_H
#define OA_TESTS_IMAGE_PAIR_H

#include "cluster/placement/placement.h"
#include "hosting/room.h"

enum { OLD, NEW, NODES };

typedef struct pair {
    struct {
        oad_directory directory;
        oad_shard *shard;
        uint64_t subscription; // Its ticket for hand-overs.
    } nodes[NODES];
    int64_t now_ns;
    uint32_t lease;         // The node that has the world "w".
    uint32_t message_count; // Requests, replies, questions and answers.
    uint32_t lost_from, lost_through;
} pair;

// The old node runs "w", with `components` in it. The new one has these settings.
void pair_open(pair *p, uint32_t components, oad_settings settings);
void pair_close(pair *p);

// Lets 5 ms pass.
void pair_step(pair *p);

// NULL unless the world is there.
oad_room *pair_room(const pair *p, uint32_t node);

#endif
