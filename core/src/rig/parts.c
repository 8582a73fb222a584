// Which bone is which part, which way is up and forward, and how tall the body is. The game's overrides come first,
// then names, and the skeleton's shape settles what is left.
#include "rig/body.h"

#define HEAD_JOINT_SHARE 0.88f // Of a human's height.
#define HIP_JOINT_SHARE 0.52f

enum { LEFT_ARM, RIGHT_ARM, LEFT_LEG, RIGHT_LEG, LIMBS };

typedef struct finder {
    oa_rig *rig;
    const oa__rest *rest;
    oa__shape shape;
} finder;

static void settle(finder *f, oa_rig_part part, uint32_t bone, oa_rig_evidence evidence) {
    if (f->rig->evidence[part] == OA_RIG_NOT_FOUND && bone != OA__NONE) {
        f->rig->parts[part] = bone;
        f->rig->evidence[part] = evidence;
    }
}

static oa_body_part region_of(int limb) {
    return (oa_body_part)(OA_PART_LEFT_ARM + limb);
}

static oa__limb limb_of(const finder *f, int limb) {
    const uint32_t *bones = &f->rig->parts[oa__limb_base(region_of(limb))];
    return (oa__limb){bones[0], bones[1], bones[2]};
}

static void settle_limb(finder *f, int limb, oa__limb bones, oa_rig_evidence evidence) {
    const uint32_t list[] = {bones.base, bones.middle, bones.tip};
    for (unsigned i = 0; i < OA__COUNT_OF(list); i++) {
        bool is_named = list[i] != OA__NONE && f->rest->bones[list[i]].meaning.part == region_of(limb);
        settle(f, (oa_rig_part)(oa__limb_base(region_of(limb)) + i), list[i], is_named ? evidence : OA_RIG_BY_SHAPE);
    }
}

static bool is_whole(const finder *f, oa__limb limb) {
    return limb.base != limb.middle && oa__is_under(f->rest, limb.middle, limb.base);
}

// The highest bone between the two that is named as an elbow or a knee, or else the one nearest to halfway.
static uint32_t middle_of(const oa__rest *rest, oa__chain chain, oa_rig_part part) {
    uint32_t named = OA__NONE;
    uint32_t halfway = OA__NONE;
    float least = FLT_MAX;
    for (uint32_t bone = rest->links[chain.tip].parent; bone != chain.base; bone = rest->links[bone].parent) {
        float off =
            fabsf(oa__length(oa__rest_way(rest, chain.base, bone)) - oa__length(oa__rest_way(rest, bone, chain.tip)));
        const oa__bone_meaning *meaning = &rest->bones[bone].meaning;
        bool is_named = meaning->rig_part == part && meaning->is_rig_part;
        named = is_named && off < 0.6f * oa__length(oa__rest_way(rest, chain.base, chain.tip)) + least ? bone : named;
        halfway = off < least ? bone : halfway;
        least = OA__MIN(least, off);
    }
    return named != OA__NONE ? named : halfway;
}

// For a limb whose hand or foot has no name, hangs from a control, or is not there.
static oa__limb limb_from_base(const oa__rest *rest, oa_body_part region, uint32_t tip) {
    for (uint32_t base = 0; base < rest->skeleton.bone_count; base++) {
        const oa__bone_meaning *meaning = &rest->bones[base].meaning;
        if (meaning->part == region && meaning->joint == OA__JOINT_BASE) {
            uint32_t middle = rest->bones[base].next;
            bool has_own_tip = middle != OA__NONE && tip == OA__NONE;
            return (oa__limb){base, middle != tip ? middle : OA__NONE, has_own_tip ? rest->bones[middle].next : tip};
        }
    }
    return (oa__limb){OA__NONE, OA__NONE, tip};
}

