#include "motion/skeleton.h"

#include "base/name.h"
#include "maths/vector.h"

#include <string.h>

#define NEGLIGIBLE_CM 1e-9f

const char *oa__pose_fault(const oa_transform *bones, uint32_t count) {
    if (bones == NULL || count == 0 || count > OA_BONES_MAX) {
        return "must be 1 to 512 whole and finite transforms";
    }
    for (uint32_t i = 0; i < count; i++) {
        if (!(oa__distance_squared(bones[i].position, bones[0].position) <= OA_POSE_REACH_CM * OA_POSE_REACH_CM)) {
            return "must have finite positions, within 10 km of the first";
        }
        if (!oa__quat_is_rotation(bones[i].rotation)) {
            return "must have finite rotations that are not zero";
        }
    }
    return NULL;
}

void oa__place_bones(const oa_transform *bones, uint32_t count, oa__placed_bone *placed) {
    oa_position origin = bones[0].position;
    for (uint32_t i = 0; i < count; i++) {
        oa_position at = bones[i].position;
        oa_vec3 away = {(float)(at.x - origin.x), (float)(at.y - origin.y), (float)(at.z - origin.z)};
        placed[i] = (oa__placed_bone){oa__snap_vec3(away, NEGLIGIBLE_CM), bones[i].rotation};
    }
}

const char *oa__skeleton_fault(const oa_skeleton *skeleton, const char **field) {
    *field = "bones";
    if (skeleton->bone_count == 0 || skeleton->bone_count > OA_BONES_MAX || skeleton->names == NULL) {
        return "must name 1 to 512 bones";
    }
    uint32_t ids[OA_BONES_MAX];
    for (uint32_t i = 0; i < skeleton->bone_count; i++) {
        const char *name = skeleton->names[i];
        const char *fault = oa__name_is_none(name) ? "must all have names" : oa__name_fault(name);
        if (fault != NULL) {
            return fault;
        }
        ids[i] = oa_bone_id(name);
        for (uint32_t k = 0; k < i; k++) {
            if (ids[k] == ids[i]) {
                return "must all have different names";
            }
        }
    }
    *field = "parents";
    for (uint32_t i = 0; i < skeleton->bone_count; i++) {
        if (skeleton->parents == NULL || skeleton->parents[i] < -1 || skeleton->parents[i] >= (int32_t)i) {
            return "must give, for each bone, the index of an earlier bone or -1";
        }
    }
    return NULL;
}

static uint32_t parent_of(const oa_skeleton *skeleton, uint32_t bone) {
    return (uint32_t)skeleton->parents[bone]; // -1 becomes OA__NONE.
}

static uint32_t parent_or_self(const oa_skeleton *skeleton, uint32_t bone) {
    return parent_of(skeleton, bone) != OA__NONE ? parent_of(skeleton, bone) : bone;
}

static bool starts_with(const char *name, const char *prefix, size_t length) {
    return name != NULL && length > 0 && strncmp(name, prefix, length) == 0;
}

static bool ends_word(const char *name, size_t length) {
    char last = name[length - 1];
    char next = name[length];
    bool is_separator = strchr("_-.:| ", last) != NULL;
    return next != '\0' && (is_separator || (next >= 'A' && next <= 'Z' && !(last >= 'A' && last <= 'Z')));
}

size_t oa__shared_prefix(const oa_skeleton *skeleton, const char **out_name) {
    const char *model = *out_name = skeleton->names[skeleton->bone_count / 2];
    for (size_t length = model != NULL ? strlen(model) : 0; length > 0; length--) {
        uint32_t sharing = 0;
        for (uint32_t i = 0; ends_word(model, length) && i < skeleton->bone_count; i++) {
            sharing += starts_with(skeleton->names[i], model, length);
        }
        if (sharing > skeleton->bone_count / 2) {
            return length;
        }
    }
    return 0;
}

oa__bone_meaning oa__meaning_in(const oa__naming *naming, uint32_t bone) {
    const char *name = naming->skeleton->names[bone];
    return oa__bone_meaning_of(starts_with(name, naming->prefix, naming->prefix_length) ? name + naming->prefix_length
                                                                                        : name);
}

static oa_body_part part_in(const oa__naming *naming, uint32_t bone) {
    return oa__meaning_in(naming, bone).part;
}

static bool is_joint(const oa__naming *naming, uint32_t bone, oa_body_part part, oa__joint joint) {
    oa__bone_meaning meaning = oa__meaning_in(naming, bone);
    return meaning.part == part && meaning.joint == joint;
}

