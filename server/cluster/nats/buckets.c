#include "cluster/nats/buckets.h"

#include "maths/scalar.h"
#include "stream/address.h"

#include <errno.h>
#include <inttypes.h>
#include <netdb.h>
#include <poll.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define WIDENING_NS (5 * OA__NS_PER_S)

enum { PROBE_MS = 250, KEY_BYTES = 17, BUCKET_NAME_BYTES = OAD_NODE_NAME_BYTES + 32, WISHED_REPLICAS = 3 };

static int64_t now_ns(oad_registry *registry) {
    (void)registry;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * OA__NS_PER_S + now.tv_nsec;
}

static void on_announcement(natsConnection *connection, natsSubscription *subscription, natsMsg *message,
                            void *context) {
    (void)connection, (void)subscription;
    oad_cluster *cluster = context;
    oa__span bytes = {(const uint8_t *)natsMsg_GetData(message), (size_t)natsMsg_GetDataLength(message)};
    if (bytes.size <= OAD_ENTRY_BYTES_MAX) {
        oad_mailbox_post(&cluster->to_coordinator, &(oad_letter){.kind = OAD_LETTER_ANNOUNCEMENT, .bytes = bytes});
    }
    natsMsg_Destroy(message);
}

// On the library's thread, so that two coordinators can ask after each other at once.
static void on_ping(natsConnection *connection, natsSubscription *subscription, natsMsg *message, void *context) {
    (void)subscription, (void)context;
    if (natsMsg_GetReply(message) != NULL) {
        natsConnection_Publish(connection, natsMsg_GetReply(message), NULL, 0);
    }
    natsMsg_Destroy(message);
}

static void on_error(natsConnection *connection, natsSubscription *subscription, natsStatus status, void *context) {
    (void)connection, (void)subscription;
    const oad_cluster *cluster = context;
    oad_log_event_line(cluster->directory->settings.log_level, OAD_LOG_WARNING,
                       OAD_EVENT("nats_error", .may_flood = true), "NATS reports: %s", natsStatus_GetText(status));
}

static void on_refusal(jsCtx *jetstream, jsPubAckErr *error, void *context) {
    (void)jetstream, (void)error;
    ((oad_buckets *)context)->has_refusal = true;
}

static void forget_stores(oad_buckets *buckets) {
    for (size_t i = 0; i < OAD_BUCKET_COUNT; i++) {
        kvStore_Destroy(buckets->stores[i]);
        buckets->stores[i] = NULL;
    }
    buckets->widening_ns = 0;
}

void oad_buckets_close(oad_buckets *buckets) {
    forget_stores(buckets);
    natsConnection_Close(buckets->connection);
    jsCtx_Destroy(buckets->jetstream);
    natsSubscription_Destroy(buckets->announcements);
    natsSubscription_Destroy(buckets->pings);
    natsConnection_Destroy(buckets->connection);
    buckets->jetstream = NULL;
    buckets->announcements = buckets->pings = NULL;
    buckets->connection = NULL;
}

static const char *ping_subject(char full[OAD_NATS_SUBJECT_BYTES], const oad_cluster *cluster, uint64_t node) {
    char subject[32];
    snprintf(subject, sizeof subject, "ping.%016" PRIx64, node);
    return oad_nats_subject(full, cluster, subject);
}

static bool reconnect(oad_buckets *buckets) {
    oad_cluster *cluster = buckets->cluster;
    char full[OAD_NATS_SUBJECT_BYTES];
    jsOptions options;
    jsOptions_Init(&options);
    options.Wait = OAD_NATS_TIMEOUT_MS;
    options.PublishAsync.ErrHandler = on_refusal;
    options.PublishAsync.ErrHandlerClosure = buckets;
    oad_buckets_close(buckets);
    natsConnection *connection = buckets->connection = oad_connector_try(&buckets->connector);
    if (connection != NULL &&
        (natsConnection_Subscribe(&buckets->announcements, connection, oad_nats_subject(full, cluster, "news"),
                                  on_announcement, cluster) != NATS_OK ||
         natsConnection_Subscribe(&buckets->pings, connection, ping_subject(full, cluster, cluster->id), on_ping,
                                  NULL) != NATS_OK ||
         natsConnection_JetStream(&buckets->jetstream, connection, &options) != NATS_OK)) {
        snprintf(buckets->connector.cause, sizeof buckets->connector.cause, "the connection ended at once");
        oad_buckets_close(buckets);
    }
    return buckets->connection != NULL;
}

