// The entries of an authority's copy of a world. To the authority, their `state` is only bytes to keep.
//
// A profile's is a Profile, and the others are archives. A copy outlives daemons, and so may reach one of another
// release: add to an archive only at its end, which an earlier release ignores and a later one may find missing.
#ifndef OA_HOSTING_ENTRIES_H
#define OA_HOSTING_ENTRIES_H

#include "hosting/room.h"
#include "world/host.h"

typedef struct oa_kept_state {
    oa__state_id id;
    uint32_t owner;
    oa__span command; // The last that updated it.
} oa_kept_state;

enum { OA_KEPT_STATES_MAX = OA_RESPONSES_MAX + OA_REGIONS_MAX };

typedef struct oa_kept_component {
    oa_ancestor birth;
    uint32_t owner;
    const char *profile;
    oa_time_settings time;
    float base_scale;
    bool is_enabled;
    // When this was written, and for the aspects that were then still as restored, their own. A transform has its
    // Entry's.
    uint64_t revision;
    oa_revisions restored;
    oa__layers layers;     // On a clock that starts when this is written.
    oa_kept_state *states; // With room for OA_KEPT_STATES_MAX: those of the copy's authority, and those held over HTTP.
    uint32_t state_count;
} oa_kept_component;

// Each appends an Entry as field `field`. A component's has its transform, and what else `aspects` needs.
void oa_entry_put_part(oa__writer *w, uint32_t field, const oa_run *run, uint32_t part);
void oa_entry_put_profile(oa__writer *w, uint32_t field, const oa_run *run, const oa_sent_profile *sent);
void oa_entry_put_component(oa__writer *w, uint32_t field, const oa_run *run, uint64_t id, uint32_t aspects,
                            uint32_t reader);

// Appends what `describe` gives an archive, as a bytes field.
void oa_put_archive(oa__writer *w, uint32_t field, void (*describe)(oa__archive *a, void *value), void *value);

void oa_archive_owner(oa__archive *a, oa_known_owner *owner);
void oa_archive_origin(oa__archive *a, oa_origin *origin);
void oa_archive_state(oa__archive *a, oa_kept_state *state);

// Of an oa_lineage, an oa_world_settings and an oa_kept_component.
void oa_archive_lineage(oa__archive *a, void *value);
void oa_archive_settings(oa__archive *a, void *value);
void oa_archive_component(oa__archive *a, void *value);

// These drop the layers that have run out when their clock reads `then_ns`, and put the rest on a clock that reads
// `now_ns` at that moment.
void oa_layers_shift(oa__layers *layers, uint64_t then_ns, uint64_t now_ns);
void oa_settings_shift(oa_world_settings *settings, uint64_t then_ns, uint64_t now_ns);

#endif
