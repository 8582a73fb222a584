// Reads a file or a pipe as UTF-8 with LF line ends. It may have CRLF or CR, and a BOM, which may say UTF-16.
#ifndef OA_COMMON_TEXT_FILE_H
#define OA_COMMON_TEXT_FILE_H

#include "common/file_error.h"

#include <stddef.h>

// The most that is taken at once: one line, or one whole file. In bytes of UTF-8.
#define OA_TEXT_BYTES_MAX (1 << 20)

typedef struct oa_text_file oa_text_file;

typedef enum oa_read_status {
    OA_READ_OK,
    OA_READ_END,
    OA_READ_WAITING, // The time ran out. Nothing is lost: ask again.
    OA_READ_FAILED,
} oa_read_status;

// "-" is standard input. Names the file in `error`, which every later call must be given too. NULL on failure.
oa_text_file *oa_text_file_open(const char *path, oa_file_error *error);

// The same for bytes in memory, which must outlive it.
oa_text_file *oa_text_file_of_bytes(const void *bytes, size_t size, oa_file_error *error);

// `file` may be NULL.
void oa_text_file_close(oa_text_file *file);

// Whether this is a regular file, which can be read again.
bool oa_text_file_is_regular(const oa_text_file *file);
bool oa_text_file_rewind(oa_text_file *file, oa_file_error *error);

// Text from these is well-formed UTF-8, ends at its only NUL, and lasts until the next call.
// `timeout_ms` limits each wait for more bytes; -1 waits for ever.
oa_read_status oa_text_file_line(oa_text_file *file, int timeout_ms, const char **text, uint64_t *line,
                                 oa_file_error *error);
const char *oa_text_file_all(oa_text_file *file, oa_file_error *error);

static inline oa_place oa_place_after(oa_place place, char byte) {
    return byte == '\n' ? (oa_place){place.line + 1, 1}
                        : (oa_place){place.line, place.column + ((byte & 0xc0) != 0x80)};
}

// Where the byte at `offset` is, in a text that starts on `first_line`.
oa_place oa_text_place(const char *text, uint64_t first_line, uint64_t offset);

#endif
