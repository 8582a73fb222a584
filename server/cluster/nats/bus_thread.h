// The bus on NATS: a thread that carries out the shards' letters, and a connection whose messages go to their
// mailboxes.
#ifndef OA_CLUSTER_NATS_BUS_THREAD_H
#define OA_CLUSTER_NATS_BUS_THREAD_H

#include "cluster/nats/connect.h"

typedef struct oa_nats_subscriber {
    uint32_t shard;
    uint64_t ticket;
    natsSubscription *subscription; // NULL while there is no connection.
    char subject[OA_SUBJECT_BYTES];
} oa_nats_subscriber;

typedef struct oa_bus_thread {
    oa_cluster *cluster;
    oa_connector connector;
    natsConnection *connection; // May be NULL.
    natsSubscription *replies;
    OA__ARRAY(oa_nats_subscriber) subscribers;

    pthread_mutex_t lock; // For changing `subscribers`, and for the library's thread to read it.
    oa__map index;        // From the address of a subscription to its subscriber.
} oa_bus_thread;

void oa_bus_thread_init(oa_bus_thread *bus, oa_cluster *cluster, const char *node);

// Connects if need be, and carries out the letters that wait. Returns how many milliseconds it may then wait for more.
uint32_t oa_bus_thread_step(oa_bus_thread *bus);

// Sends what waits, and disconnects. The library's threads may use `bus` until they have ended.
void oa_bus_thread_close(oa_bus_thread *bus);

#endif