// Whether NATS is 2.10 or later, as only those answer this. On 2.9 the replicas' files can come to differ after refused
// writes and a crash.
static bool has_sound_files(const oad_buckets *buckets) {
    natsMsg *reply = NULL;
    natsStatus status =
        natsConnection_Request(&reply, buckets->connection, "$SYS.REQ.USER.INFO", NULL, 0, OAD_NATS_TIMEOUT_MS);
    natsMsg_Destroy(reply);
    return status == NATS_OK;
}

// Asks for less, where that is a way round the refusal.
static bool ask_for_less(const oad_buckets *buckets, jsStreamConfig *config, jsErrCode refusal) {
    bool may_choose = buckets->cluster->directory->settings.cluster.replicas == 0;
    if (refusal == JSMemoryResourcesExceededErr && config->Storage == js_MemoryStorage && has_sound_files(buckets)) {
        config->Storage = js_FileStorage;
    } else if (refusal == JSStreamReplicasNotSupportedErr && may_choose && config->Replicas > 1) {
        config->Replicas = 1;
    } else if (refusal == JSClusterNoPeersErr && may_choose && config->Replicas == WISHED_REPLICAS) {
        config->Replicas = WISHED_REPLICAS - 1;
    } else {
        return false;
    }
    return true;
}

// The library's own call would let any replica answer a read, however far behind, and hides why it fails.
static natsStatus make_bucket(const oad_buckets *buckets, const char *name, int64_t life_ms, jsErrCode *code) {
    char stream[BUCKET_NAME_BYTES + 8], subjects[BUCKET_NAME_BYTES + 8];
    snprintf(stream, sizeof stream, "KV_%s", name);
    snprintf(subjects, sizeof subjects, "$KV.%s.>", name);
    uint32_t replicas = buckets->cluster->directory->settings.cluster.replicas;
    jsStreamConfig config;
    jsStreamConfig_Init(&config);
    config.Name = stream;
    config.Subjects = (const char *[]){subjects};
    config.SubjectsLen = 1;
    config.MaxMsgsPerSubject = 1;
    config.MaxMsgSize = OAD_ENTRY_BYTES_MAX;
    config.MaxAge = life_ms * OA__NS_PER_MS;
    config.Storage = js_MemoryStorage;
    config.Discard = js_DiscardNew;
    config.AllowRollup = config.DenyDelete = true;
    config.Replicas = replicas != 0 ? replicas : WISHED_REPLICAS;
    natsStatus status;
    do {
        status = js_AddStream(NULL, buckets->jetstream, &config, NULL, code);
    } while (status != NATS_OK && ask_for_less(buckets, &config, *code));
    return status;
}

static const char *explain(natsStatus status, jsErrCode code) {
    if (status == NATS_NO_RESPONDERS || code == JSNotEnabledErr || code == JSNotEnabledForAccountErr) {
        return "it is not enabled. Start NATS with --jetstream, or set config.jetstream.enabled in its Helm chart";
    }
    if (code == JSMemoryResourcesExceededErr) {
        return "it has no memory store, which NATS before 2.10 needs. Set its max_memory_store to 64MB, or "
               "config.jetstream.memoryStore.enabled in its Helm chart";
    }
    if (code == JSClusterNoPeersErr || code == JSStreamReplicasNotSupportedErr) {
        return "too few servers can hold its copies. Start the others, or set --nats-replicas to their number";
    }
    return status == NATS_ERR ? nats_GetLastError(NULL) : natsStatus_GetText(status);
}

static bool open_bucket(oad_buckets *buckets, oad_bucket bucket) {
    const oad_cluster_settings *settings = &buckets->cluster->directory->settings.cluster;
    char name[BUCKET_NAME_BYTES];
    snprintf(name, sizeof name, "overanim-%s-%s", settings->name, bucket == OAD_BUCKET_NODES ? "nodes" : "worlds");
    jsErrCode code = 0;
    natsStatus status = js_KeyValue(&buckets->stores[bucket], buckets->jetstream, name);
    if (status == NATS_NOT_FOUND) {
        status =
            make_bucket(buckets, name, bucket == OAD_BUCKET_NODES ? settings->lease_ms : OAD_WORLD_ENTRY_MS, &code);
        status = status == NATS_OK ? js_KeyValue(&buckets->stores[bucket], buckets->jetstream, name) : status;
    }
    if (status != NATS_OK) {
        snprintf(buckets->connector.cause, sizeof buckets->connector.cause, "JetStream cannot open the bucket %s: %s",
                 name, explain(status, code));
    }
    return status == NATS_OK;
}

