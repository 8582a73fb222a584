#include "motion/clip.h"

#include "maths/vector.h"

#define USUAL_HEIGHT_CM 165.0
#define HEIGHT_SPREAD 1.3 // People stand within this factor of that.
#define SAMPLED_FRAMES 64
#define FLOOR_MARGIN 0.08      // Of the height: how near to the floor the joints are that rest on it.
#define T_POSE_BLEND_S 0.15    // The longest that an exporter takes to leave a T-pose,
#define T_POSE_BLEND_SPEED 2.0 // and the heights a second that a hand then exceeds.
#define SIN_45 0.70710678f

static const struct {
    double cm;
    const char *name;
} usual_units[] = {
    {1, "centimetres"}, {100, "metres"},    {2.54, "inches"},           {0.1, "millimetres"},
    {30.48, "feet"},    {10, "decimetres"}, {2.54 / 0.45, "CMU units"},
};

// For each oa_clip_up, the turn that takes it to Z.
static const oa_quat turns_to_z[] = {
    {0, -SIN_45, 0, SIN_45}, {SIN_45, 0, 0, SIN_45},  {0, 0, 0, 1},
    {0, SIN_45, 0, SIN_45},  {-SIN_45, 0, 0, SIN_45}, {1, 0, 0, 0},
};

// The same turns, with no rounding.
static oa_position upright(oa_position p, oa_clip_up up) {
    switch (up) {
    case OA_CLIP_UP_X: return (oa_position){-p.z, p.y, p.x};
    case OA_CLIP_UP_Y: return (oa_position){p.x, -p.z, p.y};
    case OA_CLIP_UP_MINUS_X: return (oa_position){p.z, p.y, -p.x};
    case OA_CLIP_UP_MINUS_Y: return (oa_position){p.x, p.z, -p.y};
    case OA_CLIP_UP_MINUS_Z: return (oa_position){p.x, -p.y, -p.z};
    default: return p;
    }
}

static bool has(const oa_clip *clip, oa_body_part part) {
    return clip->parts[part].tip != OA__NONE;
}

static oa__chain a_leg(const oa_clip *clip) {
    return clip->parts[has(clip, OA_PART_LEFT_LEG) ? OA_PART_LEFT_LEG : OA_PART_RIGHT_LEG];
}

static oa_vec3 between(const oa_transform *from, const oa_transform *to) {
    return oa__to_local(&(oa_transform){from->position, OA__NO_ROTATION}, to->position);
}

// In the file's units. Without the limbs of a humanoid, it is the longest way from the root to a joint, twice.
static double measure_height(const oa_clip *clip) {
    oa_skeleton skeleton = oa_bvh_skeleton(clip->bvh);
    oa_transform joints[OA_BONES_MAX];
    oa__placed_bone bones[OA_BONES_MAX];
    oa_bvh_pose(clip->bvh, 0, joints);
    oa__place_bones(joints, skeleton.bone_count, bones);
    oa__chain leg = a_leg(clip);
    uint32_t head = clip->parts[OA_PART_HEAD].tip;
    if (leg.tip != OA__NONE && head != OA__NONE) {
        uint32_t other =
            has(clip, OA_PART_LEFT_LEG) && has(clip, OA_PART_RIGHT_LEG) ? clip->parts[OA_PART_RIGHT_LEG].base : head;
        uint32_t hips = oa__common_ancestor(&skeleton, leg.base, other);
        return oa__humanoid_height(&skeleton, bones, leg, OA__MIN(hips, leg.base), head);
    }
    double furthest = 0;
    for (uint32_t i = 0; i < skeleton.bone_count; i++) {
        furthest = fmax(furthest, oa__path_length(&skeleton, bones, 0, i));
    }
    return 2 * furthest;
}

static void guess_unit(oa_clip *clip, double height) {
    clip->cm_per_unit = height > 1e-6 ? USUAL_HEIGHT_CM / height : 1;
    for (size_t i = 0; i < OA__COUNT_OF(usual_units); i++) {
        if (fabs(log(usual_units[i].cm / clip->cm_per_unit)) < log(HEIGHT_SPREAD)) {
            clip->cm_per_unit = usual_units[i].cm;
            clip->unit_name = usual_units[i].name;
            return;
        }
    }
}

