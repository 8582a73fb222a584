// The bus on NATS: a thread that carries out the shards' letters, and a connection whose messages go to their
// mailboxes.
#ifndef OA_CLUSTER_NATS_BUS_THREAD_H
#define OA_CLUSTER_NATS_BUS_THREAD_H

#include "cluster/nats/connect.h"

typedef struct oad_nats_subscriber {
    uint32_t shard;
    uint64_t ticket;
    natsSubscription *subscription; // NULL while there is no connection.
    char subject[OAD_SUBJECT_BYTES];
} oad_nats_subscriber;

typedef struct oad_bus_thread {
    oad_cluster *cluster;
    oad_connector connector;
    natsConnection *connection; // May be NULL.
    natsSubscription *replies;
    OA__ARRAY(oad_nats_subscriber) subscribers;

    pthread_mutex_t lock; // For changing `subscribers`, and for the library's thread to read it.
    oa__map index;        // From the address of a subscription to its subscriber.
} oad_bus_thread;

void oad_bus_thread_init(oad_bus_thread *bus, oad_cluster *cluster, const char *node);

// Connects if need be, and carries out the letters that wait. Returns how many milliseconds it may then wait for more.
uint32_t oad_bus_thread_step(oad_bus_thread *bus);

// Sends what waits, and disconnects. The library's threads may use `bus` until they have ended.
void oad_bus_thread_close(oad_bus_thread *bus);

#endif
