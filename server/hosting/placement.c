// A lone daemon's placement.
#include "hosting/room.h"

static oad_answer locate(oad_inquiry *inquiry, const char *world, oad_room *room, bool may_start, const oa_view *view) {
    (void)inquiry, (void)world, (void)room, (void)may_start, (void)view;
    return (oad_answer){.owner = OAD_OWNER_HERE};
}

static void list(oad_inquiry *inquiry) {
    oad_directory *directory = inquiry->shard->directory;
    oad_world_list own = {0};
    inquiry->on_list(inquiry->context, oad_directory_list(directory, "", &own.worlds) ? &own : NULL, false);
    OA__RELEASE(&directory->allocator, own.worlds);
}

const oad_placement oad_lone_placement = {
    .shard_bytes = sizeof(oad_shard), .room_bytes = sizeof(oad_room), .locate = locate, .list = list};