// Parents come first, so this is the wrist rather than a hand below it.
static uint32_t first_joint(const oa__naming *naming, oa_body_part part, oa__joint joint) {
    for (uint32_t i = 0; i < naming->skeleton->bone_count; i++) {
        if (is_joint(naming, i, part, joint)) {
            return i;
        }
    }
    return OA__NONE;
}

// The highest ancestor that is named as a base. Rigs disagree on what `Shoulder`, `Hip` and `Leg` mean, so without
// such a name it is the one that lies `joints` above the tip.
static uint32_t base_above(const oa__naming *naming, uint32_t tip, oa_body_part part, uint32_t joints) {
    uint32_t named = OA__NONE;
    uint32_t counted = tip;
    for (uint32_t bone = parent_of(naming->skeleton, tip); bone != OA__NONE; bone = parent_of(naming->skeleton, bone)) {
        named = is_joint(naming, bone, part, OA__JOINT_BASE) ? bone : named;
        if (joints > 0 && !is_joint(naming, bone, part, OA__JOINT_TWIST)) {
            counted = bone;
            joints--;
        }
    }
    return named != OA__NONE ? named : counted;
}

// From the joint below the first spine bone to the neck, or without one to the last spine bone.
static oa__chain spine_of(const oa__naming *naming) {
    const oa_skeleton *skeleton = naming->skeleton;
    uint32_t first = first_joint(naming, OA_PART_TORSO, OA__JOINT_OTHER);
    if (first == OA__NONE) {
        return OA__NO_CHAIN;
    }
    uint32_t tip = first;
    for (uint32_t i = first + 1; i < skeleton->bone_count; i++) {
        oa_body_part part = parent_of(skeleton, i) == tip ? part_in(naming, i) : OA_PART_NONE;
        if (part == OA_PART_HEAD) {
            tip = i;
            break;
        }
        tip = part == OA_PART_TORSO ? i : tip;
    }
    return (oa__chain){parent_or_self(skeleton, first), tip};
}

static oa__chain chain_to_tip(const oa__naming *naming, oa_body_part part) {
    oa__chain chain = OA__NO_CHAIN;
    for (uint32_t tip = 0; part != OA_PART_NONE && tip < naming->skeleton->bone_count; tip++) {
        if (!is_joint(naming, tip, part, OA__JOINT_TIP)) {
            continue;
        }
        // A control that is named like a hand hangs from the root; the real one hangs from its arm.
        bool is_attached = part_in(naming, parent_or_self(naming->skeleton, tip)) == part;
        if (is_attached || chain.tip == OA__NONE) {
            chain = (oa__chain){base_above(naming, tip, part, part == OA_PART_HEAD ? 1 : 2), tip};
        }
        if (is_attached && chain.base != tip) {
            break;
        }
    }
    return chain;
}

// Where no bone is named as a head, the spine's bones above the arms are the neck and the head.
static oa__chain numbered_head(const oa__naming *naming) {
    if (naming->is_literal || first_joint(naming, OA_PART_HEAD, OA__JOINT_TIP) != OA__NONE) {
        return OA__NO_CHAIN;
    }
    const oa_skeleton *skeleton = naming->skeleton;
    uint32_t chest = oa__common_ancestor(skeleton, chain_to_tip(naming, OA_PART_LEFT_ARM).base,
                                         chain_to_tip(naming, OA_PART_RIGHT_ARM).base);
    uint32_t head = spine_of(naming).tip;
    for (uint32_t neck = head; chest != OA__NONE && neck != OA__NONE; neck = parent_of(skeleton, neck)) {
        if (parent_of(skeleton, neck) == chest && part_in(naming, head) == OA_PART_TORSO) {
            return (oa__chain){neck != head ? neck : chest, head};
        }
    }
    return OA__NO_CHAIN;
}

oa__chain oa__named_chain(const oa__naming *naming, oa_body_part part) {
    oa__chain head = part == OA_PART_HEAD || part == OA_PART_TORSO ? numbered_head(naming) : OA__NO_CHAIN;
    if (part == OA_PART_TORSO) {
        oa__chain spine = spine_of(naming);
        return head.tip != OA__NONE ? (oa__chain){spine.base, head.base} : spine;
    }
    return head.tip != OA__NONE ? head : chain_to_tip(naming, part);
}

