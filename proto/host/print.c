#include "host/print.h"

#include "base/memory.h"
#include "common/json.h"
#include "common/words.h"
#include "host/scenario.h"

#include <inttypes.h>

void oa_print_outcome_members(FILE *out, const oa_outcome *outcome) {
    oa_json_string(out, "\"result\": ", oa_result_name(outcome->result));
    if (outcome->has_magnitude) {
        oa_json_float(out, ", \"magnitude\": ", outcome->magnitude);
    }
    if (outcome->generation != 0) {
        oa_json_whole(out, ", \"generation\": ", outcome->generation);
    }
    if (outcome->field != NULL) {
        oa_json_string(out, ", \"field\": ", outcome->field);
    }
    if (outcome->detail != NULL) {
        oa_json_string(out, ", \"detail\": ", outcome->detail);
    }
}

void oa_print_result_json(FILE *out, const oa_result_line *line) {
    oa_json_whole(out, "{\"tick\": ", line->tick);
    oa_json_whole(out, ", \"line\": ", line->line);
    oa_json_raw(out, ", ");
    oa_print_outcome_members(out, &line->outcome);
    if (line->has_world_tick) {
        oa_json_whole(out, ", \"world_tick\": ", line->world_tick);
    }
    oa_json_raw(out, "}\n");
}

static void put_text(FILE *out, const char *before, const char *text) {
    char printable[4 * OA_NAME_MAX + 8];
    fprintf(out, "%s%s", before, oa_printable(printable, sizeof printable, text));
}

void oa_print_result_text(FILE *out, const oa_result_line *line) {
    const oa_outcome *outcome = &line->outcome;
    char command[64] = "";
    oa_append(command, sizeof command, "line %" PRIu64 ": %s", line->line, oa_scenario_command_name(line->kind));
    if (line->component != 0) {
        oa_append(command, sizeof command, " %" PRIu64, line->component);
    }
    fprintf(out, "tick %-6" PRIu64 " %-24s %s", line->tick, command, oa_result_name(outcome->result));
    if (outcome->has_magnitude) {
        fprintf(out, ", magnitude %.3g", outcome->magnitude);
    }
    if (outcome->field != NULL) {
        put_text(out, ": ", outcome->field);
    }
    if (outcome->detail != NULL) {
        put_text(out, outcome->result == OA_RESULT_INVALID ? " " : ": ", outcome->detail);
    }
    fputc('\n', out);
}

static void put_vector(FILE *out, const char *before, oa_vec3 v) {
    oa_json_raw(out, before);
    oa_json_float(out, "[", v.x);
    oa_json_float(out, ", ", v.y);
    oa_json_float(out, ", ", v.z);
    oa_json_raw(out, "]");
}

static void put_region(FILE *out, const oa_region_pose *pose) {
    oa_json_whole(out, "{\"region\": ", pose->region);
    put_vector(out, ", \"pivot\": ", pose->pivot);
    oa_json_float(out, ", \"length\": ", pose->length);
    put_vector(out, ", \"offset\": ", pose->offset);
    put_vector(out, ", \"bend\": ", pose->bend);
    oa_json_float(out, ", \"stretch\": [", pose->stretch.xx);
    oa_json_float(out, ", ", pose->stretch.yy);
    oa_json_float(out, ", ", pose->stretch.zz);
    oa_json_float(out, ", ", pose->stretch.xy);
    oa_json_float(out, ", ", pose->stretch.xz);
    oa_json_float(out, ", ", pose->stretch.yz);
    oa_json_raw(out, "]}");
}

static void put_contact(FILE *out, const oa_contact *contact) {
    oa_json_string(out, "{\"module\": ", contact->module == OA_MODULE_CONTACT_DENT ? "contact_dent" : "impact_ripple");
    oa_json_whole(out, ", \"bone\": ", contact->bone);
    put_vector(out, ", \"point\": ", contact->point);
    put_vector(out, ", \"normal\": ", contact->normal);
    oa_json_float(out, ", \"depth\": ", contact->depth);
    oa_json_float(out, ", \"width\": ", contact->width);
    oa_json_float(out, ", \"front\": ", contact->front);
    oa_json_raw(out, "}");
}

