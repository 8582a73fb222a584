// Finding regions in a skeleton, and measuring them in a pose.
#ifndef OA_MOTION_SKELETON_H
#define OA_MOTION_SKELETON_H

#include "base/memory.h"
#include "motion/bone_names.h"

// A bone in a pose: along the world's axes, from the pose's first bone. The rotation need not be normalised.
typedef struct oa__placed_bone {
    oa_vec3 position;
    oa_quat rotation;
} oa__placed_bone;

// NULL if the world transforms make a pose; otherwise what is wrong with them.
const char *oa__pose_fault(const oa_transform *bones, uint32_t count);

// From transforms that make a pose.
void oa__place_bones(const oa_transform *bones, uint32_t count, oa__placed_bone *placed);

// The bones that stand for a region. The base is the tip or one of its ancestors.
typedef struct oa__chain {
    uint32_t base, tip; // Both OA__NONE if the skeleton lacks the region.
} oa__chain;

#define OA__NO_CHAIN ((oa__chain){OA__NONE, OA__NONE})

// NULL if the skeleton is fit to use; otherwise what is wrong with the member that `*field` names.
const char *oa__skeleton_fault(const oa_skeleton *skeleton, const char **field);

// How a skeleton's names are read.
typedef struct oa__naming {
    const oa_skeleton *skeleton;
    const char *prefix; // That most names share, if they say more without it. It may have words such as `Low` or `R`.
    size_t prefix_length;
    bool is_literal; // As in simulation 1: no prefix, no other spelling, and no head but by its name.
} oa__naming;

oa__naming oa__naming_of(const oa_skeleton *skeleton, uint32_t simulation_version);
oa__bone_meaning oa__meaning_in(const oa__naming *naming, uint32_t bone);

// The length of the longest start, up to the end of a word, that most of the names share, and one of those names.
size_t oa__shared_prefix(const oa_skeleton *skeleton, const char **out_name);

// The chain of a part, by the usual names.
oa__chain oa__named_chain(const oa__naming *naming, oa_body_part part);
oa__chain oa__chain_of_part(const oa_skeleton *skeleton, oa_body_part part);

// The longest line of descent among the named bones. A lone bone is measured from its parent.
oa__chain oa__listed_chain(const oa__naming *naming, const char *const *names, uint32_t count);
oa__chain oa__chain_of_bones(const oa_skeleton *skeleton, const char *const *names, uint32_t count);

// The last bone that is, or is above, both. OA__NONE if they are in different trees.
uint32_t oa__common_ancestor(const oa_skeleton *skeleton, uint32_t a, uint32_t b);

// The length of the way from one bone to another through the joints between, which bending does not change.
float oa__path_length(const oa_skeleton *skeleton, const oa__placed_bone *bones, uint32_t a, uint32_t b);

// The standing height of a human who has this leg, and this way from the hips to the head.
float oa__humanoid_height(const oa_skeleton *skeleton, const oa__placed_bone *bones, oa__chain leg, uint32_t hips,
                          uint32_t head);

#endif
