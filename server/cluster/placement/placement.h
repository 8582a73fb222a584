// A cluster as the placement that hosting asks.
#ifndef OA_CLUSTER_PLACEMENT_PLACEMENT_H
#define OA_CLUSTER_PLACEMENT_PLACEMENT_H

#include "cluster/cluster.h"

// Becomes the directory's placement, before any shard is created. NULL if there is no memory.
oa_cluster *oa_cluster_create(oa_directory *directory, uint64_t id);

// `cluster` may be NULL.
void oa_cluster_destroy(oa_cluster *cluster);

// metrics.c
void oa_cluster_read_metrics(oa_directory *directory, oa_put_metric *put, void *context);

#endif
