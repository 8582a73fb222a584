// Reading a request, and judging where it came from.
#include "http/request.h"
#include "http/sites.h"
#include "support/suite.h"

#include <stdio.h>

static const oa_allocator heap = {0};
static oad_request request;

// Returns how many bytes it used.
static size_t read_in_pieces(const char *text, size_t piece) {
    oad_request_release(&request);
    oad_request_init(&request, &heap);
    size_t size = strlen(text);
    size_t used = 0;
    while (used < size && !request.is_whole && request.fault_status == 0) {
        used += oad_request_read(&request, (oa__span){(const uint8_t *)text + used, OA__MIN(piece, size - used)});
    }
    return used;
}

TEST_EACH(a_request_reads_the_same_however_it_is_cut, index, 40) {
    static const char text[] = "POST /a/b%2Fc%20%25/?d=/e HTTP/1.1\r\nhOsT:  localhost:1 \r\nHostile: x\r\n"
                               "Transfer-Encoding: chunked\r\n\r\n2\r\n{\"\r\n3\r\na\"}\r\n0\r\nOrigin: x\r\n\r\nNEXT";
    ck_assert_uint_eq(read_in_pieces(text, 1 + (size_t)(index * index) / 8), strlen(text) - strlen("NEXT"));
    ck_assert(request.is_whole && request.keeps_alive);
    ck_assert_uint_eq(request.segment_count, 3);
    ck_assert_str_eq(request.segments[1], "b/c %");
    ck_assert_str_eq(request.segments[2], "");
    ck_assert_str_eq(oad_request_header(&request, OAD_HEADER_HOST), "localhost:1");
    ck_assert_ptr_null(oad_request_header(&request, OAD_HEADER_ORIGIN));
    ck_assert_str_eq((const char *)request.body.items, "{\"a\"}");
}

static const struct {
    const char *text;
    int status;
} faults[] = {
    {"GET /%zz HTTP/1.1\r\n\r\n", 400},
    {"GET /a% HTTP/1.1\r\n\r\n", 400},
    {"GET /a%00b HTTP/1.1\r\n\r\n", 400},
    {"GET ftp://localhost/ HTTP/1.1\r\n\r\n", 400},
    {"GET /1/2/3/4/5/6/7/8/9 HTTP/1.1\r\n\r\n", 404},
    {"GET / HTTP/2.0\r\n\r\n", 505},
    {"GET / HTTP/1.1\r\nHost: a\r\nHost: b\r\n\r\n", 400},
    {"GET / HTTP/1.1\r\nOrigin:\r\nOrigin: b\r\n\r\n", 400},
    {"POST / HTTP/1.1\r\nContent-Length: -1\r\n\r\n", 400},
    {"POST / HTTP/1.1\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\n", 400},
    {"POST / HTTP/1.1\r\nContent-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n", 400},
    {"POST / HTTP/1.1\r\nContent-Length: 1048577\r\n\r\n", 413},
};

TEST_EACH(a_bad_request_gets_its_status, index, OA__COUNT_OF(faults)) {
    read_in_pieces(faults[index].text, SIZE_MAX);
    ck_assert_int_eq(request.fault_status, faults[index].status);
}

static int status_with_filler(const char *before, size_t size, const char *after) {
    static char text[2 * OAD_BODY_BYTES_MAX];
    snprintf(text, sizeof text, "%s%0*d%s", before, (int)size, 0, after);
    read_in_pieces(text, 5000);
    return request.is_whole ? 200 : request.fault_status;
}

TEST_EACH(each_limit_holds_to_the_byte, over, 2) {
    size_t more = (size_t)over;
    static const char head[] = "GET / HTTP/1.1\r\nCookie: ";
    char chunked[128];
    snprintf(chunked, sizeof chunked, "POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n%zx\r\n",
             OAD_BODY_BYTES_MAX + more);
    ck_assert_int_eq(status_with_filler("GET /", OAD_TARGET_BYTES_MAX - 1 + more, " HTTP/1.1\r\n\r\n"),
                     over ? 414 : 200);
    ck_assert_int_eq(status_with_filler(head, OAD_HEAD_BYTES_MAX - strlen(head) - 4 + more, "\r\n\r\n"),
                     over ? 431 : 200);
    ck_assert_int_eq(status_with_filler("GET / HTTP/1.1\r\nOrigin: ", OAD_HEADER_BYTES_MAX + more, "\r\n\r\n"),
                     over ? 431 : 200);
    ck_assert_int_eq(status_with_filler(chunked, OAD_BODY_BYTES_MAX + more, "\r\n0\r\n\r\n"), over ? 413 : 200);
}

static const oad_settings settings = {
    .http = "studio:7451", .origins = (const char *const[]){"https://game.example"}, .origin_count = 1};

TEST(only_addresses_and_known_names_are_hosts) {
    static const char *const good[] = {"127.0.0.1:7451", "10.0.0.7", "[::1]:80",
                                       "LocalHost:1",    "studio",   "game.example:7451"};
    static const char *const bad[] = {"",
                                      "evil.example",
                                      "localhost.evil.example",
                                      "127.0.0.1.evil.example",
                                      "localhost:1@evil.example",
                                      "localhost:",
                                      "[::1",
                                      "[::1]x",
                                      "[face.bad]",
                                      "a.game.example"};
    for (size_t i = 0; i < OA__COUNT_OF(good); i++) {
        ck_assert_msg(oad_host_is_allowed(&settings, good[i]), "%s", good[i]);
    }
    for (size_t i = 0; i < OA__COUNT_OF(bad); i++) {
        ck_assert_msg(!oad_host_is_allowed(&settings, bad[i]), "%s", bad[i]);
    }
}

TEST(an_origin_must_match_in_scheme_host_and_port) {
    ck_assert(oad_origin_is_allowed(&settings, "http://localhost:7451", "localhost:7451"));
    ck_assert(oad_origin_is_allowed(&settings, "https://game.example", "localhost:7451"));
    ck_assert(!oad_origin_is_allowed(&settings, "http://localhost:3000", "localhost:7451"));
    ck_assert(!oad_origin_is_allowed(&settings, "https://game.example:8443", "localhost:7451"));
    ck_assert(!oad_origin_is_allowed(&settings, "http://game.example", "localhost:7451"));
}
