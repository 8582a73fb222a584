// Profiles on the SDK's side of the wire.
#ifndef OA_CODEC_CODEC_H
#define OA_CODEC_CODEC_H

#include "model/profile.h"
#include "stream/encode.h"

#include <overanim/command.h>

// The longest that a daemon sends: the results of a full batch, or a component with many retired rules.
#define OA__SERVER_MESSAGE_BYTES_MAX ((size_t)4 << 20)

// Decodes a Profile, and calls `use` with it. The def lasts for that call, and has not been checked.
// Returns what `use` does, or OA_ERR_PROTOCOL or OA_ERR_MEMORY.
oa_status oa__with_profile(const oa_allocator *allocator, oa__span bytes,
                           oa_status (*use)(void *context, const oa_profile_def *def), void *context);

// Each makes a profile from what a daemon sent. The second has just one rule.
oa_status oa__receive_profile(const oa_allocator *allocator, oa__span bytes, oa__profile **out_profile);
oa_status oa__receive_rule(const oa_allocator *allocator, oa__span bytes, oa__profile **out_profile);

#endif
