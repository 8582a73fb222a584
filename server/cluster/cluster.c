#include "cluster/cluster.h"

#include <math.h>
#include <stdlib.h>

#define BUS_QUEUE_BYTES ((size_t)64 << 20)
#define COORDINATOR_QUEUE_BYTES ((size_t)4 << 20)
#define SHARD_QUEUE_BYTES ((size_t)32 << 20)

// Loads that are closer than this differ mostly by noise, and then the number of worlds decides.
#define LOAD_STEP 0.05f

oa_cluster *oa_cluster_create(oa_directory *directory, uint64_t id) {
    oa_cluster *cluster = calloc(1, sizeof *cluster);
    if (cluster == NULL) {
        return NULL;
    }
    cluster->directory = directory;
    cluster->id = id;
    cluster->is_starting = true;
    pthread_mutex_init(&cluster->lock, NULL);
    oa_mailbox_init(&cluster->to_bus, BUS_QUEUE_BYTES);
    oa_mailbox_init(&cluster->to_coordinator, COORDINATOR_QUEUE_BYTES);
    for (uint32_t i = 0; i < directory->settings.threads; i++) {
        oa_mailbox_init(&cluster->to_shards[i], SHARD_QUEUE_BYTES);
    }
    return directory->cluster = cluster;
}

void oa_cluster_destroy(oa_cluster *cluster) {
    if (cluster == NULL) {
        return;
    }
    for (uint32_t i = 0; i < cluster->directory->settings.threads; i++) {
        oa_mailbox_release(&cluster->to_shards[i]);
    }
    oa_mailbox_release(&cluster->to_coordinator);
    oa_mailbox_release(&cluster->to_bus);
    pthread_mutex_destroy(&cluster->lock);
    cluster->directory->cluster = NULL;
    free(cluster);
}

uint32_t oa_cluster_node_count(oa_cluster *cluster) {
    pthread_mutex_lock(&cluster->lock);
    uint32_t count = cluster->node_count;
    pthread_mutex_unlock(&cluster->lock);
    return count;
}

bool oa_cluster_node_at(oa_cluster *cluster, uint32_t index, oa_cluster_node *node) {
    pthread_mutex_lock(&cluster->lock);
    bool exists = index < cluster->node_count;
    if (exists) {
        *node = cluster->nodes[index];
    }
    pthread_mutex_unlock(&cluster->lock);
    return exists;
}

bool oa_cluster_node_find(oa_cluster *cluster, uint64_t id, oa_cluster_node *node) {
    bool exists = false;
    pthread_mutex_lock(&cluster->lock);
    for (uint32_t i = 0; !exists && i < cluster->node_count; i++) {
        exists = cluster->nodes[i].id == id;
        if (exists) {
            *node = cluster->nodes[i];
        }
    }
    pthread_mutex_unlock(&cluster->lock);
    return exists;
}

bool oa_cluster_node_has_room(const oa_cluster_node *node) {
    return node->is_settled && !node->is_draining && node->worlds < node->worlds_max;
}

float oa_cluster_node_cost(const oa_cluster_node *node, uint32_t extra_worlds) {
    float worlds = (float)node->worlds + (float)extra_worlds;
    return floorf(node->load / LOAD_STEP) * LOAD_STEP + worlds * OA_WORLD_PERMILLE / 1e3f / (float)node->threads;
}
