// A TCP or Unix socket as the link of a session, or of HTTP.
#ifndef OA_TRANSPORT_CONNECTION_H
#define OA_TRANSPORT_CONNECTION_H

#include "transport/worker.h"

typedef union oa_socket {
    uv_handle_t handle;
    uv_stream_t stream;
    uv_tcp_t tcp;
    uv_pipe_t pipe;
} oa_socket;

// As HOST:PORT or [IPV6]:PORT.
void oa_address_text(const struct sockaddr_storage *address, char *text, size_t size);

// False if there is no memory. The listener then hears of no more connections until this has been called again.
bool oa_connection_accept(oa_worker *worker, uv_stream_t *listener, bool is_http);

// Reads the polled connections whose ticks are due.
void oa_connections_poll(oa_worker *worker, int64_t now_ns);

// Counts what the kernel holds for them. If that is too much, it drops those whose peers do not read.
void oa_connections_measure(oa_worker *worker);

oa_on_sent oa_connection_on_sent;

// Closes all of a worker's connections at once. Their sessions must be gone.
void oa_connections_drop(oa_worker *worker);

#endif
