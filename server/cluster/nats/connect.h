// Connects to NATS. The library's own reconnecting is not used: each connection is made afresh, with the credentials
// as their files then have them, and only to the servers that were named. No cause here holds a secret.
#ifndef OA_CLUSTER_NATS_CONNECT_H
#define OA_CLUSTER_NATS_CONNECT_H

#include "cluster/cluster.h"

#include <nats/nats.h>

enum { OA_NATS_TIMEOUT_MS = 1000, OA_NATS_CAUSE_BYTES = 512, OA_NATS_SUBJECT_BYTES = 96 + OA_SUBJECT_BYTES };

typedef struct oa_connector {
    oa_cluster *cluster;
    const char *node, *purpose; // They name the connection to the server.
    natsErrHandler on_error;
    void *context;
    bool shares_delivery_thread; // One thread delivers to all its subscriptions, in order.
    uint32_t attempts;
    char cause[OA_NATS_CAUSE_BYTES];
} oa_connector;

// Whether the URLs are sound and the files can be used.
bool oa_connector_check(const oa_cluster_settings *settings, char cause[OA_NATS_CAUSE_BYTES]);

// Tries the next server. NULL, with the cause, if that fails.
natsConnection *oa_connector_try(oa_connector *connector);

// Writes `subject` as NATS knows it, under the cluster's name, and returns `full`.
const char *oa_nats_subject(char full[OA_NATS_SUBJECT_BYTES], const oa_cluster *cluster, const char *subject);

// The other way. NULL unless it is a subject of this cluster, as bus.h describes them. `full` may be NULL.
const char *oa_own_subject(const oa_cluster *cluster, const char *full);

#endif
