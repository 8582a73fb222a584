#include "hosting/room.h"

#include "hosting/peer.h"
#include "world/host.h"

#include <stdio.h>

oa_room *oa_room_find(const oa_shard *shard, const char *name) {
    OA_EACH(oa_room, room, &shard->rooms, links) {
        if (strcmp(room->name, name) == 0) {
            return room;
        }
    }
    return NULL;
}

oa_room *oa_room_create(oa_shard *shard, const char *name) {
    oa_room *room = oa__allocate_zeroed(shard->allocator, shard->directory->placement->room_bytes);
    if (room == NULL) {
        oa_directory_remove(shard->directory, name);
        return NULL;
    }
    room->shard = shard;
    room->run = (oa_run){.room = room, .shard = shard};
    snprintf(room->name, sizeof room->name, "%s", name);
    LIST_INSERT_HEAD(&shard->rooms, room, links);
    return room;
}

oa_room *oa_room_open(oa_shard *shard, const char *name, bool may_choose, uint32_t *elsewhere) {
    oa_room *room = oa_room_find(shard, name);
    uint32_t index = room != NULL ? shard->index : oa_directory_place(shard->directory, name, shard->index, may_choose);
    *elsewhere = index != shard->index ? index : OA__NONE;
    return room == NULL && index == shard->index ? oa_room_create(shard, name) : room;
}

oa_listing oa_room_listing(const oa_room *room) {
    oa_listing listing = {.shard = room->shard->index};
    memcpy(listing.name, room->name, sizeof listing.name);
    if (room->run.world != NULL) {
        oa__world_info info = oa__world_info_of(room->run.world);
        listing.epoch = room->stream_info.epoch;
        listing.tick = oa_world_tick(room->run.world);
        listing.tick_rate = room->stream_info.tick_rate;
        listing.dropped_ns = room->stream_info.anchor.dropped_ns;
        listing.load = room->run.schedule.load;
        listing.time_scale = info.base_scale;
        listing.is_paused = info.is_paused;
        listing.viewers = room->remote_viewers;
        listing.components = info.component_count;
        listing.responses = info.response_count;
    }
    OA_EACH(oa_peer, peer, &room->peers, room_links) {
        listing.authorities += peer->authority != NULL;
        listing.viewers += peer->view.is_wanted;
    }
    return listing;
}

void oa_room_publish_listing(const oa_room *room) {
    oa_listing listing = oa_room_listing(room);
    oa_directory_update(room->shard->directory, &listing);
}

void oa_room_catch_up(oa_room *room) {
    OA_EACH(oa_peer, peer, &room->peers, room_links) {
        if (peer->view.viewer != NULL) {
            oa__viewer_catch_up(peer->view.viewer);
        }
    }
}

void oa_room_deliver(oa_room *room) {
    OA_EACH(oa_peer, peer, &room->peers, room_links) {
        peer->type->deliver(peer);
    }
}

void oa_room_begin_views(oa_room *room) {
    OA_EACH(oa_peer, peer, &room->peers, room_links) {
        oa_peer_begin_view(peer);
    }
}

void oa_room_redirect(oa_room *room, const oa_cluster_node *owner) {
    OA_EACH(oa_peer, peer, &room->peers, room_links) {
        oa_peer_redirect(peer, owner);
    }
    if (room->run.world != NULL) {
        oa_room_end_world(room, "another node has it", true);
    }
}

void oa_room_destroy(oa_room *room) {
    if (room->run.world != NULL) {
        oa_room_end_world(room, "the daemon is stopping", false);
    }
    oa_room_notify(room, (oa_notice){.kind = OA_ROOM_CLOSING});
    oa_directory_remove(room->shard->directory, room->name);
    LIST_REMOVE(room, links);
    oa__free(room->shard->allocator, room, room->shard->directory->placement->room_bytes);
}

void oa_room_housekeep(oa_room *room) {
    if (oa_room_stands_still(room)) {
        return;
    }
    oa_room_housekeep_world(room);
    oa_room_notify(room, (oa_notice){.kind = OA_ROOM_HOUSEKEEPING});
    if (room->run.world == NULL && LIST_EMPTY(&room->peers) && LIST_EMPTY(&room->inquiries) && !room->is_moving) {
        oa_room_destroy(room);
    } else {
        oa_room_publish_listing(room);
    }
}
