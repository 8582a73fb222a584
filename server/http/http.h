// HTTP on one connection, and the WebSocket that it may become. Like a session, it takes bytes and the time as
// arguments and answers through an oa_link, which never calls in while it is being called.
#ifndef OA_HTTP_HTTP_H
#define OA_HTTP_HTTP_H

#include "session/link.h"

enum { OA_HTTP_HOUSEKEEPING_MS = 1000 };

typedef struct oa_http oa_http;

// What HTTP needs of its link beyond what a session does.
typedef struct oa_http_transport {
    // Whether bytes that the link took are still on their way out. If so, it calls oa_http_writable() afterwards.
    bool (*is_sending)(const oa_link *link);
    // Calls oa_http_work() on a thread that may block, and then oa_http_work_done() on this one.
    void (*start_work)(oa_link *link);
} oa_http_transport;

// NULL if there is no memory. The link owns it: it destroys it when the connection is gone, but not during work, and
// when it is told to move, it takes it along and attaches it there.
oa_http *oa_http_create(oa_directory *directory, const oa_http_transport *transport);
void oa_http_attach(oa_http *http, oa_shard *shard, oa_link *link, int64_t now_ns);

// `http` may be NULL.
void oa_http_destroy(oa_http *http, int64_t now_ns);

void oa_http_receive(oa_http *http, oa__span bytes, int64_t now_ns);
void oa_http_input_ended(oa_http *http, int64_t now_ns);
void oa_http_writable(oa_http *http, int64_t now_ns);

// Another connection needs its place: it closes if it is only waiting for a request, or for a hello.
void oa_http_give_way(oa_http *http, int64_t now_ns);

// Call this every OA_HTTP_HOUSEKEEPING_MS.
void oa_http_housekeep(oa_http *http, int64_t now_ns);

void oa_http_work(oa_http *http);
void oa_http_work_done(oa_http *http, int64_t now_ns);

#endif
