#include "replay/command_json.h"

#include "base/name.h"
#include "common/json.h"
#include "host/arena.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void put_fields(oa_json *json, const ProtobufCMessage *message);

static void put_double(oa_json *json, const char *key, double value) {
    char text[32];
    snprintf(text, sizeof text, "%.15g", value);
    if (isfinite(value)) {
        oa_json_printf(json, key, "%.*g", strtod(text, NULL) == value ? 15 : 17, value);
    } else {
        oa_json_float(json, key, (float)value);
    }
}

// JSON cannot hold text that is not UTF-8. A NUL stands for it, which makes the command invalid in the same way.
static void put_text(oa_json *json, const char *key, char *field) {
    const char *text = oa_arena_text(field);
    const char *rest = text;
    while (*rest != '\0' && oa__utf8_length(rest) > 0) {
        rest += oa__utf8_length(rest);
    }
    if (*rest == '\0') {
        oa_json_string(json, key, text);
    } else {
        oa_json_printf(json, key, "\"\\u0000\"");
    }
}

static void put_enum(oa_json *json, const char *key, const ProtobufCEnumDescriptor *type, int number) {
    const ProtobufCEnumValue *value = protobuf_c_enum_descriptor_get_value(type, number);
    if (value != NULL) {
        oa_json_string(json, key, value->name);
    } else {
        oa_json_printf(json, key, "%d", number);
    }
}

// Returns the value's size.
static size_t put_value(oa_json *json, const char *key, const ProtobufCFieldDescriptor *field, const void *at) {
    switch (field->type) {
    case PROTOBUF_C_TYPE_FLOAT: oa_json_float(json, key, *(const float *)at); return sizeof(float);
    case PROTOBUF_C_TYPE_DOUBLE: put_double(json, key, *(const double *)at); return sizeof(double);
    case PROTOBUF_C_TYPE_UINT64:
    case PROTOBUF_C_TYPE_FIXED64: oa_json_whole(json, key, *(const uint64_t *)at); return sizeof(uint64_t);
    case PROTOBUF_C_TYPE_SINT32: oa_json_printf(json, key, "%" PRId32, *(const int32_t *)at); return sizeof(int32_t);
    case PROTOBUF_C_TYPE_BOOL: oa_json_flag(json, key, *(const protobuf_c_boolean *)at); return sizeof(int);
    case PROTOBUF_C_TYPE_ENUM: put_enum(json, key, field->descriptor, *(const int *)at); return sizeof(int);
    case PROTOBUF_C_TYPE_STRING: put_text(json, key, *(char *const *)at); return sizeof(void *);
    case PROTOBUF_C_TYPE_MESSAGE:
        put_fields(oa_json_object(json, key), *(const ProtobufCMessage *const *)at);
        oa_json_end(json);
        return sizeof(void *);
    default: oa_json_whole(json, key, *(const uint32_t *)at); return sizeof(uint32_t);
    }
}

static size_t value_count(const ProtobufCMessage *message, const ProtobufCFieldDescriptor *field) {
    const void *quantifier = (const char *)message + field->quantifier_offset;
    if (field->label == PROTOBUF_C_LABEL_REPEATED) {
        return *(const size_t *)quantifier;
    }
    if (field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF) {
        return *(const uint32_t *)quantifier == field->id;
    }
    if (field->type == PROTOBUF_C_TYPE_STRING || field->type == PROTOBUF_C_TYPE_MESSAGE) {
        const void *value = *(const void *const *)((const char *)message + field->offset);
        return value != NULL && value != field->default_value;
    }
    return *(const protobuf_c_boolean *)quantifier != 0;
}

static void put_fields(oa_json *json, const ProtobufCMessage *message) {
    for (unsigned i = 0; i < message->descriptor->n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &message->descriptor->fields[i];
        size_t count = value_count(message, field);
        const char *at = (const char *)message + field->offset;
        if (count > 0 && field->label == PROTOBUF_C_LABEL_REPEATED) {
            oa_json_list(json, field->name);
            for (at = *(const char *const *)at; count > 0; count--) {
                at += put_value(json, NULL, field, at);
            }
            oa_json_end(json);
        } else if (count > 0) {
            put_value(json, field->name, field, at);
        }
    }
}

void oa_print_command_json(uint64_t tick, const Overanim__V1__Command *command) {
    oa_json *json = OA_JSON_LINE(stdout);
    oa_json_whole(json, "tick", tick);
    put_fields(json, &command->base);
    oa_json_end_line(json);
}

uint64_t oa_command_component(const Overanim__V1__Command *command) {
    if (command->kind_case == OVERANIM__V1__COMMAND__KIND__NOT_SET) {
        return 0;
    }
    const ProtobufCMessage *body = &command->spawn->base; // Every kind is a message.
    const ProtobufCFieldDescriptor *field =
        protobuf_c_message_descriptor_get_field_by_name(body->descriptor, "component");
    return field != NULL ? *(const uint64_t *)((const char *)body + field->offset) : 0;
}
