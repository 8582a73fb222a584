// The entries of an authority's copy of a world. To the authority, their `state` is only bytes to keep.
//
// A profile's is a Profile, and the others are archives. A copy outlives daemons, and so may reach one of another
// release: add to an archive only at its end, which an earlier release ignores and a later one may find missing.
#ifndef OA_HOSTING_ENTRIES_H
#define OA_HOSTING_ENTRIES_H

#include "hosting/room.h"
#include "world/host.h"

typedef struct oad_kept_state {
    oa__state_id id;
    uint32_t owner;
    oa__span command; // The last that updated it.
} oad_kept_state;

enum { OAD_KEPT_STATES_MAX = OA_RESPONSES_MAX + OA_REGIONS_MAX };

typedef struct oad_kept_component {
    oad_ancestor birth;
    uint32_t owner;
    const char *profile;
    oa_time_settings time;
    float base_scale;
    bool is_enabled;
    // When this was written, and for the aspects that were then still as restored, their own. A transform has its
    // Entry's.
    uint64_t revision;
    oad_revisions restored;
    oa__layers layers; // On a clock that starts when this is written.
    oad_kept_state
        *states; // With room for OAD_KEPT_STATES_MAX: those of the copy's authority, and those held over HTTP.
    uint32_t state_count;
} oad_kept_component;

// Each appends an Entry as field `field`. A component's has its transform, and what else `aspects` needs.
void oad_entry_put_part(oa__writer *w, uint32_t field, const oad_run *run, uint32_t part);
void oad_entry_put_profile(oa__writer *w, uint32_t field, const oad_run *run, const oad_sent_profile *sent);
void oad_entry_put_component(oa__writer *w, uint32_t field, const oad_run *run, uint64_t id, uint32_t aspects,
                             uint32_t reader);

// Appends what `describe` gives an archive, as a bytes field.
void oad_put_archive(oa__writer *w, uint32_t field, void (*describe)(oa__archive *a, void *value), void *value);

void oad_archive_owner(oa__archive *a, oad_known_owner *owner);
void oad_archive_origin(oa__archive *a, oad_origin *origin);
void oad_archive_state(oa__archive *a, oad_kept_state *state);

// Of an oad_lineage, an oad_world_settings and an oad_kept_component.
void oad_archive_lineage(oa__archive *a, void *value);
void oad_archive_settings(oa__archive *a, void *value);
void oad_archive_component(oa__archive *a, void *value);

// These drop the layers that have run out when their clock reads `then_ns`, and put the rest on a clock that reads
// `now_ns` at that moment.
void oad_layers_shift(oa__layers *layers, uint64_t then_ns, uint64_t now_ns);
void oad_settings_shift(oad_world_settings *settings, uint64_t then_ns, uint64_t now_ns);

#endif
