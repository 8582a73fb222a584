// A connection's life and its bytes. Requests are answered one at a time, in order.
#include "http/exchange.h"

#include "access/verifier.h"
#include "base/name.h"

enum { HEAD_MS = 10000, REQUEST_MS = 30000, IDLE_MS = 60000, KEPT_BUFFER_BYTES = 256 * 1024 };

oa_http *oa_http_create(oa_directory *directory, const oa_http_transport *transport) {
    oa_allocator allocator = oa_budget_reserve_allocator(&directory->budget);
    oa_http *http = oa__allocate_zeroed(&allocator, sizeof *http);
    if (http != NULL) {
        http->directory = directory;
        http->transport = transport;
        http->allocator = allocator;
        http->inbox.allocator = http->outbox.allocator = &http->allocator;
        http->is_counted = oa_count_in(&directory->connections, directory->settings.limits.connections);
        oa_request_init(&http->request, &http->allocator);
    }
    return http;
}

void oa_http_stop_counting(oa_http *http) {
    if (http->is_counted) {
        atomic_fetch_sub(&http->directory->connections, 1);
    }
    http->is_counted = false;
}

static void release_task(oa_http *http) {
    oa_inquiry_cancel(&http->inquiry);
    if (http->task != NULL) {
        http->task->release(http->task);
    }
    http->task = NULL;
}

void oa_http_destroy(oa_http *http, int64_t now_ns) {
    if (http == NULL) {
        return;
    }
    oa_websocket_destroy(http, now_ns);
    release_task(http);
    oa_http_stop_counting(http);
    oa_request_release(&http->request);
    oa__writer_release(&http->inbox);
    oa__writer_release(&http->outbox);
    oa__free(&http->directory->allocator, http, sizeof *http);
}

static void close_at_once(oa_http *http) {
    if (http->state != OA_HTTP_CLOSED) {
        http->state = OA_HTTP_CLOSED;
        oa_http_stop_counting(http);
        http->link->close(http->link);
    }
}

bool oa_http_flush(oa_http *http) {
    oa__writer *outbox = &http->outbox;
    if (outbox->has_failed || http->inbox.has_failed) {
        close_at_once(http); // Bytes are missing, so nothing after them would make sense.
    }
    if (http->state == OA_HTTP_CLOSED) {
        return false;
    }
    if (http->sent < outbox->count) {
        size_t taken = http->link->send(http->link, (oa__span){outbox->items + http->sent, outbox->count - http->sent});
        http->wrote_ns = taken > 0 ? http->shard->now_ns : http->wrote_ns;
        http->sent += taken;
    }
    if (http->sent < outbox->count) {
        return false;
    }
    http->sent = outbox->count = 0;
    if (outbox->capacity > KEPT_BUFFER_BYTES) {
        oa__writer_release(outbox);
    }
    return true;
}

static bool is_drained(oa_http *http) {
    return oa_http_flush(http) && !http->transport->is_sending(http->link);
}

void oa_http_close(oa_http *http) {
    if (http->state != OA_HTTP_CLOSED) {
        http->state = OA_HTTP_CLOSING;
        if (is_drained(http)) {
            close_at_once(http);
        }
    }
}

void oa_http_end_exchange(oa_http *http) {
    if (http->state != OA_HTTP_CLOSED) {
        http->state = http->request.keeps_alive ? OA_HTTP_READING : OA_HTTP_CLOSING;
    }
    release_task(http);
    oa_request_release(&http->request);
    oa_request_init(&http->request, &http->allocator);
    http->has_moved = http->has_continued = http->is_origin_proven = false;
    http->began_ns = http->shard->now_ns;
}

// Returns how many of the bytes it used.
static size_t read_request(oa_http *http, oa__span bytes) {
    oa_request *request = &http->request;
    if (request->head_bytes == 0) {
        http->began_ns = http->shard->now_ns;
    }
    size_t used = oa_request_read(request, bytes);
    if (request->fault_status != 0) {
        oa_reply_error(http, request->fault_status, "%s", request->fault);
    } else if (request->is_whole) {
        oa_http_route(http);
    } else if (request->has_head && !http->has_continued &&
               oa__name_equal(request->headers[OA_HEADER_EXPECT], "100-continue")) {
        static const char go_on[] = "HTTP/1.1 100 Continue\r\n\r\n";
        oa__write(&http->outbox, go_on, strlen(go_on));
        http->has_continued = true;
    }
    return used;
}

