#include "cluster/placement/placement.h"

#include "cluster/handover/arrivals.h"
#include "cluster/handover/departures.h"
#include "cluster/placement/locate.h"
#include "cluster/placement/world_list.h"
#include "cluster/relay/broadcast.h"
#include "cluster/relay/mirror.h"

#include <stdlib.h>

#define BUS_QUEUE_BYTES ((size_t)64 << 20)
#define COORDINATOR_QUEUE_BYTES ((size_t)4 << 20)
#define SHARD_QUEUE_BYTES ((size_t)32 << 20)

typedef struct cluster_shard {
    oa_bus bus; // First, so that a shard is one of these.
    oa_inquiries roomless;
    oa_world_lister lister;
    oa_arrivals arrivals;
    oa_departures departures;
} cluster_shard;

static oa_answer locate(oa_inquiry *inquiry, const char *world, oa_room *room, bool may_start, const oa_view *view) {
    return oa_locate(inquiry, world, room, may_start, view, &((cluster_shard *)inquiry->shard)->roomless);
}

static void list(oa_inquiry *inquiry) {
    oa_world_lister_ask(&((cluster_shard *)inquiry->shard)->lister, inquiry);
}

static int64_t service(oa_shard *shard) {
    oa_bus_service(shard, oa_locate_take_letter);
    oa_departures_service(&((cluster_shard *)shard)->departures, shard);
    return ((oa_bus *)shard)->deadline_ns;
}

static void wake(void *context) {
    const oa_shard *shard = context;
    if (shard->wake != NULL) {
        shard->wake(shard->wake_context);
    }
}

static bool open_shard(oa_shard *shard) {
    cluster_shard *own = (cluster_shard *)shard;
    oa_mailbox_set_waker(&oa_shard_cluster(shard)->to_shards[shard->index], wake, shard);
    return oa_world_lister_open(&own->lister, shard) && oa_arrivals_open(&own->arrivals, shard);
}

static void close_shard(oa_shard *shard) {
    cluster_shard *own = (cluster_shard *)shard;
    oa_mailbox_set_waker(&oa_shard_cluster(shard)->to_shards[shard->index], NULL, NULL);
    oa_inquiries_cancel(&own->roomless);
    oa_bus_cancel(shard, &own->arrivals.requests);
    oa_world_lister_close(&own->lister);
    oa_bus_release(&own->bus);
}

static void housekeep_room(oa_cluster_room *placed) {
    if (placed->arrival != NULL) {
        oa_arrival_housekeep(placed->arrival);
    }
    if (placed->broadcast != NULL) {
        oa_broadcast_count_followers(placed->broadcast);
    }
    if (placed->mirror != NULL) {
        oa_mirror_housekeep(placed->mirror);
    }
    oa_locate_housekeep(&placed->room);
}

static void close_room(oa_cluster_room *placed) {
    if (placed->arrival != NULL) {
        oa_arrival_drop(placed->arrival);
    }
    oa_mirror_end(placed->mirror);
    oa_inquiries_cancel(&placed->room.inquiries);
    oa_bus_cancel(placed->room.shard, &placed->question);
}

static bool begin_world(oa_cluster_room *placed) {
    oa_room *room = &placed->room;
    if (!oa_broadcast_begin(room)) {
        return false;
    }
    oa_bus_cancel(room->shard, &placed->question);
    oa_bus_report(room->shard, OA_LETTER_BEGAN, room->name);
    return true;
}

static void end_world(oa_cluster_room *placed, bool has_moved) {
    if (placed->departure != NULL) {
        oa_departure_call_off(placed->departure);
    }
    oa_broadcast_end(placed->broadcast, has_moved);
    oa_bus_report(placed->room.shard, OA_LETTER_ENDED, placed->room.name);
    placed->attempt = placed->halts = 0;
    placed->retry_ns = 0;
}

static bool notify(oa_shard *shard, const oa_notice *notice) {
    oa_cluster_room *placed = oa_cluster_room_of(notice->room);
    switch (notice->kind) {
    case OA_SHARD_OPENED: return open_shard(shard);
    case OA_SHARD_CLOSING: close_shard(shard); break;
    case OA_ROOM_HOUSEKEEPING: housekeep_room(placed); break;
    case OA_ROOM_STOPPING: oa_mirror_redirect_all(placed->mirror); break;
    case OA_ROOM_CLOSING: close_room(placed); break;
    case OA_WORLD_COMING: oa_mirror_end(placed->mirror); break;
    case OA_WORLD_BEGAN: return begin_world(placed);
    case OA_WORLD_GATHERED: oa_broadcast_tick(placed->broadcast, &placed->room.stream_info); break;
    case OA_WORLD_STEPPED: oa_broadcast_tick(placed->broadcast, notice->stream_info); break;
    case OA_WORLD_GRANTED: oa_broadcast_grant(placed->broadcast, notice->viewer, notice->ids); break;
    case OA_WORLD_HALTED: oa_departure_send(placed->departure); break;
    case OA_WORLD_ENDING: end_world(placed, notice->has_moved); break;
    }
    return true;
}

static const char *obstacle(oa_directory *directory) {
    return oa_cluster_is_usable(oa_cluster_of(directory)) ? NULL : OA_OUT_OF_TOUCH;
}

oa_cluster *oa_cluster_create(oa_directory *directory, uint64_t id) {
    oa_cluster *cluster = calloc(1, sizeof *cluster);
    if (cluster == NULL) {
        return NULL;
    }
    cluster->directory = directory;
    cluster->id = id;
    cluster->is_starting = true;
    pthread_mutex_init(&cluster->lock, NULL);
    oa_mailbox_init(&cluster->to_bus, BUS_QUEUE_BYTES);
    oa_mailbox_init(&cluster->to_coordinator, COORDINATOR_QUEUE_BYTES);
    for (uint32_t i = 0; i < directory->settings.threads; i++) {
        oa_mailbox_init(&cluster->to_shards[i], SHARD_QUEUE_BYTES);
    }
    cluster->placement = (oa_placement){.shard_bytes = sizeof(cluster_shard),
                                        .room_bytes = sizeof(oa_cluster_room),
                                        .locate = locate,
                                        .list = list,
                                        .notify = notify,
                                        .service = service,
                                        .obstacle = obstacle,
                                        .read_metrics = oa_cluster_read_metrics};
    directory->placement = &cluster->placement;
    return cluster;
}

void oa_cluster_destroy(oa_cluster *cluster) {
    if (cluster == NULL) {
        return;
    }
    for (uint32_t i = 0; i < cluster->directory->settings.threads; i++) {
        oa_mailbox_release(&cluster->to_shards[i]);
    }
    oa_mailbox_release(&cluster->to_coordinator);
    oa_mailbox_release(&cluster->to_bus);
    pthread_mutex_destroy(&cluster->lock);
    cluster->directory->placement = &oa_lone_placement;
    free(cluster);
}
