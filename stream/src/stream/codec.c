#include "stream/codec.h"

static uint32_t wire_type(oa__value_type type) {
    return type < OA__VALUE_FIXED32   ? OA__VARINT
           : type < OA__VALUE_FIXED64 ? OA__FIXED32
           : type < OA__VALUE_NAME    ? OA__FIXED64
                                      : OA__LENGTH;
}

// Stores a number without a tag, in at most OA__VARINT_BYTES_MAX bytes.
static inline uint8_t *store_number(uint8_t *at, oa__value_type type, const void *value) {
    uint64_t bits;
    switch (type) {
    case OA__VALUE_BOOL: return oa__store_varint(at, *(const bool *)value);
    case OA__VALUE_ENUM: return oa__store_varint(at, (uint64_t)(int32_t)oa__word_at(value, 0));
    case OA__VALUE_UINT32: return oa__store_varint(at, oa__word_at(value, 0));
    case OA__VALUE_SINT32: return oa__store_varint(at, oa__zigzag(oa__word_at(value, 0)));
    case OA__VALUE_FIXED32:
    case OA__VALUE_FLOAT: return oa__store_fixed32(at, oa__word_at(value, 0));
    default:
        memcpy(&bits, value, sizeof bits);
        return wire_type(type) == OA__VARINT
                   ? oa__store_varint(at, bits)
                   : oa__store_fixed32(oa__store_fixed32(at, (uint32_t)bits), (uint32_t)(bits >> 32));
    }
}

static inline void put_value(oa__writer *w, const oa__schema_member *member, const void *value) {
    if (member->type < OA__VALUE_NAME) {
        uint8_t *at = oa__tag(w, member->number, wire_type(member->type), OA__VARINT_BYTES_MAX);
        if (at != NULL) {
            oa__done(w, store_number(at, member->type, value));
        }
    } else if (member->type == OA__VALUE_MESSAGE) {
        oa__encode(w, member->number, member->schema, value);
    } else if (member->type == OA__VALUE_BYTES) {
        const oa__span *span = value;
        oa__put_bytes(w, member->number, span->bytes, span->size);
    } else {
        const char *text = member->type == OA__VALUE_NAME ? *(const char *const *)value : value;
        oa__put_text(w, member->number, text != NULL ? text : "");
    }
}

static void put_values(oa__writer *w, const oa__schema_member *member, const char *values, size_t count) {
    if (values == NULL || count == 0) {
        return;
    }
    if (member->type >= OA__VALUE_NAME) {
        for (size_t i = 0; i < count; i++) {
            put_value(w, member, values + i * member->size);
        }
        return;
    }
    uint32_t start = oa__open(w, member->number);
    uint8_t *at = oa__room(w, count * OA__VARINT_BYTES_MAX);
    for (size_t i = 0; at != NULL && i < count; i++) {
        at = store_number(at, member->type, values + i * member->size);
        oa__done(w, at);
    }
    oa__close(w, start);
}

// Of a bool, or of whole words.
static inline bool has_bits(const char *value, size_t size) {
    uint32_t any = (uint8_t)value[0];
    for (size_t at = 0; at + sizeof any <= size; at += sizeof any) {
        any |= oa__word_at(value, at);
    }
    return any != 0;
}

static inline bool is_nonzero(const oa__schema_member *member, const char *value) {
    if (member->schema == &oa__schema_Vec3) { // Turning a zero vector to our axes may give it a sign.
        const oa_vec3 *v = &OA__AT(const oa_vec3, value, 0);
        return v->x != 0 || v->y != 0 || v->z != 0;
    }
    return member->size == sizeof(uint32_t) ? oa__word_at(value, 0) != 0 : has_bits(value, member->size);
}

void oa__encode_members(oa__writer *w, const oa__schema *schema, const void *message) {
    OA__EACH_MEMBER(schema, member) {
        const char *value = (const char *)message + member->offset;
        if (member->presence < OA__PRESENCE_VECTOR) {
            if (member->presence == OA__PRESENCE_NONZERO ? is_nonzero(member, value)
                                                         : oa__member_is_marked(member, message)) {
                put_value(w, member, value);
            }
        } else if (member->presence == OA__PRESENCE_VECTOR) {
            put_values(w, member, value, has_bits(value, (size_t)member->count * member->size) ? member->count : 0);
        } else {
            put_values(w, member, member->presence == OA__PRESENCE_LIST ? OA__AT(const char *const, value, 0) : value,
                       oa__word_at(message, member->marker));
        }
    }
}

void oa__encode(oa__writer *w, uint32_t field, const oa__schema *schema, const void *message) {
    uint32_t start = oa__open(w, field);
    oa__encode_members(w, schema, message);
    oa__close(w, start);
}

static size_t aligned(size_t size) {
    return (size + 7) & ~(size_t)7;
}

static void *take_room(char **room, size_t size) {
    void *taken = *room;
    *room += aligned(size);
    return taken;
}

