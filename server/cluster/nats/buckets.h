// The coordinator's registry on NATS: two key-value buckets, and a connection that no bulk of messages can hold up.
#ifndef OA_CLUSTER_NATS_BUCKETS_H
#define OA_CLUSTER_NATS_BUCKETS_H

#include "cluster/leases/registry.h"
#include "cluster/nats/connect.h"

typedef struct oa_buckets {
    oa_registry registry; // First, so that a registry is its buckets.
    oa_cluster *cluster;
    oa_connector connector;
    natsConnection *connection; // With the next three, or NULL.
    natsSubscription *announcements, *pings;
    jsCtx *jetstream;
    kvStore *stores[OA_BUCKET_COUNT]; // NULL after a failure, as the bucket may be gone.
    int64_t widening_ns;              // When to see whether they can have another copy.
    atomic_bool has_refusal;          // Of a write that was not waited for.
} oa_buckets;

void oa_buckets_init(oa_buckets *buckets, oa_cluster *cluster, const char *node);

// The library's threads may use the cluster until they have ended.
void oa_buckets_close(oa_buckets *buckets);

#endif
