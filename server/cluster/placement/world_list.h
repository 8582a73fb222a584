// The list of every node's worlds. Nodes are asked only when someone wants it.
#ifndef OA_CLUSTER_PLACEMENT_WORLD_LIST_H
#define OA_CLUSTER_PLACEMENT_WORLD_LIST_H

#include "cluster/room.h"

// A shard's part in it. The first shard's also answers other nodes.
typedef struct oad_world_lister {
    oad_shard *shard;
    oad_ticket requests;
    oad_ticket timer;            // While a list is due.
    oad_inquiries present, next; // Those who wait for the list that is under way, and for another.
    int64_t began_ns;
    oad_world_list list;
    bool has_failed;
    OA__ARRAY(struct oad_node_request) node_requests;
    uint32_t open_requests;
} oad_world_lister;

// It must be all zero. False if there is no memory.
bool oad_world_lister_open(oad_world_lister *lister, oad_shard *shard);
void oad_world_lister_close(oad_world_lister *lister);

// The list comes when the nodes have answered or had a second to. It is one that began after this call.
void oad_world_lister_ask(oad_world_lister *lister, oad_inquiry *inquiry);

#endif
