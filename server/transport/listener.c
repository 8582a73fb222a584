#include "transport/listener.h"

#include "stream/address.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum { BACKLOG = 4096, RETRY_MS = 100 };

static void take_connection(uv_timer_t *retry) {
    oad_listener *listener = retry->data;
    if (!oad_connection_accept(listener->worker, &listener->socket.stream, listener->is_http)) {
        uv_timer_start(retry, take_connection, RETRY_MS, 0);
    }
}

static void on_connection(uv_stream_t *stream, int status) {
    if (status == 0) {
        take_connection(&((oad_listener *)stream->data)->retry);
    }
}

static oad_listen_result fail(oad_listener *listener, oad_listen_result result, const char *address, const char *why) {
    snprintf(listener->error, sizeof listener->error, "cannot listen on %.150s: %s", address, why);
    return result;
}

static int start(oad_listener *listener) {
    uv_timer_init(&listener->worker->loop, &listener->retry);
    listener->socket.handle.data = listener->retry.data = listener;
    return uv_listen(&listener->socket.stream, BACKLOG, on_connection);
}

// A daemon that was killed leaves its socket's file behind. Only a socket on which no one listens is removed.
static void remove_if_stale(const char *path) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    struct stat file;
    memcpy(address.sun_path, path, strlen(path));
    int probe =
        lstat(path, &file) == 0 && S_ISSOCK(file.st_mode) ? socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0) : -1;
    if (probe >= 0) {
        if (connect(probe, (struct sockaddr *)&address, sizeof address) != 0 && errno == ECONNREFUSED) {
            unlink(path);
        }
        close(probe);
    }
}

static int open_unix(oad_listener *listener, const char *path) {
    remove_if_stale(path);
    uv_pipe_init(&listener->worker->loop, &listener->socket.pipe, 0);
    int error = uv_pipe_bind(&listener->socket.pipe, path);
    return error != 0 ? error : start(listener);
}

static int open_tcp(oad_listener *listener, const struct sockaddr *address) {
    uv_tcp_init(&listener->worker->loop, &listener->socket.tcp);
    int error = uv_tcp_bind(&listener->socket.tcp, address, 0);
    error = error != 0 ? error : start(listener);
    struct sockaddr_storage bound;
    int size = sizeof bound;
    error = error != 0 ? error : uv_tcp_getsockname(&listener->socket.tcp, (struct sockaddr *)&bound, &size);
    if (error == 0) {
        oad_address_text(&bound, listener->address, sizeof listener->address);
    }
    return error;
}

oad_listen_result oad_listener_open(oad_listener *listener, oad_worker *worker, const char *address,
                                    bool may_be_public) {
    listener->worker = worker;
    snprintf(listener->address, sizeof listener->address, "%s", address);
    oa__address_parts parts;
    if (!oa__address_split(address, &parts)) {
        return fail(listener, OAD_LISTEN_BAD_ADDRESS, address,
                    "an address is HOST:PORT, [IPV6]:PORT, or unix:PATH with a path of at most 103 bytes");
    }
    int error;
    if (parts.path != NULL) {
        error = listener->only_checks ? 0 : open_unix(listener, parts.path);
    } else {
        uv_getaddrinfo_t lookup;
        struct addrinfo hints = {.ai_socktype = SOCK_STREAM};
        error = uv_getaddrinfo(&worker->loop, &lookup, NULL, parts.host, parts.port, &hints);
        if (error != 0 || lookup.addrinfo == NULL) {
            return fail(listener, OAD_LISTEN_BAD_ADDRESS, address, uv_strerror(error));
        }
        const struct addrinfo *chosen = lookup.addrinfo; // As in the SDK, a name means its IPv4 address if it has one.
        for (const struct addrinfo *each = chosen; each != NULL && chosen->ai_family != AF_INET; each = each->ai_next) {
            chosen = each->ai_family == AF_INET ? each : chosen;
        }
        bool is_allowed = may_be_public || oad_is_loopback(chosen->ai_addr);
        error = is_allowed && !listener->only_checks ? open_tcp(listener, chosen->ai_addr) : 0;
        uv_freeaddrinfo(lookup.addrinfo);
        if (!is_allowed) {
            return fail(
                listener, OAD_LISTEN_BAD_ADDRESS, address,
                "anyone who reached it could command every world; add --auth-secret-file, or on a network that you "
                "trust, --insecure");
        }
    }
    return error == 0 ? OAD_LISTENING : fail(listener, OAD_LISTEN_FAILED, address, uv_strerror(error));
}
