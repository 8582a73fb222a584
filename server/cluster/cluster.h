// What a node's threads share about the cluster. Shards reach NATS only through its mailboxes, so a test stands in for
// NATS by reading and filling them. docs/cluster.md explains the whole.
#ifndef OA_CLUSTER_CLUSTER_H
#define OA_CLUSTER_CLUSTER_H

#include "cluster/mailbox.h"
#include "hosting/directory.h"

enum { OA_NODES_MAX = 1024, OA_NODE_NAME_BYTES = 64, OA_NODE_ADDRESS_BYTES = 272, OA_NODE_IP_BYTES = 48 };

// A node whose process has stood still for so long may be taken for dead, before its lease has run out.
#define OA_FROZEN_NS INT64_C(4000000000)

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

typedef struct oa_cluster {
    oa_directory *directory;
    uint64_t id; // This node's.
    oa_mailbox to_bus, to_coordinator, to_shards[OA_THREADS_MAX];
    atomic_bool is_bus_connected;
    atomic_bool is_in_touch;    // Its last renewal of its lease worked.
    _Atomic int64_t renewed_ns; // When one last did, with its worlds' leases checked.
    atomic_bool is_starting;    // For a moment, questions wait for it to get in touch.
    atomic_bool is_leaving;     // Its threads for NATS are to end.
    // The coordinator writes these.
    oa_counter leases, claims, takeovers, losses, failures;
    _Atomic uint64_t bus_sent_bytes, bus_received_bytes, bus_gaps;

    pthread_mutex_t lock; // For the rest.
    uint32_t node_count;
    oa_cluster_node nodes[OA_NODES_MAX];
} oa_cluster;

// Becomes the directory's cluster, before any shard is created. NULL if there is no memory.
oa_cluster *oa_cluster_create(oa_directory *directory, uint64_t id);

// `cluster` may be NULL.
void oa_cluster_destroy(oa_cluster *cluster);

static inline bool oa_cluster_is_usable(const oa_cluster *cluster) {
    return cluster->is_in_touch && cluster->is_bus_connected;
}

uint32_t oa_cluster_node_count(oa_cluster *cluster);

// Copies out live node number `index`, if there are so many. This one is number 0. Any thread may call these two.
bool oa_cluster_node_at(oa_cluster *cluster, uint32_t index, oa_cluster_node *node);
bool oa_cluster_node_find(oa_cluster *cluster, uint64_t id, oa_cluster_node *node);

// Whether it may be given a world.
bool oa_cluster_node_has_room(const oa_cluster_node *node);

// The lowest is the best place for a world. `extra_worlds` are those it was given since it described itself.
float oa_cluster_node_cost(const oa_cluster_node *node, uint32_t extra_worlds);

#endif
