// A connection on a fake link and a fake clock.
#include "http/http.h"
#include "support/suite.h"

#include <stdio.h>

#define GET(path) "GET " path " HTTP/1.1\r\nHost: localhost\r\n\r\n"
#define POST_HEAD "POST /api/v1/worlds/w/commands HTTP/1.1\r\nHost: localhost\r\nContent-Length: 27\r\n"
#define SPAWN "{\"spawn\": {\"component\": 1}}"
#define ASSERT_HEARD(text) ck_assert_msg(has_heard(text), "no `%s` in: %s", text, heard)

static oad_directory directory;
static oad_shard *shard;
static oad_http *http;
static int64_t now_ns = 1000000000;

static char heard[1 << 16];
static size_t heard_size;
static size_t room = SIZE_MAX; // How many more bytes the link will take.
static bool is_reading, is_closed;

static size_t take(oad_link *link, oa__span bytes) {
    (void)link;
    size_t size = OA__MIN(bytes.size, room);
    REQUIRE(!is_closed && heard_size + size < sizeof heard);
    memcpy(heard + heard_size, bytes.bytes, size);
    heard_size += size;
    room -= size;
    return size;
}

static void set_reading(oad_link *link, bool should_read) {
    (void)link;
    is_reading = should_read;
}

static void close_link(oad_link *link) {
    (void)link;
    is_closed = true;
}

static bool is_sending(const oad_link *link) {
    (void)link;
    return false;
}

static bool has_heard(const char *text) {
    return memmem(heard, heard_size, text, strlen(text)) != NULL;
}

static void begin(size_t memory_bytes) {
    static const oad_http_transport transport = {.is_sending = is_sending};
    static oad_link link = {.send = take, .set_reading = set_reading, .close = close_link};
    oad_settings settings = oad_settings_default();
    settings.log_level = OAD_LOG_OFF;
    settings.limits.memory_bytes = memory_bytes;
    oad_directory_init(&directory, &settings);
    shard = oad_shard_create(&directory, 0, 1, NULL);
    http = oad_http_create(&directory, &transport);
    heard_size = 0;
    is_closed = false;
    oad_shard_service(shard, now_ns);
    if (http != NULL) {
        oad_http_attach(http, shard, &link, now_ns);
    }
}

static void end(void) {
    oad_http_destroy(http, now_ns);
    oad_shard_destroy(shard);
    oad_directory_release(&directory);
    REQUIRE(directory.budget.used == 0 && directory.connections == 0);
}

static void say(const char *text) {
    oad_http_receive(http, (oa__span){(const uint8_t *)text, strlen(text)}, now_ns);
}

static void pass_seconds(int seconds) {
    for (int i = 0; i < 4 * seconds; i++) {
        now_ns += 250000000;
        oad_shard_service(shard, now_ns);
        oad_http_housekeep(http, now_ns);
    }
}

static const struct {
    const char *request, *type, *body;
} files[] = {
    {GET("/"), "text/html", "\r\n\r\n<!doctype html>"},
    {GET("/parts/app.js?v=1"), "text/javascript", "\"\\x00 ?\?= \xc3\xa9\";\n"},
    {GET("/core.wasm"), "application/wasm\r\nContent-Length: 8\r\n", "asm\1"},
    {GET("/empty.css"), "text/css", "Content-Length: 0\r\n"},
    {GET("/icon.svg"), "image/svg+xml", "<svg"},
    {GET("/parts"), "application/json", " 404 "},
};

TEST_EACH(a_built_in_file_has_its_bytes_and_its_type, index, OA__COUNT_OF(files)) {
    begin(SIZE_MAX / 2);
    say(files[index].request);
    ASSERT_HEARD(files[index].type);
    ASSERT_HEARD(files[index].body);
    end();
}

static const struct {
    const char *start, *trickle, *last_words;
    int seconds;
} dawdlers[] = {
    {"GET / HTTP/1.1\r\nCookie: ", "x", "headers did not come within 10000 ms", 10},
    {"POST / HTTP/1.1\r\nContent-Length: 99\r\n\r\n", "x", "body did not come within 30000 ms", 30},
    {GET("/healthz"), "", "\"ok\"", 60},
};

TEST_EACH(a_byte_a_second_does_not_put_off_a_timeout, index, OA__COUNT_OF(dawdlers)) {
    begin(SIZE_MAX / 2);
    pass_seconds(5);
    say(dawdlers[index].start);
    for (int second = 0; second < dawdlers[index].seconds; second++) {
        ck_assert(!is_closed);
        say(dawdlers[index].trickle);
        pass_seconds(1);
    }
    ck_assert(is_closed);
    ASSERT_HEARD(dawdlers[index].last_words);
    end();
}

TEST(a_peer_that_reads_nothing_is_not_read_and_then_closed) {
    begin(SIZE_MAX / 2);
    room = 10;
    say(GET("/healthz") POST_HEAD "\r\n" SPAWN);
    pass_seconds(29);
    ck_assert(!is_reading && !is_closed && directory.worlds == 0);
    pass_seconds(1);
    ck_assert(is_closed);
    end();
}

TEST(replies_go_out_whole_through_a_narrow_link) {
    begin(SIZE_MAX / 2);
    room = 0;
    say(GET("/healthz") "GET /api/v1/worlds HTTP/1.0\r\nHost: localhost\r\n\r\n");
    for (int i = 0; i < 1000 && !is_closed; i++) {
        room = 7;
        oad_http_writable(http, now_ns);
    }
    ck_assert(is_closed);
    ASSERT_HEARD("\"ok\"}\nHTTP/1.1 200 OK");
    ASSERT_HEARD("Connection: close\r\n\r\n{\"worlds\": []}\n");
    end();
}

TEST(a_body_that_waits_to_be_asked_for_is_asked_for) {
    begin(SIZE_MAX / 2);
    say(POST_HEAD "Expect: 100-continue\r\n\r\n");
    ck_assert_str_eq(heard, "HTTP/1.1 100 Continue\r\n\r\n");
    say(SPAWN);
    pass_seconds(1);
    ASSERT_HEARD("{\"tick\": 0, \"results\": [{\"result\": \"applied\", \"generation\": 1}]}");
    end();
}

TEST(a_stopping_daemon_answers_those_who_wait_and_is_not_ready) {
    begin(SIZE_MAX / 2);
    say(POST_HEAD "\r\n" SPAWN GET("/readyz") GET("/healthz"));
    oad_shard_stop(shard, now_ns);
    ASSERT_HEARD("\"generation\": 1}]}\nHTTP/1.1 503 ");
    ASSERT_HEARD("is stopping\"}}\nHTTP/1.1 200 ");
    end();
}

TEST(a_connection_may_be_lost_while_it_waits_for_its_tick) {
    begin(SIZE_MAX / 2);
    say(POST_HEAD "\r\n" SPAWN);
    oad_http_destroy(http, now_ns);
    http = NULL;
    oad_shard_service(shard, now_ns + 100000000);
    ck_assert(heard_size == 0 && directory.worlds == 1);
    end();
}

TEST(with_any_amount_of_memory_a_request_is_answered_or_closed_and_nothing_leaks) {
    size_t refusals = 0;
    for (size_t bytes = 4096; !has_heard("\"applied\""); bytes += bytes / 64) {
        begin(bytes);
        if (http != NULL) {
            say(POST_HEAD "\r\n" SPAWN);
            pass_seconds(1);
            REQUIRE(is_closed || has_heard("memory") || has_heard("\"applied\""));
            refusals += has_heard("limit of memory");
        }
        end();
    }
    ck_assert_uint_gt(refusals, 10);
}
