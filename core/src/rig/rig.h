// A rig as posing needs it. Two spaces are used. The *component's* is in our own units and axes, whatever the game's
// are. The *body's* is that of the first joint's parent, so that no scale or mirror above the hips matters.
#ifndef OA_RIG_RIG_H
#define OA_RIG_RIG_H

#include "base/map.h"
#include "maths/affine.h"
#include "motion/bone_names.h"

enum { OA__JOINTS_MAX = 128, OA__LIMBS_MAX = 18, OA__NO_JOINT = 255 };

typedef struct oa__rig_bone {
    uint32_t parent, first_child, next_sibling; // Each may be OA__NONE.
    uint8_t joint; // The one that it is or hangs from; the first, if it is outside the body.
    uint8_t part;  // Likewise, an oa_rig_part.
} oa__rig_bone;

typedef enum oa__joint_role {
    OA__TRUNK,  // Carries the chest or a leg.
    OA__GIRDLE, // Carries an arm: a clavicle.
    OA__ARM,
    OA__LEG,   // Any limb that rests on the ground.
    OA__LOOSE, // A neck, a head, a tail, a wing.
} oa__joint_role;

// A joint is a bone that a blow may turn. Fingers, props and controls only ride on joints.
typedef struct oa__rig_joint {
    uint32_t bone;
    uint8_t parent;
    uint8_t anchor; // The nearest joint of the trunk: itself, or one above it.
    uint8_t struck; // The joint that takes a blow to this one.
    uint8_t limb;   // Of an arm or a leg.
    oa__joint_role role;
    oa_body_part region;
    bool carries_legs;

    float flex;  // How readily it turns, beside the others of a chain.
    float limit; // Radians.
    float depth; // The way to it from the first joint, in sizes of the body.
    // What a blow here does, as multiples of the module's own figures.
    float angle, push;
    float fold; // The turn of the trunk above it, against the blow.

    oa_quat mirror; // Signs that take its rotation past the mirrors in its parents' scales, and back.
    oa_vec3 span;   // From the joint to the far end of its flesh, in its own space.

    oa_vec3 rest_position, rest_span; // In the component's space.
} oa__rig_joint;

// An arm or a leg: two lengths with a hinge between them.
typedef struct oa__rig_limb {
    uint8_t base, middle;
    uint8_t tip;   // OA__NO_JOINT if no hand or foot hangs from it.
    oa_vec3 end;   // Without a tip: where it ends, in the middle joint's space.
    oa_vec3 hinge; // The axis about which it flexes, in the frame of the middle joint's parent.
    float length;  // In the body's space.
    float swing;   // How far a blow may lift a leg: 0 if its foot would stay behind.
} oa__rig_limb;

// Each joint's flesh, as a rod round a line. It is by column, for four joints at a time.
typedef struct oa__flesh {
    float size; // Of the body.
    float start[3][OA__JOINTS_MAX], span[3][OA__JOINTS_MAX];
} oa__flesh;

static inline void oa__flesh_put(oa__flesh *flesh, uint32_t joint, oa_vec3 start, oa_vec3 span) {
    flesh->start[0][joint] = start.x;
    flesh->start[1][joint] = start.y;
    flesh->start[2][joint] = start.z;
    flesh->span[0][joint] = span.x;
    flesh->span[1][joint] = span.y;
    flesh->span[2][joint] = span.z;
}

// With this, a bone's id is a key too, for the contacts of simulation 1, which have no other.
#define OA__EXACT_NAME (UINT64_C(1) << 32)

struct oa_rig {
    oa_allocator allocator;
    oa_convention convention;
    oa__affine from_game, to_game; // Between the game's convention and ours.
    uint32_t bone_count;
    oa__rig_bone *bones;
    oa__map bones_by_key;
    uint32_t parts[OA__RIG_PARTS]; // Bones, or OA__NONE.
    oa_rig_evidence evidence[OA__RIG_PARTS];

    oa_vec3 up, forward; // In the component's space.
    oa_rig_evidence forward_evidence;
    float height_cm;
    float size_cm;    // The height, or for a body that lies flat, a share of its length.
    float size;       // The same in the body's space, as are the next two.
    float shift_max;  // How far the hips may move.
    float half_width; // Of the trunk, which the arms stay out of.
    float trunk_give; // Less than 1 for a trunk that has legs at both ends.
    bool is_upright;

    uint32_t joint_count, trunk_count; // The trunk's come first, and parents before children.
    uint32_t limb_count, leg_count;    // The legs come first.
    uint8_t chest;                     // The joint for a blow that says nothing of where it landed.
    oa__rig_joint joints[OA__JOINTS_MAX];
    oa__rig_limb limbs[OA__LIMBS_MAX];
    float radii[OA__JOINTS_MAX]; // Of the flesh, in sizes of the body. Past the last joint, -FLT_MAX.
    oa__flesh rest_flesh;        // In the component's space.
};

// From a bone's space to the component's, in this pose. For OA__NONE, from the game's convention.
oa__affine oa__bone_map(const oa_rig *rig, const oa_bone_transform *pose, uint32_t bone);

static inline oa__affine oa__body_map(const oa_rig *rig, const oa_bone_transform *pose) {
    return oa__bone_map(rig, pose, rig->bones[rig->joints[0].bone].parent);
}

// The bone that a name with this key means, or else the nearest to the part that it stands for, or else OA__NONE.
uint32_t oa__rig_bone_of(const oa_rig *rig, uint32_t key, oa_rig_part part);

// The bone that has this name, under any spelling, or OA__NONE.
uint32_t oa__rig_named_bone(const oa_rig *rig, oa__bone_name name);

#endif
