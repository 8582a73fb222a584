#include "cluster/status.h"

#include "host/arena.h"
#include "stream/address.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>

#define WORD_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

static bool is_made_of(const char *text, const char *characters, size_t size) {
    size_t length = text != NULL ? strlen(text) : 0;
    return length > 0 && length < size && strspn(text, characters) == length;
}

bool oad_is_cluster_name(const char *text) {
    return is_made_of(text, WORD_CHARACTERS, OAD_NODE_NAME_BYTES);
}

bool oad_is_node_name(const char *text) {
    return is_made_of(text, WORD_CHARACTERS ".", OAD_NODE_NAME_BYTES);
}

bool oad_is_subject(const char *text) {
    return is_made_of(text, WORD_CHARACTERS ".", OAD_SUBJECT_BYTES);
}

bool oad_is_node_address(const char *text) {
    oa__address_parts parts;
    return is_made_of(text, WORD_CHARACTERS ".:[]", OAD_NODE_ADDRESS_BYTES) && oa__address_split(text, &parts) &&
           parts.path == NULL && strtol(parts.port, NULL, 10) != 0;
}

bool oad_is_node_url(const char *text) {
    size_t scheme = strncmp(text, "http://", 7) == 0 ? 7 : strncmp(text, "https://", 8) == 0 ? 8 : 0;
    return scheme != 0 && is_made_of(text + scheme, WORD_CHARACTERS ".:[]", OAD_NODE_ADDRESS_BYTES - scheme);
}

static bool is_ip(const char *text) {
    struct in6_addr bytes;
    return inet_pton(AF_INET, text, &bytes) == 1 || inet_pton(AF_INET6, text, &bytes) == 1;
}

Overanim__V1__NodeStatus oad_status_of_node(oad_cluster_node *node) {
    Overanim__V1__NodeStatus status = OVERANIM__V1__NODE_STATUS__INIT;
    status.name = node->name;
    status.address = node->address;
    status.ip = node->ip[0] != '\0' ? node->ip : NULL;
    status.http_url = node->http_url[0] != '\0' ? node->http_url : NULL;
    OA_FILL(status, version, OAD_CLUSTER_VERSION);
    OA_FILL(status, id, node->id);
    OA_FILL(status, threads, node->threads);
    OA_FILL(status, worlds, node->worlds);
    OA_FILL(status, worlds_max, node->worlds_max);
    OA_FILL(status, connections, node->connections);
    OA_FILL(status, load, node->load);
    OA_FILL(status, draining, node->is_draining);
    OA_FILL(status, settled, node->is_settled);
    return status;
}

bool oad_node_of_status(const Overanim__V1__NodeStatus *status, oad_cluster_node *node) {
    if (status == NULL || status->version != OAD_CLUSTER_VERSION || status->id == 0 || status->threads == 0 ||
        !(status->load >= 0 && status->load <= 1) || !oad_is_node_name(oa_arena_text(status->name)) ||
        !oad_is_node_address(oa_arena_text(status->address)) ||
        (status->ip != NULL && !is_ip(oa_arena_text(status->ip))) ||
        (status->http_url != NULL && !oad_is_node_url(oa_arena_text(status->http_url)))) {
        return false;
    }
    *node = (oad_cluster_node){.id = status->id,
                               .threads = status->threads,
                               .worlds = status->worlds,
                               .worlds_max = status->worlds_max,
                               .connections = status->connections,
                               .load = status->load,
                               .is_draining = status->draining,
                               .is_settled = status->settled};
    snprintf(node->name, sizeof node->name, "%s", status->name);
    snprintf(node->address, sizeof node->address, "%s", status->address);
    snprintf(node->ip, sizeof node->ip, "%s", status->ip != NULL ? status->ip : "");
    snprintf(node->http_url, sizeof node->http_url, "%s", status->http_url != NULL ? status->http_url : "");
    return true;
}
