// Fills in a table of options from the environment and from a config file, so that each option is also a variable and
// a key.
#ifndef OA_CONFIG_H
#define OA_CONFIG_H

#include "common/options.h"
#include "host/arena.h"

// Set the arena's limit, and leave the rest zero.
typedef struct oad_config {
    oa_arena texts;                    // What the options point into.
    struct oad_config_source *sources; // Where each value was given.
} oad_config;

// `given` has a place for each option, and these mark those that they set. One that is marked already keeps its value,
// though the one that it overrides is still checked. On failure they have printed why.
bool oad_config_read_environment(oad_config *config, const oa_option *options, bool *given);
bool oad_config_read_file(oad_config *config, const char *path, const oa_option *options, bool *given);

// Prints why a setting cannot be used, after the file, line and key, or the variable, that gave it. Returns false.
// The setting is the one whose text `value` points to, or with NULL, the first that `cause` names as `--option`.
bool oad_config_refuse(const oad_config *config, const char *value, const char *cause);

#endif
