// The list of running worlds: this daemon's, and in a cluster every node's. Nodes are asked only when someone wants it.
#ifndef OA_CLUSTER_WORLD_LIST_H
#define OA_CLUSTER_WORLD_LIST_H

#include "cluster/bus.h"
#include "support/list.h"

typedef struct oa_world_list {
    OA__ARRAY(oa_listing) worlds;     // In the order of their names. Each one's `node` is its place in the next.
    OA__ARRAY(oa_cluster_node) nodes; // Those that answered, with this one first. None outside a cluster.
} oa_world_list;

// Set the callback, and keep it in place until that has been called or it is cancelled.
typedef struct oa_world_list_wait {
    LIST_ENTRY(oa_world_list_wait) links;
    bool is_waiting;
    // `list` is NULL if there was no memory for it.
    void (*on_list)(struct oa_world_list_wait *wait, const oa_world_list *list);
    void *context;
} oa_world_list_wait;

// Outside a cluster the callback comes at once. In one it comes as the bus's do, when the nodes have answered or had a
// second to, from a list that began after this call.
void oa_world_list_begin(struct oa_shard *shard, oa_world_list_wait *wait);
void oa_world_list_cancel(oa_world_list_wait *wait);

// A shard's part in a cluster's lists. The first shard's also answers other nodes. `lister` may be NULL.
typedef struct oa_world_lister oa_world_lister;
oa_world_lister *oa_world_lister_create(struct oa_shard *shard);
void oa_world_lister_destroy(oa_world_lister *lister);

#endif
