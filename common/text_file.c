#include "common/text_file.h"

#include "base/name.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { RAW_BYTES = 64 * 1024, NOT_UTF8 = 0xff };

typedef struct cursor {
    bool is_at_end, follows_cr;
    size_t raw_count;
    size_t start, end; // The decoded text that is not yet handed out.
    uint64_t lines_taken;
} cursor;

struct oa_text_file {
    int descriptor; // -1 if the bytes are in memory.
    const char *bytes;
    size_t bytes_left;
    off_t origin; // Where reading began, or -1 if this is no regular file.
    bool has_encoding;
    iconv_t from_utf16; // NULL for UTF-8.
    cursor at;
    char raw[RAW_BYTES];
    char text[OA_TEXT_BYTES_MAX + 2 * RAW_BYTES]; // UTF-16 grows by half at most.
};

oa_text_file *oa_text_file_open(const char *path, oa_file_error *error) {
    bool is_stdin = strcmp(path, "-") == 0;
    oa_file_error_init(error, is_stdin ? "<stdin>" : path);
    int descriptor = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    oa_text_file *file = descriptor >= 0 ? calloc(1, sizeof *file) : NULL;
    if (file == NULL) {
        oa_file_fail_to_read(error, errno);
        if (descriptor >= 0) {
            close(descriptor);
        }
        return NULL;
    }
    struct stat status;
    file->descriptor = descriptor;
    file->origin = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) ? lseek(descriptor, 0, SEEK_CUR) : -1;
    return file;
}

oa_text_file *oa_text_file_of_bytes(const void *bytes, size_t size, oa_file_error *error) {
    oa_file_error_init(error, "<text>");
    oa_text_file *file = malloc(sizeof *file); // Clearing its buffers would cost more than reading most texts.
    if (file == NULL) {
        oa_file_fail_to_read(error, ENOMEM);
        return NULL;
    }
    file->origin = file->descriptor = -1;
    file->bytes = bytes;
    file->bytes_left = size;
    file->has_encoding = false;
    file->from_utf16 = NULL;
    file->at = (cursor){0};
    return file;
}

void oa_text_file_close(oa_text_file *file) {
    if (file != NULL && file->descriptor >= 0) {
        close(file->descriptor);
    }
    if (file != NULL && file->from_utf16 != NULL) {
        iconv_close(file->from_utf16);
    }
    free(file);
}

bool oa_text_file_is_regular(const oa_text_file *file) {
    return file->origin >= 0;
}

bool oa_text_file_rewind(oa_text_file *file, oa_file_error *error) {
    file->at = (cursor){0};
    return lseek(file->descriptor, file->origin, SEEK_SET) >= 0 || oa_file_fail_to_read(error, errno);
}

// False, with errno set, on failure.
static bool read_byte_order_mark(oa_text_file *file) {
    bool is_little = file->at.raw_count >= 2 && memcmp(file->raw, "\xff\xfe", 2) == 0;
    bool is_big = file->at.raw_count >= 2 && memcmp(file->raw, "\xfe\xff", 2) == 0;
    iconv_t converter = is_little || is_big ? iconv_open("UTF-8", is_little ? "UTF-16LE" : "UTF-16BE") : NULL;
    file->has_encoding = (intptr_t)converter != -1;
    file->from_utf16 = file->has_encoding ? converter : NULL;
    return file->has_encoding;
}

// Moves the raw bytes to the text, but for the start of a character. Bad UTF-16 ends the text with a byte that is not
// UTF-8, which is reported with its place later.
static void decode(oa_text_file *file) {
    cursor *at = &file->at;
    char *from = file->raw, *start = file->text + at->end, *end = start;
    size_t room = 2 * RAW_BYTES - 2;
    if (file->from_utf16 == NULL) {
        end = mempcpy(start, from, at->raw_count);
        at->raw_count = 0;
    } else if (iconv(file->from_utf16, &from, &at->raw_count, &end, &room) == (size_t)-1 &&
               (errno == EILSEQ || at->is_at_end)) {
        *end++ = (char)NOT_UTF8;
        at->is_at_end = true;
    }
    memmove(file->raw, from, at->raw_count);
    for (; start < end; start++) {
        char byte = *start;
        if (byte != '\n' || !at->follows_cr) {
            file->text[at->end++] = (char)(byte == '\r' ? '\n' : byte);
        }
        at->follows_cr = byte == '\r';
    }
}

