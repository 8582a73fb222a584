// The keeper renews this node's lease, keeps those of its worlds, follows the other nodes, and answers the shards'
// questions. It has a thread to itself, because its registry blocks.
#ifndef OA_CLUSTER_KEEPER_H
#define OA_CLUSTER_KEEPER_H

#include "cluster/ownership.h"
#include "cluster/registry.h"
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
    bool has_been_knocked, was_reachable; // From here, at its clients' address.
    oa_liveness verdict;
    int64_t verdict_until_ns;
} oa_member;

// A world that runs here, or whose lease has yet to be given up.
typedef struct oa_holding {
    char world[OA_NAME_MAX + 1];
    int64_t written_ns;
    bool needs_check, has_ended;
} oa_holding;

typedef struct oa_keeper {
    oa_cluster *cluster;
    oa_registry *registry;
    const oa_allocator *allocator;
    oa_arena arena; // Holds one message at a time.
    oa_member self;
    int64_t started_ns;
    int64_t beat_ns;              // When it next describes itself.
    int64_t renewed_ns;           // When it last renewed its lease,
    int64_t regained_ns;          // and when it did so first after losing touch.
    bool is_auditing;             // Its worlds may have been taken or forgotten, and some are yet to be checked.
    uint64_t warned_cause;        // The key of why it last said that it is out of touch, or 0,
    int64_t warned_ns;            // and when.
    oa_letter *waiting_questions; // Oldest first.

    OA__ARRAY(oa_member) members;
    int64_t next_knock_ns; // At a newcomer. Behind a firewall that drops them, each would hold up the questions.
    OA__ARRAY(oa_holding) holdings;
    oa__map holding_index; // From a name's key.
    uint32_t next_patrolled;
    bool expects_no_leases; // The last that it looked for was not in the bucket at all.
} oa_keeper;

#define OA_KEEPER_EVENT(keeper, ...) oa_log_event_line((keeper)->cluster->directory->settings.log_level, __VA_ARGS__)

static inline int64_t oa_keeper_now_ns(const oa_keeper *keeper) {
    return keeper->registry->now_ns(keeper->registry);
}

// keeper.c. `self` needs only its name and addresses.
void oa_keeper_init(oa_keeper *keeper, oa_cluster *cluster, oa_registry *registry, const oa_cluster_node *self);
// Does what is due, and returns how many milliseconds it may then wait for a letter.
uint32_t oa_keeper_step(oa_keeper *keeper);
// Gives up its lease, and with it every world.
void oa_keeper_release(oa_keeper *keeper);

// The registry's own, but a failure makes the keeper lose touch.
bool oa_keeper_read(oa_keeper *keeper, oa_bucket bucket, uint64_t key, oa_entry *entry);
// `value` may be NULL, to give the key up.
oa_write_result oa_keeper_write(oa_keeper *keeper, oa_bucket bucket, uint64_t key, const ProtobufCMessage *value,
                                uint64_t revision);
void oa_keeper_announce(oa_keeper *keeper, const Overanim__V1__ClusterNews *news);
// NULL if the bytes are no such message. It lasts until the next call.
void *oa_keeper_unpack(oa_keeper *keeper, const ProtobufCMessageDescriptor *type, oa__span bytes);

// roster.c: the other nodes.
// Returns whether it is a newcomer.
bool oa_roster_hear(oa_keeper *keeper, const oa_cluster_node *node);
void oa_roster_bury(oa_keeper *keeper, uint64_t id, const char *why);
// Forgets those that are long gone, and shows the live ones to the shards.
void oa_roster_review(oa_keeper *keeper);
// Fills in `node` unless it is dead or there is no verdict.
oa_liveness oa_roster_judge(oa_keeper *keeper, uint64_t id, oa_cluster_node *node);
// Whether the nodes that it knows have had their chance to reclaim their worlds, since it was last out of touch.
bool oa_roster_is_settled(const oa_keeper *keeper);
// The live node that should have the next world, or NULL.
oa_member *oa_roster_choose(oa_keeper *keeper);

// leases.c: the worlds.
// False if the answer has to wait for oa_roster_is_settled().
bool oa_leases_answer(oa_keeper *keeper, const char *world, const oa_question *question, oa_answer *answer);
void oa_leases_hold(oa_keeper *keeper, const char *world);
void oa_leases_let_go(oa_keeper *keeper, const char *world);
void oa_leases_doubt_all(oa_keeper *keeper);
// Marks the next few for a check, so that each has one in about a minute.
void oa_leases_patrol(oa_keeper *keeper);
// Checks a few of those that need it, and returns whether more do.
bool oa_leases_check_some(oa_keeper *keeper);

#endif