static oa__limb named_limb(const oa__rest *rest, oa_body_part region) {
    oa__chain chain = oa__named_chain(&rest->naming, region);
    if (chain.base == chain.tip || rest->bones[chain.base].meaning.part != region) {
        return limb_from_base(rest, region, chain.tip);
    }
    oa__limb limb = {chain.base, middle_of(rest, chain, (oa_rig_part)(oa__limb_base(region) + 1)), chain.tip};
    uint32_t next = rest->bones[limb.tip].next;
    if (rest->bones[limb.tip].meaning.is_wrist && next != OA__NONE &&
        rest->bones[next].meaning.joint == OA__JOINT_TIP) {
        limb.tip = next;
    }
    return limb;
}

static oa_vec3 nearest_axis(oa_vec3 v) {
    oa_vec3 size = {fabsf(v.x), fabsf(v.y), fabsf(v.z)};
    if (size.z >= size.x && size.z >= size.y) {
        return (oa_vec3){0, 0, v.z < 0 ? -1.0f : 1.0f};
    }
    return size.x >= size.y ? (oa_vec3){v.x < 0 ? -1.0f : 1.0f, 0, 0} : (oa_vec3){0, v.y < 0 ? -1.0f : 1.0f, 0};
}

// Legs point down. Without their names, any way is up in which the skeleton stands as a humanoid.
static oa__shape find_shape(const finder *f) {
    oa_vec3 rise = {0};
    for (int limb = LEFT_LEG; limb <= RIGHT_LEG; limb++) {
        oa__limb leg = limb_of(f, limb);
        if (is_whole(f, leg)) {
            rise = oa__add(rise, oa__rest_way(f->rest, leg.tip != OA__NONE ? leg.tip : leg.middle, leg.base));
        }
    }
    rise = oa__direction(rise);
    oa__shape shape = oa__shape_of(f->rest, rise.z > 0.3f ? OA__UP : nearest_axis(rise));
    static const oa_vec3 others[] = {{0, 1, 0}, {0, -1, 0}, {0, 0, -1}, {1, 0, 0}, {-1, 0, 0}};
    for (size_t i = 0; i < OA__COUNT_OF(others) && oa__is_nearly_zero(rise) && !shape.is_biped && shape.leg_count < 4;
         i++) {
        oa__shape turned = oa__shape_of(f->rest, others[i]);
        shape = turned.arms[0].base != OA__NONE ? turned : shape;
    }
    return shape;
}

// From the right side to the left, as far as the parts that are known tell.
static oa_vec3 known_left(const finder *f) {
    oa_vec3 left = {0};
    for (int limb = LEFT_ARM; limb < LIMBS; limb += 2) {
        if (limb_of(f, limb).base != OA__NONE && limb_of(f, limb + 1).base != OA__NONE) {
            left = oa__add(left, oa__rest_way(f->rest, limb_of(f, limb + 1).base, limb_of(f, limb).base));
        }
    }
    return left;
}

static void find_forward(finder *f) {
    oa_rig *rig = f->rig;
    const oa__shape *shape = &f->shape;
    // The game's Z where its Y is up, and Y where Unreal's meshes are concerned.
    oa_axes axes = rig->convention.axes;
    oa_vec3 usual = axes == OA_AXES_Z_UP_RIGHT_HANDED  ? rig->from_game.x
                    : axes == OA_AXES_Z_UP_LEFT_HANDED ? rig->from_game.y
                                                       : rig->from_game.z;
    usual = oa__unit_or(oa__across(oa__direction(usual), shape->up), (oa_vec3){0, 0, 1});
    oa_vec3 way = oa__direction(oa__cross(known_left(f), shape->up));
    rig->forward_evidence = OA_RIG_BY_NAME;
    if (oa__is_nearly_zero(way)) {
        oa_vec3 side =
            shape->leg_count >= 2 ? oa__rest_way(f->rest, shape->legs[0].middle, shape->legs[1].middle) : way;
        way = oa__unit_or(oa__direction(oa__cross(side, shape->up)), usual);
        float facing = oa__facing_by_shape(f->rest, shape, way);
        rig->forward_evidence = facing != 0 ? OA_RIG_BY_SHAPE : OA_RIG_NOT_FOUND;
        way = oa__scale(way, (facing != 0 ? facing : oa__dot(way, usual)) < 0 ? -1.0f : 1.0f);
    }
    rig->up = shape->up;
    rig->forward = oa__dot(way, nearest_axis(way)) > 0.85f ? nearest_axis(way) : way;
}

