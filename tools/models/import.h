// The one call into assimp that reads a file.
#ifndef OA_TOOLS_MODEL_IMPORT_H
#define OA_TOOLS_MODEL_IMPORT_H

#include "common/file_error.h"

#include <assimp/scene.h>

// Release the scene with aiReleaseImport(). NULL on failure. If the file crashes the library, the program says that it
// is damaged, and ends with status 2.
const struct aiScene *oa_model_import(const char *path, oa_file_error *error);

#endif
