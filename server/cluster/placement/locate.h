// Which peers and requests are served here, and what happens to a room whose world is elsewhere.
#ifndef OA_CLUSTER_PLACEMENT_LOCATE_H
#define OA_CLUSTER_PLACEMENT_LOCATE_H

#include "cluster/room.h"

// An oa_placement's. An inquiry that has to wait does so in its room, or without one in `roomless`.
oa_answer oa_locate(oa_inquiry *inquiry, const char *world, oa_room *room, bool may_start, const oa_view *view,
                    oa_inquiries *roomless);

// Looks for the world that its viewers wait for, or sends them away if this node cannot know.
void oa_locate_housekeep(oa_room *room);

// An OA_LETTER_BEGAN or an OA_LETTER_LOST, for a shard.
oa_on_letter oa_locate_take_letter;

#endif