static void sample_pose(const oa_clip *clip, uint64_t sample, oa_transform *joints) {
    oa_bvh_pose(clip->bvh, (uint32_t)(sample * clip->bvh->frame_count / SAMPLED_FRAMES), joints);
}

// The head, or else the nearest thing to it. The root if the clip has none of them.
static uint32_t top_joint(const oa_clip *clip) {
    const oa__chain *parts = clip->parts;
    const uint32_t joints[] = {parts[OA_PART_HEAD].tip, parts[OA_PART_TORSO].tip, parts[OA_PART_LEFT_ARM].base,
                               parts[OA_PART_RIGHT_ARM].base, a_leg(clip).base};
    for (size_t i = 0; i < OA__COUNT_OF(joints); i++) {
        if (joints[i] != OA__NONE) {
            return joints[i];
        }
    }
    return 0;
}

// Over a clip the head is mostly above the feet. The rest pose would not do: many exporters turn it in every frame.
static oa_clip_up headward(const oa_clip *clip) {
    uint32_t foot = a_leg(clip).tip != OA__NONE ? a_leg(clip).tip : 0;
    oa_transform joints[OA_BONES_MAX];
    oa_vec3 rise = {0};
    for (uint64_t i = 0; i < SAMPLED_FRAMES; i++) {
        sample_pose(clip, i, joints);
        rise = oa__add(rise, between(&joints[foot], &joints[top_joint(clip)]));
    }
    // Y is so usual that a figure may lean far from it.
    const float scores[] = {rise.x, 2 * rise.y, rise.z, -rise.x, -rise.y, -rise.z};
    oa_clip_up best = OA_CLIP_UP_Y;
    for (int up = 0; up < (int)OA__COUNT_OF(scores); up++) {
        best = scores[up] > scores[best] ? (oa_clip_up)up : best;
    }
    return best;
}

// Whether, for most of the clip, its lowest joint is at height 0, and the top joint is clear of that.
static bool rests_on_floor(const oa_clip *clip, oa_clip_up up, double height) {
    oa_transform joints[OA_BONES_MAX];
    unsigned resting = 0;
    for (uint64_t i = 0; i < SAMPLED_FRAMES; i++) {
        sample_pose(clip, i, joints);
        double lowest = INFINITY;
        for (uint32_t k = 0; k < clip->bvh->joint_count; k++) {
            lowest = fmin(lowest, upright(joints[k].position, up).z);
        }
        resting += fabs(lowest) < FLOOR_MARGIN * height &&
                   upright(joints[top_joint(clip)].position, up).z > FLOOR_MARGIN * height / 2;
    }
    return resting > SAMPLED_FRAMES * 3 / 4;
}

// A figure that crawls or lies has its head to one side, so a floor on a usual axis counts for more.
static oa_clip_up guess_up(const oa_clip *clip, double height) {
    oa_clip_up head = headward(clip);
    const oa_clip_up candidates[] = {head, OA_CLIP_UP_Y, OA_CLIP_UP_Z};
    for (size_t i = 0; i < OA__COUNT_OF(candidates); i++) {
        bool is_opposite = head == candidates[i] + OA_CLIP_UP_MINUS_X;
        if (!is_opposite && rests_on_floor(clip, candidates[i], height)) {
            return candidates[i];
        }
    }
    return head;
}

// A region that states no part may be named after one.
static oa__chain chain_of(const oa_skeleton *skeleton, const oa_profile_def *profile, oa_body_part part) {
    for (uint32_t i = 0; profile != NULL && i < profile->region_count; i++) {
        const oa_region_def *region = &profile->regions[i];
        oa__chain listed = oa__chain_of_bones(skeleton, region->bones, region->bone_count);
        if (listed.tip != OA__NONE &&
            part == (region->part != OA_PART_NONE ? region->part : oa_bone_part(region->name))) {
            return listed;
        }
    }
    return oa__chain_of_part(skeleton, part);
}

