// The sockets that the daemon listens on.
#ifndef OA_TRANSPORT_LISTENER_H
#define OA_TRANSPORT_LISTENER_H

#include "transport/connection.h"

typedef struct oad_listener {
    oad_socket socket; // Closed with its worker's loop, which also removes a Unix socket's file.
    uv_timer_t retry;  // For a connection that there was no memory to accept.
    oad_worker *worker;
    bool is_http;      // Set before it is opened.
    bool only_checks;  // The address is judged, and not bound.
    char address[160]; // As bound: with the port that the system chose, if it was given as 0.
    char error[320];
} oad_listener;

typedef enum oad_listen_result { OAD_LISTENING, OAD_LISTEN_BAD_ADDRESS, OAD_LISTEN_FAILED } oad_listen_result;

// `address` is HOST:PORT, [IPV6]:PORT or unix:PATH. Anything but loopback needs `may_be_public`.
// On failure, `error` is one line that says why.
oad_listen_result oad_listener_open(oad_listener *listener, oad_worker *worker, const char *address,
                                    bool may_be_public);

#endif
