// HTTP on one connection, and the WebSocket that it may become. Like a session, it takes bytes and the time as
// arguments and answers through an oad_link, which never calls in while it is being called.
#ifndef OA_HTTP_HTTP_H
#define OA_HTTP_HTTP_H

#include "session/link.h"

enum { OAD_HTTP_HOUSEKEEPING_MS = 1000 };

typedef struct oad_http oad_http;

// What HTTP needs of its link beyond what a session does.
typedef struct oad_http_transport {
    // Whether bytes that the link took are still on their way out. If so, it calls oad_http_writable() afterwards.
    bool (*is_sending)(const oad_link *link);
    // Calls oad_http_work() on a thread that may block, and then oad_http_work_done() on this one.
    void (*start_work)(oad_link *link);
} oad_http_transport;

// NULL if there is no memory. The link owns it: it destroys it when the connection is gone, but not during work, and
// when it is told to move, it takes it along and attaches it there.
oad_http *oad_http_create(oad_directory *directory, const oad_http_transport *transport);
void oad_http_attach(oad_http *http, oad_shard *shard, oad_link *link, int64_t now_ns);

// `http` may be NULL.
void oad_http_destroy(oad_http *http, int64_t now_ns);

void oad_http_receive(oad_http *http, oa__span bytes, int64_t now_ns);
void oad_http_input_ended(oad_http *http, int64_t now_ns);
void oad_http_writable(oad_http *http, int64_t now_ns);

// Another connection needs its place: it closes if it is only waiting for a request, or for a hello.
void oad_http_give_way(oad_http *http, int64_t now_ns);

// Call this every OAD_HTTP_HOUSEKEEPING_MS.
void oad_http_housekeep(oad_http *http, int64_t now_ns);

void oad_http_work(oad_http *http);
void oad_http_work_done(oad_http *http, int64_t now_ns);

#endif
