// The SDK's side of the wire. nanopb reads and writes the messages that have a fixed size; the lists around them are
// walked in place, so that nothing is allocated for them.
#ifndef OA_CODEC_CODEC_H
#define OA_CODEC_CODEC_H

#include "model/profile.h"
#include "overanim/v1/session.pb.h"
#include "stream/wire.h"

#include <overanim/command.h>

// The longest that a daemon sends: the results of a full batch, or a component with many retired rules.
#define OA__SERVER_MESSAGE_BYTES_MAX ((size_t)4 << 20)

// The number of a field, such as OA__FIELD(Frame, tick).
#define OA__FIELD(message, field) overanim_v1_##message##_##field##_tag

#define OA__DECODE(type, span, out) oa__decode(span, overanim_v1_##type##_fields, out, sizeof(overanim_v1_##type))
bool oa__decode(oa__span bytes, const pb_msgdesc_t *type, void *out, size_t size);

// Appends a message as field `field`.
#define OA__ENCODE(w, field, type, message) oa__encode(w, field, overanim_v1_##type##_fields, message)
void oa__encode(oa__writer *w, uint32_t field, const pb_msgdesc_t *type, const void *message);

// Gives an optional field of a message its value.
#define OA__FILL(message, field, ...) ((message).has_##field = true, (message).field = __VA_ARGS__)

// Fills a string field, if `text` is not NULL. What does not fit is cut off.
#define OA__FILL_TEXT(message, field, text) \
    ((message).has_##field = oa__copy_text((message).field, sizeof(message).field, text))
bool oa__copy_text(char *to, size_t size, const char *text);

#define OA__EACH_FIELD(span, field) for (oa__span field##_rest = (span); oa__next_field(&field##_rest, &(field));)

static inline overanim_v1_Position oa__position_message(oa_position p) {
    return (overanim_v1_Position){true, p.x, true, p.y, true, p.z};
}

static inline overanim_v1_Quat oa__quat_message(oa_quat q) {
    return (overanim_v1_Quat){true, q.x, true, q.y, true, q.z, true, q.w};
}

// Appends a Command as field `field`. Its profile or its skeleton comes, already encoded, from `payload`.
void oa__encode_command(oa__writer *w, uint32_t field, const oa_command *command, oa__span payload);

// Lays the fields that the message has over `settings`.
void oa__read_time_settings(const overanim_v1_TimeSettings *message, oa_time_settings *settings);

// Decodes a Profile, and calls `use` with it. The def lasts for that call, and has not been checked.
// Returns what `use` does, or OA_ERR_PROTOCOL or OA_ERR_MEMORY.
oa_status oa__with_profile(const oa_allocator *allocator, oa__span bytes,
                           oa_status (*use)(void *context, const oa_profile_def *def), void *context);

// Each makes a profile from what a daemon sent. The second has just one rule.
oa_status oa__receive_profile(const oa_allocator *allocator, oa__span bytes, oa__profile **out_profile);
oa_status oa__receive_rule(const oa_allocator *allocator, const overanim_v1_Rule *rule, oa__profile **out_profile);

#endif
