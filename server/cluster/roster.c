// The other nodes: who they are, whether they live, and which should have the next world.
#include "cluster/keeper.h"
#include "maths/scalar.h"

// A node is listed, and may be given worlds, for so long after it was heard.
#define LISTED_NS (3 * OA__NS_PER_S)
// After NATS is back: for the nodes that it does not know to speak up, and for those that it does to reconnect.
#define INTRODUCTIONS_NS (100 * OA__NS_PER_MS)
#define RETURN_NS (5 * OA__NS_PER_S)
// How long a verdict stands, so that a burst of questions costs one probe. A probe that gets no reply is slow.
#define VERDICT_NS (100 * OA__NS_PER_MS)
#define SLOW_VERDICT_NS (750 * OA__NS_PER_MS)

#define EACH_MEMBER(member, keeper) \
    for (oa_member * (member) = (keeper)->members.items, \
                     *end = (keeper)->members.count > 0 ? (member) + (keeper)->members.count : (member); \
         (member) != end; (member)++)

static int64_t lease_ns(const oa_keeper *keeper) {
    return keeper->cluster->directory->settings.cluster.lease_ms * OA__NS_PER_MS;
}

static oa_member *find(const oa_keeper *keeper, uint64_t id) {
    EACH_MEMBER(member, keeper) {
        if (member->node.id == id) {
            return member;
        }
    }
    return NULL;
}

// NULL if there are too many.
static oa_member *meet(oa_keeper *keeper, const oa_cluster_node *node) {
    oa_member *member = find(keeper, node->id);
    if (member == NULL && keeper->members.count + 1 < OA_NODES_MAX &&
        OA__PUSH(keeper->allocator, keeper->members, (oa_member){.node = *node, .met_ns = oa_keeper_now_ns(keeper)})) {
        member = &keeper->members.items[keeper->members.count - 1];
    }
    return member;
}

static bool is_live(const oa_member *member, int64_t now_ns) {
    return member->verdict != OA_NODE_DEAD && member->heard_ns != 0 && now_ns - member->heard_ns < LISTED_NS;
}

bool oa_roster_hear(oa_keeper *keeper, const oa_cluster_node *node) {
    oa_member *member = node->id != keeper->cluster->id ? meet(keeper, node) : NULL;
    if (member == NULL) {
        return false;
    }
    bool is_changed = member->node.is_draining != node->is_draining || member->node.is_settled != node->is_settled;
    member->node = *node;
    member->heard_ns = oa_keeper_now_ns(keeper);
    member->given_worlds = 0;
    member->verdict = member->verdict == OA_NODE_ANSWERS ? OA_NODE_ANSWERS : OA_NODE_UNKNOWN;
    if (!member->has_been_knocked && member->heard_ns >= keeper->next_knock_ns) {
        oa_probe_result result = keeper->registry->knock(keeper->registry, node);
        member->has_been_knocked = true;
        member->was_reachable = result == OA_PROBE_ANSWERED || result == OA_PROBE_ONLY_CONNECTED;
        bool was_slow = result == OA_PROBE_SILENT || result == OA_PROBE_ONLY_CONNECTED;
        keeper->next_knock_ns = was_slow ? member->heard_ns + LISTED_NS : 0;
    }
    if (is_changed && member->is_listed) {
        oa_roster_review(keeper);
    }
    return !member->is_listed;
}

void oa_roster_bury(oa_keeper *keeper, uint64_t id, const char *why) {
    oa_member *member = find(keeper, id);
    if (member != NULL && member->verdict != OA_NODE_DEAD) {
        OA_KEEPER_EVENT(keeper, OA_LOG_INFO, OA_EVENT("node_gone", .address = member->node.address),
                        "node %s is gone: %s", member->node.name, why);
        member->verdict = OA_NODE_DEAD;
        member->verdict_until_ns = INT64_MAX; // Or until it is heard.
        member->is_listed = false;
        oa_roster_review(keeper);
    }
}

