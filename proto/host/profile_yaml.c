#include "host/profile_yaml.h"

#include "base/name.h"
#include "common/json.h"
#include "host/decode.h"
#include "model/profile.h"
#include "model/profile_fields.h"
#include "overanim/v1/profile.pb-c.h"

#include <ctype.h>
#include <string.h>

// A map that is being written. Nothing of it appears until its first key does.
typedef struct map {
    FILE *out;
    const ProtobufCMessageDescriptor *type;
    struct map *outer;
    const char *name;          // Its key in `outer`.
    const char *first, *later; // What goes before its first key, and before each later one.
    bool is_open;
} map;

static void put_key(map *m, const char *key) {
    if (!m->is_open && m->outer != NULL) {
        put_key(m->outer, m->name);
    }
    fprintf(m->out, "%s%s:", m->is_open ? m->later : m->first, key);
    m->is_open = true;
}

static const ProtobufCFieldDescriptor *field_of(const map *m, const char *key) {
    return protobuf_c_message_descriptor_get_field_by_name(m->type, key);
}

static map block_in(map *outer, const char *key) {
    return (map){outer->out, field_of(outer, key)->descriptor, outer, key, "\n  ", "\n  ", false};
}

static map line_in(map *outer, const char *key) {
    return (map){outer->out, field_of(outer, key)->descriptor, outer, key, " {", ", ", false};
}

static void end_line(map *line, bool is_required) {
    if (line->is_open) {
        fputc('}', line->out);
    } else if (is_required) {
        put_key(line->outer, line->name);
        fputs(" {}", line->out);
    }
}

// Whether every YAML reader would take it for text without quotes.
static bool is_plain(const char *text) {
    static const char *const words[] = {"null", "true", "false", "yes", "no", "on", "off", "y", "n"};
    bool is_word = isalpha((unsigned char)text[0]);
    for (const char *c = text; is_word && *c != '\0'; c++) {
        is_word = isalnum((unsigned char)*c) || strchr("_.-", *c) != NULL;
    }
    for (size_t i = 0; is_word && i < OA__COUNT_OF(words); i++) {
        is_word = !oa__name_equal(text, words[i]);
    }
    return is_word;
}

// JSON's values are YAML's too.
static oa_json *after(oa_json *json, const char *before) {
    fputs(before, json->out);
    return json;
}

#define AFTER(stream, before) after(&(oa_json){.out = (stream)}, before)

static void put_string(FILE *out, const char *before, const char *text) {
    if (is_plain(text)) {
        fprintf(out, "%s%s", before, text);
    } else {
        oa_json_string(AFTER(out, before), NULL, text);
    }
}

static void put_text(map *m, const char *key, const char *text, const char *usual) {
    text = text != NULL ? text : "";
    if (strcmp(text, usual != NULL ? usual : "") != 0) {
        put_key(m, key);
        put_string(m->out, " ", text);
    }
}

// A float holds every flag, choice and count of a profile exactly; the schema says which this is.
static void put_value(map *m, const char *key, float value, bool is_needed) {
    if (!is_needed) {
        return;
    }
    const ProtobufCFieldDescriptor *field = field_of(m, key);
    put_key(m, key);
    if (field->type == PROTOBUF_C_TYPE_ENUM) {
        put_string(m->out, " ", OA_ENUM_NAME(field->descriptor, (int)value));
    } else if (field->type == PROTOBUF_C_TYPE_BOOL) {
        oa_json_flag(AFTER(m->out, " "), NULL, value != 0);
    } else {
        oa_json_float(AFTER(m->out, " "), NULL, value);
    }
}

static bool differs(oa_vec3 a, oa_vec3 b) {
    return a.x != b.x || a.y != b.y || a.z != b.z;
}

static void put_vector(map *m, const char *key, oa_vec3 v, oa_vec3 usual) {
    if (differs(v, usual)) {
        put_key(m, key);
        oa_json_vector(AFTER(m->out, " "), NULL, v);
    }
}

