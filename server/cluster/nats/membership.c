#include "cluster/nats/membership.h"

#include "cluster/handover/departures.h"
#include "cluster/leases/coordinator.h"
#include "cluster/nats/buckets.h"
#include "cluster/nats/bus_thread.h"
#include "cluster/placement/placement.h"
#include "common/words.h"
#include "stream/address.h"
#include "support/entropy.h"

#include <netdb.h>
#include <stdio.h>

enum { LIBRARY_EXIT_MS = 2000 };

struct oad_membership {
    oad_cluster *cluster;
    oad_cluster_node self;
    oad_buckets buckets;
    oad_coordinator coordinator;
    oad_bus_thread bus;
    pthread_t threads[2];
    size_t thread_count;
};

// NULL, or what is wrong.
static const char *fault_of(const oad_cluster_settings *settings) {
    if (!oad_is_cluster_name(settings->name)) {
        return "--cluster must be 1 to 63 ASCII letters, digits, `_` and `-`";
    }
    if (settings->node != NULL && !oad_is_node_name(settings->node)) {
        return "--node must be 1 to 63 ASCII letters, digits, `.`, `_` and `-`";
    }
    if (settings->advertise != NULL && !oad_is_node_address(settings->advertise)) {
        return "--advertise must be HOST:PORT or [IPV6]:PORT, with a port that is not 0";
    }
    if (settings->advertise_http != NULL && !oad_is_node_url(settings->advertise_http)) {
        return "--advertise-http must be http://HOST[:PORT] or https://HOST[:PORT], with no path";
    }
    if ((settings->user != NULL) != (settings->password_file != NULL)) {
        return "--nats-user and --nats-password-file go together";
    }
    if ((settings->creds_file != NULL) + (settings->token_file != NULL) + (settings->user != NULL) > 1) {
        return "give only one of --nats-creds-file, --nats-token-file and --nats-user";
    }
    if ((settings->certificate_file != NULL) != (settings->private_key_file != NULL)) {
        return "--nats-cert-file and --nats-key-file go together";
    }
    return NULL;
}

oad_membership *oad_membership_create(oad_directory *directory, char *cause, size_t cause_size) {
    char nats_cause[OAD_NATS_CAUSE_BYTES];
    const char *fault = fault_of(&directory->settings.cluster);
    fault = fault != NULL || oad_connector_check(&directory->settings.cluster, nats_cause) ? fault : nats_cause;
    uint64_t id;
    oad_fill_unguessably(&id, sizeof id);
    oad_membership *membership = fault == NULL ? calloc(1, sizeof *membership) : NULL;
    if (membership == NULL || (membership->cluster = oad_cluster_create(directory, OA__MAX(id, 1))) == NULL) {
        snprintf(cause, cause_size, "%s", fault != NULL ? fault : "there is no memory");
        free(membership);
        nats_CloseAndWait(LIBRARY_EXIT_MS);
        return NULL;
    }
    return membership;
}

// As in the SDK, a name means its IPv4 address if it has one. `ip` is left empty if it has none for now.
static void look_up(const char *address, char ip[OAD_NODE_IP_BYTES]) {
    oa__address_parts parts;
    ip[0] = '\0';
    for (int i = 0; i < 2 && ip[0] == '\0' && oa__address_split(address, &parts); i++) {
        struct addrinfo *found, hints = {.ai_family = i == 0 ? AF_INET : AF_INET6, .ai_socktype = SOCK_STREAM};
        if (getaddrinfo(parts.host, NULL, &hints, &found) == 0) {
            getnameinfo(found->ai_addr, found->ai_addrlen, ip, OAD_NODE_IP_BYTES, NULL, 0, NI_NUMERICHOST);
            ip[strcspn(ip, "%")] = '\0';
            freeaddrinfo(found);
        }
    }
}

