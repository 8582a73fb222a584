// What hosting asks in order to know where a world lives. A lone daemon's placement always answers "here". A cluster's
// may answer "elsewhere", or fill the world's room with a mirror to view.
#ifndef OA_HOSTING_PLACEMENT_H
#define OA_HOSTING_PLACEMENT_H

#include "hosting/directory.h"
#include "stream/hub.h"
#include "support/list.h"

typedef struct oa_shard oa_shard;
typedef struct oa_room oa_room;

enum { OA_NODE_NAME_BYTES = 64, OA_NODE_ADDRESS_BYTES = 272, OA_NODE_IP_BYTES = 48 };

// One run of one daemon, as it last described itself. Its texts are printable ASCII.
typedef struct oa_cluster_node {
    uint64_t id; // Random, and never 0. In a subject it is written as 16 hexadecimal digits.
    char name[OA_NODE_NAME_BYTES];
    char address[OA_NODE_ADDRESS_BYTES];  // HOST:PORT.
    char ip[OA_NODE_IP_BYTES];            // Of that host, or "".
    char http_url[OA_NODE_ADDRESS_BYTES]; // With no path, or "" if it serves no HTTP.
    uint32_t threads, worlds, worlds_max, connections;
    float load; // The share of its threads' time that ticks take.
    bool is_draining;
    bool is_settled; // It holds its lease, and has checked its worlds' since it last lost touch.
} oa_cluster_node;

typedef enum oa_owner {
    OA_OWNER_UNKNOWN,
    OA_OWNER_NOBODY, // Only for one who may not start the world.
    OA_OWNER_HERE,
    OA_OWNER_ELSEWHERE,
    OA_OWNER_PENDING, // The answer comes later.
} oa_owner;

typedef struct oa_answer {
    oa_owner owner;
    const char *why;      // When it is unknown: a literal.
    oa_cluster_node node; // When it is elsewhere.
} oa_answer;

#define OA_UNPLACED "the cluster cannot place the world for now: %s"

typedef struct oa_world_list {
    oa_listings worlds;               // In the order of their names. Each one's `node` is its place in the next.
    OA__ARRAY(oa_cluster_node) nodes; // Those that answered, with this one first. None for a lone daemon.
} oa_world_list;

// A question to the placement. Keep it in place until it has been answered or cancelled. Late callbacks come outside
// any tick, and may do anything.
typedef struct oa_inquiry {
    oa_shard *shard;
    void *context;
    // After OA_OWNER_PENDING. The asker locates the world again, with `answer`, which may be NULL, set meanwhile.
    void (*on_answer)(void *context, const oa_answer *answer);
    const oa_answer *answer;
    // `list` is NULL if there was no memory for it. Unless it `is_late`, the asker's call has yet to return.
    void (*on_list)(void *context, const oa_world_list *list, bool is_late);

    // The rest is the placement's.
    void (*cancel)(struct oa_inquiry *inquiry); // NULL unless it waits.
    LIST_ENTRY(oa_inquiry) links;
    uint64_t ticket;
    bool has_awaited_mirror;
} oa_inquiry;

typedef LIST_HEAD(oa_inquiries, oa_inquiry) oa_inquiries;

static inline void oa_inquiry_cancel(oa_inquiry *inquiry) {
    if (inquiry->cancel != NULL) {
        inquiry->cancel(inquiry);
    }
}

typedef enum oa_notice_kind {
    OA_SHARD_OPENED,
    OA_SHARD_CLOSING, // Its rooms are gone.
    OA_ROOM_HOUSEKEEPING,
    OA_ROOM_STOPPING, // So is the daemon, and its peers are about to be refused.
    OA_ROOM_CLOSING,
    OA_WORLD_COMING, // Whatever else the room had to view must go.
    OA_WORLD_BEGAN,
    OA_WORLD_GATHERED, // It has been adopted, and its first tick here is about to run.
    OA_WORLD_STEPPED,  // With `stream_info`, as it was before the step.
    OA_WORLD_GRANTED,  // With `viewer`, and its `ids` or NULL.
    OA_WORLD_HALTED,
    OA_WORLD_ENDING, // With `has_moved`. Its hub is still there.
} oa_notice_kind;

typedef struct oa_notice {
    oa_notice_kind kind;
    oa_room *room; // NULL for a shard's.
    const oa__stream_info *stream_info;
    const char *viewer;
    const oa__map *ids;
    bool has_moved;
} oa_notice;

typedef struct oa_metric {
    const char *type, *name, *help;
    uint64_t value;
    const char *outcome; // A label, or NULL.
} oa_metric;

typedef void oa_put_metric(void *context, const oa_metric *metric);

typedef struct oa_placement {
    size_t shard_bytes, room_bytes; // It may keep state of its own behind each.
    const char *node;               // This daemon's name among others, or NULL.

    // `room` is the world's on this shard, or NULL. One who comes only to view it gives a `view`, and has a room.
    oa_answer (*locate)(oa_inquiry *inquiry, const char *world, oa_room *room, bool may_start, const oa_view *view);
    void (*list)(oa_inquiry *inquiry);

    // The rest may be NULL.

    // False if there is no memory, which only OA_SHARD_OPENED and OA_WORLD_BEGAN can need.
    bool (*notify)(oa_shard *shard, const oa_notice *notice);
    // Does what is due before the shard's ticks, and returns when to call again.
    int64_t (*service)(oa_shard *shard);

    // Any thread may call these. The first gives NULL, or why it can place no new world.
    const char *(*obstacle)(oa_directory *directory);
    void (*read_metrics)(oa_directory *directory, oa_put_metric *put, void *context);
} oa_placement;

extern const oa_placement oa_lone_placement;

#endif