oa_clip oa_clip_of(oa_bvh *bvh, const oa_profile_def *profile, double cm_per_unit, oa_clip_up up) {
    oa_clip clip = {.bvh = bvh, .cm_per_unit = cm_per_unit};
    oa_skeleton skeleton = oa_bvh_skeleton(bvh);
    for (size_t part = 0; part < OA__COUNT_OF(clip.parts); part++) {
        clip.parts[part] = chain_of(&skeleton, profile, (oa_body_part)part);
    }
    double height = measure_height(&clip);
    if (cm_per_unit == 0) {
        guess_unit(&clip, height);
    }
    clip.height_cm = height * clip.cm_per_unit;
    clip.up = up != OA_CLIP_UP_GUESS ? up : guess_up(&clip, height);
    return clip;
}

void oa_clip_pose(const oa_clip *clip, uint32_t frame, oa_transform *joints) {
    oa_bvh_pose(clip->bvh, frame, joints);
    for (uint32_t i = 0; i < clip->bvh->joint_count; i++) {
        oa_position p = upright(joints[i].position, clip->up);
        joints[i].position = (oa_position){p.x * clip->cm_per_unit, p.y * clip->cm_per_unit, p.z * clip->cm_per_unit};
        joints[i].rotation = oa__quat_multiply(turns_to_z[clip->up], joints[i].rotation);
    }
}

// The hands are about as far apart as they can be.
static bool is_t_pose(const oa_clip *clip, const oa_transform *joints) {
    oa__chain left = clip->parts[OA_PART_LEFT_ARM];
    oa__chain right = clip->parts[OA_PART_RIGHT_ARM];
    oa_skeleton skeleton = oa_bvh_skeleton(clip->bvh);
    oa__placed_bone bones[OA_BONES_MAX];
    oa__place_bones(joints, skeleton.bone_count, bones);
    float span = oa__path_length(&skeleton, bones, left.base, left.tip) +
                 oa__path_length(&skeleton, bones, right.base, right.tip) +
                 oa__length(between(&joints[left.base], &joints[right.base]));
    return oa__length(between(&joints[left.tip], &joints[right.tip])) > 0.95f * span;
}

static bool is_blending(const oa_clip *clip, uint32_t frame) {
    oa_transform before[OA_BONES_MAX];
    oa_transform now[OA_BONES_MAX];
    oa_clip_pose(clip, frame - 1, before);
    oa_clip_pose(clip, frame, now);
    uint32_t left = clip->parts[OA_PART_LEFT_ARM].tip;
    uint32_t right = clip->parts[OA_PART_RIGHT_ARM].tip;
    float moved =
        fmaxf(oa__length(between(&before[left], &now[left])), oa__length(between(&before[right], &now[right])));
    return moved > T_POSE_BLEND_SPEED * clip->height_cm * clip->bvh->frame_time_s;
}

uint32_t oa_clip_t_pose_frames(const oa_clip *clip) {
    const oa_bvh *bvh = clip->bvh;
    oa_transform joints[OA_BONES_MAX];
    oa_clip_pose(clip, 0, joints);
    if (bvh->frame_count < 2 || !has(clip, OA_PART_LEFT_ARM) || !has(clip, OA_PART_RIGHT_ARM) ||
        !is_t_pose(clip, joints) || !is_blending(clip, 1)) {
        return 0;
    }
    uint32_t frame = OA__MIN((uint32_t)ceil(T_POSE_BLEND_S / bvh->frame_time_s), bvh->frame_count - 1);
    while (frame > 1 && !is_blending(clip, frame)) {
        frame--;
    }
    return frame;
}

oa_transform oa_clip_stance(const oa_clip *clip, const oa_transform *joints) {
    if (!has(clip, OA_PART_LEFT_LEG) || !has(clip, OA_PART_RIGHT_LEG)) {
        return (oa_transform){{joints[0].position.x, joints[0].position.y, 0}, OA__NO_ROTATION};
    }
    const oa_transform *right = &joints[clip->parts[OA_PART_RIGHT_LEG].base];
    oa_vec3 leftward = between(right, &joints[clip->parts[OA_PART_LEFT_LEG].base]);
    float half_turn = atan2f(-leftward.x, leftward.y) / 2;
    return (oa_transform){{right->position.x + leftward.x / 2, right->position.y + leftward.y / 2, 0},
                          {0, 0, sinf(half_turn), cosf(half_turn)}};
}
