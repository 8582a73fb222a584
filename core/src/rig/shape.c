// What a skeleton's shape says without its names. A limb is a line that does not fork, with two long bones in a row.
// Limbs that come down to the ground are legs, and the longest pair above a single pair of legs are arms.
#include "rig/body.h"

enum { CANDIDATES_MAX = 64 };

// A limb stands if its line comes down to this share of its base's height. One without a twin may be a tail.
#define STANDING_SHARE 0.3f
#define LONE_STANDING_SHARE 0.1f

// A last bone this far from the one before, as a share of its height, marks the top of a skull.
#define CROWN_SHARE 0.08f

typedef struct candidate {
    uint32_t start;
    oa__limb limb;
    float upper, lower;
    bool is_taken;
} candidate;

static float length_of(const candidate *c) {
    return c->upper + c->lower;
}

static bool forks(const oa__rest *rest, uint32_t bone, float limb_length) {
    uint32_t next = rest->bones[bone].next;
    float reach = rest->bones[bone].reach;
    bool has_rival = false;
    OA__EACH_CHILD(rest->links, bone, child) {
        float rival = rest->bones[child].reach + oa__length(oa__rest_way(rest, bone, child));
        has_rival |= child != next && rest->bones[child].next != OA__NONE && !rest->bones[child].meaning.is_helper &&
                     rival > 0.75f * reach;
    }
    return has_rival && reach > 0.5f * limb_length;
}

// The next joint on a bone's line, or with `skips_twist`, the one past a bone that only halves a straight length.
static uint32_t next_joint(const oa__rest *rest, uint32_t bone, bool skips_twist) {
    uint32_t next = bone != OA__NONE ? rest->bones[bone].next : OA__NONE;
    if (!skips_twist || next == OA__NONE) {
        return next;
    }
    uint32_t after = rest->bones[next].next;
    if (after == OA__NONE || rest->links[rest->links[next].first_child].next_sibling != OA__NONE) {
        return OA__NONE;
    }
    oa_vec3 whole = oa__rest_way(rest, bone, after);
    oa_vec3 half = oa__rest_way(rest, bone, next);
    bool is_halfway = oa__distance(half, oa__scale(whole, 0.5f)) < 0.12f * oa__length(whole);
    return is_halfway && oa__dot(oa__direction(half), oa__direction(whole)) > 0.995f ? after : OA__NONE;
}

// The two lengths in a row that are longest and most alike. Its length is 0 if the line is no limb.
static candidate candidate_at(const oa__rest *rest, uint32_t start) {
    candidate best = {.start = start, .limb = OA__NO_LIMB};
    uint32_t parent = rest->links[start].parent;
    if (parent == OA__NONE || rest->links[rest->links[parent].first_child].next_sibling == OA__NONE ||
        rest->bones[start].meaning.is_helper) {
        return best;
    }
    float most = 0;
    for (uint32_t base = start; base != OA__NONE; base = rest->bones[base].next) {
        for (unsigned twists = 0; twists < 4; twists++) {
            oa__limb limb = {.base = base, .middle = next_joint(rest, base, twists & 1)};
            limb.tip = next_joint(rest, limb.middle, twists & 2);
            float upper = limb.tip != OA__NONE ? oa__length(oa__rest_way(rest, base, limb.middle)) : 0;
            float lower = limb.tip != OA__NONE ? oa__length(oa__rest_way(rest, limb.middle, limb.tip)) : 0;
            float score = OA__MIN(upper, 1.5f * lower) * OA__MIN(lower, 1.5f * upper);
            if (score > 1.02f * most && (twists == 0 || fabsf(upper - lower) < 0.15f * upper)) {
                most = score;
                best = (candidate){start, limb, upper, lower, false};
            }
        }
    }
    for (uint32_t bone = best.limb.tip; bone != OA__NONE && bone != parent; bone = rest->links[bone].parent) {
        if (forks(rest, bone, length_of(&best))) {
            return (candidate){.start = start, .limb = OA__NO_LIMB};
        }
    }
    return best;
}

