// Values as bytes that are the same on every platform: one varint each, with no tags.
//
// One function describes a struct to an archive, which then either writes its members or reads them. So the two cannot
// differ, and nothing that is read escapes its range. Writing changes no value. After a fault, all reads give zero.
#ifndef OA_BASE_ARCHIVE_H
#define OA_BASE_ARCHIVE_H

#include "base/memory.h"

typedef struct oa__archive {
    bool is_reading;
    const uint8_t *input;
    uint8_t *output;
    size_t size, at;   // A writer counts on past `size`, without writing.
    const char *fault; // The first, which is a literal.
} oa__archive;

static inline oa__archive oa__archive_writer(void *bytes, size_t capacity) {
    return (oa__archive){.output = bytes, .size = capacity};
}

static inline oa__archive oa__archive_reader(const void *bytes, size_t size) {
    return (oa__archive){.is_reading = true, .input = bytes, .size = size};
}

// Notes a fault unless that holds. Returns whether there is still none.
static inline bool oa__archive_check(oa__archive *a, bool holds, const char *otherwise) {
    a->fault = a->fault == NULL && !holds ? otherwise : a->fault;
    return holds && a->fault == NULL;
}

// Writes `value` and returns it, or returns the one that it reads.
uint64_t oa__archive_number(oa__archive *a, uint64_t value, uint64_t max);

// Loops over a list of `count` entries, or over the one that is being read, until there is a fault.
#define OA__EACH_ARCHIVED(a, index, count, max) \
    for (uint32_t index = 0, index##_end = (uint32_t)oa__archive_number(a, count, max); \
         (index) < index##_end && (a)->fault == NULL; (index)++)

// For an enum, or an integer of 32 or 64 bits that is not negative.
#define OA__ARCHIVE_UP_TO(a, place, max) oa__archive_integer(a, &(place), sizeof(place), max)
void oa__archive_integer(oa__archive *a, void *place, size_t size, uint64_t max);

typedef struct oa__range {
    float low, high;
} oa__range;

// Each takes any number of pointers. Doubles are finite, and floats are in the range.
#define OA__ARCHIVE_FLAGS(a, ...) oa__archive_flags(a, (bool *const[]){__VA_ARGS__, NULL})
#define OA__ARCHIVE_U32S(a, ...) oa__archive_u32s(a, (uint32_t *const[]){__VA_ARGS__, NULL})
#define OA__ARCHIVE_U64S(a, ...) oa__archive_u64s(a, (uint64_t *const[]){__VA_ARGS__, NULL})
#define OA__ARCHIVE_FLOATS(a, range, ...) oa__archive_floats(a, range, (float *const[]){__VA_ARGS__, NULL})
#define OA__ARCHIVE_DOUBLES(a, ...) oa__archive_doubles(a, (double *const[]){__VA_ARGS__, NULL})
void oa__archive_flags(oa__archive *a, bool *const *places);
void oa__archive_u32s(oa__archive *a, uint32_t *const *places);
void oa__archive_u64s(oa__archive *a, uint64_t *const *places);
void oa__archive_floats(oa__archive *a, oa__range range, float *const *places);
void oa__archive_doubles(oa__archive *a, double *const *places);

// When these are read, they point into the archive. A text may be NULL.
void oa__archive_bytes(oa__archive *a, const uint8_t **bytes, size_t *size);
void oa__archive_text(oa__archive *a, const char **text);

void oa__archive_name(oa__archive *a, char name[OA_NAME_MAX + 1]);

// Bytes that may be damaged on their way end with a hash of the rest. The first overwrites the last bytes with it.
enum { OA__SEAL_BYTES = 8 };
void oa__seal(uint8_t *bytes, size_t size);
bool oa__is_sealed(const uint8_t *bytes, size_t size);

#endif
