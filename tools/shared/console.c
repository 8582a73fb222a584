#include "shared/console.h"

#include <errno.h>
#include <inttypes.h>
#include <overanim/client.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FIRST_DRAW_NS = 500 * 1000 * 1000, REDRAW_NS = 100 * 1000 * 1000 };

static const char *program = "overanim";

static struct {
    const char *unit; // NULL while there is to be no line.
    int64_t next_draw_ns;
    bool is_shown, shares_terminal;
} progress;

void oa_read_arguments(const oa_usage *usage, int argc, char **argv) {
    program = usage->program;
    oa_exit_status status;
    if (!oa_options_parse(usage, argc, argv, &status)) {
        _Exit(oa_finish(status));
    }
}

int oa_finish(oa_exit_status status) {
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fprintf(stderr, "overanim: cannot write the output: %s\n", strerror(errno));
        return OA_EXIT_USAGE;
    }
    return (int)status;
}

void oa_note(const char *format, ...) {
    oa_progress_clear();
    char line[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fprintf(stderr, "%s: %s\n", program, line);
}

oa_exit_status oa_refuse_file(const oa_file_error *error) {
    oa_progress_clear();
    fprintf(stderr, "%s\n", error->text);
    return OA_EXIT_USAGE;
}

void oa_progress_start(const char *unit) {
    progress.unit = isatty(STDERR_FILENO) ? unit : NULL;
    progress.next_draw_ns = oa_now_ns() + FIRST_DRAW_NS;
    progress.shares_terminal = isatty(STDOUT_FILENO);
}

void oa_progress_update(uint64_t done, uint64_t total) {
    if (progress.unit == NULL || oa_now_ns() < progress.next_draw_ns) {
        return;
    }
    progress.next_draw_ns = oa_now_ns() + REDRAW_NS;
    progress.is_shown = true;
    if (done < total) {
        fprintf(stderr, "\r%s %" PRIu64 " of %" PRIu64 " (%d%%)\033[K", progress.unit, done, total,
                (int)(100 * (double)done / (double)total));
    } else {
        fprintf(stderr, "\r%s %" PRIu64 "\033[K", progress.unit, done);
    }
}

void oa_progress_make_way(void) {
    if (progress.is_shown && progress.shares_terminal) {
        oa_progress_clear();
    }
}

void oa_progress_clear(void) {
    fflush(stdout);
    if (progress.is_shown) {
        fputs("\r\033[K", stderr);
        progress.is_shown = false;
    }
}
