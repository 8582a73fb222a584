// A node's description, to and from its message.
#ifndef OA_CLUSTER_STATUS_H
#define OA_CLUSTER_STATUS_H

#include "cluster/cluster.h"
#include "overanim/v1/cluster.pb-c.h"

// Of NodeStatus and WorldLease.
enum { OAD_CLUSTER_VERSION = 1 };

// Each of these fits its field of an oad_cluster_node, and is safe in a log, a header, a URL and JSON.
bool oad_is_cluster_name(const char *text); // Also safe in a subject.
bool oad_is_node_name(const char *text);
bool oad_is_node_address(const char *text);
bool oad_is_node_url(const char *text);

bool oad_is_subject(const char *text);

// The message points into `node`.
Overanim__V1__NodeStatus oad_status_of_node(oad_cluster_node *node);

// `status`, which may be NULL, must be in an arena. False if it is unsound or of another version.
bool oad_node_of_status(const Overanim__V1__NodeStatus *status, oad_cluster_node *node);

#endif
