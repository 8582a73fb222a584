#include "cluster/bus.h"

#include "rig.h"

static char story[256]; // The first byte of each message that the subscriptions have been given.
static oad_ticket subscriptions[2];
static int outcomes[OAD_LETTER_LOST + 1];

static oa__span span_of(const char *text) {
    return (oa__span){(const uint8_t *)text, strlen(text)};
}

// It answers a message that ends in `?`.
static void note_message(void *shard, const oad_letter *letter) {
    story[strlen(story)] = (char)letter->bytes.bytes[0];
    if (letter->bytes.bytes[letter->bytes.size - 1] == '?') {
        oad_bus_publish(shard, letter->reply, span_of("yes"));
    }
}

static void begin(size_t count) {
    rig_open(NULL);
    memset(story, 0, sizeof story);
    oad_shard *shard = nodes[1].shard;
    for (size_t i = 0; i < count; i++) {
        subscriptions[i] = 0;
        REQUIRE(oad_bus_subscribe(shard, (oad_recipient){&subscriptions[i], note_message, .context = shard}, "s"));
    }
    run_ms(50);
}

static void end(void) {
    for (size_t i = 0; i < OA__COUNT_OF(subscriptions); i++) {
        oad_bus_cancel(nodes[1].shard, &subscriptions[i]);
    }
    rig_close();
}

TEST(nothing_is_delivered_after_unsubscribing_though_it_had_arrived) {
    begin(1);
    oad_bus_publish(nodes[0].shard, "s", span_of("a"));
    run_ms(100);
    oad_bus_publish(nodes[0].shard, "s", span_of("b"));
    step_node(&nodes[0]);
    oad_bus_cancel(nodes[1].shard, &subscriptions[0]);
    run_ms(100);
    ck_assert_str_eq(story, "a");
    end();
}

TEST(a_full_mailbox_loses_all_that_follows_until_it_is_read_and_counts_one_gap) {
    static uint8_t large[OAD_BUS_MESSAGE_BYTES_MAX + 1] = "L";
    begin(1);
    oad_shard *shard = nodes[0].shard;
    oad_cluster *receiver = oad_cluster_of(&nodes[1].directory);
    receiver->to_shards[0].bytes_max = 2500000;
    REQUIRE(!oad_bus_publish(shard, "s", (oa__span){large, sizeof large}));
    for (int i = 0; i < 3; i++) {
        REQUIRE(oad_bus_publish(shard, "s", (oa__span){large, sizeof large - 1}));
    }
    oad_bus_publish(shard, "s", span_of("a"));
    run_ms(50);
    oad_bus_publish(shard, "s", span_of("b"));
    run_ms(50);
    ck_assert_str_eq(story, "LLb");
    ck_assert_uint_eq(receiver->bus_gaps, 1);
    end();
}

static void note_outcome(void *context, const oad_letter *letter) {
    (void)context;
    REQUIRE(letter->bytes.size == (letter->kind == OAD_LETTER_MESSAGE ? strlen("yes") : 0));
    outcomes[letter->kind]++;
}

static bool request(oad_ticket *ticket, const char *subject, const char *text) {
    Overanim__V1__CensusRequest message = OVERANIM__V1__CENSUS_REQUEST__INIT;
    message.after = (char *)text;
    return oad_bus_request(nodes[0].shard, (oad_recipient){ticket, .on_letter = note_outcome}, subject, &message.base,
                           500);
}

TEST(a_request_ends_once_or_is_cancelled) {
    static const char *const asked[][2] = {{"s", "?"}, {"nobody", "?"}, {"s", "ignored"}, {"s", "?"}};
    oad_ticket requests[OA__COUNT_OF(asked)] = {0};
    begin(2);
    for (size_t i = 0; i < OA__COUNT_OF(asked); i++) {
        REQUIRE(request(&requests[i], asked[i][0], asked[i][1]));
    }
    oad_bus_cancel(nodes[0].shard, &requests[3]);
    run_ms(1000);
    REQUIRE(outcomes[OAD_LETTER_MESSAGE] == 1 && outcomes[OAD_LETTER_NO_RESPONDERS] == 1 &&
            outcomes[OAD_LETTER_TIMEOUT] == 1);
    nodes[0].is_cut = true;
    run_ms(50);
    REQUIRE(!request(&requests[0], "s", "?") && requests[0] == 0);
    end();
}

static void cancel_another(void *ticket, const oad_letter *letter) {
    outcomes[letter->kind]++;
    if (ticket != NULL) {
        oad_bus_cancel(nodes[0].shard, ticket);
    }
}

TEST_EACH(each_deadline_comes_once_whichever_another_callback_cancels, cancelled, 3) {
    oad_ticket timers[3] = {0};
    begin(0);
    outcomes[OAD_LETTER_TIMEOUT] = 0;
    for (size_t i = 0; i < OA__COUNT_OF(timers); i++) {
        oad_recipient to = {&timers[i], cancel_another, .context = i == 2 ? &timers[cancelled] : NULL};
        REQUIRE(oad_bus_wait(nodes[0].shard, to, 10));
    }
    run_ms(50);
    ck_assert_int_eq(outcomes[OAD_LETTER_TIMEOUT], cancelled == 2 ? 3 : 2);
    end();
}