static void settle_twins(finder *f, int left_limb, const oa__limb twins[2]) {
    if (!f->shape.is_biped || twins[0].base == OA__NONE) {
        return;
    }
    oa_vec3 left = oa__cross(f->rig->up, f->rig->forward);
    int first = oa__dot(oa__rest_way(f->rest, twins[1].middle, twins[0].middle), left) > 0 ? 0 : 1;
    for (int side = 0; side < 2; side++) {
        oa__limb limb = twins[side ^ first];
        oa__limb known = limb_of(f, left_limb + side);
        bool is_free = true;
        for (int other = 0; other < LIMBS; other++) {
            is_free &= other == left_limb + side || !oa__is_under(f->rest, limb.tip, limb_of(f, other).base);
        }
        if (is_free && (known.base == OA__NONE || known.base == limb.base)) {
            settle_limb(f, left_limb + side, limb, OA_RIG_BY_SHAPE);
        }
    }
}

// The last bone that carries all of these, leaving out those that are OA__NONE or in another tree.
static uint32_t fork_of(const finder *f, uint32_t a, uint32_t b) {
    uint32_t fork = oa__common_ancestor(&f->rest->skeleton, a, b);
    return fork != OA__NONE ? fork : a != OA__NONE ? a : b;
}

static void settle_named_as(finder *f, oa_rig_part part, uint32_t bone, oa_body_part region) {
    bool is_named = bone != OA__NONE && f->rest->bones[bone].meaning.part == region;
    settle(f, part, bone, is_named ? OA_RIG_BY_NAME : OA_RIG_BY_SHAPE);
}

static uint32_t first_named(const oa__rest *rest, oa_rig_part part) {
    for (uint32_t bone = 0; bone < rest->skeleton.bone_count; bone++) {
        if (rest->bones[bone].meaning.rig_part == part && rest->bones[bone].meaning.is_rig_part) {
            return bone;
        }
    }
    return OA__NONE;
}

static void find_hips(finder *f, uint32_t upper_body) {
    const oa__rest *rest = f->rest;
    uint32_t fork = oa__common_ancestor(&rest->skeleton, limb_of(f, LEFT_LEG).base, limb_of(f, RIGHT_LEG).base);
    uint32_t named = OA__NONE;
    for (uint32_t bone = fork != OA__NONE ? fork : upper_body; bone != OA__NONE; bone = rest->links[bone].parent) {
        bool is_better =
            named == OA__NONE || (!oa__is_under(rest, upper_body, named) && oa__is_under(rest, upper_body, bone));
        named = is_better && rest->bones[bone].meaning.rig_part == OA_RIG_HIPS ? bone : named;
    }
    settle(f, OA_RIG_HIPS, named == OA__NONE && fork == OA__NONE ? first_named(rest, OA_RIG_HIPS) : named,
           OA_RIG_BY_NAME);
    uint32_t both = oa__common_ancestor(&rest->skeleton, fork, upper_body); // Unless that is a root on the floor.
    bool is_near = both != OA__NONE && oa__length(oa__rest_way(rest, both, fork)) < 0.2f * rest->bones[fork].reach;
    settle(f, OA_RIG_HIPS, is_near ? both : fork, OA_RIG_BY_SHAPE);
}

// Some rigs hang the clavicles from the neck.
static bool is_neck(const finder *f, uint32_t bone, uint32_t head) {
    const oa__bone_meaning *meaning = &f->rest->bones[bone].meaning;
    if (meaning->part != OA_PART_NONE) {
        return meaning->part == OA_PART_HEAD;
    }
    return head != OA__NONE && f->rest->links[head].parent == bone &&
           oa__length(oa__rest_way(f->rest, bone, head)) < 0.07f * oa__rest_level(f->rest, &f->shape, head);
}

