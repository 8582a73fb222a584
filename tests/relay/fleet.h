// Three nodes on a fake clock, with a stand-in for NATS and for the leases. There is one world, `w`.
#ifndef OA_TESTS_RELAY_FLEET_H
#define OA_TESTS_RELAY_FLEET_H

#include "cluster/placement/placement.h"
#include "cluster/room.h"
#include "session/session.h"
#include "support/suite.h"

#include <overanim/replica.h>

enum { NODES = 3, NOBODY = NODES, TICK_RATE = 60 };

typedef struct node {
    oad_directory directory;
    oad_shard *shard;
    bool is_dead;  // It does not run.
    int losses;    // So many of the next messages to it are lost.
    uint64_t sent; // Bytes that it has published.
} node;

typedef struct peer {
    oad_link link; // First, so that a link is its peer.
    oad_session *session;
    oa__writer inbox;
    oa_replica *replica;
    oa_replica_status status;
    uint64_t digest;                 // Of its frames' fields, whatever their order within a tick.
    uint64_t seen;                   // A bit for each id that it has ever had.
    int world_ends, anchors, starts; // That it has been told of.
    int64_t anchor_ns;               // The last pong's.
    uint64_t anchor_tick;
    Overanim__V1__RefusalCode refusal;
    char address[64]; // Of a redirect.
} peer;

extern node nodes[NODES];
extern int owner; // Who has the lease.
extern int64_t now_ns;

// Node 0 owns the world, and has its authority.
void fleet_open(void);
// Requires that all memory comes back.
void fleet_close(void);

// With 0, it only delivers what waits.
void run_ticks(int count);

// An authority comes to the node, which gets the lease.
void start_world(int at);
oad_room *room_at(int at);
void command(oa_command what);

// `subject`, or NULL for no token, is who its token says that it is. With `view` NULL it gets the events stream.
peer *view_at(int at, const Overanim__V1__View *view, const char *subject);
// For one whose session has ended. It keeps its replica, and gets the events stream.
void view_again_at(peer *who, int at);
void say(peer *who, const Overanim__V1__ClientMessage *message);

// Delivers a message to the subscribers whose subject starts so.
void inject(const char *prefix, oa__span bytes);
// If set, it is called with a copy of each feed message on its way to a node, and may change it.
extern void (*tamper)(uint8_t *bytes, size_t size);

// Requires that the peer has the owner's last tick, and each of these components to the bit.
void require_exact(const peer *who, uint64_t last_id);

#endif
