// Reads one HTTP/1.1 request, within its limits.
#ifndef OA_HTTP_REQUEST_H
#define OA_HTTP_REQUEST_H

#include "common/secrets.h"
#include "stream/wire.h"

#include <llhttp.h>

enum {
    OA_HEAD_BYTES_MAX = 16 * 1024, // The request line and the headers.
    OA_BODY_BYTES_MAX = 1 << 20,
    OA_TARGET_BYTES_MAX = 2048,
    OA_HEADER_BYTES_MAX = 320, // The value of a header that is kept.
    OA_SEGMENTS_MAX = 8,
};

// The headers that are kept.
typedef enum oa_header {
    OA_HEADER_HOST,
    OA_HEADER_ORIGIN,
    OA_HEADER_EXPECT,
    OA_HEADER_UPGRADE,
    OA_HEADER_WEBSOCKET_KEY,
    OA_HEADER_WEBSOCKET_VERSION,
    OA_HEADER_AUTHORIZATION, // Its value is too long for `headers`.
    OA_HEADER_COUNT,
} oa_header;

typedef struct oa_request {
    llhttp_t parser;
    size_t head_bytes;
    bool has_head, is_whole, keeps_alive;
    int fault_status; // If not 0, the request is bad and nothing more can be read.
    char fault[128];

    char target[OA_TARGET_BYTES_MAX + 1];
    const char *segments[OA_SEGMENTS_MAX]; // Of the path, decoded in `target`. The path "/" has one, which is empty.
    size_t segment_count;

    char header_name[32]; // Of the one being read, cut short if it is longer than any that is kept.
    oa_header header;
    bool has_header[OA_HEADER_COUNT];
    char headers[OA_HEADER_COUNT][OA_HEADER_BYTES_MAX + 1];
    char authorization[OA_TOKEN_BYTES_MAX + 16];
    oa__writer body; // Once the request is whole, a NUL follows it.
} oa_request;

// The request must not be moved afterwards.
void oa_request_init(oa_request *request, const oa_allocator *allocator);
void oa_request_release(oa_request *request);

// Returns how many bytes it used, which is all of them unless the request is now whole or bad.
size_t oa_request_read(oa_request *request, oa__span bytes);

// NULL if the request does not have it.
static inline const char *oa_request_header(const oa_request *request, oa_header header) {
    return request->has_header[header] ? request->headers[header] : NULL;
}

#endif
