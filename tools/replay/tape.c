#include "replay/tape.h"

#include "base/name.h"
#include "cli/memory.h"
#include "model/command.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define PART_FORMAT "-%06" PRIu32 ".oarec"

// A full tick of the smallest commands unpacks into about 20 times its size.
#define UNPACKED_BYTES_MAX ((size_t)1 << 30)

static bool read_file(void *context, uint64_t offset, void *bytes, size_t size) {
    oa_tape *tape = context;
    ssize_t got = pread(tape->descriptor, bytes, size, (off_t)offset);
    tape->error = got < 0 ? errno : EIO;
    return got == (ssize_t)size;
}

static oa__reading open_file(oa_tape *tape) {
    struct stat about;
    tape->descriptor = open(tape->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (tape->descriptor < 0 || fstat(tape->descriptor, &about) != 0) {
        tape->error = errno;
        return OA__READ_FAILED;
    }
    if (!S_ISREG(about.st_mode)) {
        tape->error = S_ISDIR(about.st_mode) ? EISDIR : ESPIPE;
        return OA__READ_FAILED;
    }
    tape->reader = (oa__record_reader){
        .read = read_file, .context = tape, .size = (uint64_t)about.st_size, .buffer.allocator = OA_HEAP};
    return oa__record_read_header(&tape->reader, &tape->header, &tape->offset);
}

static void close_file(oa_tape *tape) {
    if (tape->descriptor >= 0) {
        close(tape->descriptor);
    }
    OA__RELEASE(OA_HEAP, tape->reader.buffer);
}

bool oa_tape_open(oa_tape *tape, const char *path) {
    *tape = (oa_tape){.arena.limit = UNPACKED_BYTES_MAX};
    snprintf(tape->path, sizeof tape->path, "%s", path);
    tape->reading = open_file(tape);
    if (tape->reading != OA__READ_OK) {
        tape->header = (oa__recording_header){0};
    }
    tape->last_part = tape->header.part;
    return tape->reading == OA__READ_OK;
}

void oa_tape_close(oa_tape *tape) {
    close_file(tape);
    oa_arena_release(&tape->arena);
}

// Renames `path` from the tape's part to another. False unless the daemon named it.
static bool name_part(const oa_tape *tape, uint32_t part, char *path) {
    char ending[32];
    size_t length = strlen(tape->path);
    size_t ending_length = (size_t)snprintf(ending, sizeof ending, PART_FORMAT, tape->header.part);
    if (length < ending_length || strcmp(tape->path + length - ending_length, ending) != 0) {
        return false;
    }
    return snprintf(path, PATH_MAX, "%.*s" PART_FORMAT, (int)(length - ending_length), tape->path, part) < PATH_MAX;
}

static void change_part(oa_tape *tape, uint32_t part) {
    char path[PATH_MAX];
    uint64_t epoch = tape->header.epoch;
    if (name_part(tape, part, path)) {
        memcpy(tape->path, path, sizeof path);
    }
    close_file(tape);
    tape->reading = open_file(tape);
    tape->end = 0;
    uint64_t due = tape->has_tick ? tape->last_tick + 1 : 0;
    if (tape->reading == OA__READ_OK &&
        (tape->header.epoch != epoch || tape->header.part != part || tape->header.first_tick != due)) {
        tape->reading = oa__record_reject(&tape->reader, 0);
    }
}

bool oa_tape_rewind(oa_tape *tape, char *why, size_t why_size) {
    uint64_t offset = tape->offset;
    oa__file_record first;
    if (tape->header.part == 0 && (oa__record_read(&tape->reader, &offset, &first) != OA__READ_OK || first.tick == 0)) {
        return true;
    }
    char path[PATH_MAX];
    if (tape->header.part == 0 || !name_part(tape, 0, path)) {
        snprintf(why, why_size, "it begins after the world did, and %s",
                 tape->header.part == 0 ? "is an excerpt" : "its name does not lead to the earlier files");
        return false;
    }
    for (uint32_t part = tape->header.part; part-- > 0;) {
        if (name_part(tape, part, path) && access(path, F_OK) != 0) {
            snprintf(why, why_size,
                     "it begins after the world did, and part %" PRIu32
                     " is no longer beside it, or could not be written",
                     part);
            return false;
        }
    }
    change_part(tape, 0);
    return true;
}

void oa_tape_skip(oa_tape *tape, uint64_t tick) {
    oa__landmark landmark;
    tape->reading = oa__record_find(&tape->reader, tick, &landmark);
    tape->offset = landmark.offset != 0 ? landmark.offset : tape->offset;
}

// The bound on a gap keeps the work of a simulation in proportion to the file.
static bool is_in_order(const oa_tape *tape) {
    const oa__file_record *record = &tape->record;
    if (!tape->has_tick) {
        return record->snapshot_begins && record->tick <= tape->header.first_tick;
    }
    return record->tick >= tape->last_tick + (record->kind == OA__RECORD_TICK) &&
           record->tick - tape->last_tick <= tape->header.tick_rate;
}

static void read_record(oa_tape *tape) {
    tape->record_offset = tape->offset;
    tape->reading = oa__record_read(&tape->reader, &tape->offset, &tape->record);
    bool is_lacking = tape->reading == OA__READ_CUT && tape->header.part < tape->last_part;
    if (is_lacking || (tape->reading == OA__READ_OK && !is_in_order(tape))) {
        tape->reading = oa__record_reject(&tape->reader, tape->record_offset);
    }
    if (tape->reading != OA__READ_OK) {
        return;
    }
    tape->has_tick = true;
    tape->last_tick = tape->record.tick;
    if (tape->record.kind == OA__RECORD_END) {
        tape->end = tape->record.reason;
        tape->reading = tape->offset < tape->reader.size ? oa__record_reject(&tape->reader, tape->offset) : OA__READ_OK;
    }
}

bool oa_tape_next(oa_tape *tape) {
    while (tape->reading == OA__READ_OK && (tape->end == 0 || tape->header.part < tape->last_part)) {
        if (tape->end != 0) {
            change_part(tape, tape->header.part + 1);
            continue;
        }
        read_record(tape);
        if (tape->reading == OA__READ_OK && tape->end == 0) {
            return true;
        }
    }
    return false;
}

static bool hand_out_results(Overanim__V1__RecordedTick *tick) {
    size_t count = 0;
    for (size_t i = 0; i < tick->n_changes; i++) {
        Overanim__V1__Change *change = tick->changes[i];
        if (change->kind_case == OVERANIM__V1__CHANGE__KIND_COMMAND && change->result == NULL) {
            if (count == tick->n_signal_results) {
                return false;
            }
            change->result = tick->signal_results[count++];
        }
    }
    return count == tick->n_signal_results;
}

const Overanim__V1__RecordedTick *oa_tape_unpack(oa_tape *tape) {
    oa_arena_reset(&tape->arena);
    Overanim__V1__RecordedTick *tick = oa_arena_unpack(&tape->arena, &overanim__v1__recorded_tick__descriptor,
                                                       tape->record.body.bytes, tape->record.body.size);
    if (tick != NULL && hand_out_results(tick)) {
        return tick;
    }
    tape->reading =
        tape->arena.has_refused ? OA__READ_NO_MEMORY : oa__record_reject(&tape->reader, tape->record_offset);
    return NULL;
}

oa_outcome oa_recorded_outcome(const Overanim__V1__CommandResult *result) {
    return (oa_outcome){.result = (oa_result)result->result,
                        .generation = result->generation,
                        .magnitude = result->magnitude,
                        .has_magnitude = result->has_magnitude,
                        .field = result->field,
                        .detail = result->detail};
}

bool oa_found_no_memory(const Overanim__V1__Change *change) {
    oa_outcome outcome = oa_recorded_outcome(change->result);
    return outcome.result == OA_RESULT_OVER_LIMIT && oa__name_equal(outcome.field, oa__out_of_memory().field);
}
