#include "cluster/keeper.h"

#include "base/name.h"
#include "maths/scalar.h"

#define BEAT_NS (500 * OA__NS_PER_MS)
#define RENEWAL_NS (900 * OA__NS_PER_MS) // So at every other beat.
#define STARTING_NS (2 * OA__NS_PER_S)
#define RETRY_NS (200 * OA__NS_PER_MS)
#define WARNING_NS (5 * OA__NS_PER_S) // At the least, between the causes of one outage.

enum { IDLE_MS = 50, WAITING_QUESTIONS_MAX = 4096, ARENA_BYTES = 64 * 1024 };

static void describe_self(oa_keeper *keeper) {
    const oa_directory *directory = keeper->cluster->directory;
    oa_cluster_node *node = &keeper->self.node;
    uint64_t busy_permille = 0;
    for (uint32_t i = 0; i < node->threads; i++) {
        busy_permille += OA__MIN(oa_counter_get(&directory->counters[i].busy_permille), 1000);
    }
    node->load = (float)busy_permille / (1e3f * (float)node->threads);
    node->worlds = directory->worlds;
    node->connections = directory->connections;
    node->is_draining = directory->is_draining;
    node->is_settled = keeper->cluster->is_in_touch && !keeper->is_auditing;
    keeper->self.given_worlds = 0;
}

void oa_keeper_init(oa_keeper *keeper, oa_cluster *cluster, oa_registry *registry, const oa_cluster_node *self) {
    static const oa_allocator heap = {0}; // Leases must be kept even when worlds have used all of their memory.
    *keeper = (oa_keeper){
        .cluster = cluster, .registry = registry, .allocator = &heap, .arena.limit = ARENA_BYTES, .self.node = *self};
    keeper->started_ns = oa_keeper_now_ns(keeper);
    keeper->self.node.id = cluster->id;
    keeper->self.node.threads = cluster->directory->settings.threads;
    keeper->self.node.worlds_max = cluster->directory->settings.limits.worlds;
    describe_self(keeper);
    oa_roster_review(keeper);
}

static void lose_touch(oa_keeper *keeper, const char *why) {
    oa_counter_add(&keeper->cluster->failures, 1);
    keeper->cluster->is_in_touch = keeper->self.node.is_settled = false;
    int64_t now_ns = oa_keeper_now_ns(keeper);
    keeper->beat_ns = now_ns + RETRY_NS;
    uint64_t cause = oa__name_key(why);
    if (keeper->warned_cause == 0 || (cause != keeper->warned_cause && now_ns - keeper->warned_ns >= WARNING_NS)) {
        OA_KEEPER_EVENT(keeper, OA_LOG_WARNING, OA_EVENT("nats_lost"),
                        "out of touch with NATS, so taking no new world: %s", why);
        keeper->warned_cause = cause;
        keeper->warned_ns = now_ns;
    }
}

bool oa_keeper_read(oa_keeper *keeper, oa_bucket bucket, uint64_t key, oa_entry *entry) {
    bool is_read = keeper->registry->read(keeper->registry, bucket, key, entry);
    if (!is_read) {
        lose_touch(keeper, "a lease could not be read");
    }
    return is_read;
}

oa_write_result oa_keeper_write(oa_keeper *keeper, oa_bucket bucket, uint64_t key, const ProtobufCMessage *value,
                                uint64_t revision) {
    uint8_t bytes[OA_ENTRY_BYTES_MAX];
    oa__span packed = {bytes, value != NULL ? protobuf_c_message_pack(value, bytes) : 0};
    oa_write_result result = keeper->registry->write(keeper->registry, bucket, key, packed, revision);
    if (result == OA_WRITE_FAILED) {
        lose_touch(keeper, "a lease could not be written");
    }
    return result;
}

void oa_keeper_announce(oa_keeper *keeper, const Overanim__V1__ClusterNews *news) {
    uint8_t bytes[OA_ENTRY_BYTES_MAX];
    keeper->registry->announce(keeper->registry, (oa__span){bytes, overanim__v1__cluster_news__pack(news, bytes)});
}

