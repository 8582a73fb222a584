// Inside a merge.
#ifndef OA_HOSTING_MERGER_H
#define OA_HOSTING_MERGER_H

#include "hosting/authority.h"
#include "hosting/changes.h"
#include "hosting/entries.h"
#include "model/command.h"

// One entry on its way into the world.
typedef struct oad_merger {
    oad_authority *authority;
    oad_run *run;
    oad_merge *merge;
    const Overanim__V1__Entry *entry;
    oa__archive state;
    uint64_t revision;
    uint64_t then_ns, now_ns; // The moment that a layer must outlast, on its own clock and on the world's.
    oad_kept_component kept;  // Of a component, with its owner's number here.
} oad_merger;

static inline uint64_t oad_revision_capped(uint64_t revision) {
    return OA__MIN(revision, OAD_ERA_MAX << OAD_ERA_SHIFT);
}

// merge.c. The first does nothing for an outcome that is `applied`, and returns whether it is.
bool oad_merger_report(oad_merger *m, oa_command_kind kind, const char *profile, oa_outcome outcome);
// Whether its state has been read without a fault. If not, it reports that.
bool oad_merger_is_sound(oad_merger *m, oa_command_kind kind);
// NULL after it has reported why.
void *oad_merger_unpack(oad_merger *m, oa_command_kind kind, const ProtobufCMessageDescriptor *type, oa__span bytes);
// The number that an owner in the copy has here.
uint32_t oad_merger_owner(const oad_merger *m, uint32_t number);

// merge_parts.c and merge_components.c
void oad_merger_take_part(oad_merger *m);
void oad_merger_take_component(oad_merger *m);

#endif
