// Where a world's lasting state came from, so that copies of its predecessors can be merged into it in any order.
//
// Of two accounts of one thing, the one with the higher revision holds, and what has been changed in this world beats
// both. A component that an account lacks has been despawned if that account's lineage reaches as far as its birth.
#ifndef OA_HOSTING_ORIGINS_H
#define OA_HOSTING_ORIGINS_H

#include "base/map.h"

#include <overanim/command.h>

typedef struct oa_run oa_run;

// A revision is a tick added to its world's era. That comes from the time at which the world started, and is raised
// above that of any copy that it is given, in case the clocks of their daemons disagree.
enum { OA_ERA_SHIFT = 20, OA_ANCESTORS_MAX = 32 };
#define OA_ERA_MAX (UINT64_C(1) << 43)
#define OA_CHANGED_HERE UINT64_MAX

// The sides of a component that commands change one at a time, as bits. The first comes with its owner.
enum {
    OA_ASPECT_TRANSFORM = 1,
    OA_ASPECT_TIME = 2,
    OA_ASPECT_SWITCH = 4,
    OA_ASPECT_SCALE = 8,
    OA_ASPECT_LAYERS = 16,
    OA_ASPECT_STATES = 32,
    OA_ASPECT_SKELETON = 64,
    OA_ASPECT_COUNT = 7,
    OA_ASPECT_ALL = (1 << OA_ASPECT_COUNT) - 1,
};

typedef struct oa_revisions {
    uint64_t of[OA_ASPECT_COUNT]; // In the order of the bits.
} oa_revisions;

// A timed layer with no longer than this to run belongs to a hit. It is not restored, as that hit's effects are not,
// and does not make the layers beside it any later.
#define OA_HIT_STOP_MAX_S 0.5f

// The world of that epoch, as far as the spawn of that generation. It also names a component's birth.
typedef struct oa_ancestor {
    uint64_t epoch;
    uint32_t generation;
} oa_ancestor;

typedef struct oa_lineage {
    oa_ancestor items[OA_ANCESTORS_MAX]; // The latest to be added comes first, and the last makes room for it.
    uint32_t count;
} oa_lineage;

typedef enum oa_presence_here { OA_ORIGIN_ALIVE, OA_ORIGIN_DESPAWNED, OA_ORIGIN_FAILED } oa_presence_here;

// A component that was born in an earlier world.
typedef struct oa_origin {
    uint64_t component;
    oa_ancestor birth; // With an epoch of 0, it stands for any.
    oa_revisions revisions;
    oa_presence_here presence;
} oa_origin;

// A profile that came from an authority or over HTTP, not from the daemon's files.
typedef struct oa_sent_profile {
    uint64_t key; // Of its name.
    uint64_t revision;
    uint64_t serial; // Counts the changes to all of them.
} oa_sent_profile;

typedef struct oa_origins {
    uint64_t era;
    uint32_t generation_floor; // Earlier worlds have used the generations up to it.
    oa_lineage ancestors;      // Whose copies have been merged whole.
    OA__ARRAY(oa_origin) components;
    oa__map places;
    OA__ARRAY(oa_sent_profile) profiles;
    uint64_t profile_serial;
} oa_origins;

void oa_origins_release(oa_origins *origins, const oa_allocator *allocator);

// Of the world as it stands.
uint64_t oa_revision_now(const oa_run *run);

static inline uint64_t oa_revision_or(uint64_t revision, uint64_t if_changed_here) {
    return revision != OA_CHANGED_HERE ? revision : if_changed_here;
}

bool oa_lineage_reaches(const oa_lineage *lineage, oa_ancestor birth);
void oa_lineage_add(oa_lineage *lineage, oa_ancestor ancestor);

// Its ancestors and itself.
oa_lineage oa_lineage_of(const oa_run *run);

// Each may be NULL. The second gives only that of the id's present holder.
oa_origin *oa_origin_find(const oa_run *run, uint64_t component);
oa_origin *oa_origin_of_holder(const oa_run *run, uint64_t component);

// Of the id's present holder.
oa_ancestor oa_birth_of(const oa_run *run, uint64_t component);

// Raises its revisions to these. Returns the aspects for which that was later.
uint32_t oa_origin_raise(oa_origin *origin, const oa_revisions *revisions);
void oa_origin_note_change(oa_origin *origin, uint32_t aspects);

// Adds it, or replaces the one for its id. NULL if there is no memory.
oa_origin *oa_origin_put(oa_run *run, oa_origin origin);

// NULL if no profile of that name has been sent.
const oa_sent_profile *oa_sent_profile_find(const oa_run *run, uint64_t key);

// The second cannot fail after the first has succeeded.
bool oa_sent_profile_reserve(oa_run *run);
void oa_sent_profile_put(oa_run *run, uint64_t key, uint64_t revision);

#endif