static bool is_wildcard(const char *address) {
    char ip[OAD_NODE_IP_BYTES];
    look_up(address, ip);
    return strcmp(ip, "0.0.0.0") == 0 || strcmp(ip, "::") == 0;
}

// The machine's name and the port, which no other daemon has at the same time.
static void make_name(oad_cluster_node *self) {
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    host[strcspn(host, ".")] = '\0';
    snprintf(self->name, sizeof self->name, "%.56s-%.5s", oad_is_node_name(host) ? host : "node",
             strrchr(self->address, ':') + 1);
}

bool oad_membership_describe(oad_membership *membership, const char *listening, const char *serving_http, char *cause,
                             size_t cause_size) {
    const oad_settings *all = &membership->cluster->directory->settings;
    const oad_cluster_settings *settings = &all->cluster;
    oad_cluster_node *self = &membership->self;
    const char *address = settings->advertise != NULL ? settings->advertise : listening;
    if (address == NULL || is_wildcard(address)) {
        snprintf(cause, cause_size, "other nodes cannot send clients to %s; add --advertise HOST:PORT",
                 address != NULL ? address : "a Unix socket");
        return false;
    }
    if (settings->advertise_http != NULL) {
        oa_append(self->http_url, sizeof self->http_url, "%s", settings->advertise_http);
    } else if (serving_http != NULL && is_wildcard(serving_http)) {
        snprintf(cause, cause_size, "other nodes cannot send browsers to %s; add --advertise-http URL", serving_http);
        return false;
    } else if (serving_http != NULL) {
        oa_append(self->http_url, sizeof self->http_url, "http%s://%s", all->access.certificate_file != NULL ? "s" : "",
                  serving_http);
    }
    oa_append(self->address, sizeof self->address, "%s", address);
    look_up(address, self->ip);
    if (settings->node != NULL) {
        oa_append(self->name, sizeof self->name, "%s", settings->node);
    } else {
        make_name(self);
    }
    membership->cluster->placement.node = self->name;
    return true;
}

static void *keep_leases(void *argument) {
    oad_membership *membership = argument;
    while (!membership->cluster->is_leaving) {
        oad_mailbox_wait(&membership->cluster->to_coordinator, oad_coordinator_step(&membership->coordinator));
    }
    oad_coordinator_release(&membership->coordinator);
    oad_buckets_close(&membership->buckets);
    return NULL;
}

static void *carry_messages(void *argument) {
    oad_membership *membership = argument;
    while (!membership->cluster->is_leaving) {
        oad_mailbox_wait(&membership->cluster->to_bus, oad_bus_thread_step(&membership->bus));
    }
    oad_bus_thread_close(&membership->bus);
    return NULL;
}

bool oad_membership_start(oad_membership *membership) {
    oad_buckets_init(&membership->buckets, membership->cluster, membership->self.name);
    oad_coordinator_init(&membership->coordinator, membership->cluster, &membership->buckets.registry,
                         &membership->self);
    oad_bus_thread_init(&membership->bus, membership->cluster, membership->self.name);
    void *(*const runs[])(void *) = {keep_leases, carry_messages};
    for (size_t i = 0; i < OA__COUNT_OF(runs); i++) {
        if (pthread_create(&membership->threads[i], NULL, runs[i], membership) != 0) {
            return false;
        }
        membership->thread_count++;
    }
    return true;
}

bool oad_membership_is_handing_over(const oad_membership *membership) {
    return membership != NULL && oad_handovers_are_pending(membership->cluster);
}

void oad_membership_destroy(oad_membership *membership) {
    if (membership == NULL) {
        return;
    }
    membership->cluster->is_leaving = true;
    for (size_t i = 0; i < membership->thread_count; i++) {
        pthread_join(membership->threads[i], NULL);
    }
    if (nats_CloseAndWait(LIBRARY_EXIT_MS) == NATS_OK) { // Otherwise one of its threads may still use these.
        oad_cluster_destroy(membership->cluster);
        free(membership);
    }
}
