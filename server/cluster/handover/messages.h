// What the two ends of a hand-over say to each other. image.proto explains the fields.
#ifndef OA_CLUSTER_HANDOVER_MESSAGES_H
#define OA_CLUSTER_HANDOVER_MESSAGES_H

#include "cluster/room.h"
#include "overanim/image/v1/image.pb-c.h"

#include <inttypes.h>
#include <stdio.h>

#define OAD_STEP(name) OVERANIM__IMAGE__V1__HANDOVER_STEP__HANDOVER_STEP_##name

typedef Overanim__Image__V1__HandoverRequest oad_handover_request;
typedef Overanim__Image__V1__HandoverReply oad_handover_reply;

// Returns `subject`.
static inline const char *oad_handover_subject(char subject[OAD_SUBJECT_BYTES], uint64_t node, uint32_t thread) {
    snprintf(subject, OAD_SUBJECT_BYTES, "handover.%016" PRIx64 ".%" PRIu32, node, thread);
    return subject;
}

#endif
