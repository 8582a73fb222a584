#include "rig.h"

#include "maths/scalar.h"

#include <stdio.h>
#include <stdlib.h>

enum { ENTRIES_MAX = 8192, CLIENTS_MAX = 8192, LINES_MAX = 8192, STEP_MS = 50 };

typedef struct stored {
    uint64_t revision;
    int64_t written_ns;
    size_t size;
    uint8_t bytes[256];
} stored;

typedef struct line {
    node *at;
    uint64_t ticket; // 0 if it is free.
    char subject[OAD_SUBJECT_BYTES];
} line;

node nodes[NODES];
void (*before_next_write)(void);

static const oa_allocator heap;
static int64_t now_ns;
static uint64_t last_id;
static struct {
    oa__map index;
    stored entries[ENTRIES_MAX];
    uint64_t revision;
} buckets[OAD_BUCKET_COUNT];
static line lines[LINES_MAX];
static client clients[CLIENTS_MAX];
static size_t client_count;

#define EACH_NODE(n) for (node * (n) = nodes; (n) < nodes + NODES; (n)++)

static bool is_connected(const node *n) {
    return n->shard != NULL && !n->is_cut;
}

static int64_t read_clock(oad_registry *registry) {
    (void)registry;
    return now_ns;
}

static const char *open_buckets(oad_registry *registry) {
    return is_connected((node *)registry) ? NULL : "cut";
}

static const stored *find_entry(oad_bucket bucket, uint64_t key) {
    static const stored absent;
    uint32_t index = oa__map_get(&buckets[bucket].index, key);
    const stored *entry = index != OA__NONE ? &buckets[bucket].entries[index] : &absent;
    int64_t life_ms = bucket == OAD_BUCKET_NODES ? LEASE_MS : OAD_WORLD_ENTRY_MS;
    return now_ns - entry->written_ns < life_ms * OA__NS_PER_MS ? entry : &absent;
}

void put_entry(oad_bucket bucket, uint64_t key, oa__span value) {
    oa__map *index = &buckets[bucket].index;
    REQUIRE(oa__map_get(index, key) != OA__NONE || oa__map_put(index, &heap, key, index->count));
    REQUIRE(index->count <= ENTRIES_MAX && value.size <= sizeof buckets[0].entries[0].bytes);
    stored *entry = &buckets[bucket].entries[oa__map_get(index, key)];
    *entry = (stored){.revision = ++buckets[bucket].revision, .written_ns = now_ns, .size = value.size};
    memcpy(entry->bytes, value.bytes, value.size);
}

void wipe_nats(void) {
    for (size_t i = 0; i < OAD_BUCKET_COUNT; i++) {
        oa__map_release(&buckets[i].index, &heap);
        buckets[i].revision = 0;
    }
}

static bool read_entry(oad_registry *registry, oad_bucket bucket, uint64_t key, oad_entry *entry) {
    const stored *found = find_entry(bucket, key);
    ((node *)registry)->calls++;
    entry->revision = found->revision;
    memcpy(entry->bytes, found->bytes, entry->size = found->size);
    return is_connected((node *)registry);
}

static oad_write_result write_entry(oad_registry *registry, oad_bucket bucket, uint64_t key, oa__span value,
                                    uint64_t revision) {
    void (*interloper)(void) = before_next_write;
    if (bucket == OAD_BUCKET_WORLDS && interloper != NULL) {
        before_next_write = NULL;
        interloper();
    }
    ((node *)registry)->calls++;
    if (!is_connected((node *)registry)) {
        return OAD_WRITE_FAILED;
    }
    if (revision != OAD_ANY_REVISION && revision != find_entry(bucket, key)->revision) {
        return OAD_WRITE_OUTRUN;
    }
    put_entry(bucket, key, value);
    return OAD_WRITE_DONE;
}

static bool create_all(oad_registry *registry, oad_bucket bucket, const oad_new_entry *entries, size_t count) {
    uint32_t calls = ((node *)registry)->calls;
    bool is_whole = true;
    for (size_t i = 0; i < count; i++) {
        is_whole &= write_entry(registry, bucket, entries[i].key, entries[i].value, 0) == OAD_WRITE_DONE;
    }
    ((node *)registry)->calls = calls + 1;
    return is_whole;
}

static void announce(oad_registry *registry, oa__span news) {
    EACH_NODE(n) {
        if (is_connected((node *)registry) && is_connected(n)) {
            oad_mailbox_post(&oad_cluster_of(&n->directory)->to_coordinator,
                             &(oad_letter){.kind = OAD_LETTER_ANNOUNCEMENT, .bytes = news});
        }
    }
}

