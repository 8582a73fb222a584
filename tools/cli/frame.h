// Prints the components of a local world after each step, by rising id.
#ifndef OA_CLI_FRAME_H
#define OA_CLI_FRAME_H

#include "base/memory.h"
#include "cli/progress.h"
#include "host/print.h"
#include "models/posed.h"

#include <overanim/world.h>

// What the text last said of a component, as hashes.
typedef struct oa_shown_component {
    uint64_t id;
    uint64_t tick;
    uint64_t outline; // Its mode, time scale and rules.
    uint64_t values;
} oa_shown_component;

// Whether text should show this line, given that moving values show `every` so many ticks. If so, it is noted as shown.
bool oa_is_news(oa_shown_component *shown, const oa_component_line *line, uint64_t every);

// For qsort().
int oa_compare_ids(const void *a, const void *b);

// Set the first four members, and leave the rest zero.
typedef struct oa_frame_printer {
    bool as_json;   // Every component at every tick. Text has only those with news.
    uint64_t every; // Text: ticks between two lines of a component whose values move.
    oa_progress *progress;
    oa_posed_model *model; // May be NULL.
    OA__ARRAY(oa_shown_component) components;
    OA__ARRAY(uint64_t) noted;
} oa_frame_printer;

// Note each id that may have been spawned or despawned, and relist before printing. False if there is no memory.
bool oa_frame_printer_note(oa_frame_printer *printer, uint64_t id);
bool oa_frame_printer_relist(oa_frame_printer *printer, const oa_world *world);

void oa_frame_printer_print(oa_frame_printer *printer, const oa_world *world);
void oa_frame_printer_release(oa_frame_printer *printer);

#endif
