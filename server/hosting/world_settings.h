// A world's pause, scale, switch and timed layers, each with the owner that set it.
//
// What a dead owner set is lifted, so that it holds nobody up. It is put back if that client turns out to have been
// only cut off, and nobody has changed it meanwhile.
#ifndef OA_HOSTING_WORLD_SETTINGS_H
#define OA_HOSTING_WORLD_SETTINGS_H

#include <overanim/world.h>

typedef struct oa_run oa_run;

enum { OA_SETTING_SWITCH, OA_SETTING_SCALE, OA_SETTING_PAUSE, OA_SETTING_COUNT };

typedef struct oa_setting {
    float value; // A flag is 0 or 1.
    uint32_t owner;
    uint64_t revision;
    bool is_lifted;
} oa_setting;

typedef struct oa_world_layer {
    float scale;
    uint64_t runs_out_ns; // On the world's unpaused clock.
    uint32_t owner;
    bool is_lifted;
} oa_world_layer;

typedef struct oa_world_settings {
    oa_setting values[OA_SETTING_COUNT];
    oa_world_layer layers[OA_TIMED_LAYERS_MAX];
    uint32_t layer_count;
    uint64_t layers_revision;
} oa_world_settings;

// For a new world.
void oa_settings_begin(oa_run *run);

// After a `pause`, or an `enable` or `dilation` of the world, has been applied.
void oa_settings_note(oa_run *run, const oa_command *command);

// After an owner's fate has changed.
void oa_settings_follow_owners(oa_run *run);

// Undoes those that are the owner's.
void oa_settings_reset(oa_run *run, uint32_t owner);

// Takes those of `restored` that are later than the world's.
void oa_settings_merge(oa_run *run, const oa_world_settings *restored);

// Whether anyone has changed one.
bool oa_settings_are_set(const oa_run *run);

#endif