static void put_silhouette(FILE *out, const oa_silhouette *silhouette) {
    oa_json_raw(out, "{\"regions\": [");
    for (uint32_t i = 0; i < silhouette->region_count; i++) {
        oa_json_raw(out, i > 0 ? ", " : "");
        put_region(out, &silhouette->regions[i]);
    }
    oa_json_raw(out, "], \"contacts\": [");
    for (uint32_t i = 0; i < silhouette->contact_count; i++) {
        oa_json_raw(out, i > 0 ? ", " : "");
        put_contact(out, &silhouette->contacts[i]);
    }
    oa_json_raw(out, "]}");
}

static void put_response(FILE *out, const oa_response_state *response) {
    oa_json_string(out, "{\"rule\": ", response->rule != NULL ? response->rule : "");
    oa_json_float(out, ", \"value\": ", response->value);
    if (response->key != 0) {
        oa_json_whole(out, ", \"key\": ", response->key);
    }
    if (response->tag != 0) {
        oa_json_whole(out, ", \"tag\": ", response->tag);
    }
    oa_json_raw(out, "}");
}

const char *oa_stage_name(oa_motion_phase phase) {
    static const char *const names[] = {"stable", "anticipation", "action", "overshoot", "recoil", "settle"};
    return (size_t)phase < OA__COUNT_OF(names) ? names[phase] : "unknown";
}

#define KEY(member) ", \"" #member "\": "

static void put_features(FILE *out, const oa_motion_features *features) {
    put_vector(out, KEY(linear_velocity), features->linear_velocity);
    put_vector(out, KEY(linear_acceleration), features->linear_acceleration);
    put_vector(out, KEY(angular_velocity), features->angular_velocity);
    put_vector(out, KEY(angular_acceleration), features->angular_acceleration);
    if (features->has_tip_velocity) {
        put_vector(out, KEY(tip_velocity), features->tip_velocity);
    }
    oa_json_float(out, KEY(sample_delta_seconds), features->sample_delta_seconds);
    oa_json_float(out, KEY(region_length), features->measurement_scales.region_length);
    oa_json_float(out, KEY(body_height), features->measurement_scales.body_height);
}

static void put_phase(FILE *out, const oa_motion_phase_snapshot *phase) {
    static const char *const sources[] = {"automatic_analysis", "authored_curve", "authored_marker"};
    bool is_known = (size_t)phase->timing_source < OA__COUNT_OF(sources);
    oa_json_string(out, KEY(phase), oa_stage_name(phase->phase));
    oa_json_string(out, KEY(previous_phase), oa_stage_name(phase->previous_phase));
    oa_json_flag(out, KEY(phase_changed), phase->phase_changed);
    oa_json_string(out, KEY(timing_source), is_known ? sources[phase->timing_source] : "unknown");
    oa_json_string(out, KEY(action_entry_previous_phase), oa_stage_name(phase->action_entry_previous_phase));
#define PUT(member) oa_json_float(out, KEY(member), phase->member)
    PUT(strength);
    PUT(previous_stage_strength);
    PUT(confidence);
    PUT(motion_energy);
    PUT(action_energy);
    PUT(preparation_energy);
    PUT(energy_trend);
    PUT(estimated_time_to_action);
    PUT(action_tempo_seconds);
    PUT(time_in_phase);
    PUT(previous_phase_duration);
    PUT(direction_alignment);
    if (phase->has_authored_stage_progress) {
        PUT(authored_stage_progress);
    }
#undef PUT
    oa_json_whole(out, KEY(cycle_id), (uint64_t)phase->cycle_id);
    oa_json_whole(out, KEY(action_id), (uint64_t)phase->action_id);
    put_vector(out, KEY(action_axis), phase->action_axis);
    oa_json_flag(out, KEY(action_axis_provisional), phase->action_axis_provisional);
}

