// The one matcher of bone names, for rigs, regions and the motion analyzer: what a name says of a bone's place in a
// humanoid, and whether two names are of one bone.
#ifndef OA_MOTION_BONE_NAMES_H
#define OA_MOTION_BONE_NAMES_H

#include <overanim/rig.h>

enum { OA__RIG_PARTS = OA_RIG_RIGHT_FOOT + 1 };

typedef enum oa__joint {
    OA__JOINT_OTHER,
    OA__JOINT_BASE,  // Where a part begins: an upper arm, a thigh, a neck.
    OA__JOINT_TIP,   // Where it ends: a hand, a foot, a head.
    OA__JOINT_TWIST, // Spreads a twist along a limb, which does not bend there.
} oa__joint;

typedef struct oa__bone_meaning {
    oa_body_part part;
    oa__joint joint;
    oa_rig_part rig_part; // The one that the bone is or rides on, as far as a name alone can tell.
    bool is_rig_part;     // It is that part's own bone: no finger, twist or end.
    bool is_wrist, is_helper;
} oa__bone_meaning;

oa__bone_meaning oa__bone_meaning_of(const char *name);

// The same for any spelling: a hash of the name without its case, punctuation and spaces. 0 for no name.
uint32_t oa__bone_key(const char *name);

// What follows a namespace or a path.
const char *oa__without_namespace(const char *name);

// A name, ready to be compared. All zero is no name.
typedef struct oa__bone_name {
    uint32_t key;
    uint32_t short_key; // Without its namespace.
    uint8_t part;       // An oa_rig_part.
    bool is_part;       // It is that part's bone, and no other bone of a usual skeleton could be.
} oa__bone_name;

oa__bone_name oa__bone_name_of(const char *name);

static inline bool oa__bone_names_match(oa__bone_name a, oa__bone_name b) {
    return a.key == b.key || a.short_key == b.short_key || (a.is_part && b.is_part && a.part == b.part);
}

static inline bool oa__part_is_leg(oa_body_part part) {
    return part == OA_PART_LEFT_LEG || part == OA_PART_RIGHT_LEG;
}

// The first of a limb's three rig parts.
static inline oa_rig_part oa__limb_base(oa_body_part limb) {
    return (oa_rig_part)(OA_RIG_LEFT_UPPER_ARM + 3 * (limb - OA_PART_LEFT_ARM));
}

#endif
