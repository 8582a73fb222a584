// A lone daemon's placement.
#include "hosting/room.h"

static oa_answer locate(oa_inquiry *inquiry, const char *world, oa_room *room, bool may_start, const oa_view *view) {
    (void)inquiry, (void)world, (void)room, (void)may_start, (void)view;
    return (oa_answer){.owner = OA_OWNER_HERE};
}

static void list(oa_inquiry *inquiry) {
    oa_directory *directory = inquiry->shard->directory;
    oa_world_list own = {0};
    inquiry->on_list(inquiry->context, oa_directory_list(directory, "", &own.worlds) ? &own : NULL, false);
    OA__RELEASE(&directory->allocator, own.worlds);
}

const oa_placement oa_lone_placement = {
    .shard_bytes = sizeof(oa_shard), .room_bytes = sizeof(oa_room), .locate = locate, .list = list};
