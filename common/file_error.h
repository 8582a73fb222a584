// What is wrong with a file, and where.
#ifndef OA_COMMON_FILE_ERROR_H
#define OA_COMMON_FILE_ERROR_H

#include "base/compiler.h"

#include <stdint.h>

// Both count from 1, and columns count characters. 0 means that no one line, or column, is at fault.
typedef struct oa_place {
    uint64_t line;
    uint32_t column;
} oa_place;

// All its strings are safe to print.
typedef struct oa_file_error {
    char text[1024]; // One line, ready to print: "FILE:LINE:COLUMN: PATH: CAUSE".
    char file[400];
    char path[128]; // Such as "rules[2].spring.frequency". May be empty.
    char cause[448];
    oa_place place;
    bool is_unreadable; // The fault is in reaching the file, not in what it holds.
    bool is_warning;    // The file was taken all the same.
} oa_file_error;

// Clears `error`, and names the file that later calls speak of.
void oa_file_error_init(oa_file_error *error, const char *file);

// Fills in `error`, and returns false for the caller to pass on. Users' text goes in through OA_EXCERPT().
OA__PRINTF(4) bool oa_file_fail(oa_file_error *error, oa_place place, const char *path, const char *format, ...);

// The same, for a failed system call.
bool oa_file_fail_to_read(oa_file_error *error, int error_number);

// Prints a warning to standard error. Does nothing for any other `error`.
void oa_file_warn(const oa_file_error *error);

#endif
