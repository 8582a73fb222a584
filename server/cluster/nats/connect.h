// Connects to NATS. The library's own reconnecting is not used: each connection is made afresh, with the credentials
// as their files then have them, and only to the servers that were named. No cause here holds a secret.
#ifndef OA_CLUSTER_NATS_CONNECT_H
#define OA_CLUSTER_NATS_CONNECT_H

#include "cluster/cluster.h"

#include <nats/nats.h>

enum { OAD_NATS_TIMEOUT_MS = 1000, OAD_NATS_CAUSE_BYTES = 512, OAD_NATS_SUBJECT_BYTES = 96 + OAD_SUBJECT_BYTES };

typedef struct oad_connector {
    oad_cluster *cluster;
    const char *node, *purpose; // They name the connection to the server.
    natsErrHandler on_error;
    void *context;
    bool shares_delivery_thread; // One thread delivers to all its subscriptions, in order.
    uint32_t attempts;
    char cause[OAD_NATS_CAUSE_BYTES];
} oad_connector;

// Whether the URLs are sound and the files can be used.
bool oad_connector_check(const oad_cluster_settings *settings, char cause[OAD_NATS_CAUSE_BYTES]);

// Tries the next server. NULL, with the cause, if that fails.
natsConnection *oad_connector_try(oad_connector *connector);

// Writes `subject` as NATS knows it, under the cluster's name, and returns `full`.
const char *oad_nats_subject(char full[OAD_NATS_SUBJECT_BYTES], const oad_cluster *cluster, const char *subject);

// The other way. NULL unless it is a subject of this cluster, as bus.h describes them. `full` may be NULL.
const char *oad_own_subject(const oad_cluster *cluster, const char *full);

#endif
