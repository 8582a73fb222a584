// The messages of recording.proto, as far as playback needs them.
#ifndef OA_STREAM_RECORD_H
#define OA_STREAM_RECORD_H

#include "stream/wire.h"

#include <overanim/view.h>

// The fields of Record, and the values of RecordingEndReason.
typedef enum oa__record_kind {
    OA__RECORD_OTHER,
    OA__RECORD_HEADER = OA__FIELD(Record, header),
    OA__RECORD_TICK = OA__FIELD(Record, tick),
    OA__RECORD_END = OA__FIELD(Record, end),
} oa__record_kind;
typedef enum oa__end_reason { OA__END_CLOSED = 1, OA__END_ROTATED = 2, OA__END_EXCERPT = 3 } oa__end_reason;

typedef struct oa__file_record {
    oa__record_kind kind;
    oa__span whole, body; // The Record, and the message in it.
    uint64_t tick;        // Of a tick or an end.
    oa__span frames, snapshot;
    bool snapshot_begins, snapshot_ends;
    oa__end_reason reason; // One that this release does not know reads as OA__END_CLOSED.
} oa__file_record;

typedef struct oa__recording_header {
    char world[OA_NAME_MAX + 1];
    uint64_t epoch, first_tick;
    int64_t start_unix_ms;
    uint32_t tick_rate, simulation_version, part, components_max;
    oa_view view;
} oa__recording_header;

// Each is false if the bytes are no such message, or a value is out of range.
bool oa__record_parse(oa__span whole, oa__file_record *record);
bool oa__recording_header_parse(oa__span body, oa__recording_header *header);

// Each appends a length-delimited Record.
void oa__put_recording_header(oa__writer *w, const oa__recording_header *header);
void oa__put_recording_end(oa__writer *w, uint64_t tick, oa__end_reason reason);

#endif
