// The other nodes: who they are, whether they live, and which should have the next world.
#include "cluster/leases/coordinator.h"
#include "maths/scalar.h"

// A node is listed, and may be given worlds, for so long after it was heard.
#define LISTED_NS (3 * OA__NS_PER_S)
// After NATS is back: for the nodes that it does not know to speak up, and for those that it does to reconnect.
#define INTRODUCTIONS_NS (100 * OA__NS_PER_MS)
#define RETURN_NS (5 * OA__NS_PER_S)
// How long a verdict stands, so that a burst of questions costs one probe. A probe that gets no reply is slow.
#define VERDICT_NS (100 * OA__NS_PER_MS)
#define SLOW_VERDICT_NS (750 * OA__NS_PER_MS)

#define EACH_MEMBER(member, coordinator) \
    for (oad_member * (member) = (coordinator)->members.items, \
                      *end = (coordinator)->members.count > 0 ? (member) + (coordinator)->members.count : (member); \
         (member) != end; (member)++)

static int64_t lease_ns(const oad_coordinator *coordinator) {
    return coordinator->cluster->directory->settings.cluster.lease_ms * OA__NS_PER_MS;
}

static oad_member *find(const oad_coordinator *coordinator, uint64_t id) {
    EACH_MEMBER(member, coordinator) {
        if (member->node.id == id) {
            return member;
        }
    }
    return NULL;
}

// NULL if there are too many.
static oad_member *meet(oad_coordinator *coordinator, const oad_cluster_node *node) {
    oad_member *member = find(coordinator, node->id);
    if (member == NULL && coordinator->members.count + 1 < OAD_NODES_MAX &&
        OA__PUSH(coordinator->allocator, coordinator->members,
                 (oad_member){.node = *node, .met_ns = oad_coordinator_now_ns(coordinator)})) {
        member = &coordinator->members.items[coordinator->members.count - 1];
    }
    return member;
}

static bool is_live(const oad_member *member, int64_t now_ns) {
    return member->verdict != OAD_NODE_DEAD && member->heard_ns != 0 && now_ns - member->heard_ns < LISTED_NS;
}

bool oad_members_hear(oad_coordinator *coordinator, const oad_cluster_node *node) {
    oad_member *member = node->id != coordinator->cluster->id ? meet(coordinator, node) : NULL;
    if (member == NULL) {
        return false;
    }
    bool is_changed = member->node.is_draining != node->is_draining || member->node.is_settled != node->is_settled;
    member->node = *node;
    member->heard_ns = oad_coordinator_now_ns(coordinator);
    member->given_worlds = 0;
    member->verdict = member->verdict == OAD_NODE_ANSWERS ? OAD_NODE_ANSWERS : OAD_NODE_UNKNOWN;
    if (!member->has_been_probed && member->heard_ns >= coordinator->next_probe_ns) {
        oad_probe_result result = coordinator->registry->probe_address(coordinator->registry, node);
        member->has_been_probed = true;
        member->was_reachable = result == OAD_PROBE_ANSWERED || result == OAD_PROBE_ONLY_CONNECTED;
        bool was_slow = result == OAD_PROBE_SILENT || result == OAD_PROBE_ONLY_CONNECTED;
        coordinator->next_probe_ns = was_slow ? member->heard_ns + LISTED_NS : 0;
    }
    if (is_changed && member->is_listed) {
        oad_members_review(coordinator);
    }
    return !member->is_listed;
}

void oad_members_mark_dead(oad_coordinator *coordinator, uint64_t id, const char *why) {
    oad_member *member = find(coordinator, id);
    if (member != NULL && member->verdict != OAD_NODE_DEAD) {
        OAD_COORDINATOR_EVENT(coordinator, OAD_LOG_INFO, OAD_EVENT("node_gone", .address = member->node.address),
                              "node %s is gone: %s", member->node.name, why);
        member->verdict = OAD_NODE_DEAD;
        member->verdict_until_ns = INT64_MAX; // Or until it is heard.
        member->is_listed = false;
        oad_members_review(coordinator);
    }
}

