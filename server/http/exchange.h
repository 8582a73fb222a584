// The inside of an HTTP connection: what its files share.
#ifndef OA_HTTP_EXCHANGE_H
#define OA_HTTP_EXCHANGE_H

#include "access/claims.h"
#include "common/file_error.h"
#include "common/json.h"
#include "hosting/room.h"
#include "http/http.h"
#include "http/request.h"

#include <stdio.h>

#define OA_JSON_TYPE "application/json"

typedef enum oa_http_state {
    OA_HTTP_READING,   // A request, once the last reply has gone out.
    OA_HTTP_MOVING,    // To `destination`, where the request is routed again or the WebSocket goes on.
    OA_HTTP_WAITING,   // For its task or its inquiry.
    OA_HTTP_WEBSOCKET, // For good.
    OA_HTTP_CLOSING,   // Its last bytes are going out.
    OA_HTTP_CLOSED,
} oa_http_state;

// The part of a reply that has to wait, for a tick or for the disk. The connection owns it.
typedef struct oa_http_task {
    void (*release)(struct oa_http_task *task);
    void (*work)(struct oa_http_task *task); // May block, and may touch only the task.
    void (*work_done)(oa_http *http);
    bool wants_work; // It is started once what has been written has gone out.
} oa_http_task;

struct oa_http {
    oa_directory *directory;
    oa_allocator allocator; // For itself, its requests and its replies.
    const oa_http_transport *transport;
    oa_shard *shard;
    oa_link *link;
    oa_http_state state;
    uint32_t destination;
    bool has_moved; // For this request.
    bool is_counted, is_reading, has_input_ended;
    int64_t began_ns; // When the request began, or the wait for one.
    int64_t wrote_ns;

    oa__writer inbox, outbox;
    size_t sent; // Of the outbox.
    oa_request request;
    bool has_continued;      // It has answered `Expect: 100-continue`.
    bool is_origin_proven;   // The request has an Origin, which is allowed.
    const oa_claims *claims; // Of the request, once that is authorized. NULL if the daemon asks for no tokens.
    oa_claims claims_storage;
    int64_t paid_until_ns; // For its rate of requests.
    oa_http_task *task;
    oa_inquiry inquiry;
    struct oa_websocket *websocket;
};

// http.c
// Sends what the link will take, and returns whether that was all. Safe in a call from a session.
bool oa_http_flush(oa_http *http);
// Closes once what has been written has gone out. Safe in a call from a session.
void oa_http_close(oa_http *http);
// Does whatever can be done now. The connection may leave this thread, so nothing may touch it afterwards.
void oa_http_advance(oa_http *http);
// The reply has been written: releases the task, and makes ready for the next request.
void oa_http_end_exchange(oa_http *http);
void oa_http_stop_counting(oa_http *http);

// access.c
// Who may use a route, when the daemon asks for tokens.
typedef enum oa_route_access {
    OA_FOR_FULL_SIGHT,  // Those who may see all of every world.
    OA_FOR_OVERSEERS,   // Those who may have every world's totals.
    OA_FOR_AUTHORITIES, // Of the world in the path.
    OA_FOR_VIEWERS,     // Likewise.
    OA_FOR_ANY_TOKEN,   // The route itself leaves out what the claims do not allow.
    OA_FOR_ANYONE,
} oa_route_access;

// Refuses the request if it returns false.
bool oa_http_authorize(oa_http *http, oa_route_access access);

// routes.c. It replies, or changes the state.
void oa_http_route(oa_http *http);

// reply.c
typedef struct oa_reply {
    int status;          // 0 is 200.
    const char *type;    // NULL if there is no body.
    const char *headers; // Any more, each with its CRLF.
} oa_reply;

// A body in the making.
typedef struct oa_draft {
    oa_json json; // Its stream is NULL for lack of memory.
    char *text;
    size_t size;
} oa_draft;

FILE *oa_draft_open(oa_draft *draft);
// The same, and it begins an object, which oa_reply_json() ends.
oa_json *oa_draft_json(oa_draft *draft);
void oa_draft_discard(oa_draft *draft);

// Writes the head of a reply, and returns whether its body is to follow.
bool oa_reply_head(oa_http *http, oa_reply reply, uint64_t body_size);

// Each of these ends the exchange.
void oa_reply_bytes(oa_http *http, oa_reply reply, const void *body, size_t size);
void oa_reply_draft(oa_http *http, oa_reply reply, oa_draft *draft);
void oa_reply_json(oa_http *http, oa_reply reply, oa_draft *draft);
void oa_reply_fault(oa_http *http, oa_reply reply, const oa_file_error *error);
OA__PRINTF(3) void oa_reply_refusal(oa_http *http, oa_reply reply, const char *format, ...);
#define oa_reply_error(http, code, ...) oa_reply_refusal(http, (oa_reply){.status = (code)}, __VA_ARGS__)
void oa_reply_over_limit(oa_http *http, const char *limit);

// files.c
typedef struct oa_embedded_file {
    const char *name; // Its path in its folder. NULL ends the list.
    const unsigned char *bytes;
    size_t size;
} oa_embedded_file;

extern const oa_embedded_file oa_embedded_files[]; // Made by cmake/Embed.cmake.

// The file that the request's path names, or NULL.
const oa_embedded_file *oa_embedded_file_find(const oa_request *request);
void oa_serve_file(oa_http *http);

// websocket.c
void oa_serve_websocket(oa_http *http);
void oa_websocket_advance(oa_http *http);
bool oa_websocket_wants_input(const oa_http *http);
void oa_websocket_give_way(oa_http *http, int64_t now_ns);
void oa_websocket_destroy(oa_http *http, int64_t now_ns);

#endif
