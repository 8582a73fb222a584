// Reads BVH motion capture as exporters write it.
#ifndef OA_TOOLS_BVH_H
#define OA_TOOLS_BVH_H

#include "base/memory.h"
#include "common/file_error.h"

#include <overanim/skeleton.h>

#define OA_BVH_CHANNELS_MAX 9 // For a joint.

typedef enum oa_bvh_channel_kind { OA_BVH_POSITION, OA_BVH_ROTATION, OA_BVH_SCALE } oa_bvh_channel_kind;

typedef struct oa_bvh_joint {
    char name[OA_NAME_MAX + 1];
    double offset[3];
    struct {
        oa_bvh_channel_kind kind;
        int axis;
    } channels[OA_BVH_CHANNELS_MAX];
    uint32_t channel_count;
    uint32_t first_channel; // In a frame.
    bool adds_to_offset;    // Its position channels are displacements. Usually they stand in for the offset.
} oa_bvh_joint;

// A clip in the file's own units and axes. End sites are not joints.
typedef struct oa_bvh {
    oa_bvh_joint joints[OA_BONES_MAX];
    const char *names[OA_BONES_MAX];
    int32_t parents[OA_BONES_MAX];
    uint32_t joint_count;
    uint32_t channel_count;
    uint32_t frame_count;        // The whole frames that are there, of which there is at least one.
    uint32_t stated_frame_count; // What `Frames:` says.
    bool ends_in_a_frame;        // Part of one more was left out.
    double frame_time_s;
    OA__ARRAY(double) values; // Frame by frame.
} oa_bvh;

// Takes text as common/text_file.h gives it. NULL, with the line and the cause, if the text is not a consistent clip.
oa_bvh *oa_bvh_parse(const char *text, size_t size, oa_file_error *error);
void oa_bvh_destroy(oa_bvh *bvh);

static inline oa_skeleton oa_bvh_skeleton(const oa_bvh *bvh) {
    return (oa_skeleton){.names = bvh->names, .parents = bvh->parents, .bone_count = bvh->joint_count};
}

// The world transform of every joint in a frame.
void oa_bvh_pose(const oa_bvh *bvh, uint32_t frame, oa_transform *joints);

#endif