void oad_members_review(oad_coordinator *coordinator) {
    oad_cluster *cluster = coordinator->cluster;
    int64_t now_ns = oad_coordinator_now_ns(coordinator);
    for (uint32_t i = coordinator->members.count; i-- > 0;) {
        oad_member *member = &coordinator->members.items[i];
        if (is_live(member, now_ns) != member->is_listed) {
            member->is_listed = !member->is_listed;
            OAD_COORDINATOR_EVENT(
                coordinator, OAD_LOG_INFO,
                OAD_EVENT(member->is_listed ? "node_heard" : "node_silent", .address = member->node.address),
                "node %s, at %s, is %s", member->node.name, member->node.address,
                member->is_listed ? "in the cluster" : "silent");
        }
        int64_t since_ns = OA__MAX(OA__MAX(member->heard_ns, member->met_ns), coordinator->regained_ns);
        if (cluster->is_in_touch && now_ns - since_ns > 2 * lease_ns(coordinator)) {
            *member = coordinator->members.items[--coordinator->members.count];
        }
    }
    pthread_mutex_lock(&cluster->lock);
    cluster->nodes[0] = coordinator->self.node;
    uint32_t count = 1;
    EACH_MEMBER(member, coordinator) {
        if (member->is_listed) {
            cluster->nodes[count++] = member->node;
        }
    }
    cluster->node_count = count;
    pthread_mutex_unlock(&cluster->lock);
}

static bool succeeds(const oad_member *successor, const oad_member *member) {
    return successor != member && (strcmp(successor->node.address, member->node.address) == 0 ||
                                   strcmp(successor->node.name, member->node.name) == 0);
}

static bool has_successor(const oad_coordinator *coordinator, const oad_member *member) {
    bool is_found = succeeds(&coordinator->self, member);
    EACH_MEMBER(other, coordinator) {
        is_found |= other->is_listed && other->heard_ns > member->heard_ns && succeeds(other, member);
    }
    return is_found;
}

// Why a node that did not answer a ping is dead, or NULL if it may be serving, and only reconnecting or cut off.
static const char *cause_of_death(oad_coordinator *coordinator, const oad_member *member, oad_probe_result ping) {
    bool is_disconnected = ping == OAD_PROBE_NOBODY_THERE;
    bool is_long_silent =
        oad_coordinator_now_ns(coordinator) - OA__MAX(member->heard_ns, coordinator->regained_ns) >= OAD_FROZEN_NS;
    if (is_disconnected && has_successor(coordinator, member)) {
        return "it has been started again";
    }
    // An address that never took a connection from here may be refusing for a firewall's reasons.
    if (!member->was_reachable || !(is_disconnected || is_long_silent)) {
        return NULL;
    }
    oad_probe_result probe = coordinator->registry->probe_address(coordinator->registry, &member->node);
    return is_disconnected && probe == OAD_PROBE_NOBODY_THERE    ? "its address refuses connections"
           : is_long_silent && probe == OAD_PROBE_ONLY_CONNECTED ? "its process has stood still for 4 s"
                                                                 : NULL;
}

static oad_liveness examine(oad_coordinator *coordinator, uint64_t id, oad_probe_result ping) {
    if (ping == OAD_PROBE_ANSWERED && find(coordinator, id) != NULL) {
        return OAD_NODE_ANSWERS;
    }
    oad_entry lease;
    if (!oad_coordinator_read(coordinator, OAD_BUCKET_NODES, id, &lease)) {
        return OAD_NODE_UNKNOWN;
    }
    if (lease.size == 0) {
        if (ping == OAD_PROBE_ANSWERED) {
            return OAD_NODE_UNKNOWN;
        }
        if (oad_members_is_settled(coordinator)) { // Until then, it may have been unable to renew it as this node was.
            oad_members_mark_dead(coordinator, id, "its lease has run out");
        }
        return OAD_NODE_DEAD;
    }
    oad_cluster_node node;
    const Overanim__V1__NodeStatus *status = oad_coordinator_unpack(coordinator, &overanim__v1__node_status__descriptor,
                                                                    (oa__span){lease.bytes, lease.size});
    const oad_member *member = oad_node_of_status(status, &node) && node.id == id ? meet(coordinator, &node) : NULL;
    if (member == NULL) {
        return OAD_NODE_UNKNOWN;
    }
    const char *cause = ping != OAD_PROBE_ANSWERED ? cause_of_death(coordinator, member, ping) : NULL;
    if (cause == NULL) {
        return ping == OAD_PROBE_ANSWERED ? OAD_NODE_ANSWERS : OAD_NODE_LEASED;
    }
    // Its lease goes first: that tells the nodes that cannot see for themselves, and the node itself if this is wrong.
    if (oad_coordinator_write(coordinator, OAD_BUCKET_NODES, id, NULL, lease.revision) == OAD_WRITE_DONE ||
        (coordinator->cluster->is_in_touch && oad_coordinator_read(coordinator, OAD_BUCKET_NODES, id, &lease) &&
         lease.size == 0)) {
        oad_members_mark_dead(coordinator, id, cause);
        return OAD_NODE_DEAD;
    }
    return OAD_NODE_UNKNOWN;
}

