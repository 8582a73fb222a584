#include "cluster/leases/coordinator.h"

#include "base/name.h"
#include "maths/scalar.h"

#define HEARTBEAT_NS (500 * OA__NS_PER_MS)
#define RENEWAL_NS (900 * OA__NS_PER_MS) // So at every other heartbeat.
#define STARTING_NS (2 * OA__NS_PER_S)
#define RETRY_NS (200 * OA__NS_PER_MS)
#define WARNING_NS (5 * OA__NS_PER_S) // At the least, between the causes of one outage.

enum { IDLE_MS = 50, WAITING_QUESTIONS_MAX = 4096, ARENA_BYTES = 64 * 1024 };

static void describe_self(oa_coordinator *coordinator) {
    const oa_directory *directory = coordinator->cluster->directory;
    oa_cluster_node *node = &coordinator->self.node;
    uint64_t busy_permille = 0;
    for (uint32_t i = 0; i < node->threads; i++) {
        busy_permille += OA__MIN(oa_counter_get(&directory->counters[i].busy_permille), 1000);
    }
    node->load = (float)busy_permille / (1e3f * (float)node->threads);
    node->worlds = directory->worlds;
    node->connections = directory->connections;
    node->is_draining = directory->is_draining;
    node->is_settled = coordinator->cluster->is_in_touch && !coordinator->is_auditing;
    coordinator->self.given_worlds = 0;
}

void oa_coordinator_init(oa_coordinator *coordinator, oa_cluster *cluster, oa_registry *registry,
                         const oa_cluster_node *self) {
    static const oa_allocator heap = {0}; // Leases must be kept even when worlds have used all of their memory.
    *coordinator = (oa_coordinator){
        .cluster = cluster, .registry = registry, .allocator = &heap, .arena.limit = ARENA_BYTES, .self.node = *self};
    coordinator->started_ns = oa_coordinator_now_ns(coordinator);
    coordinator->self.node.id = cluster->id;
    coordinator->self.node.threads = cluster->directory->settings.threads;
    coordinator->self.node.worlds_max = cluster->directory->settings.limits.worlds;
    describe_self(coordinator);
    oa_members_review(coordinator);
}

static void lose_touch(oa_coordinator *coordinator, const char *why) {
    coordinator->cluster->failures++;
    coordinator->cluster->is_in_touch = coordinator->self.node.is_settled = false;
    int64_t now_ns = oa_coordinator_now_ns(coordinator);
    coordinator->heartbeat_ns = now_ns + RETRY_NS;
    uint64_t cause = oa__name_key(why);
    if (coordinator->warned_cause == 0 ||
        (cause != coordinator->warned_cause && now_ns - coordinator->warned_ns >= WARNING_NS)) {
        OA_COORDINATOR_EVENT(coordinator, OA_LOG_WARNING, OA_EVENT("nats_lost"),
                             "out of touch with NATS, so taking no new world: %s", why);
        coordinator->warned_cause = cause;
        coordinator->warned_ns = now_ns;
    }
}

bool oa_coordinator_read(oa_coordinator *coordinator, oa_bucket bucket, uint64_t key, oa_entry *entry) {
    bool is_read = coordinator->registry->read(coordinator->registry, bucket, key, entry);
    if (!is_read) {
        lose_touch(coordinator, "a lease could not be read");
    }
    return is_read;
}

oa_write_result oa_coordinator_write(oa_coordinator *coordinator, oa_bucket bucket, uint64_t key,
                                     const ProtobufCMessage *value, uint64_t revision) {
    uint8_t bytes[OA_ENTRY_BYTES_MAX];
    oa__span packed = {bytes, value != NULL ? protobuf_c_message_pack(value, bytes) : 0};
    oa_write_result result = coordinator->registry->write(coordinator->registry, bucket, key, packed, revision);
    if (result == OA_WRITE_FAILED) {
        lose_touch(coordinator, "a lease could not be written");
    }
    return result;
}

void oa_coordinator_announce(oa_coordinator *coordinator, const Overanim__V1__ClusterNews *announcement) {
    uint8_t bytes[OA_ENTRY_BYTES_MAX];
    coordinator->registry->announce(coordinator->registry,
                                    (oa__span){bytes, overanim__v1__cluster_news__pack(announcement, bytes)});
}

