#include "stream/outbox.h"

// The message that begins at `at`, with its length prefix, and whether it is a frame or a heartbeat.
static size_t measure(const oa__outbox *outbox, size_t at, bool *is_frame) {
    oa__span rest = {outbox->buffer.items + at, outbox->buffer.count - at};
    oa__span message = {0};
    if (oa__next_message(&rest, SIZE_MAX, &message) != OA__CUT_WHOLE) { // Only after memory has been refused.
        rest.size = 0;
    }
    unsigned field = message.size > 0 ? message.bytes[0] >> 3 : 0;
    *is_frame = field == OA__FIELD(ServerMessage, frame) || field == OA__FIELD(ServerMessage, heartbeat);
    return outbox->buffer.count - at - rest.size;
}

void oa__outbox_clear(oa__outbox *outbox) {
    oa__writer_clear(&outbox->buffer);
    outbox->sent = outbox->boundary = 0;
}

void oa__outbox_consume(oa__outbox *outbox, size_t size) {
    outbox->sent += (uint32_t)size;
    if (outbox->sent == outbox->buffer.count) {
        outbox->buffer.count = outbox->sent = outbox->boundary = 0;
        return;
    }
    for (bool is_frame; outbox->boundary < outbox->sent;) {
        outbox->boundary += (uint32_t)measure(outbox, outbox->boundary, &is_frame);
    }
    if (outbox->sent >= oa__outbox_size(outbox)) { // Then moving the rest costs no more than sending did.
        oa__writer_shift(&outbox->buffer, outbox->sent);
        outbox->boundary -= outbox->sent;
        outbox->sent = 0;
    }
}

void oa__outbox_drop_frames(oa__outbox *outbox) {
    size_t kept = outbox->boundary;
    for (size_t at = kept; at < outbox->buffer.count;) {
        bool is_frame;
        size_t size = measure(outbox, at, &is_frame);
        if (!is_frame || at == outbox->sent) {
            memmove(outbox->buffer.items + kept, outbox->buffer.items + at, size);
            kept += size;
        }
        at += size;
    }
    outbox->buffer.count = (uint32_t)kept;
    OA__TRIM(outbox->buffer.allocator, outbox->buffer);
}

size_t oa__outbox_other_bytes(const oa__outbox *outbox) {
    size_t total = 0;
    for (size_t at = outbox->boundary; at < outbox->buffer.count;) {
        bool is_frame;
        size_t size = measure(outbox, at, &is_frame);
        total += is_frame ? 0 : size;
        at += size;
    }
    return total;
}
