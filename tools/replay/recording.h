// Reads a recording's ticks in order and checks every byte, and can begin with the world's earlier files.
#ifndef OA_REPLAY_RECORDING_H
#define OA_REPLAY_RECORDING_H

#include "host/arena.h"
#include "overanim/v1/recording.pb-c.h"
#include "stream/record_file.h"

#include <limits.h>
#include <overanim/command.h>

typedef struct oa_recording {
    char path[PATH_MAX]; // Of the file that it is in.
    int descriptor;
    int error; // With OA__READ_FAILED: an errno value.
    oa__record_reader reader;
    oa__recording_header header; // Its `tick_rate` is 0 unless it has been read.
    uint32_t last_part;          // Of the file that was asked for.
    oa__reading reading;         // Anything but OA__READ_OK has ended it.
    oa__end_reason end;          // 0 until it has read the end.
    uint64_t record_offset, offset;
    oa__file_record record;
    bool has_tick;
    uint64_t last_tick; // Through which it is sound so far.
    oa_arena arena;
} oa_recording;

// False if it has no sound header. Close it either way.
bool oa_recording_open(oa_recording *recording, const char *path);
void oa_recording_close(oa_recording *recording);

// Before the first oa_recording_next(): goes back to the world's tick 0, in this file or one beside it.
// False if that cannot be done, with the reason in `why`, and then the recording is as it was.
bool oa_recording_rewind(oa_recording *recording, char *why, size_t why_size);

// Before the first oa_recording_next(): skips to a snapshot from which `tick` can be played.
void oa_recording_skip(oa_recording *recording, uint64_t tick);

// Reads the next tick into `record`. False at the end, or on failure.
bool oa_recording_next(oa_recording *recording);

// That tick in full, with each command's `result` filled in, until the next call. NULL on failure.
const Overanim__V1__RecordedTick *oa_recording_unpack(oa_recording *recording);

// The result as the core gives it. Its strings are the message's.
oa_outcome oa_recorded_outcome(const Overanim__V1__CommandResult *result);

// Whether the daemon refused this command for want of memory. It then changed nothing, and a replay must leave it out.
bool oa_found_no_memory(const Overanim__V1__Change *change);

#endif
