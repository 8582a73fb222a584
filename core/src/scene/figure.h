// A figure is what can be seen of a component's motion: its skeleton, its latest pose and its regions' snapshots.
// Most components have none. No event tells of figures, as only their latest state matters: each notes when it changed.
#ifndef OA_SCENE_FIGURE_H
#define OA_SCENE_FIGURE_H

#include "model/route.h"
#include "motion/skeleton.h"
#include "scene/scene.h"

typedef struct oa__figure {
    uint32_t slot;
    bool has_pose;
    uint64_t changed_tick, skeleton_tick; // The ticks in which anything, and the skeleton, last changed.
    oa_position origin;                   // Of the first bone.
    oa_skeleton skeleton;                 // With the next two, in `block`.
    uint32_t *bone_ids;
    oa__placed_bone *bones;
    void *block;
    size_t block_size;
    OA__ARRAY(oa_region_motion) regions; // Without their names.
    struct oa__analysis *analysis;       // For the world's use.
} oa__figure;

// NULL if the component has none. Figures move when one is added or removed.
static inline oa__figure *oa__figure_of(const oa__scene *scene, uint64_t id) {
    uint32_t index = scene->figures.count > 0 ? oa__map_get(&scene->figure_indices, id) : OA__NONE;
    return index != OA__NONE ? &scene->figures.items[index] : NULL;
}

// The component's figure, which is made if need be. NULL if there is no memory.
oa__figure *oa__figure_ensure(oa__scene *scene, uint32_t slot);
void oa__figure_remove(oa__scene *scene, uint64_t id);
void oa__figures_clear(oa__scene *scene);

bool oa__figure_has_skeleton(const oa__figure *figure, const oa_skeleton *skeleton);

// Copies a sound skeleton, and forgets the pose. False if there is no memory, and then nothing has changed.
bool oa__figure_set_skeleton(oa__scene *scene, oa__figure *figure, const oa_skeleton *skeleton);

// `bones` has one for each bone of the skeleton, and has passed a pose's checks.
void oa__figure_set_pose(oa__figure *figure, const oa_transform *bones);

// Calls oa__stimulus_anchor() if the component's latest pose has the bone of the contact.
void oa__figure_anchor(const oa__scene *scene, uint32_t slot, const oa_command *command, oa__stimulus *stimulus);

// As oa_world_motion(), oa_world_skeleton() and oa_world_bones().
size_t oa__list_motion(const oa__scene *scene, uint64_t id, oa_region_motion *regions, size_t capacity);
oa_skeleton oa__skeleton_of(const oa__scene *scene, uint64_t id);
size_t oa__list_bones(const oa__scene *scene, uint64_t id, oa_transform *bones, size_t capacity);

#endif
