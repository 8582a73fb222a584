// The messages that carry skeletons, poses and motion snapshots.
#ifndef OA_STREAM_MOTION_H
#define OA_STREAM_MOTION_H

#include "scene/figure.h"
#include "stream/wire.h"

// The two fields that Skeleton and Motion share. The skeleton need not be sound.
void oa__encode_skeleton(oa__writer *w, const oa_skeleton *skeleton);

// Calls `use` with the skeleton in a Skeleton or a Motion message. It lasts for that call, and has not been checked.
// Returns what `use` does, or OA_ERR_MEMORY.
oa_status oa__with_skeleton(const oa_allocator *allocator, oa__span message,
                            oa_status (*use)(void *context, const oa_skeleton *skeleton), void *context);

// A Bones message.
void oa__encode_bones(oa__writer *w, uint32_t field, oa_position origin, const oa__placed_bone *bones, uint32_t count);

// A Motion message.
void oa__encode_motion(oa__writer *w, uint32_t field, const oa__scene *scene, const oa__figure *figure, bool with_pose,
                       bool with_skeleton);

// Applies a Motion message to its component's figure, or skips it if the scene lacks that component.
// Fails with OA_ERR_PROTOCOL or OA_ERR_MEMORY.
// `tick` is the next that a hub on the scene will publish, so that it passes the change on just once.
oa_status oa__decode_motion(oa__scene *scene, oa__span message, uint64_t tick);

#endif
