// Which components each viewer of a world may see, as its authorities have said. A viewer is its token's `sub`.
#ifndef OA_HOSTING_VISIBILITY_H
#define OA_HOSTING_VISIBILITY_H

#include "access/claims.h"
#include "hosting/placement.h"

enum { OA_GRANTS_MAX = 16384 }; // In a world.

typedef struct oa_grant {
    LIST_ENTRY(oa_grant) links;
    uint64_t key; // Only to find it quickly: viewers' names are compared exactly.
    oa__map ids;
    char viewer[OA_NAME_MAX + 1];
} oa_grant;

typedef struct oa_visibility {
    LIST_HEAD(, oa_grant) grants;
    oa_grant *next_grant; // For oa_visibility_next().
    uint32_t grant_count;
    oa__map list_owners; // By a hash of the viewer.
    bool is_used;        // A viewer with a `sub` and no grant sees nothing.
} oa_visibility;

// Whether a grant may have this viewer, which may be NULL, and so many ids.
bool oa_visibility_is_sound(const char *viewer, size_t count);

// From now until the world ends, a viewer without a grant sees nothing. Their sessions follow as the tick ends.
void oa_visibility_begin(oa_room *room);
bool oa_visibility_is_used(const oa_room *room);

// Does that too. Lets the viewer see only `ids`, or with `should_clear` nothing. Its sessions follow as the tick ends.
// NULL, or the limit that prevents it, and then the viewer sees no more than it was meant to.
const char *oa_visibility_set(oa_room *room, const char *viewer, const uint64_t *ids, size_t count, bool should_clear);

// The ids that the token may see, or NULL for all. The map lasts until the next call above for its viewer.
const oa__map *oa_visibility_of(const oa_room *room, const oa_claims *claims);

// One walk over the grants, which may be spread over ticks. It leaves out those that are added meanwhile, and ends with
// NULL.
void oa_visibility_rewind(oa_room *room);
const oa__map *oa_visibility_next(oa_room *room, const char **viewer);

// When the world ends, and has no views left.
void oa_visibility_clear(oa_room *room);

#endif