// How many parts have a hand, a foot or a head at the end of their chain.
static uint32_t count_tips(const oa__naming *naming) {
    uint32_t count = 0;
    for (oa_body_part part = OA_PART_LEFT_ARM; part <= OA_PART_HEAD; part++) {
        count += chain_to_tip(naming, part).tip != OA__NONE;
    }
    return count;
}

oa__naming oa__naming_of(const oa_skeleton *skeleton, uint32_t simulation_version) {
    oa__naming whole = {.skeleton = skeleton, .is_literal = simulation_version == 1};
    if (whole.is_literal || skeleton->bone_count == 0) {
        return whole;
    }
    oa__naming cut = whole;
    cut.prefix_length = oa__shared_prefix(skeleton, &cut.prefix);
    return cut.prefix_length > 0 && count_tips(&cut) > count_tips(&whole) ? cut : whole;
}

oa__chain oa__chain_of_part(const oa_skeleton *skeleton, oa_body_part part) {
    oa__naming naming = oa__naming_of(skeleton, OA_SIMULATION_VERSION);
    return oa__named_chain(&naming, part);
}

// Marks the bone that has each name, or else the first that has it under another spelling.
static void mark_bones(const oa__naming *naming, const char *const *names, uint32_t count, bool *is_named) {
    const oa_skeleton *skeleton = naming->skeleton;
    oa__bone_name spelled[OA_BONES_MAX];
    uint32_t spelled_count = 0; // Reading a name is not cheap, so each is read once, and only if need be.
    for (const char *const *name = names; count > 0; name++, count--) {
        uint32_t found = 0;
        while (found < skeleton->bone_count && !oa__name_equal(skeleton->names[found], *name)) {
            found++;
        }
        bool is_sought = found == skeleton->bone_count && !naming->is_literal;
        oa__bone_name wanted = is_sought ? oa__bone_name_of(*name) : (oa__bone_name){0};
        for (uint32_t i = 0; is_sought && i < found; i++) {
            if (i == spelled_count) {
                spelled[spelled_count++] = oa__bone_name_of(skeleton->names[i]);
            }
            found = oa__bone_names_match(spelled[i], wanted) ? i : found;
        }
        if (found < skeleton->bone_count) {
            is_named[found] = true;
        }
    }
}

oa__chain oa__chain_of_bones(const oa_skeleton *skeleton, const char *const *names, uint32_t count) {
    return oa__listed_chain(&(oa__naming){.skeleton = skeleton}, names, count);
}

oa__chain oa__listed_chain(const oa__naming *naming, const char *const *names, uint32_t count) {
    const oa_skeleton *skeleton = naming->skeleton;
    bool is_named[OA_BONES_MAX] = {0};
    mark_bones(naming, names, count, is_named);
    oa__chain longest = OA__NO_CHAIN;
    uint32_t most = 0;
    for (uint32_t tip = 0; tip < skeleton->bone_count; tip++) {
        uint32_t steps = 1;
        for (uint32_t bone = tip; is_named[tip] && bone < skeleton->bone_count; bone = parent_of(skeleton, bone)) {
            if (is_named[bone] && steps > most) {
                most = steps;
                longest = (oa__chain){bone, tip};
            }
            steps++;
        }
    }
    return most == 1 ? (oa__chain){parent_or_self(skeleton, longest.tip), longest.tip} : longest;
}

uint32_t oa__common_ancestor(const oa_skeleton *skeleton, uint32_t a, uint32_t b) {
    while (a != b && a != OA__NONE && b != OA__NONE) {
        uint32_t *later = a > b ? &a : &b;
        *later = parent_of(skeleton, *later);
    }
    return a == b ? a : OA__NONE;
}

float oa__path_length(const oa_skeleton *skeleton, const oa__placed_bone *bones, uint32_t a, uint32_t b) {
    float length = 0;
    while (a != b) {
        uint32_t later = OA__MAX(a, b);
        b = OA__MIN(a, b);
        a = parent_of(skeleton, later) != OA__NONE ? parent_of(skeleton, later) : b; // Across, between two trees.
        length += oa__length(oa__subtract(bones[later].position, bones[a].position));
    }
    return length;
}

float oa__humanoid_height(const oa_skeleton *skeleton, const oa__placed_bone *bones, oa__chain leg, uint32_t hips,
                          uint32_t head) {
    const float ankle_to_skull = 0.88f; // Of the height.
    return (oa__path_length(skeleton, bones, leg.base, leg.tip) + oa__path_length(skeleton, bones, hips, head)) /
           ankle_to_skull;
}
