// A request for a world that may be on another node.
#include "common/words.h"
#include "http/api.h"

#include <ctype.h>

static void on_answer(void *context, const oa_answer *answer) {
    oa_http *http = context;
    if (http->state == OA_HTTP_WAITING) {
        http->state = OA_HTTP_READING;
        http->inquiry.answer = answer;
        oa_http_route(http);
        http->inquiry.answer = NULL;
        oa_http_advance(http);
    }
}

static void redirect(oa_http *http, const oa_cluster_node *node) {
    char headers[OA_TARGET_BYTES_MAX] = "";
    oa_append(headers, sizeof headers, "Location: %s", node->http_url);
    for (size_t i = 0; i < http->request.segment_count; i++) {
        oa_append(headers, sizeof headers, "/");
        for (const unsigned char *c = (const unsigned char *)http->request.segments[i]; *c != '\0'; c++) {
            oa_append(headers, sizeof headers, isalnum(*c) || strchr("-._~", *c) != NULL ? "%c" : "%%%02X", *c);
        }
    }
    oa_append(headers, sizeof headers, "\r\n");
    if (node->http_url[0] == '\0') {
        oa_reply_error(http, 503, "the world is on node %s, which serves no HTTP", node->name);
    } else if (strlen(headers) + 1 == sizeof headers) {
        oa_reply_error(http, 414, "the world is on node %s, and the path is too long to send there", node->name);
    } else {
        oa_draft draft;
        oa_json_string(oa_draft_json(&draft), "node", node->name);
        oa_reply_json(http, (oa_reply){.status = 307, .headers = headers}, &draft);
    }
}

bool oa_api_place(oa_http *http, oa_room *room, bool may_start) {
    const char *world = http->request.segments[OA_SEGMENT_WORLD];
    http->inquiry.on_answer = on_answer;
    oa_answer answer = http->directory->placement->locate(&http->inquiry, world, room, may_start, NULL);
    switch (answer.owner) {
    case OA_OWNER_PENDING: http->state = OA_HTTP_WAITING; return false;
    case OA_OWNER_UNKNOWN: oa_reply_error(http, 503, OA_UNPLACED, answer.why); return false;
    case OA_OWNER_ELSEWHERE: redirect(http, &answer.node); return false;
    default: return true;
    }
}
