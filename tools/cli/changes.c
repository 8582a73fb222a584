#include "cli/changes.h"

#include "cli/frame.h"

#include <stdlib.h>

static const oa_allocator heap = {0};

typedef struct oa_known_component {
    oa_shown_component shown;
    uint32_t generation;
    oa_mode mode;
    float time_scale, blend_weight;
} known_component;

static void on_snapshot(void *context, oa_snapshot_reason reason) {
    (void)reason;
    oa_change_printer *printer = context;
    oa__map_clear(&printer->index);
    printer->known.count = printer->busy_ids.count = 0;
    printer->has_printed = false;
}

static void on_presence(void *context, uint64_t id, oa_presence presence) {
    oa_change_printer *printer = context;
    uint32_t at = oa__map_get(&printer->index, id);
    if (at != OA__NONE && (presence == OA_PRESENCE_LEFT || presence == OA_PRESENCE_DESPAWNED)) {
        printer->known.items[at] = printer->known.items[--printer->known.count];
        oa__map_put(&printer->index, &heap, printer->known.items[at].shown.id, at);
        oa__map_remove(&printer->index, id);
    }
}

oa_replica_def oa_change_printer_replica_def(oa_change_printer *printer) {
    oa_replica_def def = oa_replica_def_default();
    def.context = printer;
    def.on_snapshot = on_snapshot;
    def.on_presence = on_presence;
    return def;
}

static bool has_changed(const oa_change_printer *printer, const oa_replica *replica, uint64_t id) {
    uint32_t at = oa__map_get(&printer->index, id);
    oa_component_state now;
    if (at == OA__NONE || oa_replica_component(replica, id, &now) != OA_OK) {
        return true;
    }
    const known_component *was = &printer->known.items[at];
    return was->generation != now.generation || was->mode != now.mode || was->time_scale != now.time_scale ||
           was->blend_weight != now.blend_weight;
}

// Adds to `ids` each component that is new, or in which more than its responses has changed.
static bool list_changed(oa_change_printer *printer, const oa_replica *replica) {
    size_t count = oa_replica_components(replica, NULL, 0);
    if (!OA__RESERVE(&heap, printer->ids, count + 1)) {
        return false;
    }
    uint64_t *all = printer->ids.items + printer->ids.count;
    oa_replica_components(replica, all, count);
    for (size_t i = 0; i < count; i++) {
        if (has_changed(printer, replica, all[i])) {
            printer->ids.items[printer->ids.count++] = all[i];
        }
    }
    return true;
}

// Adds to `ids` those that have responses, and those that had at the tick before.
static bool list_busy(oa_change_printer *printer, const oa_replica *replica) {
    size_t count = oa_replica_busy_components(replica, NULL, 0);
    if (!OA__RESERVE(&heap, printer->ids, printer->busy_ids.count + count + 1) ||
        !OA__RESERVE(&heap, printer->busy_ids, count)) {
        return false;
    }
    for (uint32_t i = 0; i < printer->busy_ids.count; i++) {
        printer->ids.items[printer->ids.count++] = printer->busy_ids.items[i];
    }
    printer->busy_ids.count = (uint32_t)oa_replica_busy_components(replica, printer->busy_ids.items, count);
    printer->ids.count += (uint32_t)oa_replica_busy_components(replica, printer->ids.items + printer->ids.count, count);
    return true;
}

// NULL if there is no memory.
static known_component *note(oa_change_printer *printer, const oa_component_state *state) {
    uint32_t at = oa__map_get(&printer->index, state->id);
    if (at == OA__NONE) {
        at = printer->known.count;
        if (!OA__PUSH(&heap, printer->known, (known_component){.shown.id = state->id}) ||
            !oa__map_put(&printer->index, &heap, state->id, at)) {
            return NULL;
        }
    }
    known_component *known = &printer->known.items[at];
    *known = (known_component){known->shown, state->generation, state->mode, state->time_scale, state->blend_weight};
    return known;
}

static bool print_component(oa_change_printer *printer, const oa_replica *replica, uint64_t id, uint64_t every) {
    oa_component_state state;
    if (oa_replica_component(replica, id, &state) != OA_OK) {
        return true;
    }
    known_component *known = note(printer, &state);
    oa_response_state responses[OA_RESPONSES_MAX];
    oa_silhouette silhouette;
    oa_component_line line = {
        .tick = printer->tick, .state = &state, .responses = responses, .silhouette = &silhouette};
    line.response_count = oa_replica_responses(replica, id, responses, OA_RESPONSES_MAX);
    if (printer->as_json) {
        oa_replica_silhouette(replica, id, &silhouette);
        oa_region_motion motion[OA_REGIONS_MAX];
        line.motion = motion;
        line.motion_count = oa_replica_motion(replica, id, motion, OA_REGIONS_MAX);
        oa_json *json = OA_JSON_LINE(stdout);
        oa_print_component_members(json, &line);
        oa_json_end_line(json);
    } else if (known != NULL && oa_is_news(&known->shown, &line, every)) {
        oa_print_component_text(stdout, &line);
    }
    return known != NULL;
}

static bool print_tick(oa_change_printer *printer, const oa_replica *replica, const oa_replica_status *status) {
    bool may_have_changed = !printer->has_printed || printer->revision != status->revision;
    printer->has_printed = true;
    printer->revision = status->revision;
    printer->tick = (uint64_t)status->position;
    printer->ids.count = 0;
    bool has_memory = (!may_have_changed || list_changed(printer, replica)) && list_busy(printer, replica);
    uint64_t *ids = printer->ids.items;
    if (has_memory) {
        qsort(ids, printer->ids.count, sizeof *ids, oa_compare_ids);
    }
    for (uint32_t i = 0; has_memory && i < printer->ids.count; i++) {
        has_memory =
            (i > 0 && ids[i] == ids[i - 1]) || print_component(printer, replica, ids[i], status->tick_rate / 10);
    }
    return has_memory;
}

bool oa_change_printer_print(oa_change_printer *printer, const oa_replica *replica) {
    oa_replica_status status;
    oa_replica_get_status(replica, &status);
    bool is_new = !printer->has_printed || (uint64_t)status.position != printer->tick;
    return !status.is_exact || !is_new || print_tick(printer, replica, &status);
}

bool oa_change_printer_catch_up(oa_change_printer *printer, oa_replica *replica) {
    oa_replica_status status;
    oa_replica_get_status(replica, &status);
    // Standing still first lets a snapshot in, which may be for this very tick.
    for (double position = status.position;; position = status.position + 1) {
        oa_replica_advance(replica, position);
        oa_replica_get_status(replica, &status);
        if (!oa_change_printer_print(printer, replica)) {
            return false;
        }
        if (status.position >= (double)status.complete_tick || status.position < position) {
            return true;
        }
    }
}

void oa_change_printer_release(oa_change_printer *printer) {
    oa__map_release(&printer->index, &heap);
    OA__RELEASE(&heap, printer->known);
    OA__RELEASE(&heap, printer->ids);
    OA__RELEASE(&heap, printer->busy_ids);
}