static void put_motion(FILE *out, const oa_region_motion *regions, size_t count) {
    for (size_t i = 0; i < count; i++) {
        oa_json_string(out, i == 0 ? ", \"motion\": [{\"region\": " : ", {\"region\": ", regions[i].region);
        oa_json_flag(out, KEY(found), regions[i].tip_bone >= 0);
        put_phase(out, &regions[i].phase);
        put_features(out, &regions[i].features);
        oa_json_raw(out, i + 1 == count ? "}]" : "}");
    }
}

void oa_print_component_members(FILE *out, const oa_component_line *line) {
    const oa_component_state *state = line->state;
    oa_json_whole(out, "{\"tick\": ", line->tick);
    oa_json_whole(out, ", \"component\": ", state->id);
    oa_json_string(out, ", \"mode\": ", oa_mode_name(state->mode));
    oa_json_flag(out, ", \"active\": ", state->active);
    oa_json_flag(out, ", \"accepting\": ", state->accepting);
    oa_json_float(out, ", \"time_scale\": ", state->time_scale);
    oa_json_float(out, ", \"blend_weight\": ", state->blend_weight);
    oa_json_raw(out, ", \"responses\": [");
    for (size_t i = 0; i < line->response_count; i++) {
        oa_json_raw(out, i > 0 ? ", " : "");
        put_response(out, &line->responses[i]);
    }
    oa_json_whole(out, "], \"generation\": ", state->generation);
    oa_json_raw(out, ", \"silhouette\": ");
    put_silhouette(out, line->silhouette);
    put_motion(out, line->motion, line->motion_count);
}

void oa_print_component_json(FILE *out, const oa_component_line *line) {
    oa_print_component_members(out, line);
    oa_json_raw(out, "}\n");
}

void oa_print_component_text(FILE *out, const oa_component_line *line) {
    const oa_component_state *state = line->state;
    fprintf(out, "tick %-6" PRIu64 "   component %-12" PRIu64 " %s", line->tick, state->id, oa_mode_name(state->mode));
    if (state->time_scale != 1) {
        fprintf(out, " at scale %.3g", state->time_scale);
    }
    if (state->mode == OA_MODE_RETURNING) {
        fprintf(out, ", weight %.2f", state->blend_weight);
    }
    for (size_t i = 0; i < line->response_count; i++) {
        put_text(out, i > 0 ? ", " : ": ", line->responses[i].rule != NULL ? line->responses[i].rule : "");
        fprintf(out, " %.3f", line->responses[i].value);
    }
    fputs(line->response_count > 0 ? "\n" : ": at rest\n", out);
}

void oa_result_counts_add(oa_result_counts *counts, oa_result result) {
    if ((size_t)result < OA__COUNT_OF(counts->of)) {
        counts->of[result]++;
    }
}

void oa_print_result_counts(FILE *out, const oa_result_counts *counts) {
    uint64_t total = 0;
    for (size_t i = 0; i < OA__COUNT_OF(counts->of); i++) {
        total += counts->of[i];
    }
    fprintf(out, "%" PRIu64 " command%s", total, oa_plural(total));
    const char *separator = ": ";
    for (size_t i = 0; i < OA__COUNT_OF(counts->of); i++) {
        if (counts->of[i] > 0) {
            fprintf(out, "%s%" PRIu64 " %s", separator, counts->of[i], oa_result_name((oa_result)i));
            separator = ", ";
        }
    }
    fputc('\n', out);
}

void oa_print_markup_text(FILE *out, const char *text) {
    for (; *text != '\0'; text++) {
        if (*text == '<' || *text == '>' || *text == '&') {
            fprintf(out, "&#%d;", *text);
        } else {
            fputc(*text, out);
        }
    }
}

const char *oa_plural(uint64_t count) {
    return count == 1 ? "" : "s";
}