// A bucket that was made while NATS had two servers gets its third copy when there is a third. Returns whether to look
// again.
static bool widen(const oad_buckets *buckets, oad_bucket bucket) {
    char stream[BUCKET_NAME_BYTES + 8];
    snprintf(stream, sizeof stream, "KV_%s", kvStore_Bucket(buckets->stores[bucket]));
    jsStreamInfo *info = NULL;
    natsStatus status = js_GetStreamInfo(&info, buckets->jetstream, stream, NULL, NULL);
    bool is_narrow = status == NATS_OK && info->Cluster != NULL && info->Cluster->ReplicasLen == 1; // And the leader.
    if (is_narrow) {
        // When two nodes make it at once, NATS 2.9 can note three copies and keep two. It acts only on a change.
        info->Config->Replicas = info->Config->Replicas == WISHED_REPLICAS ? WISHED_REPLICAS - 1 : WISHED_REPLICAS;
        js_UpdateStream(NULL, buckets->jetstream, info->Config, NULL, NULL);
    }
    jsStreamInfo_Destroy(info);
    return is_narrow || status != NATS_OK;
}

static void widen_if_due(oad_buckets *buckets) {
    int64_t began_ns = now_ns(&buckets->registry);
    if (buckets->cluster->directory->settings.cluster.replicas == 0 && began_ns >= buckets->widening_ns) {
        bool is_narrow = false;
        for (oad_bucket bucket = 0; bucket < OAD_BUCKET_COUNT; bucket++) {
            is_narrow |= widen(buckets, bucket);
        }
        buckets->widening_ns = is_narrow ? began_ns + WIDENING_NS : INT64_MAX;
    }
}

static const char *open_all(oad_registry *registry) {
    oad_buckets *buckets = (oad_buckets *)registry;
    bool is_open = buckets->connection != NULL && !natsConnection_IsClosed(buckets->connection);
    if (!is_open && buckets->stores[0] != NULL) { // The coordinator must know, as it may have been taken for dead.
        oad_buckets_close(buckets);
        return "the connection has ended";
    }
    const oad_cluster *cluster = buckets->cluster;
    for (size_t i = 0; !is_open && !cluster->is_leaving && i < cluster->directory->settings.cluster.url_count; i++) {
        is_open = reconnect(buckets);
    }
    for (oad_bucket bucket = 0; is_open && bucket < OAD_BUCKET_COUNT; bucket++) {
        is_open = buckets->stores[bucket] != NULL || open_bucket(buckets, bucket);
    }
    if (is_open) {
        widen_if_due(buckets);
    }
    return is_open ? NULL : buckets->connector.cause;
}

static const char *key_text(char text[KEY_BYTES], uint64_t key) {
    snprintf(text, KEY_BYTES, "%016" PRIx64, key);
    return text;
}

static bool read_entry(oad_registry *registry, oad_bucket bucket, uint64_t key, oad_entry *entry) {
    oad_buckets *buckets = (oad_buckets *)registry;
    char text[KEY_BYTES];
    kvEntry *found = NULL;
    natsStatus status = kvStore_Get(&found, buckets->stores[bucket], key_text(text, key));
    entry->revision = entry->size = 0;
    if (status == NATS_OK) {
        entry->revision = kvEntry_Revision(found);
        size_t size = (size_t)kvEntry_ValueLen(found);
        if (size > 0 && size <= sizeof entry->bytes) {
            memcpy(entry->bytes, kvEntry_Value(found), entry->size = size);
        }
        kvEntry_Destroy(found);
    } else if (status != NATS_NOT_FOUND) {
        forget_stores(buckets);
    }
    return status == NATS_OK || status == NATS_NOT_FOUND;
}

static oad_write_result write_entry(oad_registry *registry, oad_bucket bucket, uint64_t key, oa__span value,
                                    uint64_t revision) {
    oad_buckets *buckets = (oad_buckets *)registry;
    kvStore *store = buckets->stores[bucket];
    char text[KEY_BYTES];
    key_text(text, key);
    natsStatus status = revision == OAD_ANY_REVISION ? kvStore_Put(NULL, store, text, value.bytes, (int)value.size)
                        : revision == 0              ? kvStore_Create(NULL, store, text, value.bytes, (int)value.size)
                                        : kvStore_Update(NULL, store, text, value.bytes, (int)value.size, revision);
    if (status == NATS_OK) {
        return OAD_WRITE_DONE;
    }
    // The library has one status for every refusal, so the key itself must show that another write came first.
    oad_entry now;
    if (status == NATS_ERR && revision != OAD_ANY_REVISION && read_entry(registry, bucket, key, &now) &&
        now.revision != revision) {
        return OAD_WRITE_OUTRUN;
    }
    forget_stores(buckets);
    return OAD_WRITE_FAILED;
}

