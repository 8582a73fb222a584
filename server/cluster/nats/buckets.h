// The coordinator's registry on NATS: two key-value buckets, and a connection that no bulk of messages can hold up.
#ifndef OA_CLUSTER_NATS_BUCKETS_H
#define OA_CLUSTER_NATS_BUCKETS_H

#include "cluster/leases/registry.h"
#include "cluster/nats/connect.h"

typedef struct oad_buckets {
    oad_registry registry; // First, so that a registry is its buckets.
    oad_cluster *cluster;
    oad_connector connector;
    natsConnection *connection; // With the next three, or NULL.
    natsSubscription *announcements, *pings;
    jsCtx *jetstream;
    kvStore *stores[OAD_BUCKET_COUNT]; // NULL after a failure, as the bucket may be gone.
    int64_t widening_ns;               // When to see whether they can have another copy.
    atomic_bool has_refusal;           // Of a write that was not waited for.
} oad_buckets;

void oad_buckets_init(oad_buckets *buckets, oad_cluster *cluster, const char *node);

// The library's threads may use the cluster until they have ended.
void oad_buckets_close(oad_buckets *buckets);

#endif
