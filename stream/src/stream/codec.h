// Reads and writes any message that has a struct, by the schema's tables.
#ifndef OA_STREAM_CODEC_H
#define OA_STREAM_CODEC_H

#include "schema/messages.h"

// Appends a struct as field `field`.
#define OA__ENCODE(w, field, type, message) oa__encode(w, field, &oa__schema_##type, message)
void oa__encode(oa__writer *w, uint32_t field, const oa__schema *schema, const void *message);

// Appends its fields to a message that is open.
void oa__encode_members(oa__writer *w, const oa__schema *schema, const void *message);

// Fills a struct, with defaults for the fields that the message lacks. False if the bytes are no such message, or a
// text or an array does not fit. Members that are bytes point into `bytes`.
#define OA__DECODE(type, bytes, out) oa__decode(&oa__schema_##type, bytes, out, NULL)

// A struct that points to names or lists needs `room` for them: oa__decoded_size() bytes. Without it they are skipped.
// A list keeps one item past its limit, which is enough for a check to refuse it.
bool oa__decode(const oa__schema *schema, oa__span bytes, void *out, void *room);
size_t oa__decoded_size(const oa__schema *schema, oa__span bytes);

// Gives an optional field of a message its value.
#define OA__FILL(message, field, ...) ((message).has_##field = true, (message).field = __VA_ARGS__)

// Fills a string field, if `text` is not NULL. What does not fit is cut off.
#define OA__FILL_TEXT(message, field, text) \
    ((message).has_##field = oa__copy_text((message).field, sizeof(message).field, text))
bool oa__copy_text(char *to, size_t size, const char *text);

#endif