// Fingers, toes and locks of hair are too short to count.
static uint32_t list_candidates(const oa__rest *rest, candidate *candidates) {
    float longest = 0;
    float second = 0; // Limbs come in pairs, and a lone chain of controls may be longer than any.
    for (uint32_t bone = 0; bone < rest->skeleton.bone_count; bone++) {
        candidate c = candidate_at(rest, bone);
        second = oa__clamp(length_of(&c), second, longest);
        longest = OA__MAX(longest, length_of(&c));
    }
    uint32_t count = 0;
    for (uint32_t bone = 0; bone < rest->skeleton.bone_count && count < CANDIDATES_MAX; bone++) {
        candidates[count] = candidate_at(rest, bone);
        count += length_of(&candidates[count]) > 0.25f * second;
    }
    return count;
}

static uint32_t end_of_line(const oa__rest *rest, uint32_t bone) {
    while (rest->bones[bone].next != OA__NONE) {
        bone = rest->bones[bone].next;
    }
    return bone;
}

static bool comes_down(const oa__rest *rest, const oa__shape *shape, oa__limb limb, float share) {
    float height = oa__rest_level(rest, shape, limb.base);
    float lowest = height;
    for (uint32_t bone = limb.middle; bone != OA__NONE; bone = rest->bones[bone].next) {
        lowest = OA__MIN(lowest, oa__rest_level(rest, shape, bone));
    }
    return height > 0.15f * rest->bones[limb.base].reach && lowest <= share * height;
}

bool oa__limb_stands(const oa__rest *rest, const oa__shape *shape, oa__limb limb) {
    return comes_down(rest, shape, limb, STANDING_SHARE);
}

static bool are_twins(const oa__rest *rest, const oa__shape *shape, const candidate *a, const candidate *b) {
    float leeway = 0.08f * length_of(a);
    return !a->is_taken && !b->is_taken && rest->links[a->start].parent == rest->links[b->start].parent &&
           fabsf(a->upper - b->upper) < leeway && fabsf(a->lower - b->lower) < leeway &&
           fabsf(oa__dot(oa__rest_way(rest, a->limb.base, b->limb.base), shape->up)) < 2 * leeway;
}

static void take_leg(const oa__rest *rest, oa__shape *shape, candidate *leg, candidate *all, uint32_t count) {
    shape->legs[shape->leg_count++] = leg->limb;
    for (uint32_t i = 0; i < count; i++) {
        all[i].is_taken |= oa__is_under(rest, all[i].start, leg->start);
    }
}

static void find_legs(const oa__rest *rest, oa__shape *shape, candidate *all, uint32_t count) {
    for (candidate *a = all; a < all + count; a++) {
        for (candidate *b = a + 1; b < all + count && shape->leg_count + 2 <= OA__COUNT_OF(shape->legs); b++) {
            // At rest one foot may be raised.
            if (are_twins(rest, shape, a, b) && oa__limb_stands(rest, shape, a->limb) &&
                comes_down(rest, shape, b->limb, 2 * STANDING_SHARE)) {
                take_leg(rest, shape, a, all, count);
                take_leg(rest, shape, b, all, count);
            }
        }
    }
    shape->is_biped = shape->leg_count == 2;
    for (candidate *a = all; a < all + count && shape->leg_count < OA__COUNT_OF(shape->legs); a++) {
        if (!a->is_taken && comes_down(rest, shape, a->limb, LONE_STANDING_SHARE)) {
            take_leg(rest, shape, a, all, count);
        }
    }
}

static void find_arms(const oa__rest *rest, oa__shape *shape, const candidate *all, uint32_t count) {
    float longest = 0;
    for (const candidate *a = all; a < all + count; a++) {
        bool is_above = oa__dot(oa__rest_way(rest, shape->legs[0].base, a->limb.base), shape->up) > 0.2f * length_of(a);
        for (const candidate *b = a + 1; is_above && b < all + count; b++) {
            if (length_of(a) > longest && are_twins(rest, shape, a, b)) {
                longest = length_of(a);
                shape->arms[0] = a->limb;
                shape->arms[1] = b->limb;
            }
        }
    }
}

