#include "replay/excerpt.h"

#include "cli/memory.h"

#include <errno.h>
#include <stdio.h>

typedef struct copy {
    FILE *file;
    const oa__crc *crc;
    oa__record_writer framing;
    oa__writer made, framed;
    int error;
} copy;

static void put(copy *c, const oa__file_record *record) {
    oa__record_write(&c->framing, c->crc, record, &c->framed);
    if (c->error == 0 && (c->framed.has_failed || fwrite(c->framed.items, c->framed.count, 1, c->file) != 1)) {
        c->error = errno;
    }
    oa__writer_clear(&c->framed);
}

// Puts the length-delimited record that is in `made`.
static void put_made(copy *c) {
    oa__span rest = {c->made.items, c->made.count};
    oa__file_record record = {0};
    if (!c->made.has_failed && oa__next_message(&rest, SIZE_MAX, &record.whole) == OA__CUT_WHOLE) {
        put(c, &record);
    } else {
        c->error = ENOMEM;
    }
    oa__writer_clear(&c->made);
}

static void put_ticks(copy *c, oa_tape *tape, uint64_t to) {
    oa__put_recording_header(&c->made, &tape->header);
    put_made(c);
    oa_tape_skip(tape, tape->header.first_tick);
    while (c->error == 0 && (!tape->has_tick || tape->last_tick < to) && oa_tape_next(tape)) {
        if (tape->record.tick <= to) {
            put(c, &tape->record);
        }
    }
    tape->last_tick = OA__MIN(tape->last_tick, to);
    oa__put_recording_end(&c->made, tape->last_tick, OA__END_EXCERPT);
    put_made(c);
}

int oa_write_excerpt(oa_tape *tape, uint64_t from, uint64_t to, const char *path) {
    copy c = {
        .file = fopen(path, "wbx"), .crc = &tape->reader.crc, .made.allocator = OA_HEAP, .framed.allocator = OA_HEAP};
    if (c.file == NULL) {
        return errno;
    }
    tape->header.first_tick = OA__MAX(tape->header.first_tick, from);
    put_ticks(&c, tape, to);
    if (fclose(c.file) != 0 && c.error == 0) {
        c.error = errno;
    }
    bool is_sound = tape->reading == OA__READ_OK || tape->reading == OA__READ_CUT;
    if (c.error == 0 && is_sound && (!tape->has_tick || tape->last_tick < tape->header.first_tick)) {
        c.error = ERANGE;
    }
    if (c.error != 0 || !is_sound) {
        remove(path);
    } else {
        tape->reading = OA__READ_OK;
        tape->end = OA__END_EXCERPT;
    }
    oa__writer_release(&c.made);
    oa__writer_release(&c.framed);
    return c.error;
}
