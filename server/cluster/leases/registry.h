// What the coordinator needs of the outside: NATS, a probe and a clock. Each call may block, for about a second at
// most.
#ifndef OA_CLUSTER_LEASES_REGISTRY_H
#define OA_CLUSTER_LEASES_REGISTRY_H

#include "cluster/cluster.h"

enum { OA_ENTRY_BYTES_MAX = 4096 };

// The worlds' bucket forgets a key that has not been written for so long. The nodes' does after one lease.
#define OA_WORLD_ENTRY_MS 3600000

typedef enum oa_bucket { OA_BUCKET_NODES, OA_BUCKET_WORLDS, OA_BUCKET_COUNT } oa_bucket;

typedef struct oa_entry {
    uint64_t revision; // 0 if the key is absent. It only serves to replace this value: revisions can start again.
    size_t size;       // 0 if it is absent or has been given up.
    uint8_t bytes[OA_ENTRY_BYTES_MAX];
} oa_entry;

#define OA_ANY_REVISION UINT64_MAX

typedef enum oa_write_result { OA_WRITE_DONE, OA_WRITE_OUTRUN, OA_WRITE_FAILED } oa_write_result;
typedef enum oa_probe_result {
    OA_PROBE_ANSWERED,
    OA_PROBE_ONLY_CONNECTED, // For an address: its machine takes the connection, and nothing more happens.
    OA_PROBE_NOBODY_THERE,
    OA_PROBE_SILENT,
} oa_probe_result;

typedef struct oa_new_entry {
    uint64_t key;
    oa__span value;
} oa_new_entry;

typedef struct oa_registry {
    int64_t (*now_ns)(struct oa_registry *registry);
    // Connects and makes the buckets, as far as either is needed. Returns NULL, or why it could not.
    const char *(*open)(struct oa_registry *registry);
    bool (*read)(struct oa_registry *registry, oa_bucket bucket, uint64_t key, oa_entry *entry);
    // Only if the key is still at `revision`.
    oa_write_result (*write)(struct oa_registry *registry, oa_bucket bucket, uint64_t key, oa__span value,
                             uint64_t revision);
    // Writes each key that is absent, without waiting between them. Returns whether it wrote them all.
    bool (*create_all)(struct oa_registry *registry, oa_bucket bucket, const oa_new_entry *entries, size_t count);
    // Sends a ClusterNews to the other nodes' coordinators.
    void (*announce)(struct oa_registry *registry, oa__span announcement);
    // Asks a node for a sign of life: through NATS, and at the address where its clients reach it.
    oa_probe_result (*ping)(struct oa_registry *registry, uint64_t node);
    oa_probe_result (*probe_address)(struct oa_registry *registry, const oa_cluster_node *node);
} oa_registry;

#endif
