// Inside a merge.
#ifndef OA_HOSTING_MERGER_H
#define OA_HOSTING_MERGER_H

#include "hosting/authority.h"
#include "hosting/changes.h"
#include "hosting/entries.h"
#include "model/command.h"

// One entry on its way into the world.
typedef struct oa_merger {
    oa_authority *authority;
    oa_run *run;
    oa_merge *merge;
    const Overanim__V1__Entry *entry;
    oa__archive state;
    uint64_t revision;
    uint64_t then_ns, now_ns; // The moment that a layer must outlast, on its own clock and on the world's.
    oa_kept_component kept;   // Of a component, with its owner's number here.
} oa_merger;

static inline uint64_t oa_revision_capped(uint64_t revision) {
    return OA__MIN(revision, OA_ERA_MAX << OA_ERA_SHIFT);
}

// merge.c. The first does nothing for an outcome that is `applied`, and returns whether it is.
bool oa_merger_report(oa_merger *m, oa_command_kind kind, const char *profile, oa_outcome outcome);
// Whether its state has been read without a fault. If not, it reports that.
bool oa_merger_is_sound(oa_merger *m, oa_command_kind kind);
// NULL after it has reported why.
void *oa_merger_unpack(oa_merger *m, oa_command_kind kind, const ProtobufCMessageDescriptor *type, oa__span bytes);
// The number that an owner in the copy has here.
uint32_t oa_merger_owner(const oa_merger *m, uint32_t number);

// merge_parts.c and merge_components.c
void oa_merger_take_part(oa_merger *m);
void oa_merger_take_component(oa_merger *m);

#endif
