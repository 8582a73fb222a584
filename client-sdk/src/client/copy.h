// An authority's copy of its world's lasting state, whoever changed it. The daemon writes the entries and reads them
// again; the client only keeps the latest of each.
#ifndef OA_CLIENT_COPY_H
#define OA_CLIENT_COPY_H

#include "base/map.h"
#include "codec/codec.h"

typedef struct oa__entry_copy {
    uint64_t key;
    uint64_t revision;
    uint32_t generation;
    int64_t written_ns; // On the copy's unpaused clock.
    oa_transform transform;
    oa__writer state, skeleton;
    bool is_moved; // Its revision is that of a transform of this authority's, of which one tick can have several.
    bool is_stale; // The whole is coming again, and has yet to bring it.
} oa__entry_copy;

typedef struct oa__entries {
    OA__ARRAY(oa__entry_copy) list;
    uint32_t used; // The rest of the list keeps its buffers for later.
    oa__map places;
} oa__entries;

typedef struct oa__copy {
    const oa_allocator *allocator;
    oa__entries parts, components;
    uint64_t epoch;          // Of the world that last wrote to it; 0 if none has.
    uint64_t number;         // Of the last whole Changes in this session.
    uint64_t tick, revision; // Of the last Changes.
    // A clock that stands while the world is paused, as timed layers do, and when it last read `unpaused_ns`.
    int64_t unpaused_ns, read_ns;
    bool is_paused;
} oa__copy;

// Leaves it empty.
void oa__copy_release(oa__copy *copy);

// `changes` is `bytes` decoded, and its tick ran at `at_ns`. OA_OK, OA_ERR_PROTOCOL or OA_ERR_MEMORY.
oa_status oa__copy_take(oa__copy *copy, const overanim_v1_Changes *changes, oa__span bytes, int64_t at_ns);

// The daemon does not repeat a transform to the authority that sent it. This one was applied in `tick`.
void oa__copy_move(oa__copy *copy, const oa_command *transform, uint64_t tick);

bool oa__copy_has(const oa__copy *copy, uint64_t component, uint32_t generation);

// Its entries are numbered from 0, in the order in which they are to be restored.
size_t oa__copy_count(const oa__copy *copy);

// Appends one as field `field`. Returns its component, or 0.
uint64_t oa__copy_put(oa__writer *w, uint32_t field, const oa__copy *copy, size_t index, int64_t now_ns);

#endif
