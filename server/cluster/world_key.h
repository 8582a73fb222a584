// The number under which NATS knows a world: the key of its lease, and the last word of its subjects.
#ifndef OA_CLUSTER_WORLD_KEY_H
#define OA_CLUSTER_WORLD_KEY_H

#include "base/hash.h"

#define OAD_SAME_KEY "another world's name has the same hash"

// Never 0. Releases share it during a rolling upgrade. Two names can be made to have the same, so a lease and a relayed
// snapshot also carry the name.
static inline uint64_t oad_world_key(const char *name) {
    uint64_t hash = 0;
    while (*name != '\0') {
        uint64_t word = 0;
        for (int i = 0; i < 8 && *name != '\0'; i++) {
            word = word << 8 | (unsigned char)*name++;
        }
        hash = oa__hash_add(hash, word);
    }
    return hash != 0 ? hash : 1;
}

#endif
