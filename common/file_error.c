#include "common/file_error.h"

#include "common/words.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void oa_file_error_init(oa_file_error *error, const char *file) {
    *error = (oa_file_error){0};
    oa_printable(error->file, sizeof error->file, file);
}

bool oa_file_fail(oa_file_error *error, oa_place place, const char *path, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->cause, sizeof error->cause, format, arguments);
    va_end(arguments);
    oa_printable(error->path, sizeof error->path, path);
    error->place = place;
    error->is_warning = false;

    char where[40] = "";
    if (place.line != 0) {
        oa_append(where, sizeof where, ":%" PRIu64, place.line);
    }
    if (place.column != 0) {
        oa_append(where, sizeof where, ":%" PRIu32, place.column);
    }
    error->text[0] = '\0';
    oa_append(error->text, sizeof error->text, "%s%s: %s%s%s", error->file, where, error->path,
              path[0] != '\0' ? ": " : "", error->cause);
    return false;
}

bool oa_file_fail_to_read(oa_file_error *error, int error_number) {
    error->is_unreadable = true;
    return oa_file_fail(error, (oa_place){0}, "", "cannot be read: %s", strerror(error_number));
}

void oa_file_warn(const oa_file_error *error) {
    if (error->is_warning) {
        fprintf(stderr, "warning: %s\n", error->text);
    }
}
