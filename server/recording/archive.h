// The one thread that writes recordings, and the bounded queue by which the worlds' threads reach it.
//
// It looks at the queue ten times a second by itself, so that no tick makes a system call for it.
#ifndef OA_RECORDING_ARCHIVE_H
#define OA_RECORDING_ARCHIVE_H

#include "settings.h"
#include "stream/record.h"

typedef struct oad_archive oad_archive;
typedef struct oad_track oad_track; // One world's files, up to a gap.

// Makes the folder if need be, and starts the thread. NULL on failure, with the cause in `error`.
oad_archive *oad_archive_open(const oad_settings *settings, char *error, size_t error_size);

// Writes what waits. Its tracks must be closed. `archive` may be NULL.
void oad_archive_close(oad_archive *archive);

// Any thread may call the rest, and none of them waits for the disk.

// Fills in the header's start time. NULL if there is no memory. A retry, after a gap, logs its first write if that
// succeeds, and not if it fails.
oad_track *oad_archive_open_track(oad_archive *archive, oa__recording_header *header, bool is_retry);
void oad_archive_close_track(oad_archive *archive, oad_track *track);

bool oad_track_has_written(const oad_track *track);

typedef enum oad_submission {
    OAD_SUBMITTED,
    OAD_SUBMIT_OVERFLOWS,
    OAD_SUBMIT_STOPPED, // A write has failed, and that has been logged.
} oad_submission;

// Copies length-delimited Records. Each header among them begins a file.
oad_submission oad_archive_submit(oad_archive *archive, oad_track *track, oa__span records);

typedef struct oad_archive_figures {
    uint64_t written_bytes, queued_bytes;
} oad_archive_figures;

// Zeros if `archive` is NULL.
oad_archive_figures oad_archive_read_figures(oad_archive *archive);

// The size at which to rotate. It shrinks with many worlds, because the cap can only delete finished files.
uint64_t oad_archive_file_bytes(const oad_archive *archive);

#endif
