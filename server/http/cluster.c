// A request for a world that may be on another node.
#include "common/words.h"
#include "http/api.h"

#include <ctype.h>

typedef struct question {
    oa_http_task task; // First, so that a task is its question.
    oa_query query;
} question;

static void release(oa_http_task *task) {
    question *q = (question *)task;
    const oa_http *http = q->query.context;
    oa_query_cancel(&q->query);
    oa__free(&http->directory->allocator, q, sizeof *q);
}

static void on_answer(oa_query *query, const oa_answer *answer) {
    oa_http *http = query->context;
    if (http->state != OA_HTTP_WAITING) {
        return;
    }
    release(http->task);
    http->task = NULL;
    http->state = OA_HTTP_READING;
    http->answer = answer;
    oa_http_route(http);
    http->answer = NULL;
    oa_http_advance(http);
}

static void refuse_as_unavailable(oa_http *http, const char *why) {
    oa_reply_error(http, 503, "the cluster cannot place the world for now: %s", why);
}

static void ask(oa_http *http, bool may_start) {
    question *q = oa__allocate_zeroed(&http->directory->allocator, sizeof *q);
    if (q == NULL) {
        oa_reply_over_limit(http, "memory");
        return;
    }
    *q = (question){.task.release = release, .query = {.on_answer = on_answer, .context = http}};
    http->task = &q->task;
    http->state = OA_HTTP_WAITING;
    if (!oa_query_ask(http->shard->bus, &q->query, http->request.segments[OA_SEGMENT_WORLD],
                      (oa_question){.kind = may_start ? OA_ASK_CLAIM : OA_ASK_LOCATE})) {
        refuse_as_unavailable(http, OA_OUT_OF_TOUCH);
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

bool oa_api_place(oa_http *http, bool may_start) {
    const oa_answer *answer = http->answer;
    if (answer == NULL) {
        ask(http, may_start);
    } else if (answer->owner == OA_OWNER_UNKNOWN) {
        refuse_as_unavailable(http, answer->why);
    } else if (answer->owner == OA_OWNER_ELSEWHERE) {
        redirect(http, &answer->node);
    } else {
        return true;
    }
    return false;
}
