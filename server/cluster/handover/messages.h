// What the two ends of a hand-over say to each other. image.proto explains the fields.
#ifndef OA_CLUSTER_HANDOVER_MESSAGES_H
#define OA_CLUSTER_HANDOVER_MESSAGES_H

#include "cluster/room.h"
#include "overanim/image/v1/image.pb-c.h"

#include <inttypes.h>
#include <stdio.h>

#define OA_STEP(name) OVERANIM__IMAGE__V1__HANDOVER_STEP__HANDOVER_STEP_##name

typedef Overanim__Image__V1__HandoverRequest oa_handover_request;
typedef Overanim__Image__V1__HandoverReply oa_handover_reply;

// Returns `subject`.
static inline const char *oa_handover_subject(char subject[OA_SUBJECT_BYTES], uint64_t node, uint32_t thread) {
    snprintf(subject, OA_SUBJECT_BYTES, "handover.%016" PRIx64 ".%" PRIu32, node, thread);
    return subject;
}

#endif