static oad_probe_result ping(oad_registry *registry, uint64_t id) {
    EACH_NODE(n) {
        if (is_connected(n) && oad_cluster_of(&n->directory)->id == id) {
            return n->is_frozen || !is_connected((node *)registry) ? OAD_PROBE_SILENT : OAD_PROBE_ANSWERED;
        }
    }
    return is_connected((node *)registry) ? OAD_PROBE_NOBODY_THERE : OAD_PROBE_SILENT;
}

static node *node_at(const char *address) {
    return &nodes[strtoul(strchr(address, ':') + 1, NULL, 10) % NODES];
}

static oad_probe_result probe_address(oad_registry *registry, const oad_cluster_node *whom) {
    (void)registry;
    const node *n = node_at(whom->address);
    return n->shard == NULL || n->refuses_peers ? OAD_PROBE_NOBODY_THERE
           : !n->is_frozen                      ? OAD_PROBE_ANSWERED
           : n->is_cut                          ? OAD_PROBE_SILENT
                                                : OAD_PROBE_ONLY_CONNECTED;
}

static void deliver(const node *to, oad_letter letter) {
    if (is_connected(to)) {
        oad_mailbox_post(&oad_cluster_of(&to->directory)->to_shards[0], &letter);
    }
}

// A request's reply subject is `reply.NODE.TICKET`.
static void publish(const node *from, const oad_letter *letter) {
    char reply[64], *rest;
    snprintf(reply, sizeof reply, "reply.%d.%llu", (int)(from - nodes), (unsigned long long)letter->ticket);
    oad_letter message = {.kind = OAD_LETTER_MESSAGE, .subject = letter->subject, .bytes = letter->bytes};
    if (strncmp(letter->subject, "reply.", strlen("reply.")) == 0) {
        const node *to = &nodes[strtoul(letter->subject + strlen("reply."), &rest, 10)];
        message.ticket = strtoull(rest + 1, NULL, 10);
        deliver(to, message);
        return;
    }
    bool is_heard = false;
    message.reply = letter->ticket != 0 ? reply : NULL;
    for (const line *each = lines; each < lines + LINES_MAX; each++) {
        if (each->ticket != 0 && is_connected(each->at) && strcmp(each->subject, letter->subject) == 0) {
            is_heard = true;
            message.ticket = each->ticket;
            deliver(each->at, message);
        }
    }
    if (!is_heard && letter->ticket != 0) {
        deliver(from, (oad_letter){.kind = OAD_LETTER_NO_RESPONDERS, .ticket = letter->ticket});
    }
}

static void carry_messages(node *n) {
    oad_cluster_of(&n->directory)->is_bus_connected = is_connected(n);
    oad_letter *letter = oad_mailbox_take(&oad_cluster_of(&n->directory)->to_bus, NULL);
    for (; letter != NULL; letter = oad_letter_discard(letter)) {
        line *each = lines;
        if (letter->kind == OAD_LETTER_SUBSCRIBE) {
            while (each->ticket != 0) {
                REQUIRE(++each < lines + LINES_MAX);
            }
            *each = (line){.at = n, .ticket = letter->ticket};
            snprintf(each->subject, sizeof each->subject, "%s", letter->subject);
        } else if (letter->kind == OAD_LETTER_UNSUBSCRIBE) {
            for (; each < lines + LINES_MAX; each++) {
                each->ticket = each->at == n && each->ticket == letter->ticket ? 0 : each->ticket;
            }
        } else if (is_connected(n)) {
            publish(n, letter);
        }
    }
}

void step_node(node *n) {
    if (n->shard != NULL && !n->is_frozen) {
        while (oad_coordinator_step(&n->coordinator) == 0) {
        }
        oad_shard_service(n->shard, now_ns);
        carry_messages(n);
    }
}

void run_ms(int ms) {
    for (int done = 0; done < ms; done += STEP_MS) {
        now_ns += STEP_MS * OA__NS_PER_MS;
        EACH_NODE(n) {
            step_node(n);
        }
    }
}

void start_node(node *n) {
    oad_settings settings = oad_settings_default();
    settings.log_level = OAD_LOG_OFF;
    settings.tick_rate = OA_TICK_RATE_MIN;
    settings.recent_signals = 0;
    settings.limits.worlds = 5000;
    *n = (node){
        .registry = {read_clock, open_buckets, read_entry, write_entry, create_all, announce, ping, probe_address}};
    oad_directory_init(&n->directory, &settings);
    oad_cluster_node self = {.ip = "127.0.0.1"};
    snprintf(self.name, sizeof self.name, "node%d", (int)(n - nodes));
    snprintf(self.address, sizeof self.address, "127.0.0.1:%d", (int)(n - nodes) + 100 * NODES);
    oad_coordinator_init(&n->coordinator, oad_cluster_create(&n->directory, ++last_id), &n->registry, &self);
    n->shard = oad_shard_create(&n->directory, 0, last_id, NULL);
    oad_shard_service(n->shard, now_ns);
}