// These write a field of `*from` into the map `m`, or one of its members' into `part`, unless `usual` has the same.
#define TEXT(field) put_text(&m, #field, from->field, usual.field);
#define VALUE(field) put_value(&m, #field, (float)from->field, from->field != usual.field);
#define VALUE_IN(member, field) \
    put_value(&part, #field, (float)from->member.field, from->member.field != usual.member.field);
#define LINE(member, is_required, fields) \
    { \
        map part = line_in(&m, #member); \
        fields end_line(&part, is_required); \
    }

static map item_of(map *profile, const char *key, bool has_items) {
    map item = block_in(profile, key);
    item.outer = has_items ? NULL : profile;
    item.first = "\n  - ";
    item.later = "\n    ";
    return item;
}

static void put_region(map m, const oa_region_def *from) {
    const oa_region_def usual = oa_region_def_default();
    TEXT(name)
    VALUE(part)
    TEXT(action_group)
    if (from->bone_count > 0) {
        put_key(&m, "bones");
        for (uint32_t i = 0; i < from->bone_count; i++) {
            put_string(m.out, i == 0 ? " [" : ", ", from->bones[i]);
        }
        fputc(']', m.out);
    }
    put_vector(&m, "pivot", from->pivot, usual.pivot);
    put_vector(&m, "axis", from->axis, usual.axis);
    VALUE(length)
#define LIMIT(field) VALUE_IN(limits, field)
    LINE(limits, false, OA__EACH_LIMIT(LIMIT))
}

// Every profile has a body, and this is the one that it gets without asking.
static bool is_implied(const oa_region_def *from) {
    const oa_region_def usual = oa_region_def_default();
#define SAME(field) from->field == usual.field &&
#define SAME_LIMIT(field) SAME(limits.field)
    return OA__EACH_REGION_VALUE(SAME) OA__EACH_LIMIT(SAME_LIMIT) from->bone_count == 0 &&
           !differs(from->pivot, usual.pivot) && !differs(from->axis, usual.axis) &&
           oa__name_is_none(from->action_group) && oa__name_equal(from->name, "body");
}

static void put_rule(map m, const oa_rule_def *from) {
    const oa_rule_def usual = oa_rule_def_default();
    OA__EACH_RULE_NAME(TEXT)
    VALUE(activation)
    VALUE(region_choice)
    // An axis by itself means `fixed`. A zero one, as built-in rules have, stands for up like the default.
    oa_vec3 axis = differs(from->axis, (oa_vec3){0}) ? from->axis : usual.axis;
    oa_direction implied = differs(axis, usual.axis) ? OA_DIRECTION_FIXED : usual.direction;
    put_value(&m, "direction", (float)from->direction, from->direction != implied);
    put_vector(&m, "axis", axis, usual.axis);
    VALUE(scale_by_detected_motion)
#define MAGNITUDE(field) VALUE_IN(magnitude, field)
    if (from->magnitude.enabled) {
        LINE(magnitude, true, OA__EACH_MAGNITUDE_FIELD(MAGNITUDE))
    }
#define CHOICE(choice, member, constant, fields) \
    if (from->choice == (constant)) { \
        LINE(member, true, fields) \
    }
#define TIMING(...) CHOICE(timing, __VA_ARGS__)
#define MODULE(...) CHOICE(module, __VA_ARGS__)
    OA__EACH_TIMING(TIMING, VALUE_IN)
    OA__EACH_MODULE(MODULE, VALUE_IN)
}

static void put_settings(map *profile, const oa_profile_def *from) {
    const oa_profile_def usual = oa_profile_def_default();
#define TIME(field) VALUE_IN(time, field)
#define IMPACT(field) VALUE_IN(impact, field)
#define SIGNAL_NAME(field) put_text(&part, #field, from->signal_names.field, usual.signal_names.field);
    put_value(profile, "max_responses", (float)from->max_responses, from->max_responses != usual.max_responses);
    profile->later = "\n\n";
    map part = block_in(profile, "time");
    OA__EACH_TIME_SETTING(TIME)
    part = block_in(profile, "impact");
    OA__EACH_IMPACT_SETTING(IMPACT)
    part = block_in(profile, "signal_names");
    OA__EACH_SIGNAL_NAME(SIGNAL_NAME)
}

void oa_print_profile_yaml(FILE *out, const oa_profile_def *def) {
    map profile = {.out = out, .type = &overanim__v1__profile__descriptor, .first = "", .later = "\n"};
    put_text(&profile, "name", def->name, NULL);
    put_settings(&profile, def);
    for (uint32_t i = 0, count = 0; i < def->region_count; i++) {
        oa_region_def region = oa__profile_def_region(def, i);
        if (!is_implied(&region)) {
            put_region(item_of(&profile, "regions", count++ > 0), &region);
        }
    }
    for (uint32_t i = 0; i < def->rule_count; i++) {
        oa_rule_def rule = oa__profile_def_rule(def, i);
        put_rule(item_of(&profile, "rules", i > 0), &rule);
    }
    fputc('\n', out);
}
