#include "common/text_file.h"

#include "base/name.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { RAW_BYTES = 64 * 1024, NOT_UTF8 = 0xff };

typedef enum encoding { UNDECIDED, UTF8, UTF16_LE, UTF16_BE } encoding;

typedef struct cursor {
    encoding encoding;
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
    cursor at;
    unsigned char raw[RAW_BYTES];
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
    file->at = (cursor){0};
    return file;
}

void oa_text_file_close(oa_text_file *file) {
    if (file != NULL && file->descriptor >= 0) {
        close(file->descriptor);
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

// Every format here starts with an ASCII character, so without a BOM a zero byte gives UTF-16 away.
static encoding detect(const unsigned char *bytes, size_t count) {
    if (count < 2) {
        return UTF8;
    }
    if ((bytes[0] == 0xff && bytes[1] == 0xfe) || (bytes[0] != 0 && bytes[1] == 0)) {
        return UTF16_LE;
    }
    return (bytes[0] == 0xfe && bytes[1] == 0xff) || (bytes[0] == 0 && bytes[1] != 0) ? UTF16_BE : UTF8;
}

static void put_byte(oa_text_file *file, uint32_t byte) {
    if (byte != '\n' || !file->at.follows_cr) {
        file->text[file->at.end++] = (char)(byte == '\r' ? '\n' : byte);
    }
    file->at.follows_cr = byte == '\r';
}

// Half a surrogate pair comes out as three bytes that are not UTF-8, and is reported with its place later.
static void put_character(oa_text_file *file, uint32_t code) {
    static const uint32_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    put_byte(file, leads[more] | code >> 6 * more);
    while (more-- > 0) {
        put_byte(file, 0x80 | (code >> 6 * more & 0x3f));
    }
}

static uint32_t unit_at(const oa_text_file *file, size_t offset) {
    uint32_t first = file->raw[offset];
    uint32_t second = file->raw[offset + 1];
    return file->at.encoding == UTF16_LE ? second << 8 | first : first << 8 | second;
}

// Returns how many raw bytes it used. The rest are the start of a character.
static size_t decode(oa_text_file *file) {
    size_t used = 0;
    while (file->at.encoding == UTF8 && used < file->at.raw_count) {
        put_byte(file, file->raw[used++]);
    }
    for (; used + 2 <= file->at.raw_count; used += 2) {
        uint32_t code = unit_at(file, used);
        if ((code & 0xfc00) == 0xd800) {
            if (used + 4 > file->at.raw_count) {
                break;
            }
            if ((unit_at(file, used + 2) & 0xfc00) == 0xdc00) {
                used += 2;
                code = 0x10000 + ((code & 0x3ff) << 10 | (unit_at(file, used) & 0x3ff));
            }
        }
        put_character(file, code);
    }
    return used;
}

static ssize_t read_raw(oa_text_file *file) {
    unsigned char *to = file->raw + file->at.raw_count;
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
    if (at->encoding == UNDECIDED && (at->raw_count >= 2 || at->is_at_end)) {
        at->encoding = detect(file->raw, at->raw_count);
    }
    memmove(file->text, file->text + at->start, at->end - at->start);
    at->end -= at->start;
    at->start = 0;
    size_t used = decode(file);
    at->raw_count -= used;
    memmove(file->raw, file->raw + used, at->raw_count);
    if (at->is_at_end && at->raw_count > 0) {
        put_byte(file, NOT_UTF8);
    }
    return OA_READ_OK;
}

oa_place oa_text_place(const char *text, uint64_t first_line, uint64_t offset) {
    oa_place place = {first_line, 1};
    for (size_t i = 0; i < offset; i++) {
        place.column = text[i] == '\n' ? 1 : place.column + ((text[i] & 0xc0) != 0x80);
        place.line += text[i] == '\n';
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
                         size == 0 ? "this is not UTF-8 or UTF-16 text" : "a NUL byte is not text");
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
