#include "cli/frame.h"

#include "base/hash.h"
#include "base/name.h"

#include <math.h>
#include <stdlib.h>

static const oa_allocator heap = {0};

static uint64_t outline_of(const oa_component_line *line) {
    uint64_t hash = oa__hash_add(line->state->mode + 1, (uint64_t)llrint(line->state->time_scale * 1e6));
    for (size_t i = 0; i < line->response_count; i++) {
        hash = oa__hash_add(hash, oa__name_key(line->responses[i].rule));
    }
    return hash;
}

// To the three decimals that are printed.
static uint64_t values_of(const oa_component_line *line) {
    uint64_t hash = oa__hash_add(1, (uint64_t)llrint(line->state->blend_weight * 1e3));
    for (size_t i = 0; i < line->response_count; i++) {
        hash = oa__hash_add(hash, (uint64_t)llrint(line->responses[i].value * 1e3));
    }
    return hash;
}

// A component that is spawned at rest is no news.
static oa_shown_component at_rest(uint64_t id) {
    oa_component_line line = {.state = &(oa_component_state){.time_scale = 1, .blend_weight = 1}};
    return (oa_shown_component){.id = id, .outline = outline_of(&line), .values = values_of(&line)};
}

int oa_compare_ids(const void *a, const void *b) {
    uint64_t left = *(const uint64_t *)a;
    uint64_t right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

bool oa_frame_printer_note(oa_frame_printer *printer, uint64_t id) {
    return OA__PUSH(&heap, printer->noted, id);
}

// Merges from the back, so that only the noted ids are sorted, and only the components after the least of them move.
bool oa_frame_printer_relist(oa_frame_printer *printer, const oa_world *world) {
    uint32_t count = printer->noted.count;
    if (count == 0 || !OA__RESERVE(&heap, printer->components, count)) {
        return count == 0;
    }
    uint64_t *ids = printer->noted.items;
    qsort(ids, count, sizeof *ids, oa_compare_ids);
    oa_shown_component *all = printer->components.items;
    uint32_t unmerged = printer->components.count;
    uint32_t end = unmerged + count;
    uint32_t merged = end; // Those from here to the end are in order.
    for (uint32_t i = count; i-- > 0;) {
        if (i > 0 && ids[i - 1] == ids[i]) {
            continue;
        }
        while (unmerged > 0 && all[unmerged - 1].id > ids[i]) {
            all[--merged] = all[--unmerged];
        }
        oa_shown_component shown = unmerged > 0 && all[unmerged - 1].id == ids[i] ? all[--unmerged] : at_rest(ids[i]);
        if (oa_world_component(world, ids[i], &(oa_component_state){0}) == OA_OK) {
            all[--merged] = shown;
        }
    }
    memmove(all + unmerged, all + merged, (end - merged) * sizeof *all);
    printer->components.count = unmerged + end - merged;
    printer->noted.count = 0;
    return true;
}

bool oa_is_news(oa_shown_component *shown, const oa_component_line *line, uint64_t every) {
    oa_shown_component now = {shown->id, line->tick, outline_of(line), values_of(line)};
    if (now.outline == shown->outline && (now.values == shown->values || now.tick - shown->tick < every)) {
        return false;
    }
    *shown = now;
    return true;
}

void oa_frame_printer_print(oa_frame_printer *printer, const oa_world *world) {
    oa_component_state state;
    oa_response_state responses[OA_RESPONSES_MAX];
    oa_silhouette silhouette;
    oa_region_motion motion[OA_REGIONS_MAX];
    oa_component_line line = {oa_world_tick(world) - 1, &state, responses, 0, &silhouette, motion, 0};
    for (uint32_t i = 0; i < printer->components.count; i++) {
        oa_shown_component *shown = &printer->components.items[i];
        oa_world_component(world, shown->id, &state);
        line.response_count = oa_world_responses(world, shown->id, responses, OA_RESPONSES_MAX);
        if (printer->as_json) {
            oa_world_silhouette(world, shown->id, &silhouette);
            line.motion_count = oa_world_motion(world, shown->id, motion, OA_REGIONS_MAX);
            oa_progress_make_way(printer->progress);
            oa_json *json = OA_JSON_LINE(stdout);
            oa_print_component_members(json, &line);
            if (printer->model != NULL) {
                oa_posed_model_print_json(printer->model, world, shown->id, json);
            }
            oa_json_end_line(json);
        } else if (oa_is_news(shown, &line, printer->every)) {
            oa_progress_make_way(printer->progress);
            oa_print_component_text(stdout, &line);
            if (printer->model != NULL) {
                oa_posed_model_print_text(printer->model, world, shown->id, stdout);
            }
        }
    }
}

void oa_frame_printer_release(oa_frame_printer *printer) {
    OA__RELEASE(&heap, printer->components);
    OA__RELEASE(&heap, printer->noted);
}