void kill_node(node *n) {
    oad_shard_destroy(n->shard);
    n->shard = NULL;
    oad_coordinator_release(&n->coordinator);
    oad_cluster_destroy(oad_cluster_of(&n->directory));
    oad_directory_release(&n->directory);
    REQUIRE(n->directory.budget.used == 0);
    for (line *each = lines; each < lines + LINES_MAX; each++) {
        each->ticket = each->at == n ? 0 : each->ticket;
    }
}

void rig_open(void (*prepare)(void)) {
    now_ns = 100 * OA__NS_PER_S;
    client_count = 0;
    EACH_NODE(n) {
        start_node(n);
    }
    if (prepare != NULL) {
        prepare();
    }
    run_ms(1000);
}

void rig_close(void) {
    EACH_NODE(n) {
        if (n->shard != NULL) {
            kill_node(n);
        }
    }
    wipe_nats();
}

static size_t take_bytes(oad_link *link, oa__span bytes) {
    client *who = (client *)link;
    for (oa__span rest = bytes, body; oa__next_message(&rest, SIZE_MAX, &body) == OA__CUT_WHOLE;) {
        Overanim__V1__ServerMessage *message = overanim__v1__server_message__unpack(NULL, body.size, body.bytes);
        if (message->kind_case == OVERANIM__V1__SERVER_MESSAGE__KIND_WELCOME) {
            who->is_welcome = true;
            who->epoch = message->welcome->epoch;
        } else if (message->kind_case == OVERANIM__V1__SERVER_MESSAGE__KIND_REFUSAL) {
            who->refusal = message->refusal->code;
            who->sent_to = message->refusal->address != NULL ? node_at(message->refusal->address) : NULL;
        } else if (message->kind_case == OVERANIM__V1__SERVER_MESSAGE__KIND_WORLD_LIST) {
            who->listed_worlds += (uint32_t)message->world_list->n_worlds;
            who->listed_nodes += (uint32_t)message->world_list->n_nodes;
        }
        overanim__v1__server_message__free_unpacked(message, NULL);
    }
    return bytes.size;
}

static void set_reading(oad_link *link, bool is_reading) {
    (void)link, (void)is_reading;
}

static void close_link(oad_link *link) {
    ((client *)link)->session = NULL;
}

void say(client *who, const Overanim__V1__ClientMessage *message) {
    uint8_t bytes[512];
    uint8_t *body = oa__store_varint(bytes, overanim__v1__client_message__get_packed_size(message));
    size_t size = (size_t)(body - bytes) + overanim__v1__client_message__pack(message, body);
    oad_session_receive(who->session, (oa__span){bytes, size}, now_ns);
}

client *greet(node *at, Overanim__V1__Role role, const char *world) {
    REQUIRE(client_count < CLIENTS_MAX);
    client *who = &clients[client_count++];
    *who = (client){.link = {.send = take_bytes, .set_reading = set_reading, .close = close_link}, .at = at};
    who->session = oad_session_open(at->shard, &who->link, false, now_ns);
    Overanim__V1__Hello hello = OVERANIM__V1__HELLO__INIT;
    OA_FILL(hello, protocol_version, OAD_PROTOCOL_VERSION);
    OA_FILL(hello, role, role);
    hello.world = (char *)world;
    Overanim__V1__ClientMessage message = OVERANIM__V1__CLIENT_MESSAGE__INIT;
    message.kind_case = OVERANIM__V1__CLIENT_MESSAGE__KIND_HELLO;
    message.hello = &hello;
    say(who, &message);
    return who;
}

client *enter(node *at, Overanim__V1__Role role, const char *world) {
    for (int redirects = 0;; redirects++) {
        client *who = greet(at, role, world);
        while (!who->is_welcome && who->session != NULL) {
            run_ms(STEP_MS);
        }
        at = who->sent_to;
        if (at == NULL || at->shard == NULL || at->is_frozen) {
            return who;
        }
        REQUIRE(redirects == 0);
    }
}

void hang_up(client *who) {
    if (who->session != NULL) {
        oad_session_lost(who->session, now_ns);
    }
    who->session = NULL;
}

int count_owners(const char *world) {
    int count = 0;
    EACH_NODE(n) {
        const oad_room *room = n->shard != NULL ? oad_room_find(n->shard, world) : NULL;
        count += room != NULL && room->run.world != NULL;
    }
    return count;
}
