#include "cluster/handover/messages.h"

#include <inttypes.h>
#include <stdio.h>

void oa_handover_pack(oa__writer *w, const ProtobufCMessage *message) {
    uint8_t *at = oa__room(w, protobuf_c_message_get_packed_size(message));
    if (at != NULL) {
        oa__done(w, at + protobuf_c_message_pack(message, at));
    }
}

const char *oa_handover_subject(char subject[OA_SUBJECT_BYTES], uint64_t node, uint32_t thread) {
    snprintf(subject, OA_SUBJECT_BYTES, "handover.%016" PRIx64 ".%" PRIu32, node, thread);
    return subject;
}
