// Prints the components of a local world after each step, by rising id.
#ifndef OA_CLI_FRAME_H
#define OA_CLI_FRAME_H

#include "models/posed.h"
#include "shared/source.h"

// What the text last said of a component, as hashes.
typedef struct oa_shown_component {
    uint64_t id;
    uint64_t tick;
    uint64_t outline; // Its mode, time scale and rules.
    uint64_t values;
} oa_shown_component;

typedef struct oa_line_format {
    bool as_json;          // Text has a line only when something has changed.
    uint64_t every;        // Text: ticks between two lines of a component whose values move.
    oa_posed_model *model; // For a world. May be NULL.
} oa_line_format;

// Prints a component's line, and keeps `shown` up to date.
void oa_print_component(const oa_line_format *format, const oa_source *source, uint64_t tick,
                        oa_shown_component *shown);

// Set the format, and leave the rest zero.
typedef struct oa_frame_printer {
    oa_line_format format;
    OA__ARRAY(oa_shown_component) components;
    oa_id_list noted; // Add each id that may have been spawned or despawned.
} oa_frame_printer;

void oa_frame_printer_print(oa_frame_printer *printer, const oa_world *world);
void oa_frame_printer_release(oa_frame_printer *printer);

#endif
