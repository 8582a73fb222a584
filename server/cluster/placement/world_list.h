// The list of every node's worlds. Nodes are asked only when someone wants it.
#ifndef OA_CLUSTER_PLACEMENT_WORLD_LIST_H
#define OA_CLUSTER_PLACEMENT_WORLD_LIST_H

#include "cluster/room.h"

// A shard's part in it. The first shard's also answers other nodes.
typedef struct oa_world_lister {
    oa_shard *shard;
    oa_ticket requests;
    oa_ticket timer;            // While a list is due.
    oa_inquiries present, next; // Those who wait for the list that is under way, and for another.
    int64_t began_ns;
    oa_world_list list;
    bool has_failed;
    OA__ARRAY(struct oa_node_request) node_requests;
    uint32_t open_requests;
} oa_world_lister;

// It must be all zero. False if there is no memory.
bool oa_world_lister_open(oa_world_lister *lister, oa_shard *shard);
void oa_world_lister_close(oa_world_lister *lister);

// The list comes when the nodes have answered or had a second to. It is one that began after this call.
void oa_world_lister_ask(oa_world_lister *lister, oa_inquiry *inquiry);

#endif
