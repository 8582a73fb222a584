// A scenario held in memory, so that many worlds can loop it.
#ifndef OA_LOAD_SCRIPT_H
#define OA_LOAD_SCRIPT_H

#include "base/memory.h"
#include "host/scenario.h"

enum { OA_SCRIPT_LINES_MAX = 1000000 };

typedef struct oa_script {
    OA__ARRAY(oa_scenario_entry) lines; // Never empty, and without any `close`.
    oa_arena arena;                     // What the commands point to.
} oa_script;

// False after printing why. Release the script in either case.
bool oa_script_read(oa_script *script, const char *path);
void oa_script_release(oa_script *script);

#endif