static void read_requests(oa_http *http) {
    size_t used = 0;
    while (oa_http_flush(http) && http->state == OA_HTTP_READING && used < http->inbox.count) {
        used += read_request(http, (oa__span){http->inbox.items + used, http->inbox.count - used});
    }
    oa__writer_shift(&http->inbox, used);
    if (http->state != OA_HTTP_READING || !http->has_input_ended || http->inbox.count > 0) {
        return;
    }
    if (http->request.head_bytes > 0) {
        oa_reply_error(http, 400, "the connection ended in the middle of a request");
    }
    http->state = OA_HTTP_CLOSING;
}

void oa_http_advance(oa_http *http) {
    read_requests(http);
    if (http->state == OA_HTTP_WEBSOCKET) {
        oa_websocket_advance(http);
    }
    if (http->state == OA_HTTP_MOVING && is_drained(http)) {
        http->link->move(http->link, http->destination, (oa__span){(const uint8_t *)"", 0});
        return;
    }
    if (http->state == OA_HTTP_WAITING && http->task != NULL && http->task->wants_work && oa_http_flush(http)) {
        http->task->wants_work = false;
        http->transport->start_work(http->link);
    } else if (http->state == OA_HTTP_CLOSING) {
        oa_http_close(http);
    }
    bool should_read = http->state == OA_HTTP_WEBSOCKET ? oa_websocket_wants_input(http) : http->inbox.count == 0;
    if (http->state != OA_HTTP_CLOSED && should_read != http->is_reading) {
        http->is_reading = should_read;
        http->link->set_reading(http->link, should_read);
    }
}

void oa_http_attach(oa_http *http, oa_shard *shard, oa_link *link, int64_t now_ns) {
    http->shard = shard;
    http->inquiry = (oa_inquiry){.shard = shard, .context = http};
    http->link = link;
    http->is_reading = false;
    shard->now_ns = http->began_ns = http->wrote_ns = now_ns;
    http->has_moved = http->state == OA_HTTP_MOVING;
    if (http->websocket != NULL) {
        http->state = OA_HTTP_WEBSOCKET;
    } else if (http->has_moved) {
        oa_http_route(http);
    } else if (link->is_over_address_limit) {
        oa_reply_over_limit(http, "connections from one address");
    }
    oa_http_advance(http);
}

void oa_http_receive(oa_http *http, oa__span bytes, int64_t now_ns) {
    if (http->state < OA_HTTP_CLOSING) {
        http->shard->now_ns = now_ns;
        oa__write(&http->inbox, bytes.bytes, bytes.size);
        oa_http_advance(http);
    }
}

void oa_http_input_ended(oa_http *http, int64_t now_ns) {
    http->has_input_ended = true;
    oa_http_receive(http, (oa__span){0}, now_ns);
}

void oa_http_writable(oa_http *http, int64_t now_ns) {
    if (http->state != OA_HTTP_CLOSED) {
        http->shard->now_ns = http->wrote_ns = now_ns;
        oa_http_advance(http);
    }
}

void oa_http_give_way(oa_http *http, int64_t now_ns) {
    http->shard->now_ns = now_ns;
    if (http->state == OA_HTTP_WEBSOCKET) {
        oa_websocket_give_way(http, now_ns);
    } else if (http->state == OA_HTTP_READING && is_drained(http)) {
        oa_reply_over_limit(http, "connections");
        oa_http_close(http);
    }
}

void oa_http_work(oa_http *http) {
    http->task->work(http->task);
}

void oa_http_work_done(oa_http *http, int64_t now_ns) {
    if (http->state == OA_HTTP_WAITING) {
        http->shard->now_ns = now_ns;
        http->task->work_done(http);
        oa_http_advance(http);
    }
}

static void time_request(oa_http *http) {
    const oa_request *request = &http->request;
    uint32_t limit_ms = request->head_bytes == 0 ? IDLE_MS : request->has_head ? REQUEST_MS : HEAD_MS;
    if (!oa_has_waited(http->shard, OA__MAX(http->began_ns, http->wrote_ns), limit_ms)) {
        return;
    }
    if (request->head_bytes > 0) {
        oa_reply_error(http, 408, "the request's %s did not come within %u ms", request->has_head ? "body" : "headers",
                       limit_ms);
    }
    oa_http_close(http);
}

void oa_http_housekeep(oa_http *http, int64_t now_ns) {
    if (http->state == OA_HTTP_CLOSED) {
        return;
    }
    http->shard->now_ns = now_ns;
    if (http->state == OA_HTTP_WAITING && oa_verifier_has_revoked(http->directory->verifier, http->claims)) {
        close_at_once(http); // It may be in the middle of a recording.
    } else if (http->outbox.count > 0 || http->transport->is_sending(http->link)) {
        if (oa_has_waited(http->shard, http->wrote_ns, http->shard->limits->stall_ms)) {
            close_at_once(http);
        }
    } else if (http->state == OA_HTTP_READING) {
        time_request(http);
    }
}
