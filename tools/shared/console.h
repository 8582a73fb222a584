// What a verb says on standard error: notes, failures, and a line that shows how far long work has come.
#ifndef OA_SHARED_CONSOLE_H
#define OA_SHARED_CONSOLE_H

#include "common/file_error.h"
#include "common/options.h"

// Reads a verb's command line, as oa_options_parse() does. It ends the program after the help or an error.
void oa_read_arguments(const oa_usage *usage, int argc, char **argv);

// The status to end with: `status`, unless standard output could not be written.
int oa_finish(oa_exit_status status);

// Each prints a line, after whatever has gone to standard output. The first three put the verb's name before it.
OA__PRINTF(1) void oa_note(const char *format, ...);
#define OA_FAIL(...) (oa_note(__VA_ARGS__), OA_EXIT_FAILED)
#define OA_REFUSE(...) (oa_note(__VA_ARGS__), OA_EXIT_USAGE)
oa_exit_status oa_refuse_file(const oa_file_error *error);

// Progress shows only on a terminal, after half a second. `unit` is what is counted, such as "tick"; NULL shows none.
void oa_progress_start(const char *unit);

// Redraws ten times a second at most. `total` is 0 if unknown.
void oa_progress_update(uint64_t done, uint64_t total);

// Call before writing to standard output. It takes the line away if both are on the terminal.
void oa_progress_make_way(void);

// Call before writing to standard error in some other way. It also flushes standard output.
void oa_progress_clear(void);

#endif