oa__shape oa__shape_of(const oa__rest *rest, oa_vec3 up) {
    oa__shape shape = {.up = up, .ground = FLT_MAX, .arms = {OA__NO_LIMB, OA__NO_LIMB}};
    for (uint32_t bone = 0; bone < rest->skeleton.bone_count; bone++) {
        if (rest->bones[bone].next == OA__NONE) {
            shape.ground = OA__MIN(shape.ground, oa__dot(oa__rest_position(rest, bone), up));
        }
    }
    candidate candidates[CANDIDATES_MAX];
    uint32_t count = list_candidates(rest, candidates);
    find_legs(rest, &shape, candidates, count);
    if (shape.is_biped) {
        find_arms(rest, &shape, candidates, count);
    }
    return shape;
}

// The child that leads highest, of those that carry no arm.
static uint32_t neck_on(const oa__rest *rest, const oa__shape *shape, uint32_t chest, const oa__limb arms[2]) {
    uint32_t neck = OA__NONE;
    float highest = oa__rest_level(rest, shape, chest);
    OA__EACH_CHILD(rest->links, chest, child) {
        bool is_free = !oa__is_under(rest, arms[0].base, child) && !oa__is_under(rest, arms[1].base, child) &&
                       !rest->bones[child].meaning.is_helper;
        for (uint32_t bone = child; is_free && bone != OA__NONE; bone = rest->bones[bone].next) {
            if (oa__rest_level(rest, shape, bone) > highest) {
                highest = oa__rest_level(rest, shape, bone);
                neck = child;
            }
        }
    }
    return neck;
}

uint32_t oa__head_by_shape(const oa__rest *rest, const oa__shape *shape, uint32_t chest, const oa__limb arms[2]) {
    uint32_t head = neck_on(rest, shape, chest, arms);
    while (head != OA__NONE && rest->bones[head].next != OA__NONE) {
        uint32_t next = rest->bones[head].next;
        oa_vec3 way = oa__rest_way(rest, head, next);
        bool has_face = rest->links[rest->links[head].first_child].next_sibling != OA__NONE;
        bool climbs = oa__dot(way, shape->up) >= 0.6f * oa__length(way) - 1e-3f * rest->bones[head].reach;
        if (has_face || !climbs || oa__length(way) > CROWN_SHARE * oa__rest_level(rest, shape, next)) {
            break;
        }
        head = next;
    }
    return head;
}

float oa__facing_by_shape(const oa__rest *rest, const oa__shape *shape, oa_vec3 way) {
    float toes = 0;
    float knees = 0;
    oa_vec3 centre = {0};
    for (const oa__limb *leg = shape->legs; leg < shape->legs + shape->leg_count; leg++) {
        float reach = rest->bones[leg->base].reach * (float)shape->leg_count;
        oa_vec3 bend = oa__add(oa__rest_way(rest, leg->base, leg->middle), oa__rest_way(rest, leg->tip, leg->middle));
        toes += oa__dot(oa__rest_way(rest, leg->tip, end_of_line(rest, leg->tip)), way) / reach;
        knees += oa__dot(bend, way) / reach;
        centre = oa__add_scaled(centre, oa__rest_position(rest, leg->base), 1 / (float)shape->leg_count);
    }
    if (shape->is_biped || shape->leg_count == 0) {
        return fabsf(toes) > 0.02f ? toes : oa__snap(knees, 0.01f);
    }
    uint32_t highest = 0; // Without a name for its neck or head, an animal is taken to carry those above its tail.
    for (uint32_t bone = 1; bone < rest->skeleton.bone_count; bone++) {
        bool is_higher = oa__dot(oa__rest_way(rest, highest, bone), shape->up) > 0;
        int lead =
            (rest->bones[bone].meaning.part == OA_PART_HEAD) - (rest->bones[highest].meaning.part == OA_PART_HEAD);
        highest = lead > 0 || (lead == 0 && is_higher) ? bone : highest;
    }
    return oa__dot(oa__subtract(oa__rest_position(rest, highest), centre), way);
}
