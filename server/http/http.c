// A connection's life and its bytes. Requests are answered one at a time, in order.
#include "http/exchange.h"

#include "access/verifier.h"
#include "base/name.h"

enum { HEAD_MS = 10000, REQUEST_MS = 30000, IDLE_MS = 60000, KEPT_BUFFER_BYTES = 256 * 1024 };

oad_http *oad_http_create(oad_directory *directory, const oad_http_transport *transport) {
    oa_allocator allocator = oad_budget_reserve_allocator(&directory->budget);
    oad_http *http = oa__allocate_zeroed(&allocator, sizeof *http);
    if (http != NULL) {
        http->directory = directory;
        http->transport = transport;
        http->allocator = allocator;
        http->inbox.allocator = http->outbox.allocator = &http->allocator;
        http->is_counted = oad_count_in(&directory->connections, directory->settings.limits.connections);
        oad_request_init(&http->request, &http->allocator);
    }
    return http;
}

void oad_http_stop_counting(oad_http *http) {
    if (http->is_counted) {
        atomic_fetch_sub(&http->directory->connections, 1);
    }
    http->is_counted = false;
}

static void release_task(oad_http *http) {
    oad_inquiry_cancel(&http->inquiry);
    if (http->task != NULL) {
        http->task->release(http->task);
    }
    http->task = NULL;
}

void oad_http_destroy(oad_http *http, int64_t now_ns) {
    if (http == NULL) {
        return;
    }
    oad_websocket_destroy(http, now_ns);
    release_task(http);
    oad_http_stop_counting(http);
    oad_request_release(&http->request);
    oa__writer_release(&http->inbox);
    oa__writer_release(&http->outbox);
    oa__free(&http->directory->allocator, http, sizeof *http);
}

static void close_at_once(oad_http *http) {
    if (http->state != OAD_HTTP_CLOSED) {
        http->state = OAD_HTTP_CLOSED;
        oad_http_stop_counting(http);
        http->link->close(http->link);
    }
}

