// HTTP requests, their routes, and the WebSocket. Replies must be sound HTTP, and those that say so, sound JSON.
#include "fuzz/fuzz.h"
#include "http/exchange.h"

#include <jansson.h>

// A MESSAGE goes in a WebSocket frame. A BODY ends the headers that came as BYTES, with its Content-Length.
enum { MESSAGE = 1, BYTES, WAIT, BODY, WINDOW, END_INPUT, MEMORY, GIVE_WAY };
enum { SHARDS = 2, MEMORY_BYTES = 64 << 20 };

typedef struct browser {
    oad_link link; // First, so that a link is its browser.
    oad_http *http;
    size_t window; // How many more bytes it will read.
    bool is_reading, is_blocked, is_closed, has_ended, is_moving, wants_work;
    uint32_t destination;
    llhttp_t parser;
    bool is_parsing, is_json;
    oa__writer body;
} browser;

const oad_embedded_file oad_embedded_files[] = {{"index.html", (const unsigned char *)"<p>", 3}, {0}};

static oad_directory directory;
static oad_shard *shards[SHARDS];
static int64_t now_ns;

static int on_header_value(llhttp_t *parser, const char *text, size_t size) {
    ((browser *)parser->data)->is_json |= size == strlen(OAD_JSON_TYPE) && memcmp(text, OAD_JSON_TYPE, size) == 0;
    return 0;
}

static int on_body(llhttp_t *parser, const char *text, size_t size) {
    oa__write(&((browser *)parser->data)->body, text, size);
    return 0;
}

static int on_reply(llhttp_t *parser) {
    browser *b = parser->data;
    if (b->is_json) {
        json_t *json = json_loadb((const char *)b->body.items, b->body.count, JSON_DECODE_INT_AS_REAL, NULL);
        INVARIANT(json != NULL);
        json_decref(json);
    }
    b->is_json = false;
    b->body.count = 0;
    return 0;
}

static size_t take_bytes(oad_link *link, oa__span bytes) {
    browser *b = (browser *)link;
    size_t size = OA__MIN(bytes.size, b->window);
    b->is_blocked = size < bytes.size;
    b->window -= size;
    if (b->is_parsing) {
        llhttp_errno_t error = llhttp_execute(&b->parser, (const char *)bytes.bytes, size);
        INVARIANT(error == HPE_OK || error == HPE_PAUSED_UPGRADE);
        b->is_parsing = error == HPE_OK;
    }
    return size;
}

static void set_reading(oad_link *link, bool is_reading) {
    ((browser *)link)->is_reading = is_reading;
}

static void close_link(oad_link *link) {
    ((browser *)link)->is_closed = true;
}

static void move_link(oad_link *link, uint32_t shard, oa__span unread) {
    (void)unread;
    ((browser *)link)->is_moving = true;
    ((browser *)link)->destination = shard;
}

static bool is_sending(const oad_link *link) {
    return ((const browser *)link)->is_blocked;
}

static void start_work(oad_link *link) {
    ((browser *)link)->wants_work = true;
}

// Does what the event loop would, once the daemon's call has returned.
static void settle(browser *b) {
    while (b->is_moving || b->wants_work) {
        if (b->is_moving) {
            b->is_moving = b->is_reading = false;
            oad_http_attach(b->http, shards[b->destination], &b->link, now_ns);
        } else {
            b->wants_work = false;
            oad_http_work(b->http);
            oad_http_work_done(b->http, now_ns);
        }
    }
}

static void say(browser *b, const void *bytes, size_t size) {
    if (size > 0 && b->is_reading && !b->is_closed && !b->has_ended) {
        b->is_parsing &= memmem(bytes, size, "HE", 2) == NULL; // The reply to HEAD lacks the body that it announces.
        oad_http_receive(b->http, (oa__span){bytes, size}, now_ns);
        settle(b);
    }
}

static void pass_time(browser *b, int64_t elapsed_ns) {
    for (int stride = 0; stride < 4; stride++) {
        now_ns += elapsed_ns / 4;
        for (int i = 0; i < SHARDS; i++) {
            oad_shard_service(shards[i], now_ns);
            settle(b);
        }
        oad_http_housekeep(b->http, now_ns);
    }
}

static void take_step(browser *b, const oa__field *step) {
    size_t size = step->span.size;
    if (step->number == MESSAGE) {
        const uint8_t head[] = {0x82, 0xfe, (uint8_t)(size >> 8), (uint8_t)size, 0, 0, 0, 0};
        const uint8_t short_head[] = {0x82, (uint8_t)(0x80 | size), 0, 0, 0, 0};
        say(b, size < 126 ? short_head : head, size < 126 ? sizeof short_head : sizeof head);
    } else if (step->number == BODY) {
        char head[64];
        say(b, head, (size_t)snprintf(head, sizeof head, "Content-Length: %zu\r\n\r\n", size));
    } else if (step->number == WAIT) {
        pass_time(b, fuzz_elapsed_ns(step));
    } else if (step->number == WINDOW) {
        b->window = step->value;
        b->is_blocked = false;
        oad_http_writable(b->http, now_ns);
    } else if (step->number == END_INPUT && b->is_reading && !b->has_ended) {
        b->has_ended = true;
        oad_http_input_ended(b->http, now_ns);
    } else if (step->number == MEMORY) {
        directory.budget.limit = directory.budget.used + step->value % MEMORY_BYTES;
    } else if (step->number == GIVE_WAY) {
        oad_http_give_way(b->http, now_ns);
    }
    settle(b);
    say(b, step->span.bytes, size);
}

static void browse(oa__span script) {
    static const oad_http_transport transport = {.is_sending = is_sending, .start_work = start_work};
    static const llhttp_settings_t callbacks = {
        .on_header_value = on_header_value, .on_body = on_body, .on_message_complete = on_reply};
    browser b = {.link = {.send = take_bytes, .set_reading = set_reading, .close = close_link, .move = move_link},
                 .http = oad_http_create(&directory, &transport),
                 .window = SIZE_MAX,
                 .is_parsing = true,
                 .body.allocator = &(oa_allocator){0}};
    llhttp_init(&b.parser, HTTP_RESPONSE, &callbacks);
    b.parser.data = &b;
    oad_http_attach(b.http, shards[0], &b.link, now_ns);
    for (oa__field step; !b.is_closed && oa__next_field(&script, &step);) {
        take_step(&b, &step);
    }
    oad_http_destroy(b.http, now_ns);
    oa__writer_release(&b.body);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    oad_settings settings = oad_settings_default();
    settings.threads = SHARDS;
    settings.log_level = OAD_LOG_OFF;
    settings.limits.memory_bytes = MEMORY_BYTES;
    oad_directory_init(&directory, &settings);
    now_ns = OA__NS_PER_S;
    for (uint32_t i = 0; i < SHARDS; i++) {
        shards[i] = oad_shard_create(&directory, i, i + 1, NULL);
    }
    browse((oa__span){data, size});
    for (int i = 0; i < SHARDS; i++) {
        oad_shard_destroy(shards[i]);
    }
    INVARIANT(directory.connections == 0);
    oad_directory_release(&directory);
    INVARIANT(directory.budget.used == 0);
    return 0;
}
