// Merges an authority's copy into a world that may lack some or all of it. hosting/origins.h has the rule.
#ifndef OA_HOSTING_MERGE_H
#define OA_HOSTING_MERGE_H

#include "hosting/origins.h"
#include "overanim/v1/session.pb-c.h"

typedef struct oa_authority oa_authority;

// What is known of a copy between its first part and its last.
typedef struct oa_merge {
    bool has_begun;
    bool is_of_this_world; // Which then lacks only the states that its authority held.
    oa_lineage lineage;
    oa__map named;  // The components that it has,
    oa__map owners; // and its owners' numbers here, where those differ.
} oa_merge;

void oa_merge_release(oa_merge *merge, const oa_allocator *allocator);

// What cannot be restored goes into the results of the authority's open batch. `part` is in the shard's arena.
void oa_merge_part(oa_authority *authority, const Overanim__V1__Restore *part);

#endif