void oa_roster_review(oa_keeper *keeper) {
    oa_cluster *cluster = keeper->cluster;
    int64_t now_ns = oa_keeper_now_ns(keeper);
    for (uint32_t i = keeper->members.count; i-- > 0;) {
        oa_member *member = &keeper->members.items[i];
        if (is_live(member, now_ns) != member->is_listed) {
            member->is_listed = !member->is_listed;
            OA_KEEPER_EVENT(keeper, OA_LOG_INFO,
                            OA_EVENT(member->is_listed ? "node_heard" : "node_silent", .address = member->node.address),
                            "node %s, at %s, is %s", member->node.name, member->node.address,
                            member->is_listed ? "in the cluster" : "silent");
        }
        int64_t since_ns = OA__MAX(OA__MAX(member->heard_ns, member->met_ns), keeper->regained_ns);
        if (cluster->is_in_touch && now_ns - since_ns > 2 * lease_ns(keeper)) {
            *member = keeper->members.items[--keeper->members.count];
        }
    }
    pthread_mutex_lock(&cluster->lock);
    cluster->nodes[0] = keeper->self.node;
    cluster->node_count = 1;
    EACH_MEMBER(member, keeper) {
        if (member->is_listed) {
            cluster->nodes[cluster->node_count++] = member->node;
        }
    }
    pthread_mutex_unlock(&cluster->lock);
}

static bool succeeds(const oa_member *heir, const oa_member *member) {
    return heir != member &&
           (strcmp(heir->node.address, member->node.address) == 0 || strcmp(heir->node.name, member->node.name) == 0);
}

static bool has_heir(const oa_keeper *keeper, const oa_member *member) {
    bool is_found = succeeds(&keeper->self, member);
    EACH_MEMBER(other, keeper) {
        is_found |= other->is_listed && other->heard_ns > member->heard_ns && succeeds(other, member);
    }
    return is_found;
}

// Why a node that did not answer a ping is dead, or NULL if it may be serving, and only reconnecting or cut off.
static const char *cause_of_death(oa_keeper *keeper, const oa_member *member, oa_probe_result ping) {
    bool is_disconnected = ping == OA_PROBE_NOBODY_THERE;
    bool is_long_silent = oa_keeper_now_ns(keeper) - OA__MAX(member->heard_ns, keeper->regained_ns) >= OA_FROZEN_NS;
    if (is_disconnected && has_heir(keeper, member)) {
        return "it has been started again";
    }
    // An address that never took a connection from here may be refusing for a firewall's reasons.
    if (!member->was_reachable || !(is_disconnected || is_long_silent)) {
        return NULL;
    }
    oa_probe_result knock = keeper->registry->knock(keeper->registry, &member->node);
    return is_disconnected && knock == OA_PROBE_NOBODY_THERE    ? "its address refuses connections"
           : is_long_silent && knock == OA_PROBE_ONLY_CONNECTED ? "its process has stood still for 4 s"
                                                                : NULL;
}

static oa_liveness examine(oa_keeper *keeper, uint64_t id, oa_probe_result ping) {
    if (ping == OA_PROBE_ANSWERED && find(keeper, id) != NULL) {
        return OA_NODE_ANSWERS;
    }
    oa_entry lease;
    if (!oa_keeper_read(keeper, OA_BUCKET_NODES, id, &lease)) {
        return OA_NODE_UNKNOWN;
    }
    if (lease.size == 0) {
        if (ping == OA_PROBE_ANSWERED) {
            return OA_NODE_UNKNOWN;
        }
        if (oa_roster_is_settled(keeper)) { // Until then, it may have been unable to renew it as this node was.
            oa_roster_bury(keeper, id, "its lease has run out");
        }
        return OA_NODE_DEAD;
    }
    oa_cluster_node node;
    const Overanim__V1__NodeStatus *status =
        oa_keeper_unpack(keeper, &overanim__v1__node_status__descriptor, (oa__span){lease.bytes, lease.size});
    const oa_member *member = oa_node_of_status(status, &node) && node.id == id ? meet(keeper, &node) : NULL;
    if (member == NULL) {
        return OA_NODE_UNKNOWN;
    }
    const char *cause = ping != OA_PROBE_ANSWERED ? cause_of_death(keeper, member, ping) : NULL;
    if (cause == NULL) {
        return ping == OA_PROBE_ANSWERED ? OA_NODE_ANSWERS : OA_NODE_LEASED;
    }
    // Its lease goes first: that tells the nodes that cannot see for themselves, and the node itself if this is wrong.
    if (oa_keeper_write(keeper, OA_BUCKET_NODES, id, NULL, lease.revision) == OA_WRITE_DONE ||
        (keeper->cluster->is_in_touch && oa_keeper_read(keeper, OA_BUCKET_NODES, id, &lease) && lease.size == 0)) {
        oa_roster_bury(keeper, id, cause);
        return OA_NODE_DEAD;
    }
    return OA_NODE_UNKNOWN;
}

