#include "base/archive.h"

#include "base/hash.h"

#include <math.h>

static const char cut_short[] = "it is cut short";
static const char out_of_range[] = "a value is out of range";

static void put_byte(oa__archive *a, uint64_t byte) {
    if (a->at < a->size) {
        a->output[a->at] = (uint8_t)byte;
    }
    a->at++;
}

static uint64_t take_varint(oa__archive *a) {
    uint64_t value = 0;
    for (int shift = 0; shift < 64 && oa__archive_check(a, a->at < a->size, cut_short); shift += 7) {
        uint8_t byte = a->input[a->at++];
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            break;
        }
    }
    return value;
}

uint64_t oa__archive_number(oa__archive *a, uint64_t value, uint64_t max) {
    if (a->is_reading) {
        value = take_varint(a);
        return oa__archive_check(a, value <= max, out_of_range) ? value : 0;
    }
    uint64_t rest = value;
    for (; rest >= 0x80; rest >>= 7) {
        put_byte(a, rest | 0x80);
    }
    put_byte(a, rest);
    return value;
}

// A float's low bits are often zero. With its bytes reversed, it is then a short varint.
static uint64_t reversed(uint64_t bits) {
    bits = (bits & 0x00ff00ff00ff00ff) << 8 | (bits >> 8 & 0x00ff00ff00ff00ff);
    bits = (bits & 0x0000ffff0000ffff) << 16 | (bits >> 16 & 0x0000ffff0000ffff);
    return bits << 32 | bits >> 32;
}

static void archive_bits(oa__archive *a, void *place, size_t size, uint64_t max, bool is_float) {
    uint32_t narrow = 0;
    uint64_t bits = 0;
    void *own = size == sizeof narrow ? (void *)&narrow : &bits;
    memcpy(own, place, size);
    bits |= narrow;
    size_t unused = 64 - 8 * size;
    bits = oa__archive_number(a, is_float ? reversed(bits) >> unused : bits, OA__MIN(max, UINT64_MAX >> unused));
    if (a->is_reading) {
        bits = is_float ? reversed(bits) >> unused : bits;
        narrow = (uint32_t)bits;
        memcpy(place, own, size);
    }
}

void oa__archive_integer(oa__archive *a, void *place, size_t size, uint64_t max) {
    archive_bits(a, place, size, max, false);
}

void oa__archive_flags(oa__archive *a, bool *const *places) {
    for (; *places != NULL; places++) {
        bool flag = oa__archive_number(a, **places, 1) != 0;
        if (a->is_reading) {
            **places = flag;
        }
    }
}

void oa__archive_u32s(oa__archive *a, uint32_t *const *places) {
    for (; *places != NULL; places++) {
        archive_bits(a, *places, sizeof **places, UINT64_MAX, false);
    }
}

void oa__archive_u64s(oa__archive *a, uint64_t *const *places) {
    for (; *places != NULL; places++) {
        archive_bits(a, *places, sizeof **places, UINT64_MAX, false);
    }
}

void oa__archive_floats(oa__archive *a, oa__range range, float *const *places) {
    for (; *places != NULL; places++) {
        archive_bits(a, *places, sizeof **places, UINT64_MAX, true);
        oa__archive_check(a, !a->is_reading || (**places >= range.low && **places <= range.high), out_of_range);
    }
}

void oa__archive_doubles(oa__archive *a, double *const *places) {
    for (; *places != NULL; places++) {
        archive_bits(a, *places, sizeof **places, UINT64_MAX, true);
        oa__archive_check(a, !a->is_reading || isfinite(**places), out_of_range);
    }
}

void oa__archive_bytes(oa__archive *a, const uint8_t **bytes, size_t *size) {
    size_t count = (size_t)oa__archive_number(a, *size, SIZE_MAX);
    if (a->is_reading) {
        *size = oa__archive_check(a, count <= a->size - a->at, cut_short) ? count : 0;
        *bytes = *size > 0 ? a->input + a->at : NULL;
    } else if (count > 0 && a->at + count <= a->size) {
        memcpy(a->output + a->at, *bytes, count);
    }
    a->at += *size;
}

void oa__archive_text(oa__archive *a, const char **text) {
    const uint8_t *bytes = (const uint8_t *)*text;
    size_t size = !a->is_reading && *text != NULL ? strlen(*text) + 1 : 0;
    oa__archive_bytes(a, &bytes, &size);
    if (a->is_reading) {
        *text =
            size > 0 && oa__archive_check(a, bytes[size - 1] == 0, "a name has no end") ? (const char *)bytes : NULL;
    }
}

void oa__archive_name(oa__archive *a, char name[OA_NAME_MAX + 1]) {
    const char *text = name;
    oa__archive_text(a, &text);
    if (a->is_reading) {
        text = text != NULL && oa__archive_check(a, strlen(text) <= OA_NAME_MAX, "a name is too long") ? text : "";
        memcpy(name, text, strlen(text) + 1);
    }
}

static uint64_t load_word(const uint8_t *bytes, size_t size) {
    uint64_t word = 0;
    for (size_t i = 0; i < size; i++) {
        word |= (uint64_t)bytes[i] << 8 * i;
    }
    return word;
}

// Each step is a bijection, so damage within one word always shows.
static uint64_t hash_of(const uint8_t *bytes, size_t size) {
    uint64_t hash = OA__GOLDEN_RATIO + size;
    for (size_t at = 0; at < size; at += 8) {
        hash = oa__mix(hash ^ load_word(bytes + at, OA__MIN(size - at, 8)));
    }
    return hash;
}

void oa__seal(uint8_t *bytes, size_t size) {
    size -= OA__SEAL_BYTES;
    uint64_t hash = hash_of(bytes, size);
    for (size_t i = 0; i < OA__SEAL_BYTES; i++) {
        bytes[size + i] = (uint8_t)(hash >> 8 * i);
    }
}

bool oa__is_sealed(const uint8_t *bytes, size_t size) {
    return size >= OA__SEAL_BYTES &&
           load_word(bytes + size - OA__SEAL_BYTES, OA__SEAL_BYTES) == hash_of(bytes, size - OA__SEAL_BYTES);
}