void *oa_keeper_unpack(oa_keeper *keeper, const ProtobufCMessageDescriptor *type, oa__span bytes) {
    oa_arena_reset(&keeper->arena);
    return oa_arena_unpack(&keeper->arena, type, bytes.bytes, bytes.size);
}

// Whether it has missed what the others did since it last renewed its lease. The process may have stood still.
static bool has_been_away(const oa_keeper *keeper) {
    return !keeper->cluster->is_in_touch || oa_keeper_now_ns(keeper) - keeper->renewed_ns >= OA_FROZEN_NS;
}

static void renew(oa_keeper *keeper) {
    const char *why = keeper->registry->open(keeper->registry);
    if (why != NULL) {
        lose_touch(keeper, why);
        return;
    }
    // No world is taken from a node until its lease is gone. So if that is still there, the worlds need no check.
    oa_entry old;
    if (!oa_keeper_read(keeper, OA_BUCKET_NODES, keeper->cluster->id, &old)) {
        return;
    }
    Overanim__V1__NodeStatus status = oa_status_of_node(&keeper->self.node);
    oa_write_result result = oa_keeper_write(keeper, OA_BUCKET_NODES, status.id, &status.base, old.revision);
    if (old.size == 0) {
        oa_leases_doubt_all(keeper);
    }
    if (result != OA_WRITE_DONE) {
        return;
    }
    if (has_been_away(keeper)) {
        OA_KEEPER_EVENT(keeper, OA_LOG_INFO, OA_EVENT("nats_reached"), "in touch with NATS, as node %s",
                        keeper->self.node.name);
        keeper->regained_ns = oa_keeper_now_ns(keeper);
    }
    keeper->renewed_ns = oa_keeper_now_ns(keeper);
    keeper->warned_cause = 0;
    keeper->cluster->is_in_touch = true;
    oa_leases_patrol(keeper);
}

static void announce_self(oa_keeper *keeper) {
    describe_self(keeper);
    Overanim__V1__NodeStatus status = oa_status_of_node(&keeper->self.node);
    Overanim__V1__ClusterNews news = OVERANIM__V1__CLUSTER_NEWS__INIT;
    news.kind_case = OVERANIM__V1__CLUSTER_NEWS__KIND_STATUS;
    news.status = &status;
    oa_keeper_announce(keeper, &news);
    oa_roster_review(keeper);
}

static void beat_if_due(oa_keeper *keeper) {
    int64_t now_ns = oa_keeper_now_ns(keeper);
    if (now_ns < keeper->beat_ns && keeper->self.node.is_draining == keeper->cluster->directory->is_draining) {
        return;
    }
    keeper->beat_ns = now_ns + BEAT_NS;
    if (!keeper->cluster->is_in_touch || now_ns - keeper->renewed_ns >= RENEWAL_NS) {
        renew(keeper);
    }
    announce_self(keeper);
}

static void pass_on_beginning(const oa_keeper *keeper, const char *world) {
    uint32_t shard = oa__name_is_none(world) || oa__name_fault(world) != NULL
                         ? OA__NONE
                         : oa_directory_find(keeper->cluster->directory, world);
    if (shard != OA__NONE) {
        oa_mailbox_post(&keeper->cluster->to_shards[shard], &(oa_letter){.kind = OA_LETTER_BEGAN, .subject = world});
    }
}

static void take_news(oa_keeper *keeper, oa__span bytes) {
    const Overanim__V1__ClusterNews *news = oa_keeper_unpack(keeper, &overanim__v1__cluster_news__descriptor, bytes);
    oa_cluster_node node;
    switch (news != NULL ? news->kind_case : OVERANIM__V1__CLUSTER_NEWS__KIND__NOT_SET) {
    case OVERANIM__V1__CLUSTER_NEWS__KIND_STATUS:
        if (oa_node_of_status(news->status, &node) && oa_roster_hear(keeper, &node)) {
            announce_self(keeper); // So that it need not wait for a beat to know the cluster.
        }
        break;
    case OVERANIM__V1__CLUSTER_NEWS__KIND_NODE_LEFT: oa_roster_bury(keeper, news->node_left, "it has stopped"); break;
    case OVERANIM__V1__CLUSTER_NEWS__KIND_WORLD_BEGAN:
        pass_on_beginning(keeper, oa_arena_text(news->world_began));
        break;
    default: break;
    }
}