static size_t list_size(const oa__schema_member *member, oa__span bytes) {
    size_t count = 0;
    for (oa__field field; oa__next_field(&bytes, &field);) {
        count += field.number == member->number && count <= member->count;
    }
    return aligned(count * member->size);
}

size_t oa__decoded_size(const oa__schema *schema, oa__span bytes) {
    size_t size = 0;
    OA__EACH_MEMBER(schema, member) {
        size += member->presence == OA__PRESENCE_LIST ? list_size(member, bytes) : 0;
    }
    for (oa__field field; oa__next_field(&bytes, &field);) {
        const oa__schema_member *member = oa__schema_find(schema, field.number);
        if (member != NULL && member->type == OA__VALUE_NAME) {
            size += aligned(field.span.size + 1);
        } else if (member != NULL && member->type == OA__VALUE_MESSAGE) {
            size += oa__decoded_size(member->schema, field.span);
        }
    }
    return size;
}

static bool take_members(const oa__schema *schema, oa__span bytes, void *out, char **room);

static bool take_text(char *to, oa__span text) {
    if (text.size > 0) {
        memcpy(to, text.bytes, text.size);
    }
    to[text.size] = '\0';
    return true;
}

static bool take_value(const oa__schema_member *member, const oa__field *field, void *value, char **room) {
    if (field->type != wire_type(member->type)) {
        return false;
    }
    switch (member->type) {
    case OA__VALUE_MESSAGE: return take_members(member->schema, field->span, value, room);
    case OA__VALUE_TEXT: return field->span.size < member->size && take_text(value, field->span);
    case OA__VALUE_NAME:
        return *room == NULL || take_text(*(char **)value = take_room(room, field->span.size + 1), field->span);
    case OA__VALUE_BYTES: *(oa__span *)value = field->span; break;
    case OA__VALUE_BOOL: *(bool *)value = field->value != 0; break;
    case OA__VALUE_SINT32: *(int32_t *)value = oa__from_zigzag(field->value); break;
    case OA__VALUE_ENUM:
    case OA__VALUE_UINT32:
    case OA__VALUE_FIXED32:
    case OA__VALUE_FLOAT: oa__set_word_at(value, 0, (uint32_t)field->value); break;
    default: memcpy(value, &field->value, sizeof field->value);
    }
    return true;
}

// Adds the numbers of a field, packed or not, to the `*count` that are there.
static bool take_numbers(const oa__schema_member *member, const oa__field *field, char *values, uint32_t *count) {
    oa__field item = *field;
    oa__span packed = field->span;
    bool is_packed = field->type == OA__LENGTH;
    item.type = is_packed ? wire_type(member->type) : field->type;
    for (bool is_first = !is_packed; is_first || packed.size > 0; is_first = false) {
        if ((is_packed && !oa__next_number(&packed, item.type, &item.value)) || *count == member->count ||
            !take_value(member, &item, values + (size_t)(*count)++ * member->size, NULL)) {
            return false;
        }
    }
    return true;
}

static bool take_item(const oa__schema_member *member, const oa__field *field, oa__span message, void *out,
                      char **room) {
    uint32_t *count = &OA__AT(uint32_t, out, member->marker);
    char **items = &OA__AT(char *, out, member->offset);
    if (*room == NULL || *count > member->count) {
        return true;
    }
    *items = *count == 0 ? take_room(room, list_size(member, message)) : *items;
    return take_value(member, field, *items + (size_t)(*count)++ * member->size, room);
}

static bool take_members(const oa__schema *schema, oa__span bytes, void *out, char **room) {
    if (schema->defaults != NULL) {
        memcpy(out, schema->defaults, schema->size);
    }
    const oa__schema_member *previous = NULL;
    uint32_t filled = 0; // Of a vector, whose numbers may each be a field.
    bool is_sound = true;
    oa__span rest = bytes;
    for (oa__field field; is_sound && oa__next_field(&rest, &field);) {
        const oa__schema_member *member = oa__schema_find(schema, field.number);
        if (member == NULL) {
            continue;
        }
        char *value = (char *)out + member->offset;
        filled = member == previous ? filled : 0;
        previous = member;
        switch (member->presence) {
        case OA__PRESENCE_VECTOR: is_sound = take_numbers(member, &field, value, &filled); break;
        case OA__PRESENCE_ARRAY:
            is_sound = take_numbers(member, &field, value, &OA__AT(uint32_t, out, member->marker));
            break;
        case OA__PRESENCE_LIST: is_sound = take_item(member, &field, bytes, out, room); break;
        default: is_sound = take_value(member, &field, value, room); oa__member_mark(member, out);
        }
    }
    return is_sound && rest.size == 0;
}

bool oa__decode(const oa__schema *schema, oa__span bytes, void *out, void *room) {
    return take_members(schema, bytes, out, &(char *){room});
}

bool oa__copy_text(char *to, size_t size, const char *text) {
    size_t length = 0;
    for (; text != NULL && text[length] != '\0' && length + 1 < size; length++) {
        to[length] = text[length];
    }
    to[length] = '\0';
    return text != NULL;
}
