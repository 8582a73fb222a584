// A cluster as the placement that hosting asks.
#ifndef OA_CLUSTER_PLACEMENT_PLACEMENT_H
#define OA_CLUSTER_PLACEMENT_PLACEMENT_H

#include "cluster/cluster.h"

// Becomes the directory's placement, before any shard is created. NULL if there is no memory.
oad_cluster *oad_cluster_create(oad_directory *directory, uint64_t id);

// `cluster` may be NULL.
void oad_cluster_destroy(oad_cluster *cluster);

// metrics.c
void oad_cluster_read_metrics(oad_directory *directory, oad_put_metric *put, void *context);

#endif