bool oad_http_flush(oad_http *http) {
    oa__writer *outbox = &http->outbox;
    if (outbox->has_failed || http->inbox.has_failed) {
        close_at_once(http); // Bytes are missing, so nothing after them would make sense.
    }
    if (http->state == OAD_HTTP_CLOSED) {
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

static bool is_drained(oad_http *http) {
    return oad_http_flush(http) && !http->transport->is_sending(http->link);
}

void oad_http_close(oad_http *http) {
    if (http->state != OAD_HTTP_CLOSED) {
        http->state = OAD_HTTP_CLOSING;
        if (is_drained(http)) {
            close_at_once(http);
        }
    }
}

void oad_http_end_exchange(oad_http *http) {
    if (http->state != OAD_HTTP_CLOSED) {
        http->state = http->request.keeps_alive ? OAD_HTTP_READING : OAD_HTTP_CLOSING;
    }
    release_task(http);
    oad_request_release(&http->request);
    oad_request_init(&http->request, &http->allocator);
    http->has_moved = http->has_continued = http->is_origin_proven = false;
    http->began_ns = http->shard->now_ns;
}

// Returns how many of the bytes it used.
static size_t read_request(oad_http *http, oa__span bytes) {
    oad_request *request = &http->request;
    if (request->head_bytes == 0) {
        http->began_ns = http->shard->now_ns;
    }
    size_t used = oad_request_read(request, bytes);
    if (request->fault_status != 0) {
        oad_reply_error(http, request->fault_status, "%s", request->fault);
    } else if (request->is_whole) {
        oad_http_route(http);
    } else if (request->has_head && !http->has_continued &&
               oa__name_equal(request->headers[OAD_HEADER_EXPECT], "100-continue")) {
        static const char go_on[] = "HTTP/1.1 100 Continue\r\n\r\n";
        oa__write(&http->outbox, go_on, strlen(go_on));
        http->has_continued = true;
    }
    return used;
}

static void read_requests(oad_http *http) {
    size_t used = 0;
    while (oad_http_flush(http) && http->state == OAD_HTTP_READING && used < http->inbox.count) {
        used += read_request(http, (oa__span){http->inbox.items + used, http->inbox.count - used});
    }
    oa__writer_shift(&http->inbox, used);
    if (http->state != OAD_HTTP_READING || !http->has_input_ended || http->inbox.count > 0) {
        return;
    }
    if (http->request.head_bytes > 0) {
        oad_reply_error(http, 400, "the connection ended in the middle of a request");
    }
    http->state = OAD_HTTP_CLOSING;
}

void oad_http_advance(oad_http *http) {
    read_requests(http);
    if (http->state == OAD_HTTP_WEBSOCKET) {
        oad_websocket_advance(http);
    }
    if (http->state == OAD_HTTP_MOVING && is_drained(http)) {
        http->link->move(http->link, http->destination, (oa__span){(const uint8_t *)"", 0});
        return;
    }
    if (http->state == OAD_HTTP_WAITING && http->task != NULL && http->task->wants_work && oad_http_flush(http)) {
        http->task->wants_work = false;
        http->transport->start_work(http->link);
    } else if (http->state == OAD_HTTP_CLOSING) {
        oad_http_close(http);
    }
    bool should_read = http->state == OAD_HTTP_WEBSOCKET ? oad_websocket_wants_input(http) : http->inbox.count == 0;
    if (http->state != OAD_HTTP_CLOSED && should_read != http->is_reading) {
        http->is_reading = should_read;
        http->link->set_reading(http->link, should_read);
    }
}

void oad_http_attach(oad_http *http, oad_shard *shard, oad_link *link, int64_t now_ns) {
    http->shard = shard;
    http->inquiry = (oad_inquiry){.shard = shard, .context = http};
    http->link = link;
    http->is_reading = false;
    shard->now_ns = http->began_ns = http->wrote_ns = now_ns;
    http->has_moved = http->state == OAD_HTTP_MOVING;
    if (http->websocket != NULL) {
        http->state = OAD_HTTP_WEBSOCKET;
    } else if (http->has_moved) {
        oad_http_route(http);
    } else if (link->is_over_address_limit) {
        oad_reply_over_limit(http, "connections from one address");
    }
    oad_http_advance(http);
}

void oad_http_receive(oad_http *http, oa__span bytes, int64_t now_ns) {
    if (http->state < OAD_HTTP_CLOSING) {
        http->shard->now_ns = now_ns;
        oa__write(&http->inbox, bytes.bytes, bytes.size);
        oad_http_advance(http);
    }
}

void oad_http_input_ended(oad_http *http, int64_t now_ns) {
    http->has_input_ended = true;
    oad_http_receive(http, (oa__span){0}, now_ns);
}

void oad_http_writable(oad_http *http, int64_t now_ns) {
    if (http->state != OAD_HTTP_CLOSED) {
        http->shard->now_ns = http->wrote_ns = now_ns;
        oad_http_advance(http);
    }
}

void oad_http_give_way(oad_http *http, int64_t now_ns) {
    http->shard->now_ns = now_ns;
    if (http->state == OAD_HTTP_WEBSOCKET) {
        oad_websocket_give_way(http, now_ns);
    } else if (http->state == OAD_HTTP_READING && is_drained(http)) {
        oad_reply_over_limit(http, "connections");
        oad_http_close(http);
    }
}

void oad_http_work(oad_http *http) {
    http->task->work(http->task);
}

void oad_http_work_done(oad_http *http, int64_t now_ns) {
    if (http->state == OAD_HTTP_WAITING) {
        http->shard->now_ns = now_ns;
        http->task->work_done(http);
        oad_http_advance(http);
    }
}

static void time_request(oad_http *http) {
    const oad_request *request = &http->request;
    uint32_t limit_ms = request->head_bytes == 0 ? IDLE_MS : request->has_head ? REQUEST_MS : HEAD_MS;
    if (!oad_has_waited(http->shard, OA__MAX(http->began_ns, http->wrote_ns), limit_ms)) {
        return;
    }
    if (request->head_bytes > 0) {
        oad_reply_error(http, 408, "the request's %s did not come within %u ms", request->has_head ? "body" : "headers",
                        limit_ms);
    }
    oad_http_close(http);
}

void oad_http_housekeep(oad_http *http, int64_t now_ns) {
    if (http->state == OAD_HTTP_CLOSED) {
        return;
    }
    http->shard->now_ns = now_ns;
    if (http->state == OAD_HTTP_WAITING && oad_verifier_has_revoked(http->directory->verifier, http->claims)) {
        close_at_once(http); // It may be in the middle of a recording.
    } else if (http->outbox.count > 0 || http->transport->is_sending(http->link)) {
        if (oad_has_waited(http->shard, http->wrote_ns, http->shard->limits->stall_ms)) {
            close_at_once(http);
        }
    } else if (http->state == OAD_HTTP_READING) {
        time_request(http);
    }
}
