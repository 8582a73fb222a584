// A daemon's place in its cluster: who it says it is, and the two threads that talk to NATS.
#ifndef OA_CLUSTER_NATS_MEMBERSHIP_H
#define OA_CLUSTER_NATS_MEMBERSHIP_H

#include "hosting/directory.h"

typedef struct oad_membership oad_membership;

// Gives the directory its placement, before any shard is created. NULL, with the cause, if the settings cannot be used.
oad_membership *oad_membership_create(oad_directory *directory, char *cause, size_t cause_size);

// Settles the node's name and addresses. The arguments are HOST:PORT as bound, or NULL where there is no such socket.
bool oad_membership_describe(oad_membership *membership, const char *listening, const char *serving_http, char *cause,
                             size_t cause_size);

// Starts the threads. NATS need not be in reach.
bool oad_membership_start(oad_membership *membership);

// Whether a drain should wait for hand-overs. `membership` may be NULL.
bool oad_membership_is_handing_over(const oad_membership *membership);

// Leaves the cluster, once the shards are gone. `membership` may be NULL.
void oad_membership_destroy(oad_membership *membership);

#endif
