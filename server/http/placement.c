// A request for a world that may be on another node.
#include "common/words.h"
#include "http/api.h"

#include <ctype.h>

static void on_answer(void *context, const oad_answer *answer) {
    oad_http *http = context;
    if (http->state == OAD_HTTP_WAITING) {
        http->state = OAD_HTTP_READING;
        http->inquiry.answer = answer;
        oad_http_route(http);
        http->inquiry.answer = NULL;
        oad_http_advance(http);
    }
}

static void redirect(oad_http *http, const oad_cluster_node *node) {
    char headers[OAD_TARGET_BYTES_MAX] = "";
    oa_append(headers, sizeof headers, "Location: %s", node->http_url);
    for (size_t i = 0; i < http->request.segment_count; i++) {
        oa_append(headers, sizeof headers, "/");
        for (const unsigned char *c = (const unsigned char *)http->request.segments[i]; *c != '\0'; c++) {
            oa_append(headers, sizeof headers, isalnum(*c) || strchr("-._~", *c) != NULL ? "%c" : "%%%02X", *c);
        }
    }
    oa_append(headers, sizeof headers, "\r\n");
    if (node->http_url[0] == '\0') {
        oad_reply_error(http, 503, "the world is on node %s, which serves no HTTP", node->name);
    } else if (strlen(headers) + 1 == sizeof headers) {
        oad_reply_error(http, 414, "the world is on node %s, and the path is too long to send there", node->name);
    } else {
        oad_draft draft;
        oa_json_string(oad_draft_json(&draft), "node", node->name);
        oad_reply_json(http, (oad_reply){.status = 307, .headers = headers}, &draft);
    }
}

bool oad_api_place(oad_http *http, oad_room *room, bool may_start) {
    const char *world = http->request.segments[OAD_SEGMENT_WORLD];
    http->inquiry.on_answer = on_answer;
    oad_answer answer = http->directory->placement->locate(&http->inquiry, world, room, may_start, NULL);
    switch (answer.owner) {
    case OAD_OWNER_PENDING: http->state = OAD_HTTP_WAITING; return false;
    case OAD_OWNER_UNKNOWN: oad_reply_error(http, 503, OAD_UNPLACED, answer.why); return false;
    case OAD_OWNER_ELSEWHERE: redirect(http, &answer.node); return false;
    default: return true;
    }
}
