// Keeps an authority's copy of its world's lasting state up to date. The daemon stores nothing, so that copy is what
// the world is restored from. docs/protocol.md has the exchange.
//
// A tick's changes are written ahead of its results, so a command that has its result is in the copy.
#ifndef OA_HOSTING_COPY_H
#define OA_HOSTING_COPY_H

#include "base/map.h"

typedef struct oa_run oa_run;
typedef struct oa_authority oa_authority;

// Components whose changes may wait for one authority, or for its word that it has them. Past it, it gets the whole.
enum { OA_COPY_BACKLOG_MAX = 262144 };

// The keys of the entries that are not components. That of a profile is its name's, with OA_ENTRY_PROFILE set.
enum { OA_ENTRY_OWNERS = 1, OA_ENTRY_SETTINGS = 2, OA_ENTRY_LINEAGE = 4, OA_ENTRY_PROFILE = 8 };

typedef struct oa_told_component {
    uint64_t id, number;
} oa_told_component;

typedef struct oa_copy {
    bool is_kept;
    bool is_awaited; // The authority is to send it first, and hears of no change until it has.
    bool must_begin; // All that follows is void, and the whole is due.
    bool is_filling; // The whole is on its way,
    uint32_t cursor; // and has got this far.

    uint32_t untold_parts;
    uint64_t profile_serial; // Through which profiles have been told.
    bool knows_of_visibility;
    OA__ARRAY(uint64_t) untold; // Components,
    oa__map untold_aspects;     // and what has changed in each.

    uint64_t number;                   // Of the last Changes.
    OA__ARRAY(oa_told_component) told; // In those that the authority may not have seen,
    uint64_t forgotten_through;        // but for these.
} oa_copy;

void oa_copy_release(oa_copy *copy, const oa_allocator *allocator);

// Each notes a change for every copy of the world. `mover` has sent a transform, and so knows it; otherwise it is 0.
void oa_copies_note_part(oa_run *run, uint32_t part);
void oa_copies_note_component(oa_run *run, uint64_t id, uint32_t aspects, uint32_t mover);
void oa_copies_note_states(oa_run *run, uint32_t holder, uint64_t id);
void oa_copies_begin_again(oa_run *run);

// The authority has the Changes through this one.
void oa_copy_confirm(oa_copy *copy, uint64_t number);

// The same, and the later ones were lost with its connection.
void oa_copy_resume(oa_authority *authority, uint64_t number);

// Whether there is anything to write.
bool oa_copy_is_behind(const oa_authority *authority);

// Writes what has changed. Unless results are to follow, that waits while the authority is behind with its reading.
void oa_copy_tell(oa_authority *authority, bool precedes_results);

#endif
