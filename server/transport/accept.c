// Taking a new connection in, and making room for it.
#include "session/session.h"
#include "transport/link.h"

#include <stdio.h>

enum {
    LINGERING_MAX = 8, // Beyond the limit of connections. The daemon keeps descriptors in hand for them.
    KEEPALIVE_S = 30,
};

void oa_address_text(const struct sockaddr_storage *address, char *text, size_t size) {
    char host[INET6_ADDRSTRLEN] = "";
    uv_ip_name((const struct sockaddr *)address, host, sizeof host);
    unsigned port = ntohs(((const struct sockaddr_in *)address)->sin_port); // In the same place for both families.
    snprintf(text, size, address->ss_family == AF_INET6 ? "[%s]:%u" : "%s:%u", host, port);
}

void oa_connection_note_refusal(const oa_connection *connection, const char *limit) {
    const oa_worker *worker = connection->worker;
    oa_counter_add(&worker->directory->counters[worker - worker->all].refusals[OA_REFUSAL(OVER_LIMIT)], 1);
    oa_log_event_line(worker->directory->settings.log_level, OA_LOG_INFO,
                      OA_EVENT("refused", .peer = connection->link.peer, .code = "over_limit", .may_flood = true),
                      "refused %s: the daemon is at its limit of %s", connection->link.peer, limit);
}

// False if the connection is to be dropped without a word.
static bool prepare_tcp(oa_connection *connection) {
    oa_worker *worker = connection->worker;
    struct sockaddr_storage address;
    int size = sizeof address;
    if (uv_tcp_getpeername(&connection->socket.tcp, (struct sockaddr *)&address, &size) != 0) {
        return false;
    }
    oa_connection_limit_sending(connection);
    uv_tcp_nodelay(&connection->socket.tcp, 1);
    uv_tcp_keepalive(&connection->socket.tcp, 1, KEEPALIVE_S);
    oa_address_text(&address, connection->link.peer, sizeof connection->link.peer);
    connection->link.is_over_address_limit =
        !oa_address_counts_add(worker->addresses, (struct sockaddr *)&address, &connection->address_key);
    if (worker->identity == NULL) {
        return true;
    }
    if (connection->link
            .is_over_address_limit) { // Telling it why would take a handshake, which is what the limit is to spare.
        oa_connection_note_refusal(connection, "connections from one address");
        return false;
    }
    oa_connection_use_tls(connection, oa_tls_create(worker->identity));
    return connection->tls != NULL;
}

bool oa_worker_is_short_of_descriptors(const oa_worker *worker) {
    return worker->all->socket_count > worker->directory->settings.limits.connections + LINGERING_MAX;
}

// At the limit, a newcomer takes the place of the oldest connection that has asked for nothing, and the descriptor of
// the oldest that has been closed. So neither kind can keep it out.
static void make_room(oa_worker *worker) {
    uint32_t limit = worker->directory->settings.limits.connections;
    while (worker->directory->connections >= limit && !TAILQ_EMPTY(&worker->arrivals)) {
        oa_connection *oldest = TAILQ_FIRST(&worker->arrivals);
        oa_connection_requeue(oldest, NULL);
        if (oldest->session != NULL) {
            oa_session_give_way(oldest->session, oa_clock_ns());
        } else if (oldest->http != NULL) {
            oa_http_give_way(oldest->http, oa_clock_ns());
        }
    }
    while (oa_worker_is_short_of_descriptors(worker) && !TAILQ_EMPTY(&worker->lingering)) {
        oa_connection_reset(TAILQ_FIRST(&worker->lingering));
    }
}

bool oa_connection_accept(oa_worker *worker, uv_stream_t *listener, bool is_http) {
    make_room(worker);
    oa_connection *connection = oa_connection_create(worker, listener->type == UV_NAMED_PIPE);
    if (connection == NULL) {
        return false;
    }
    if (uv_accept(listener, &connection->socket.stream) != 0 ||
        uv_fileno(&connection->socket.handle, &connection->descriptor) != 0 ||
        (listener->type == UV_TCP && !prepare_tcp(connection))) {
        oa_connection_drop(connection);
        return true;
    }
    oa_connection_requeue(connection, &worker->arrivals);
    if (is_http) {
        oa_connection_begin_http(connection);
    } else {
        oa_connection_begin(connection, false);
    }
    return true;
}