void *oa_coordinator_unpack(oa_coordinator *coordinator, const ProtobufCMessageDescriptor *type, oa__span bytes) {
    oa_arena_reset(&coordinator->arena);
    return oa_arena_unpack(&coordinator->arena, type, bytes.bytes, bytes.size);
}

// Whether it has missed what the others did since it last renewed its lease. The process may have stood still.
static bool has_been_away(const oa_coordinator *coordinator) {
    return !coordinator->cluster->is_in_touch ||
           oa_coordinator_now_ns(coordinator) - coordinator->renewed_ns >= OA_FROZEN_NS;
}

static void renew(oa_coordinator *coordinator) {
    const char *why = coordinator->registry->open(coordinator->registry);
    if (why != NULL) {
        lose_touch(coordinator, why);
        return;
    }
    // No world is taken from a node until its lease is gone. So if that is still there, the worlds need no check.
    oa_entry old;
    if (!oa_coordinator_read(coordinator, OA_BUCKET_NODES, coordinator->cluster->id, &old)) {
        return;
    }
    Overanim__V1__NodeStatus status = oa_status_of_node(&coordinator->self.node);
    oa_write_result result = oa_coordinator_write(coordinator, OA_BUCKET_NODES, status.id, &status.base, old.revision);
    if (old.size == 0) {
        oa_leases_doubt_all(coordinator);
    }
    if (result != OA_WRITE_DONE) {
        return;
    }
    if (has_been_away(coordinator)) {
        OA_COORDINATOR_EVENT(coordinator, OA_LOG_INFO, OA_EVENT("nats_reached"), "in touch with NATS, as node %s",
                             coordinator->self.node.name);
        coordinator->regained_ns = oa_coordinator_now_ns(coordinator);
    }
    coordinator->renewed_ns = oa_coordinator_now_ns(coordinator);
    coordinator->warned_cause = 0;
    coordinator->cluster->is_in_touch = true;
    oa_leases_recheck_some(coordinator);
}

static void announce_self(oa_coordinator *coordinator) {
    describe_self(coordinator);
    Overanim__V1__NodeStatus status = oa_status_of_node(&coordinator->self.node);
    Overanim__V1__ClusterNews announcement = OVERANIM__V1__CLUSTER_NEWS__INIT;
    announcement.kind_case = OVERANIM__V1__CLUSTER_NEWS__KIND_STATUS;
    announcement.status = &status;
    oa_coordinator_announce(coordinator, &announcement);
    oa_members_review(coordinator);
}

static void heartbeat_if_due(oa_coordinator *coordinator) {
    int64_t now_ns = oa_coordinator_now_ns(coordinator);
    if (now_ns < coordinator->heartbeat_ns &&
        coordinator->self.node.is_draining == coordinator->cluster->directory->is_draining) {
        return;
    }
    coordinator->heartbeat_ns = now_ns + HEARTBEAT_NS;
    if (!coordinator->cluster->is_in_touch || now_ns - coordinator->renewed_ns >= RENEWAL_NS) {
        renew(coordinator);
    }
    announce_self(coordinator);
}

static void pass_on_beginning(const oa_coordinator *coordinator, const char *world) {
    uint32_t shard = oa__name_is_none(world) || oa__name_fault(world) != NULL
                         ? OA__NONE
                         : oa_directory_find(coordinator->cluster->directory, world);
    if (shard != OA__NONE) {
        oa_mailbox_post(&coordinator->cluster->to_shards[shard],
                        &(oa_letter){.kind = OA_LETTER_BEGAN, .subject = world});
    }
}

static void take_announcement(oa_coordinator *coordinator, oa__span bytes) {
    const Overanim__V1__ClusterNews *announcement =
        oa_coordinator_unpack(coordinator, &overanim__v1__cluster_news__descriptor, bytes);
    oa_cluster_node node;
    switch (announcement != NULL ? announcement->kind_case : OVERANIM__V1__CLUSTER_NEWS__KIND__NOT_SET) {
    case OVERANIM__V1__CLUSTER_NEWS__KIND_STATUS:
        if (oa_node_of_status(announcement->status, &node) && oa_members_hear(coordinator, &node)) {
            announce_self(coordinator); // So that it need not wait for a heartbeat to know the cluster.
        }
        break;
    case OVERANIM__V1__CLUSTER_NEWS__KIND_NODE_LEFT:
        oa_members_mark_dead(coordinator, announcement->node_left, "it has stopped");
        break;
    case OVERANIM__V1__CLUSTER_NEWS__KIND_WORLD_BEGAN:
        pass_on_beginning(coordinator, oa_arena_text(announcement->world_began));
        break;
    default: break;
    }
}

