// What the coordinator needs of the outside: NATS, a probe and a clock. Each call may block, for about a second at
// most.
#ifndef OA_CLUSTER_LEASES_REGISTRY_H
#define OA_CLUSTER_LEASES_REGISTRY_H

#include "cluster/cluster.h"

enum { OAD_ENTRY_BYTES_MAX = 4096 };

// The worlds' bucket forgets a key that has not been written for so long. The nodes' does after one lease.
#define OAD_WORLD_ENTRY_MS 3600000

typedef enum oad_bucket { OAD_BUCKET_NODES, OAD_BUCKET_WORLDS, OAD_BUCKET_COUNT } oad_bucket;

typedef struct oad_entry {
    uint64_t revision; // 0 if the key is absent. It only serves to replace this value: revisions can start again.
    size_t size;       // 0 if it is absent or has been given up.
    uint8_t bytes[OAD_ENTRY_BYTES_MAX];
} oad_entry;

#define OAD_ANY_REVISION UINT64_MAX

typedef enum oad_write_result { OAD_WRITE_DONE, OAD_WRITE_OUTRUN, OAD_WRITE_FAILED } oad_write_result;
typedef enum oad_probe_result {
    OAD_PROBE_ANSWERED,
    OAD_PROBE_ONLY_CONNECTED, // For an address: its machine takes the connection, and nothing more happens.
    OAD_PROBE_NOBODY_THERE,
    OAD_PROBE_SILENT,
} oad_probe_result;

typedef struct oad_new_entry {
    uint64_t key;
    oa__span value;
} oad_new_entry;

typedef struct oad_registry {
    int64_t (*now_ns)(struct oad_registry *registry);
    // Connects and makes the buckets, as far as either is needed. Returns NULL, or why it could not.
    const char *(*open)(struct oad_registry *registry);
    bool (*read)(struct oad_registry *registry, oad_bucket bucket, uint64_t key, oad_entry *entry);
    // Only if the key is still at `revision`.
    oad_write_result (*write)(struct oad_registry *registry, oad_bucket bucket, uint64_t key, oa__span value,
                              uint64_t revision);
    // Writes each key that is absent, without waiting between them. Returns whether it wrote them all.
    bool (*create_all)(struct oad_registry *registry, oad_bucket bucket, const oad_new_entry *entries, size_t count);
    // Sends a ClusterNews to the other nodes' coordinators.
    void (*announce)(struct oad_registry *registry, oa__span announcement);
    // Asks a node for a sign of life: through NATS, and at the address where its clients reach it.
    oad_probe_result (*ping)(struct oad_registry *registry, uint64_t node);
    oad_probe_result (*probe_address)(struct oad_registry *registry, const oad_cluster_node *node);
} oad_registry;

#endif