// The library's key-value calls each wait for their answer, so this writes to the bucket's subjects as they would.
static bool create_all(oad_registry *registry, oad_bucket bucket, const oad_new_entry *entries, size_t count) {
    oad_buckets *buckets = (oad_buckets *)registry;
    jsPubOptions options;
    jsPubOptions_Init(&options);
    options.ExpectNoMessage = true;
    options.MaxWait = OAD_NATS_TIMEOUT_MS;
    buckets->has_refusal = false;
    natsStatus status = NATS_OK;
    for (size_t i = 0; status == NATS_OK && i < count; i++) {
        char subject[BUCKET_NAME_BYTES + KEY_BYTES + 8], text[KEY_BYTES];
        snprintf(subject, sizeof subject, "$KV.%s.%s", kvStore_Bucket(buckets->stores[bucket]),
                 key_text(text, entries[i].key));
        status =
            js_PublishAsync(buckets->jetstream, subject, entries[i].value.bytes, (int)entries[i].value.size, &options);
    }
    if (status != NATS_OK || js_PublishAsyncComplete(buckets->jetstream, &options) != NATS_OK) {
        natsConnection_Close(buckets->connection); // Late answers would be taken for the next call's.
        return false;
    }
    return !buckets->has_refusal;
}

static void announce(oad_registry *registry, oa__span announcements) {
    oad_buckets *buckets = (oad_buckets *)registry;
    char full[OAD_NATS_SUBJECT_BYTES];
    if (buckets->connection != NULL) {
        natsConnection_Publish(buckets->connection, oad_nats_subject(full, buckets->cluster, "news"),
                               announcements.bytes, (int)announcements.size);
    }
}

static oad_probe_result ping(oad_registry *registry, uint64_t node) {
    oad_buckets *buckets = (oad_buckets *)registry;
    char full[OAD_NATS_SUBJECT_BYTES];
    natsMsg *reply = NULL;
    natsStatus status = natsConnection_Request(&reply, buckets->connection, ping_subject(full, buckets->cluster, node),
                                               NULL, 0, PROBE_MS);
    natsMsg_Destroy(reply);
    return status == NATS_OK              ? OAD_PROBE_ANSWERED
           : status == NATS_NO_RESPONDERS ? OAD_PROBE_NOBODY_THERE
                                          : OAD_PROBE_SILENT;
}

// A daemon that runs closes a connection whose input has ended. For one that does not, the kernel only takes it.
static oad_probe_result try_connecting(const struct addrinfo *address) {
    struct pollfd probe = {socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0), POLLOUT, 0};
    if (probe.fd < 0) {
        return OAD_PROBE_SILENT;
    }
    int error = connect(probe.fd, address->ai_addr, address->ai_addrlen) == 0 ? 0 : errno;
    if (error == EINPROGRESS && poll(&probe, 1, PROBE_MS) == 1) {
        getsockopt(probe.fd, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){sizeof error});
    }
    oad_probe_result result = error == ECONNREFUSED ? OAD_PROBE_NOBODY_THERE : OAD_PROBE_SILENT;
    if (error == 0) {
        shutdown(probe.fd, SHUT_WR);
        probe.events = POLLIN;
        result = poll(&probe, 1, PROBE_MS) == 0 ? OAD_PROBE_ONLY_CONNECTED : OAD_PROBE_ANSWERED;
    }
    close(probe.fd);
    return result;
}

static oad_probe_result probe_address(oad_registry *registry, const oad_cluster_node *node) {
    (void)registry;
    oa__address_parts parts;
    struct addrinfo *address, hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICHOST | AI_NUMERICSERV};
    if (!oa__address_split(node->address, &parts) || getaddrinfo(node->ip, parts.port, &hints, &address) != 0) {
        return OAD_PROBE_SILENT;
    }
    oad_probe_result result = try_connecting(address);
    freeaddrinfo(address);
    return result;
}

void oad_buckets_init(oad_buckets *buckets, oad_cluster *cluster, const char *node) {
    *buckets = (oad_buckets){
        .registry = {now_ns, open_all, read_entry, write_entry, create_all, announce, ping, probe_address},
        .cluster = cluster,
        .connector = {.cluster = cluster, .node = node, .purpose = "leases", .on_error = on_error, .context = cluster},
    };
}
