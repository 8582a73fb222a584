// What the verbs that take a BVH file share: their options, and loading it.
#ifndef OA_TOOLS_CLIP_FILE_H
#define OA_TOOLS_CLIP_FILE_H

#include "motion/clip.h"

#include <overanim/command.h>
#include <stdio.h>

#define OA_CLIP_BYTES_MAX (512 << 20)

typedef struct oa_clip_settings {
    double cm_per_unit; // 0 to guess.
    double start_s;
    int up;                        // An oa_clip_up.
    const oa_profile_def *profile; // May be NULL.
} oa_clip_settings;

#define OA_CLIP_SETTINGS_DEFAULT ((oa_clip_settings){.up = OA_CLIP_UP_GUESS})

// Rows for a table of oa_option.
// clang-format off
#define OA_CLIP_OPTIONS(settings) \
    {"cm-per-unit", "X", "Centimetres in one unit of the clip. Default: guessed from the skeleton.", \
     .number = &(settings).cm_per_unit, .min = 0.0001, .max = 100000}, \
    {"up", "x|y|z|-x|-y|-z", "The clip's upward axis. Default: guessed from its poses.", .choice = &(settings).up}, \
    {"start", "S", "Skip the clip's first S seconds.", .number = &(settings).start_s, .max = 1e7}
// clang-format on

typedef struct oa_clip_file {
    oa_clip clip;
    char name[256]; // Safe to print.
    uint32_t first_frame;
    bool has_guessed_unit, has_guessed_up, has_skipped_t_pose;
} oa_clip_file;

// "-" is standard input. False after it has printed the file, the line and the cause.
bool oa_clip_file_load(oa_clip_file *file, const char *path, const oa_clip_settings *settings);
void oa_clip_file_release(oa_clip_file *file);

// Its length, any frames that were miscounted or skipped, and the unit and the upward axis with whether each is a
// guess.
void oa_clip_file_describe(const oa_clip_file *file, FILE *out);

static inline double oa_clip_file_time(const oa_clip_file *file, uint32_t frame) {
    return frame * file->clip.bvh->frame_time_s;
}

// The `pose` command for a frame, which points to `bones`.
oa_command oa_clip_file_pose(const oa_clip_file *file, uint64_t component, uint32_t frame, oa_transform *bones);

#endif
