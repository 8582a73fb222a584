#include "replay/excerpt.h"

#include "shared/memory.h"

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
    oa_need_memory(!c->made.has_failed && oa__next_message(&rest, SIZE_MAX, &record.whole) == OA__CUT_WHOLE);
    put(c, &record);
    oa__writer_clear(&c->made);
}

static void put_ticks(copy *c, oa_recording *recording, uint64_t to) {
    oa__put_recording_header(&c->made, &recording->header);
    put_made(c);
    oa_recording_skip(recording, recording->header.first_tick);
    while (c->error == 0 && (!recording->has_tick || recording->last_tick < to) && oa_recording_next(recording)) {
        if (recording->record.tick <= to) {
            put(c, &recording->record);
        }
    }
    recording->last_tick = OA__MIN(recording->last_tick, to);
    oa__put_recording_end(&c->made, recording->last_tick, OA__END_EXCERPT);
    put_made(c);
}

int oa_write_excerpt(oa_recording *recording, uint64_t from, uint64_t to, const char *path) {
    copy c = {.file = fopen(path, "wbx"),
              .crc = &recording->reader.crc,
              .made.allocator = &oa_heap,
              .framed.allocator = &oa_heap};
    if (c.file == NULL) {
        return errno;
    }
    recording->header.first_tick = OA__MAX(recording->header.first_tick, from);
    put_ticks(&c, recording, to);
    if (fclose(c.file) != 0 && c.error == 0) {
        c.error = errno;
    }
    bool is_sound = recording->reading == OA__READ_OK || recording->reading == OA__READ_CUT;
    if (c.error == 0 && is_sound && (!recording->has_tick || recording->last_tick < recording->header.first_tick)) {
        c.error = ERANGE;
    }
    if (c.error != 0 || !is_sound) {
        remove(path);
    } else {
        recording->reading = OA__READ_OK;
        recording->end = OA__END_EXCERPT;
    }
    oa__writer_release(&c.made);
    oa__writer_release(&c.framed);
    return c.error;
}
