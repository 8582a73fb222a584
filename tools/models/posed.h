// A model that `simulate` poses for each component in turn.
#ifndef OA_TOOLS_MODEL_POSED_H
#define OA_TOOLS_MODEL_POSED_H

#include "common/file_error.h"
#include "common/json.h"

#include <overanim/world.h>

typedef struct oa_posed_model oa_posed_model;

// Without a clip it stands at rest. NULL on failure.
oa_posed_model *oa_posed_model_load(const char *path, const char *clip, oa_file_error *error);
void oa_posed_model_destroy(oa_posed_model *posed);

// Whether a hit that names this bone will find it.
bool oa_posed_model_has_bone(const oa_posed_model *posed, const char *name, const char **out_nearest);

// Adds `bones` to a component's line of JSON.
void oa_posed_model_print_json(oa_posed_model *posed, const oa_world *world, uint64_t id, oa_json *json);

// A line with the parts that have turned furthest from the animation, if any has.
void oa_posed_model_print_text(oa_posed_model *posed, const oa_world *world, uint64_t id, FILE *out);

#endif
