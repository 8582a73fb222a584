// Which components each viewer of a world may see, as its authorities have said. A viewer is its token's `sub`.
#ifndef OA_HOSTING_VISIBILITY_H
#define OA_HOSTING_VISIBILITY_H

#include "access/claims.h"
#include "hosting/placement.h"

enum { OAD_GRANTS_MAX = 16384 }; // In a world.

typedef struct oad_grant {
    LIST_ENTRY(oad_grant) links;
    uint64_t key; // Only to find it quickly: viewers' names are compared exactly.
    oa__map ids;
    char viewer[OA_NAME_MAX + 1];
} oad_grant;

typedef struct oad_visibility {
    LIST_HEAD(, oad_grant) grants;
    oad_grant *next_grant; // For oad_visibility_next().
    uint32_t grant_count;
    oa__map list_owners; // By a hash of the viewer.
    bool is_used;        // A viewer with a `sub` and no grant sees nothing.
} oad_visibility;

// Whether a grant may have this viewer, which may be NULL, and so many ids.
bool oad_visibility_is_sound(const char *viewer, size_t count);

// From now until the world ends, a viewer without a grant sees nothing. Their sessions follow as the tick ends.
void oad_visibility_begin(oad_room *room);
bool oad_visibility_is_used(const oad_room *room);

// Does that too. Lets the viewer see only `ids`, or with `should_clear` nothing. Its sessions follow as the tick ends.
// NULL, or the limit that prevents it, and then the viewer sees no more than it was meant to.
const char *oad_visibility_set(oad_room *room, const char *viewer, const uint64_t *ids, size_t count,
                               bool should_clear);

// The ids that the token may see, or NULL for all. The map lasts until the next call above for its viewer.
const oa__map *oad_visibility_of(const oad_room *room, const oad_claims *claims);

// One walk over the grants, which may be spread over ticks. It leaves out those that are added meanwhile, and ends with
// NULL.
void oad_visibility_rewind(oad_room *room);
const oa__map *oad_visibility_next(oad_room *room, const char **viewer);

// When the world ends, and has no views left.
void oad_visibility_clear(oad_room *room);

#endif