oad_liveness oad_members_judge(oad_coordinator *coordinator, uint64_t id, oad_cluster_node *node) {
    if (id == coordinator->cluster->id) {
        *node = coordinator->self.node;
        return OAD_NODE_ANSWERS;
    }
    oad_member *member = find(coordinator, id);
    if (member == NULL || member->verdict == OAD_NODE_UNKNOWN ||
        oad_coordinator_now_ns(coordinator) >= member->verdict_until_ns) {
        oad_probe_result ping = coordinator->registry->ping(coordinator->registry, id);
        oad_liveness verdict = examine(coordinator, id, ping);
        member = find(coordinator, id);
        if (member == NULL || verdict == OAD_NODE_DEAD) {
            return verdict;
        }
        member->verdict = verdict;
        member->verdict_until_ns =
            oad_coordinator_now_ns(coordinator) + (ping == OAD_PROBE_SILENT ? SLOW_VERDICT_NS : VERDICT_NS);
    }
    *node = member->node;
    return member->verdict;
}

bool oad_members_is_settled(const oad_coordinator *coordinator) {
    int64_t waited_ns = oad_coordinator_now_ns(coordinator) - coordinator->regained_ns;
    bool is_settled = !coordinator->is_auditing && waited_ns >= INTRODUCTIONS_NS;
    EACH_MEMBER(member, coordinator) {
        bool is_back = member->heard_ns >= coordinator->regained_ns;
        is_settled &=
            member->verdict == OAD_NODE_DEAD || member->heard_ns == 0 ||
            (is_back ? member->node.is_settled || waited_ns >= lease_ns(coordinator) : waited_ns >= RETURN_NS);
    }
    return is_settled;
}

static bool has_room(const oad_member *member) {
    return oad_cluster_node_has_room(&member->node) &&
           member->given_worlds < member->node.worlds_max - member->node.worlds;
}

static float cost_of(const oad_member *member) {
    return oad_cluster_node_cost(&member->node, member->given_worlds);
}

// A node that has just been found silent is passed over.
static oad_member *least_loaded(oad_coordinator *coordinator) {
    int64_t now_ns = oad_coordinator_now_ns(coordinator);
    oad_member *best = has_room(&coordinator->self) ? &coordinator->self : NULL;
    EACH_MEMBER(member, coordinator) {
        bool is_doubted = member->verdict != OAD_NODE_ANSWERS && now_ns < member->verdict_until_ns;
        if (is_live(member, now_ns) && !is_doubted && has_room(member) &&
            (best == NULL || cost_of(member) < cost_of(best))) {
            best = member;
        }
    }
    return best;
}

oad_member *oad_members_choose(oad_coordinator *coordinator) {
    for (uint32_t tries = coordinator->members.count + 1; tries > 0 && coordinator->cluster->is_in_touch; tries--) {
        oad_member *best = least_loaded(coordinator);
        if (best == NULL || best == &coordinator->self) {
            return best;
        }
        uint64_t id = best->node.id;
        oad_cluster_node node;
        if (oad_members_judge(coordinator, id, &node) == OAD_NODE_ANSWERS) {
            return find(coordinator, id);
        }
    }
    return NULL;
}
