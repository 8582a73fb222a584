// Taking a new connection in, and making room for it.
#include "session/session.h"
#include "transport/link.h"

#include <stdio.h>

enum {
    LINGERING_MAX = 8, // Beyond the limit of connections. The daemon keeps descriptors in hand for them.
    KEEPALIVE_S = 30,
};

void oad_address_text(const struct sockaddr_storage *address, char *text, size_t size) {
    char host[INET6_ADDRSTRLEN] = "";
    uv_ip_name((const struct sockaddr *)address, host, sizeof host);
    unsigned port = ntohs(((const struct sockaddr_in *)address)->sin_port); // In the same place for both families.
    snprintf(text, size, address->ss_family == AF_INET6 ? "[%s]:%u" : "%s:%u", host, port);
}

void oad_connection_note_refusal(const oad_connection *connection, const char *limit) {
    const oad_worker *worker = connection->worker;
    oad_counter_add(&worker->directory->counters[worker - worker->all].refusals[OAD_REFUSAL(OVER_LIMIT)], 1);
    oad_log_event_line(worker->directory->settings.log_level, OAD_LOG_INFO,
                       OAD_EVENT("refused", .peer = connection->link.peer, .code = "over_limit", .may_flood = true),
                       "refused %s: the daemon is at its limit of %s", connection->link.peer, limit);
}

// False if the connection is to be dropped without a word.
static bool prepare_tcp(oad_connection *connection) {
    oad_worker *worker = connection->worker;
    struct sockaddr_storage address;
    int size = sizeof address;
    if (uv_tcp_getpeername(&connection->socket.tcp, (struct sockaddr *)&address, &size) != 0) {
        return false;
    }
    oad_connection_limit_sending(connection);
    uv_tcp_nodelay(&connection->socket.tcp, 1);
    uv_tcp_keepalive(&connection->socket.tcp, 1, KEEPALIVE_S);
    oad_address_text(&address, connection->link.peer, sizeof connection->link.peer);
    connection->link.is_over_address_limit =
        !oad_address_counts_add(worker->addresses, (struct sockaddr *)&address, &connection->address_key);
    if (worker->identity == NULL) {
        return true;
    }
    if (connection->link
            .is_over_address_limit) { // Telling it why would take a handshake, which is what the limit is to spare.
        oad_connection_note_refusal(connection, "connections from one address");
        return false;
    }
    oad_connection_use_tls(connection, oad_tls_create(worker->identity));
    return connection->tls != NULL;
}

bool oad_worker_is_short_of_descriptors(const oad_worker *worker) {
    return worker->all->socket_count > worker->directory->settings.limits.connections + LINGERING_MAX;
}

// At the limit, a newcomer takes the place of the oldest connection that has asked for nothing, and the descriptor of
// the oldest that has been closed. So neither kind can keep it out.
static void make_room(oad_worker *worker) {
    uint32_t limit = worker->directory->settings.limits.connections;
    while (worker->directory->connections >= limit && !TAILQ_EMPTY(&worker->arrivals)) {
        oad_connection *oldest = TAILQ_FIRST(&worker->arrivals);
        oad_connection_requeue(oldest, NULL);
        if (oldest->session != NULL) {
            oad_session_give_way(oldest->session, oad_clock_ns());
        } else if (oldest->http != NULL) {
            oad_http_give_way(oldest->http, oad_clock_ns());
        }
    }
    while (oad_worker_is_short_of_descriptors(worker) && !TAILQ_EMPTY(&worker->lingering)) {
        oad_connection_reset(TAILQ_FIRST(&worker->lingering));
    }
}

bool oad_connection_accept(oad_worker *worker, uv_stream_t *listener, bool is_http) {
    make_room(worker);
    oad_connection *connection = oad_connection_create(worker, listener->type == UV_NAMED_PIPE);
    if (connection == NULL) {
        return false;
    }
    if (uv_accept(listener, &connection->socket.stream) != 0 ||
        uv_fileno(&connection->socket.handle, &connection->descriptor) != 0 ||
        (listener->type == UV_TCP && !prepare_tcp(connection))) {
        oad_connection_drop(connection);
        return true;
    }
    oad_connection_requeue(connection, &worker->arrivals);
    if (is_http) {
        oad_connection_begin_http(connection);
    } else {
        oad_connection_begin(connection, false);
    }
    return true;
}