// False if it has to wait.
static bool take_question(oa_coordinator *coordinator, const oa_letter *letter, bool may_wait) {
    const oa_question *question = (const oa_question *)letter->bytes.bytes;
    oa_answer answer = {.why = OA_OUT_OF_TOUCH};
    if (oa_coordinator_now_ns(coordinator) >= question->deadline_ns) {
        return true; // The asker has been told so, and no longer expects it to take effect.
    }
    bool is_answered = coordinator->cluster->is_in_touch
                           ? oa_leases_answer(coordinator, letter->subject, question, &answer)
                           : !coordinator->cluster->is_starting;
    if (!is_answered && may_wait) {
        return false;
    }
    oa_mailbox_post(&coordinator->cluster->to_shards[letter->shard],
                    &(oa_letter){.kind = OA_LETTER_ANSWER,
                                 .ticket = letter->ticket,
                                 .bytes = {(const uint8_t *)&answer, sizeof answer},
                                 .is_vital = true});
    return true;
}

static void read_letters(oa_coordinator *coordinator) {
    oa_letter **end = &coordinator->waiting_questions;
    while (*end != NULL) {
        end = &(*end)->next;
    }
    *end = oa_mailbox_take(&coordinator->cluster->to_coordinator, NULL);
    uint32_t waiting = 0;
    for (oa_letter **at = &coordinator->waiting_questions; *at != NULL;) {
        oa_letter *letter = *at;
        bool is_done = true;
        heartbeat_if_due(coordinator);
        switch (letter->kind) {
        case OA_LETTER_QUESTION: is_done = take_question(coordinator, letter, waiting < WAITING_QUESTIONS_MAX); break;
        case OA_LETTER_BEGAN: oa_leases_hold(coordinator, letter->subject); break;
        case OA_LETTER_ENDED: oa_leases_let_go(coordinator, letter->subject); break;
        default: take_announcement(coordinator, letter->bytes); break;
        }
        if (is_done) {
            *at = oa_letter_discard(letter);
        } else {
            at = &letter->next;
            waiting++;
        }
    }
}

uint32_t oa_coordinator_step(oa_coordinator *coordinator) {
    oa_cluster *cluster = coordinator->cluster;
    heartbeat_if_due(coordinator);
    if (cluster->is_in_touch || oa_coordinator_now_ns(coordinator) - coordinator->started_ns >= STARTING_NS) {
        cluster->is_starting = false;
    }
    read_letters(coordinator);
    bool has_more = oa_leases_check_some(coordinator);
    if (cluster->is_in_touch && coordinator->is_auditing && !has_more) {
        coordinator->is_auditing = false;
        announce_self(coordinator);
    }
    if (cluster->is_in_touch && !coordinator->is_auditing) {
        cluster->renewed_ns = coordinator->renewed_ns;
    }
    cluster->leases = coordinator->holdings.count;
    return has_more && cluster->is_in_touch ? 0 : IDLE_MS;
}

void oa_coordinator_release(oa_coordinator *coordinator) {
    if (coordinator->cluster->is_in_touch) {
        Overanim__V1__ClusterNews announcement = OVERANIM__V1__CLUSTER_NEWS__INIT;
        announcement.kind_case = OVERANIM__V1__CLUSTER_NEWS__KIND_NODE_LEFT;
        announcement.node_left = coordinator->cluster->id;
        oa_coordinator_announce(coordinator, &announcement);
        oa_coordinator_write(coordinator, OA_BUCKET_NODES, coordinator->cluster->id, NULL, OA_ANY_REVISION);
    }
    while (coordinator->waiting_questions != NULL) {
        coordinator->waiting_questions = oa_letter_discard(coordinator->waiting_questions);
    }
    OA__RELEASE(coordinator->allocator, coordinator->members);
    OA__RELEASE(coordinator->allocator, coordinator->holdings);
    oa__map_release(&coordinator->holding_index, coordinator->allocator);
    oa_arena_release(&coordinator->arena);
}