static ssize_t read_raw(oa_text_file *file) {
    char *to = file->raw + file->at.raw_count;
    size_t size = RAW_BYTES - file->at.raw_count;
    if (file->descriptor >= 0) {
        return read(file->descriptor, to, size);
    }
    size = size < file->bytes_left ? size : file->bytes_left;
    memcpy(to, file->bytes, size);
    file->bytes += size;
    file->bytes_left -= size;
    return (ssize_t)size;
}

// Adds what one read gives to the text.
static oa_read_status fill(oa_text_file *file, int timeout_ms, oa_file_error *error) {
    cursor *at = &file->at;
    int ready =
        file->descriptor < 0 ? 1 : poll(&(struct pollfd){.fd = file->descriptor, .events = POLLIN}, 1, timeout_ms);
    if (ready == 0) {
        return OA_READ_WAITING;
    }
    ssize_t count = ready > 0 ? read_raw(file) : -1;
    if (count < 0 && (errno == EINTR || errno == EAGAIN)) {
        return timeout_ms < 0 ? OA_READ_OK : OA_READ_WAITING;
    }
    if (count < 0) {
        oa_file_fail_to_read(error, errno);
        return OA_READ_FAILED;
    }
    at->is_at_end = count == 0;
    at->raw_count += (size_t)count;
    if (!file->has_encoding && at->raw_count < 2 && !at->is_at_end) {
        return OA_READ_OK;
    }
    if (!file->has_encoding && !read_byte_order_mark(file)) {
        oa_file_fail_to_read(error, errno);
        return OA_READ_FAILED;
    }
    memmove(file->text, file->text + at->start, at->end - at->start);
    at->end -= at->start;
    at->start = 0;
    decode(file);
    return OA_READ_OK;
}

oa_place oa_text_place(const char *text, uint64_t first_line, uint64_t offset) {
    oa_place place = {first_line, 1};
    for (size_t i = 0; i < offset; i++) {
        place = oa_place_after(place, text[i]);
    }
    return place;
}

// Hands out the next `length` bytes. Any line may start with a BOM, as files that were joined do.
static const char *take(oa_text_file *file, size_t length, oa_file_error *error) {
    char *text = file->text + file->at.start;
    file->at.start += length + (file->at.start + length < file->at.end);
    file->at.lines_taken++;
    text[length] = '\0';
    while (strncmp(text, "\xef\xbb\xbf", 3) == 0) {
        text += 3;
        length -= 3;
    }
    for (size_t offset = 0, size; offset < length; offset += size) {
        size = text[offset] > 0 && text[offset] < 0x7f ? 1 : oa__utf8_length(text + offset);
        if (size == 0 || text[offset] == '\0') {
            oa_file_fail(error, oa_text_place(text, file->at.lines_taken, offset), "", "%s; save the file as UTF-8",
                         size == 0 ? "this is not UTF-8 or UTF-16 text"
                                   : "a NUL byte is not text, and UTF-16 needs a byte order mark");
            return NULL;
        }
    }
    return text;
}

oa_read_status oa_text_file_line(oa_text_file *file, int timeout_ms, const char **text, uint64_t *line,
                                 oa_file_error *error) {
    for (cursor *at = &file->at;;) {
        const char *start = file->text + at->start;
        const char *newline = memchr(start, '\n', at->end - at->start);
        size_t length = newline != NULL ? (size_t)(newline - start) : at->end - at->start;
        *line = at->lines_taken + 1;
        if (length > OA_TEXT_BYTES_MAX) {
            oa_file_fail(error, (oa_place){*line, 1}, "", "the line is longer than the limit of 1 MiB");
            return OA_READ_FAILED;
        }
        if (newline != NULL || (at->is_at_end && length > 0)) {
            *text = take(file, length, error);
            return *text != NULL ? OA_READ_OK : OA_READ_FAILED;
        }
        oa_read_status status = at->is_at_end ? OA_READ_END : fill(file, timeout_ms, error);
        if (status != OA_READ_OK) {
            return status;
        }
    }
}

const char *oa_text_file_all(oa_text_file *file, oa_file_error *error) {
    while (!file->at.is_at_end) {
        if (fill(file, -1, error) == OA_READ_FAILED) {
            return NULL;
        }
        if (file->at.end > OA_TEXT_BYTES_MAX) {
            oa_file_fail(error, oa_text_place(file->text, 1, OA_TEXT_BYTES_MAX), "",
                         "the file is larger than the limit of 1 MiB");
            return NULL;
        }
    }
    return take(file, file->at.end, error);
}