// The bone that the arms hang from, or without two arms the last of the spine on the way to the head.
static uint32_t find_chest(const finder *f, uint32_t arms_fork) {
    const oa__rest *rest = f->rest;
    uint32_t head = f->rig->parts[OA_RIG_HEAD];
    uint32_t chest = arms_fork;
    if (chest == OA__NONE) {
        chest = head != OA__NONE ? head : first_named(rest, OA_RIG_NECK);
        while (chest != OA__NONE && (chest == head || rest->bones[chest].meaning.part != OA_PART_TORSO)) {
            chest = rest->links[chest].parent;
        }
    }
    while (chest != OA__NONE && is_neck(f, chest, head)) {
        chest = rest->links[chest].parent;
    }
    return chest;
}

static void find_spine(finder *f) {
    const oa__rest *rest = f->rest;
    uint32_t chest = f->rig->parts[OA_RIG_CHEST];
    uint32_t spine = oa__common_ancestor(&rest->skeleton, f->rig->parts[OA_RIG_HIPS], chest);
    do {
        spine = oa__child_toward(rest, spine, chest);
    } while (spine != OA__NONE && rest->bones[spine].meaning.rig_part == OA_RIG_HIPS);
    if (spine != OA__NONE && (spine != chest || rest->bones[spine].meaning.rig_part == OA_RIG_SPINE)) {
        settle_named_as(f, OA_RIG_SPINE, spine, OA_PART_TORSO);
    }
}

static void find_neck(finder *f) {
    const oa__rest *rest = f->rest;
    uint32_t head = f->rig->parts[OA_RIG_HEAD];
    uint32_t neck = first_named(rest, OA_RIG_NECK);
    if (head != OA__NONE && !oa__is_under(rest, head, neck)) {
        neck = oa__child_toward(rest, f->rig->parts[OA_RIG_CHEST], head);
    }
    settle_named_as(f, OA_RIG_NECK, neck != head ? neck : OA__NONE, OA_PART_HEAD);
}

static void find_trunk(finder *f) {
    const oa__rest *rest = f->rest;
    const oa__limb arms[] = {limb_of(f, LEFT_ARM), limb_of(f, RIGHT_ARM)};
    uint32_t arms_fork = oa__common_ancestor(&rest->skeleton, arms[0].base, arms[1].base);
    settle_named_as(f, OA_RIG_HEAD, oa__named_chain(&rest->naming, OA_PART_HEAD).tip, OA_PART_HEAD);
    if (arms_fork != OA__NONE) {
        settle(f, OA_RIG_HEAD, oa__head_by_shape(rest, &f->shape, arms_fork, arms), OA_RIG_BY_SHAPE);
    }
    uint32_t chest = find_chest(f, arms_fork);
    find_hips(f, fork_of(f, chest, f->rig->parts[OA_RIG_HEAD]));
    if (!oa__is_under(rest, f->rig->parts[OA_RIG_HIPS], chest)) {
        settle_named_as(f, OA_RIG_CHEST, chest, OA_PART_TORSO);
    }
    find_spine(f);
    find_neck(f);
}

static bool is_upright(const finder *f) {
    const uint32_t *parts = f->rig->parts;
    uint32_t top = parts[OA_RIG_CHEST] != OA__NONE ? parts[OA_RIG_CHEST] : parts[OA_RIG_HEAD];
    return top != OA__NONE && parts[OA_RIG_HIPS] != OA__NONE &&
           oa__dot(oa__direction(oa__rest_way(f->rest, parts[OA_RIG_HIPS], top)), f->rig->up) > 0.6f;
}

