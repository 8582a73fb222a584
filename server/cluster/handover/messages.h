// What the two ends of a hand-over say to each other. image.proto explains the fields.
#ifndef OA_CLUSTER_HANDOVER_MESSAGES_H
#define OA_CLUSTER_HANDOVER_MESSAGES_H

#include "cluster/bus.h"
#include "image/layout.h"
#include "overanim/image/v1/image.pb-c.h"

#define OA_STEP(name) OVERANIM__IMAGE__V1__HANDOVER_STEP__HANDOVER_STEP_##name

typedef struct oa_handover_request {
    Overanim__Image__V1__HandoverStep step;
    char world[OA_NAME_MAX + 1];
    uint64_t attempt;
    uint32_t version, simulation_version, components;
    bool is_referred;
    uint64_t image_size, offset;
    oa__span part;
    int64_t overdue_ns;
} oa_handover_request;

typedef struct oa_handover_reply {
    bool is_accepted, is_referral;
    uint32_t thread;
    char cause[OA_NAME_MAX + 1];
} oa_handover_reply;

extern const oa_layout oa_handover_request_layout, oa_handover_reply_layout;

// Returns `subject`.
const char *oa_handover_subject(char subject[OA_SUBJECT_BYTES], uint64_t node, uint32_t thread);

#endif
