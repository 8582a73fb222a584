#include "cluster/handover/messages.h"

#include "image/image.h"

#include <inttypes.h>
#include <stdio.h>

#define OA_STRUCT oa_handover_request
const oa_layout oa_handover_request_layout =
    OA_LAYOUT(overanim__image__v1__handover_request__descriptor, {OA_MEMBER(step)}, {OA_MEMBER(world)},
              {OA_MEMBER(attempt)}, {OA_MEMBER(version)}, {OA_MEMBER(simulation_version)}, {OA_MEMBER(components)},
              {OA_MEMBER(is_referred)}, {OA_MEMBER(image_size), .high = OA_IMAGE_BYTES_MAX}, {OA_MEMBER(offset)},
              {OA_MEMBER(part)}, {OA_MEMBER(overdue_ns), .low = -1e15, .high = 1e15});
#undef OA_STRUCT

#define OA_STRUCT oa_handover_reply
const oa_layout oa_handover_reply_layout =
    OA_LAYOUT(overanim__image__v1__handover_reply__descriptor, {OA_MEMBER(is_accepted)}, {OA_MEMBER(cause)},
              {OA_MEMBER(is_referral)}, {OA_MEMBER(thread)});
#undef OA_STRUCT

const char *oa_handover_subject(char subject[OA_SUBJECT_BYTES], uint64_t node, uint32_t thread) {
    snprintf(subject, OA_SUBJECT_BYTES, "handover.%016" PRIx64 ".%" PRIu32, node, thread);
    return subject;
}