static void add_limb(finder *f, oa__limb *limbs, oa__limb limb) {
    bool is_new = is_whole(f, limb) && f->rig->limb_count < OA__LIMBS_MAX;
    for (uint32_t i = 0; is_new && i < f->rig->limb_count; i++) {
        is_new = !oa__is_under(f->rest, limb.base, limbs[i].base) && !oa__is_under(f->rest, limbs[i].base, limb.base);
    }
    if (is_new) {
        limbs[f->rig->limb_count++] = limb;
    }
}

// A cape or a skirt may reach the ground too, so an upright body stands only on limbs that are parts.
static void list_limbs(finder *f, oa__limb *limbs) {
    for (int limb = LIMBS - 1; limb >= 0; limb--) {
        oa__limb bones = limb_of(f, limb);
        if (is_whole(f, bones) &&
            (limb >= LEFT_LEG || (f->rig->limb_count > 0 && oa__limb_stands(f->rest, &f->shape, bones)))) {
            add_limb(f, limbs, bones);
        }
    }
    for (uint32_t i = 0; !f->rig->is_upright && i < f->shape.leg_count; i++) {
        add_limb(f, limbs, f->shape.legs[i]);
    }
    f->rig->leg_count = f->rig->limb_count;
    add_limb(f, limbs, limb_of(f, LEFT_ARM));
    add_limb(f, limbs, limb_of(f, RIGHT_ARM));
}

static void measure(finder *f) {
    oa_rig *rig = f->rig;
    const oa__rest *rest = f->rest;
    uint32_t head = rig->is_upright ? rig->parts[OA_RIG_HEAD] : OA__NONE;
    float top = 0;
    float reach = 0;
    for (uint32_t bone = 0; bone < rig->bone_count; bone++) {
        if (!rest->bones[bone].meaning.is_helper && (head == OA__NONE || oa__is_under(rest, bone, head))) {
            top = OA__MAX(top, oa__rest_level(rest, &f->shape, bone));
        }
        reach = OA__MAX(reach, rest->bones[bone].reach);
    }
    // The lowest bone is an ankle or a toe, and the floor a little below it.
    float sole = f->shape.ground > 0 && f->shape.ground < 0.12f * top ? f->shape.ground : 0;
    rig->height_cm = top + sole;
    if (rig->is_upright) {
        float human = head != OA__NONE
                          ? (oa__rest_level(rest, &f->shape, head) + sole) / HEAD_JOINT_SHARE
                          : (oa__rest_level(rest, &f->shape, rig->parts[OA_RIG_HIPS]) + sole) / HIP_JOINT_SHARE;
        rig->height_cm = oa__clamp(rig->height_cm, human, 1.5f * human);
    }
    rig->size_cm = rig->is_upright && rig->leg_count > 0 ? rig->height_cm : OA__MAX(rig->height_cm, 0.6f * reach);
    rig->size_cm = rig->size_cm > 1e-3f ? rig->size_cm : 100;
}

void oa__find_body(oa_rig *rig, const oa__rest *rest, const oa_rig_def *def, oa__limb limbs[OA__LIMBS_MAX]) {
    finder *f = &(finder){.rig = rig, .rest = rest};
    for (size_t part = 0; part < OA__RIG_PARTS; part++) {
        rig->parts[part] = OA__NONE;
    }
    for (const oa_rig_override *given = def->overrides; given != NULL && given < def->overrides + def->override_count;
         given++) {
        rig->parts[given->part] = (uint32_t)given->bone;
        rig->evidence[given->part] = OA_RIG_BY_OVERRIDE;
    }
    for (int limb = 0; limb < LIMBS; limb++) {
        settle_limb(f, limb, named_limb(rest, region_of(limb)), OA_RIG_BY_NAME);
    }
    f->shape = find_shape(f);
    find_forward(f);
    settle_twins(f, LEFT_LEG, f->shape.legs);
    settle_twins(f, LEFT_ARM, f->shape.arms);
    find_trunk(f);
    rig->is_upright = is_upright(f);
    list_limbs(f, limbs);
    measure(f);
}
