// Two things that the NATS library's TLS lacks: a file of certificates that replaces the system's, and a time limit on
// the handshake. The library keeps its SSL_CTX to itself, so these calls learn of it from OpenSSL as it is made.
#ifndef OA_CLUSTER_NATS_TLS_H
#define OA_CLUSTER_NATS_TLS_H

#include <nats/nats.h>

// natsOptions_SetSecure(), for options that have no TLS settings yet. Without `trusts_system`, it trusts only the
// certificates that are loaded afterwards.
natsStatus oad_nats_demand_tls(natsOptions *options, bool trusts_system);

// natsConnection_Connect(). `*has_stalled` if it failed because a TLS handshake took more than `timeout_ms`.
natsStatus oad_nats_connect(natsConnection **connection, natsOptions *options, int timeout_ms, bool *has_stalled);

#endif