oa_liveness oa_roster_judge(oa_keeper *keeper, uint64_t id, oa_cluster_node *node) {
    if (id == keeper->cluster->id) {
        *node = keeper->self.node;
        return OA_NODE_ANSWERS;
    }
    oa_member *member = find(keeper, id);
    if (member == NULL || member->verdict == OA_NODE_UNKNOWN || oa_keeper_now_ns(keeper) >= member->verdict_until_ns) {
        oa_probe_result ping = keeper->registry->ping(keeper->registry, id);
        oa_liveness verdict = examine(keeper, id, ping);
        member = find(keeper, id);
        if (member == NULL || verdict == OA_NODE_DEAD) {
            return verdict;
        }
        member->verdict = verdict;
        member->verdict_until_ns = oa_keeper_now_ns(keeper) + (ping == OA_PROBE_SILENT ? SLOW_VERDICT_NS : VERDICT_NS);
    }
    *node = member->node;
    return member->verdict;
}

bool oa_roster_is_settled(const oa_keeper *keeper) {
    int64_t waited_ns = oa_keeper_now_ns(keeper) - keeper->regained_ns;
    bool is_settled = !keeper->is_auditing && waited_ns >= INTRODUCTIONS_NS;
    EACH_MEMBER(member, keeper) {
        bool is_back = member->heard_ns >= keeper->regained_ns;
        is_settled &= member->verdict == OA_NODE_DEAD || member->heard_ns == 0 ||
                      (is_back ? member->node.is_settled || waited_ns >= lease_ns(keeper) : waited_ns >= RETURN_NS);
    }
    return is_settled;
}

static bool has_room(const oa_member *member) {
    return oa_cluster_node_has_room(&member->node) &&
           member->given_worlds < member->node.worlds_max - member->node.worlds;
}

static float burden_of(const oa_member *member) {
    return oa_cluster_node_burden(&member->node, member->given_worlds);
}

// A node that has just been found silent is passed over.
static oa_member *least_loaded(oa_keeper *keeper) {
    int64_t now_ns = oa_keeper_now_ns(keeper);
    oa_member *best = has_room(&keeper->self) ? &keeper->self : NULL;
    EACH_MEMBER(member, keeper) {
        bool is_doubted = member->verdict != OA_NODE_ANSWERS && now_ns < member->verdict_until_ns;
        if (is_live(member, now_ns) && !is_doubted && has_room(member) &&
            (best == NULL || burden_of(member) < burden_of(best))) {
            best = member;
        }
    }
    return best;
}

oa_member *oa_roster_choose(oa_keeper *keeper) {
    for (uint32_t tries = keeper->members.count + 1; tries > 0 && keeper->cluster->is_in_touch; tries--) {
        oa_member *best = least_loaded(keeper);
        if (best == NULL || best == &keeper->self) {
            return best;
        }
        uint64_t id = best->node.id;
        oa_cluster_node node;
        if (oa_roster_judge(keeper, id, &node) == OA_NODE_ANSWERS) {
            return find(keeper, id);
        }
    }
    return NULL;
}
