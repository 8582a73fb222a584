// Three nodes with their real coordinators and shards, on a fake clock and a stand-in for NATS.
#ifndef OA_TESTS_CLUSTER_RIG_H
#define OA_TESTS_CLUSTER_RIG_H

#include "cluster/leases/coordinator.h"
#include "cluster/placement/placement.h"
#include "session/session.h"
#include "support/suite.h"

enum { NODES = 3, LEASE_MS = 15000 };

typedef struct node {
    oad_registry registry; // First, so that a registry is its node.
    oad_directory directory;
    oad_coordinator coordinator;
    oad_shard *shard;   // NULL once it has been killed.
    bool is_cut;        // From NATS, which knows that it has gone.
    bool is_frozen;     // With `is_cut`, its whole machine is.
    bool refuses_peers; // A firewall answers other nodes' connections to its address.
    uint32_t calls;     // To the buckets.
} node;

typedef struct client {
    oad_link link; // First, so that a link is its client.
    node *at;
    oad_session *session; // NULL once it has ended.
    bool is_welcome;
    uint64_t epoch;
    Overanim__V1__RefusalCode refusal;
    node *sent_to;
    uint32_t listed_worlds, listed_nodes;
} client;

extern node nodes[NODES];
// If set, it is called once, just before the next write of a world's lease.
extern void (*before_next_write)(void);

// `prepare`, which may be NULL, runs before the nodes meet.
void rig_open(void (*prepare)(void));
// Requires that all memory comes back.
void rig_close(void);

void run_ms(int ms);
void step_node(node *n);
void kill_node(node *n);
void start_node(node *n);

void wipe_nats(void);
void put_entry(oad_bucket bucket, uint64_t key, oa__span value);

// Sends a hello, and does not wait.
client *greet(node *at, Overanim__V1__Role role, const char *world);
// Says hello until it is welcome or refused, and follows one redirect.
client *enter(node *at, Overanim__V1__Role role, const char *world);
void say(client *who, const Overanim__V1__ClientMessage *message);
void hang_up(client *who);

// How many nodes run the world.
int count_owners(const char *world);

#endif
