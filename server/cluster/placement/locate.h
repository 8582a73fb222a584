// Which peers and requests are served here, and what happens to a room whose world is elsewhere.
#ifndef OA_CLUSTER_PLACEMENT_LOCATE_H
#define OA_CLUSTER_PLACEMENT_LOCATE_H

#include "cluster/room.h"

// An oad_placement's. An inquiry that has to wait does so in its room, or without one in `roomless`.
oad_answer oad_locate(oad_inquiry *inquiry, const char *world, oad_room *room, bool may_start, const oa_view *view,
                      oad_inquiries *roomless);

// Looks for the world that its viewers wait for, or sends them away if this node cannot know.
void oad_locate_housekeep(oad_room *room);

// An OAD_LETTER_BEGAN or an OAD_LETTER_LOST, for a shard.
oad_on_letter oad_locate_take_letter;

#endif
