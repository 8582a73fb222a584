#include "hosting/origins.h"

#include "hosting/room.h"
#include "world/host.h"

void oa_origins_release(oa_origins *origins, const oa_allocator *allocator) {
    OA__RELEASE(allocator, origins->components);
    OA__RELEASE(allocator, origins->profiles);
    oa__map_release(&origins->places, allocator);
    *origins = (oa_origins){0};
}

uint64_t oa_revision_now(const oa_run *run) {
    return (run->origins.era << OA_ERA_SHIFT) + oa_world_tick(run->world);
}

static uint32_t place_in(const oa_lineage *lineage, uint64_t epoch) {
    uint32_t place = 0;
    while (place < lineage->count && lineage->items[place].epoch != epoch) {
        place++;
    }
    return place;
}

bool oa_lineage_reaches(const oa_lineage *lineage, oa_ancestor birth) {
    uint32_t place = place_in(lineage, birth.epoch);
    return place < lineage->count && lineage->items[place].generation >= birth.generation;
}

void oa_lineage_add(oa_lineage *lineage, oa_ancestor ancestor) {
    uint32_t place = place_in(lineage, ancestor.epoch);
    if (place < lineage->count) {
        lineage->items[place].generation = OA__MAX(lineage->items[place].generation, ancestor.generation);
        return;
    }
    lineage->count += lineage->count < OA_ANCESTORS_MAX;
    memmove(lineage->items + 1, lineage->items, (lineage->count - 1) * sizeof ancestor);
    lineage->items[0] = ancestor;
}

oa_lineage oa_lineage_of(const oa_run *run) {
    oa_lineage lineage = run->origins.ancestors;
    oa_lineage_add(&lineage,
                   (oa_ancestor){run->room->stream_info.epoch, oa__world_info_of(run->world).last_generation});
    return lineage;
}

oa_origin *oa_origin_find(const oa_run *run, uint64_t component) {
    uint32_t place = oa__map_get(&run->origins.places, component);
    return place != OA__NONE ? &run->origins.components.items[place] : NULL;
}

oa_origin *oa_origin_of_holder(const oa_run *run, uint64_t component) {
    oa_origin *origin = oa_origin_find(run, component);
    return origin != NULL && origin->presence == OA_ORIGIN_ALIVE ? origin : NULL;
}

oa_ancestor oa_birth_of(const oa_run *run, uint64_t component) {
    const oa_origin *origin = oa_origin_of_holder(run, component);
    return (oa_ancestor){origin != NULL ? origin->birth.epoch : run->room->stream_info.epoch,
                         oa__component_info_of(run->world, component).generation};
}

uint32_t oa_origin_raise(oa_origin *origin, const oa_revisions *revisions) {
    uint32_t aspects = 0;
    for (int i = 0; i < OA_ASPECT_COUNT; i++) {
        aspects |= (uint32_t)(revisions->of[i] > origin->revisions.of[i]) << i;
        origin->revisions.of[i] = OA__MAX(origin->revisions.of[i], revisions->of[i]);
    }
    return aspects;
}

void oa_origin_note_change(oa_origin *origin, uint32_t aspects) {
    for (int i = 0; i < OA_ASPECT_COUNT; i++) {
        origin->revisions.of[i] = (aspects >> i & 1) != 0 ? OA_CHANGED_HERE : origin->revisions.of[i];
    }
}

oa_origin *oa_origin_put(oa_run *run, oa_origin origin) {
    oa_origins *origins = &run->origins;
    oa_origin *place = oa_origin_find(run, origin.component);
    if (place == NULL) {
        if (!OA__RESERVE(run->shard->allocator, origins->components, 1) ||
            !oa__map_put(&origins->places, run->shard->allocator, origin.component, origins->components.count)) {
            return NULL;
        }
        place = &origins->components.items[origins->components.count++];
    }
    *place = origin;
    return place;
}

const oa_sent_profile *oa_sent_profile_find(const oa_run *run, uint64_t key) {
    for (uint32_t i = 0; i < run->origins.profiles.count; i++) {
        if (run->origins.profiles.items[i].key == key) {
            return &run->origins.profiles.items[i];
        }
    }
    return NULL;
}

bool oa_sent_profile_reserve(oa_run *run) {
    return OA__RESERVE(run->shard->allocator, run->origins.profiles, 1);
}

void oa_sent_profile_put(oa_run *run, uint64_t key, uint64_t revision) {
    oa_origins *origins = &run->origins;
    const oa_sent_profile *known = oa_sent_profile_find(run, key);
    size_t place = known != NULL ? (size_t)(known - origins->profiles.items) : origins->profiles.count++;
    origins->profiles.items[place] = (oa_sent_profile){key, revision, ++origins->profile_serial};
}
