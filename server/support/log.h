// The daemon's log: one line for each thing worth knowing, on standard error. Any thread may write to it.
#ifndef OA_SUPPORT_LOG_H
#define OA_SUPPORT_LOG_H

#include "base/compiler.h"

#include <stdbool.h>
#include <stdint.h>

typedef enum oad_log_level { OAD_LOG_DEBUG, OAD_LOG_INFO, OAD_LOG_WARNING, OAD_LOG_ERROR, OAD_LOG_OFF } oad_log_level;
typedef enum oad_log_format { OAD_LOG_TEXT, OAD_LOG_JSON } oad_log_format;

// What a line tells a program. Fields that are NULL are left out. docs/operations.md lists the events.
typedef struct oad_log_event {
    const char *name;
    const char *world, *peer, *code, *file, *address;
    const char *quantity; // The key of `amount`, such as "dropped_ms".
    double amount;
    bool may_flood; // Any peer can cause it at will, so only so many are written.
} oad_log_event;

#define OAD_EVENT(...) (&(oad_log_event){.name = __VA_ARGS__})

// Writes the line if `level` reaches `threshold`. Whatever a peer put in a name, it stays one line of plain text.
OA__PRINTF(4)
void oad_log_event_line(oad_log_level threshold, oad_log_level level, const oad_log_event *event, const char *format,
                        ...);

// For a line with no fields.
#define oad_log(threshold, level, ...) oad_log_event_line(threshold, level, OAD_EVENT("note"), __VA_ARGS__)

// Between these two, a thread of the log's own waits for a slow reader, and lines that find its queue full are left
// out. Call them while there is no other thread. Closing gives the reader a second to take the rest.
bool oad_log_open(oad_log_format format);
void oad_log_close(void);

// How many lines have been left out, in a flood or for a slow reader.
uint64_t oad_log_lines_left_out(void);

#endif