// False if it has to wait.
static bool take_question(oa_keeper *keeper, const oa_letter *letter, bool may_wait) {
    const oa_question *question = (const oa_question *)letter->bytes.bytes;
    oa_answer answer = {.why = OA_OUT_OF_TOUCH};
    if (oa_keeper_now_ns(keeper) >= question->deadline_ns) {
        return true; // The asker has been told so, and no longer expects it to take effect.
    }
    bool is_answered = keeper->cluster->is_in_touch ? oa_leases_answer(keeper, letter->subject, question, &answer)
                                                    : !keeper->cluster->is_starting;
    if (!is_answered && may_wait) {
        return false;
    }
    oa_mailbox_post(&keeper->cluster->to_shards[letter->shard],
                    &(oa_letter){.kind = OA_LETTER_ANSWER,
                                 .ticket = letter->ticket,
                                 .bytes = {(const uint8_t *)&answer, sizeof answer},
                                 .is_vital = true});
    return true;
}

static void read_letters(oa_keeper *keeper) {
    oa_letter **end = &keeper->waiting_questions;
    while (*end != NULL) {
        end = &(*end)->next;
    }
    *end = oa_mailbox_take(&keeper->cluster->to_keeper, NULL);
    uint32_t waiting = 0;
    for (oa_letter **at = &keeper->waiting_questions; *at != NULL;) {
        oa_letter *letter = *at;
        bool is_done = true;
        beat_if_due(keeper);
        switch (letter->kind) {
        case OA_LETTER_QUESTION: is_done = take_question(keeper, letter, waiting < WAITING_QUESTIONS_MAX); break;
        case OA_LETTER_BEGAN: oa_leases_hold(keeper, letter->subject); break;
        case OA_LETTER_ENDED: oa_leases_let_go(keeper, letter->subject); break;
        default: take_news(keeper, letter->bytes); break;
        }
        if (is_done) {
            *at = oa_letter_discard(letter);
        } else {
            at = &letter->next;
            waiting++;
        }
    }
}

uint32_t oa_keeper_step(oa_keeper *keeper) {
    oa_cluster *cluster = keeper->cluster;
    beat_if_due(keeper);
    if (cluster->is_in_touch || oa_keeper_now_ns(keeper) - keeper->started_ns >= STARTING_NS) {
        cluster->is_starting = false;
    }
    read_letters(keeper);
    bool has_more = oa_leases_check_some(keeper);
    if (cluster->is_in_touch && keeper->is_auditing && !has_more) {
        keeper->is_auditing = false;
        announce_self(keeper);
    }
    if (cluster->is_in_touch && !keeper->is_auditing) {
        cluster->renewed_ns = keeper->renewed_ns;
    }
    oa_counter_set(&cluster->leases, keeper->holdings.count);
    return has_more && cluster->is_in_touch ? 0 : IDLE_MS;
}

void oa_keeper_release(oa_keeper *keeper) {
    if (keeper->cluster->is_in_touch) {
        Overanim__V1__ClusterNews news = OVERANIM__V1__CLUSTER_NEWS__INIT;
        news.kind_case = OVERANIM__V1__CLUSTER_NEWS__KIND_NODE_LEFT;
        news.node_left = keeper->cluster->id;
        oa_keeper_announce(keeper, &news);
        oa_keeper_write(keeper, OA_BUCKET_NODES, keeper->cluster->id, NULL, OA_ANY_REVISION);
    }
    while (keeper->waiting_questions != NULL) {
        keeper->waiting_questions = oa_letter_discard(keeper->waiting_questions);
    }
    OA__RELEASE(keeper->allocator, keeper->members);
    OA__RELEASE(keeper->allocator, keeper->holdings);
    oa__map_release(&keeper->holding_index, keeper->allocator);
    oa_arena_release(&keeper->arena);
}
