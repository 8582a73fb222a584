// The one thread that writes recordings, and the bounded queue by which the worlds' threads reach it.
//
// It looks at the queue ten times a second by itself, so that no tick makes a system call for it.
#ifndef OA_RECORDING_ARCHIVE_H
#define OA_RECORDING_ARCHIVE_H

#include "settings.h"
#include "stream/record.h"

typedef struct oa_archive oa_archive;
typedef struct oa_track oa_track; // One world's files, up to a gap.

// Makes the folder if need be, and starts the thread. NULL on failure, with the cause in `error`.
oa_archive *oa_archive_open(const oa_settings *settings, char *error, size_t error_size);

// Writes what waits. Its tracks must be closed. `archive` may be NULL.
void oa_archive_close(oa_archive *archive);

// Any thread may call the rest, and none of them waits for the disk.

// Fills in the header's start time. NULL if there is no memory. A retry, after a gap, logs its first write if that
// succeeds, and not if it fails.
oa_track *oa_archive_open_track(oa_archive *archive, oa__recording_header *header, bool is_retry);
void oa_archive_close_track(oa_archive *archive, oa_track *track);

bool oa_track_has_written(const oa_track *track);

typedef enum oa_submission {
    OA_SUBMITTED,
    OA_SUBMIT_OVERFLOWS,
    OA_SUBMIT_STOPPED, // A write has failed, and that has been logged.
} oa_submission;

// Copies length-delimited Records. Each header among them begins a file.
oa_submission oa_archive_submit(oa_archive *archive, oa_track *track, oa__span records);

typedef struct oa_archive_figures {
    uint64_t written_bytes, queued_bytes;
} oa_archive_figures;

// Zeros if `archive` is NULL.
oa_archive_figures oa_archive_read_figures(oa_archive *archive);

// The size at which to rotate. It shrinks with many worlds, because the cap can only delete finished files.
uint64_t oa_archive_file_bytes(const oa_archive *archive);

#endif
