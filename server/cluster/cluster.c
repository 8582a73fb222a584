#include "cluster/cluster.h"

#include <math.h>

// Loads that are closer than this differ mostly by noise, and then the number of worlds decides.
#define LOAD_STEP 0.05f

bool oad_cluster_node_at(oad_cluster *cluster, uint32_t index, oad_cluster_node *node) {
    pthread_mutex_lock(&cluster->lock);
    bool exists = index < cluster->node_count;
    if (exists) {
        *node = cluster->nodes[index];
    }
    pthread_mutex_unlock(&cluster->lock);
    return exists;
}

bool oad_cluster_node_find(oad_cluster *cluster, uint64_t id, oad_cluster_node *node) {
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

bool oad_cluster_node_has_room(const oad_cluster_node *node) {
    return node->is_settled && !node->is_draining && node->worlds < node->worlds_max;
}

float oad_cluster_node_cost(const oad_cluster_node *node, uint32_t extra_worlds) {
    float worlds = (float)node->worlds + (float)extra_worlds;
    return floorf(node->load / LOAD_STEP) * LOAD_STEP + worlds * OAD_WORLD_PERMILLE / 1e3f / (float)node->threads;
}
