// The coordinator renews this node's lease, keeps those of its worlds, follows the other nodes, and answers the shards'
// questions. It has a thread to itself, because its registry blocks.
#ifndef OA_CLUSTER_LEASES_COORDINATOR_H
#define OA_CLUSTER_LEASES_COORDINATOR_H

#include "cluster/leases/registry.h"
#include "cluster/status.h"
#include "host/arena.h"

typedef enum oa_liveness {
    OA_NODE_UNKNOWN, // NATS could not say.
    OA_NODE_ANSWERS, // It is alive.
    OA_NODE_LEASED,  // It is silent, but may be serving, and its lease holds.
    OA_NODE_DEAD,
} oa_liveness;

// Another node.
typedef struct oa_member {
    oa_cluster_node node;
    int64_t met_ns, heard_ns; // The second is 0 if only its lease has been read.
    uint32_t given_worlds;    // Since it was heard.
    bool is_listed;
    bool has_been_probed, was_reachable; // From here, at its clients' address.
    oa_liveness verdict;
    int64_t verdict_until_ns;
} oa_member;

// A world that runs here, or whose lease has yet to be given up.
typedef struct oa_holding {
    char world[OA_NAME_MAX + 1];
    int64_t written_ns;
    bool needs_check, has_ended;
} oa_holding;

typedef struct oa_coordinator {
    oa_cluster *cluster;
    oa_registry *registry;
    const oa_allocator *allocator;
    oa_arena arena; // Holds one message at a time.
    oa_member self;
    int64_t started_ns;
    int64_t heartbeat_ns;         // When it next describes itself.
    int64_t renewed_ns;           // When it last renewed its lease,
    int64_t regained_ns;          // and when it did so first after losing touch.
    bool is_auditing;             // Its worlds may have been taken or forgotten, and some are yet to be checked.
    uint64_t warned_cause;        // The key of why it last said that it is out of touch, or 0,
    int64_t warned_ns;            // and when.
    oa_letter *waiting_questions; // Oldest first.

    OA__ARRAY(oa_member) members;
    int64_t next_probe_ns; // At a newcomer. Behind a firewall that drops them, each would hold up the questions.
    OA__ARRAY(oa_holding) holdings;
    oa__map holding_index; // From a name's key.
    uint32_t next_rechecked;
    bool expects_no_leases; // The last that it looked for was not in the bucket at all.
} oa_coordinator;

#define OA_COORDINATOR_EVENT(coordinator, ...) \
    oa_log_event_line((coordinator)->cluster->directory->settings.log_level, __VA_ARGS__)

static inline int64_t oa_coordinator_now_ns(const oa_coordinator *coordinator) {
    return coordinator->registry->now_ns(coordinator->registry);
}

// coordinator.c. `self` needs only its name and addresses.
void oa_coordinator_init(oa_coordinator *coordinator, oa_cluster *cluster, oa_registry *registry,
                         const oa_cluster_node *self);
// Does what is due, and returns how many milliseconds it may then wait for a letter.
uint32_t oa_coordinator_step(oa_coordinator *coordinator);
// Gives up its lease, and with it every world.
void oa_coordinator_release(oa_coordinator *coordinator);

// The registry's own, but a failure makes the coordinator lose touch.
bool oa_coordinator_read(oa_coordinator *coordinator, oa_bucket bucket, uint64_t key, oa_entry *entry);
// `value` may be NULL, to give the key up.
oa_write_result oa_coordinator_write(oa_coordinator *coordinator, oa_bucket bucket, uint64_t key,
                                     const ProtobufCMessage *value, uint64_t revision);
void oa_coordinator_announce(oa_coordinator *coordinator, const Overanim__V1__ClusterNews *announcement);
// NULL if the bytes are no such message. It lasts until the next call.
void *oa_coordinator_unpack(oa_coordinator *coordinator, const ProtobufCMessageDescriptor *type, oa__span bytes);

// members.c: the other nodes.
// Returns whether it is a newcomer.
bool oa_members_hear(oa_coordinator *coordinator, const oa_cluster_node *node);
void oa_members_mark_dead(oa_coordinator *coordinator, uint64_t id, const char *why);
// Forgets those that are long gone, and shows the live ones to the shards.
void oa_members_review(oa_coordinator *coordinator);
// Fills in `node` unless it is dead or there is no verdict.
oa_liveness oa_members_judge(oa_coordinator *coordinator, uint64_t id, oa_cluster_node *node);
// Whether the nodes that it knows have had their chance to reclaim their worlds, since it was last out of touch.
bool oa_members_is_settled(const oa_coordinator *coordinator);
// The live node that should have the next world, or NULL.
oa_member *oa_members_choose(oa_coordinator *coordinator);

// leases.c: the worlds.
// False if the answer has to wait for oa_members_is_settled().
bool oa_leases_answer(oa_coordinator *coordinator, const char *world, const oa_question *question, oa_answer *answer);
void oa_leases_hold(oa_coordinator *coordinator, const char *world);
void oa_leases_let_go(oa_coordinator *coordinator, const char *world);
void oa_leases_doubt_all(oa_coordinator *coordinator);
// Marks the next few for a check, so that each has one in about a minute.
void oa_leases_recheck_some(oa_coordinator *coordinator);
// Checks a few of those that need it, and returns whether more do.
bool oa_leases_check_some(oa_coordinator *coordinator);

#endif
