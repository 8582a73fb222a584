// A client among the nodes of a cluster, which the tests play over transport.h.
#include "stage.h"

// Field numbers, from session.proto and command.proto.
enum { RESULTS = 2, WELCOME = 4, REFUSAL = 5, WORLD_LIST = 7 };
enum { HELLO = 1, BATCH = 2, GOODBYE = 4, HELLO_RESUME_TOKEN = 12 };
enum { BATCH_COMMANDS = 2, COMMAND_SIGNAL = 7, COMMAND_HIT = 8, TARGET_COMPONENT = 1, TARGET_GENERATION = 2 };

typedef struct trip {
    oa_client *client;
    int64_t now_ns;
    oa_link_target target; // Of the last connection.
    oa__writer message;
    uint32_t start, inner;
    int state_calls, results, worlds, nodes;
    oa_result result;
} trip;

static const oa_allocator heap;

static void on_state(void *context, oa_client_state state, const char *reason) {
    (void)state, (void)reason;
    ((trip *)context)->state_calls++;
}

static void on_result(void *context, const oa_command_result *result) {
    trip *t = context;
    t->results++;
    t->result = result->outcome.result;
}

static void on_world(void *context, const oa_world_info *world) {
    ((trip *)context)->worlds += world != NULL && strcmp(world->node, "b") == 0;
}

static void on_node(void *context, const oa_node_info *node) {
    ((trip *)context)->nodes += strcmp(node->name, "b") == 0 && node->load == 0.25f && node->is_draining;
}

static oa_client_status client_status(const trip *t) {
    oa_client_status status;
    oa_client_get_status(t->client, &status);
    return status;
}

// Returns how long the client took to ask for a connection.
static int64_t await_open(trip *t) {
    int64_t since_ns = t->now_ns;
    while (oa_client_update(t->client, t->now_ns) != OA_LINK_OPEN) {
        t->now_ns += MS;
        REQUIRE(t->now_ns - since_ns < 10000 * MS);
    }
    oa_client_get_link_target(t->client, &t->target);
    return t->now_ns - since_ns;
}

static void set_out(trip *t, oa_role role, size_t address_count) {
    *t = (trip){.message.allocator = &heap};
    oa_client_def def = oa_client_def_default();
    def.role = role;
    def.seed = 1;
    def.context = t;
    def.on_state = on_state;
    def.on_result = on_result;
    def.on_world = on_world;
    def.on_node = on_node;
    REQUIRE(oa_client_create(&def, &t->client) == OA_OK);
    REQUIRE(oa_client_set_address_count(t->client, address_count) == OA_OK);
    REQUIRE(await_open(t) == 0 && t->target.address == NULL && t->target.index == 0);
}

static void finish(trip *t) {
    oa_client_destroy(t->client);
    oa__writer_release(&t->message);
}

static oa__writer *begin_message(trip *t, uint32_t kind) {
    oa__writer_clear(&t->message);
    t->start = oa__open(&t->message, 0);
    t->inner = oa__open(&t->message, kind);
    return &t->message;
}

static void end_message(trip *t) {
    oa__close(&t->message, t->inner);
    oa__close(&t->message, t->start);
    oa_client_receive(t->client, t->message.items, t->message.count, t->now_ns);
}

static void put_text(oa__writer *w, uint32_t field, const char *text) {
    uint32_t start = oa__open(w, field);
    oa__write(w, text, strlen(text));
    oa__close(w, start);
}

static void refuse(trip *t, oa_refusal code, const char *address) {
    oa__writer *w = begin_message(t, REFUSAL);
    oa__put_varint(w, 1, code);
    put_text(w, 3, address);
    put_text(w, 4, "192.0.2.7");
    end_message(t);
}

static void welcome(trip *t, bool is_resumed) {
    oa__writer *w = begin_message(t, WELCOME);
    uint32_t limits = oa__open(w, 7);
    oa__put_varint(w, 1, 1 << 20);
    oa__close(w, limits);
    put_text(w, 8, "token");
    oa__put_varint(w, 9, is_resumed);
    end_message(t);
    REQUIRE(client_status(t).state != OA_CLIENT_CONNECTING);
}

static void lose(trip *t) {
    oa_client_link_lost(t->client, NULL, t->now_ns);
}

// Whether the client has written a message of this kind; with a `field`, one in which that is not empty.
static bool has_written(trip *t, uint32_t kind, uint32_t field) {
    oa_client_update(t->client, t->now_ns);
    const void *bytes;
    size_t size = oa_client_outgoing(t->client, &bytes);
    bool is_found = false;
    for (const uint8_t *at = bytes; at < (const uint8_t *)bytes + size; at += 1 + *at) {
        REQUIRE(*at < 0x80);
        oa__span message = {at + 1, *at};
        oa__field outer, inner;
        REQUIRE(oa__next_field(&message, &outer));
        is_found |= outer.number == kind && field == 0;
        while (outer.number == kind && oa__next_field(&outer.span, &inner)) {
            is_found |= inner.number == field && inner.span.size > 0;
        }
    }
    return is_found;
}

static bool is_bound_for(const trip *t, const char *address) {
    return t->target.address != NULL && strcmp(t->target.address, address) == 0;
}

TEST(addresses_are_taken_in_turn_and_the_first_round_is_quick) {
    trip t;
    set_out(&t, OA_ROLE_VIEWER, 5);
    for (uint32_t i = 1; i <= 12; i++) {
        lose(&t);
        int64_t wait_ns = await_open(&t);
        REQUIRE(t.target.address == NULL && t.target.index == i % 5);
        REQUIRE(wait_ns >= 20 * MS && wait_ns <= (i < 5 ? 61 : 481) * MS);
    }
    REQUIRE(oa_client_set_address_count(t.client, 0) == OA_ERR_ARGUMENT);
    REQUIRE(oa_client_set_address_count(t.client, OA_ADDRESSES_MAX + 1) == OA_ERR_ARGUMENT);
    finish(&t);
}

TEST(a_hand_over_is_followed_at_once_and_the_game_hears_nothing_of_it) {
    trip t;
    set_out(&t, OA_ROLE_AUTHORITY, 1);
    welcome(&t, false);
    oa_command hit = hit_on(1, 0);
    REQUIRE(oa_client_send(t.client, &hit, NULL) == OA_OK && has_written(&t, BATCH, 0));
    t.state_calls = 0;

    refuse(&t, OA_REFUSAL_REDIRECT, "b.example:7450");
    REQUIRE(await_open(&t) == 0 && is_bound_for(&t, "b.example:7450") && strcmp(t.target.ip, "192.0.2.7") == 0);
    REQUIRE(has_written(&t, HELLO, HELLO_RESUME_TOKEN) && !has_written(&t, BATCH, 0));
    oa_client_status status = client_status(&t);
    REQUIRE(status.state == OA_CLIENT_READY && status.refusal == OA_REFUSAL_NONE && status.reason[0] == '\0');
    REQUIRE(status.redirects == 1 && status.connections == 2 && status.queued == 1);

    welcome(&t, true);
    REQUIRE(has_written(&t, BATCH, 0));
    oa__put_varint(begin_message(&t, RESULTS), 1, 1);
    end_message(&t);
    REQUIRE(t.results == 1 && t.result == OA_RESULT_APPLIED && t.state_calls == 0);
    finish(&t);
}

TEST(a_goodbye_that_meets_a_hand_over_is_said_again) {
    trip t;
    set_out(&t, OA_ROLE_AUTHORITY, 1);
    welcome(&t, false);
    oa_client_close(t.client);
    REQUIRE(has_written(&t, GOODBYE, 0));
    refuse(&t, OA_REFUSAL_REDIRECT, "b:1");
    await_open(&t);
    welcome(&t, true);
    REQUIRE(has_written(&t, GOODBYE, 0));
    lose(&t);
    REQUIRE(client_status(&t).state == OA_CLIENT_CLOSED);
    finish(&t);
}

TEST_EACH(redirects_in_a_circle_back_off, is_welcomed, 2) {
    trip t;
    set_out(&t, OA_ROLE_VIEWER, 1);
    while (t.now_ns < 10000 * MS) {
        if (is_welcomed) {
            welcome(&t, false);
        }
        refuse(&t, OA_REFUSAL_REDIRECT, "b:1");
        await_open(&t);
        REQUIRE(client_status(&t).connections < 250);
    }
    REQUIRE(client_status(&t).state != OA_CLIENT_CLOSED && client_status(&t).redirects > 50);
    finish(&t);
}

TEST(a_redirect_to_what_is_no_address_is_a_failed_attempt) {
    static const char *const bad[] = {"", "b :1", "b:1\n", "\x1b[2J:1"};
    trip t;
    set_out(&t, OA_ROLE_VIEWER, 2);
    for (uint32_t i = 0; i < OA__COUNT_OF(bad); i++) {
        refuse(&t, OA_REFUSAL_REDIRECT, bad[i]);
        REQUIRE(client_status(&t).refusal == OA_REFUSAL_REDIRECT && client_status(&t).redirects == 0);
        REQUIRE(await_open(&t) > 0 && t.target.address == NULL && t.target.index == (i + 1) % 2);
    }
    finish(&t);
}

TEST_EACH(a_dead_or_frozen_target_is_left_for_the_next_address, is_frozen, 2) {
    trip t;
    set_out(&t, OA_ROLE_AUTHORITY, 3);
    refuse(&t, OA_REFUSAL_REDIRECT, "b:1");
    await_open(&t);
    if (!is_frozen) {
        lose(&t);
    }
    REQUIRE(await_open(&t) < (is_frozen ? 1300 : 61) * MS && t.target.address == NULL && t.target.index == 1);
    finish(&t);
}

TEST(a_far_node_is_given_longer_each_time) {
    trip t;
    set_out(&t, OA_ROLE_VIEWER, 2);
    for (int i = 0; i < 20; i++) {
        await_open(&t);
    }
    REQUIRE(await_open(&t) > 3000 * MS);
    finish(&t);
}

TEST_EACH(in_a_failover_a_hello_gets_as_long_as_the_last_one_warrants, is_far, 2) {
    trip t;
    set_out(&t, OA_ROLE_AUTHORITY, 2);
    t.now_ns += is_far ? 1000 * MS : 0;
    welcome(&t, false);
    await_open(&t);
    while (t.now_ns < 30000 * MS) {
        int64_t wait_ns = await_open(&t) - (is_far ? 2000 : 1200) * MS;
        REQUIRE(wait_ns > 0 && wait_ns <= 241 * MS);
    }
    finish(&t);
}

TEST_EACH(a_broken_connection_is_tried_again_and_a_silent_node_is_not, is_silent, 2) {
    trip t;
    set_out(&t, OA_ROLE_VIEWER, 3);
    refuse(&t, OA_REFUSAL_REDIRECT, "b:1");
    await_open(&t);
    welcome(&t, false);
    t.now_ns += 2000 * MS;
    if (!is_silent) {
        lose(&t);
    }
    await_open(&t);
    REQUIRE(is_bound_for(&t, "b:1") == !is_silent);
    finish(&t);
}

TEST(a_long_frame_is_not_taken_for_a_silent_node) {
    trip t;
    set_out(&t, OA_ROLE_VIEWER, 1);
    welcome(&t, false);
    REQUIRE(oa_client_update(t.client, t.now_ns += 8000 * MS) == OA_LINK_NOTHING);
    REQUIRE(client_status(&t).state == OA_CLIENT_READY);
    int frames = 1;
    while (oa_client_update(t.client, t.now_ns += 100 * MS) == OA_LINK_NOTHING && frames < 100) {
        frames++;
    }
    REQUIRE(frames == 28); // The rest of its 3 s.
    finish(&t);
}

TEST(when_no_node_can_place_the_world_its_last_owner_is_tried) {
    trip t;
    set_out(&t, OA_ROLE_AUTHORITY, 2);
    refuse(&t, OA_REFUSAL_REDIRECT, "b:1");
    await_open(&t);
    for (int round = 0; round < 3; round++) {
        lose(&t);
        for (int i = 0; i < 2; i++) {
            await_open(&t);
            REQUIRE(t.target.address == NULL);
            refuse(&t, OA_REFUSAL_UNAVAILABLE, "");
        }
        await_open(&t);
        REQUIRE(is_bound_for(&t, "b:1") && t.target.index == 0);
    }
    finish(&t);
}

TEST(an_unavailable_cluster_is_asked_often_for_half_a_minute_and_nothing_is_given_up) {
    trip t;
    set_out(&t, OA_ROLE_AUTHORITY, 1);
    welcome(&t, false);
    oa_command spawn = oa_command_for(OA_COMMAND_SPAWN, 1);
    REQUIRE(oa_client_send(t.client, &spawn, NULL) == OA_OK);
    while (t.now_ns < 60000 * MS) {
        bool is_early = t.now_ns < 30000 * MS;
        refuse(&t, OA_REFUSAL_UNAVAILABLE, "");
        REQUIRE(client_status(&t).state == OA_CLIENT_CONNECTING);
        int64_t wait_ns = await_open(&t);
        REQUIRE(is_early ? wait_ns <= 241 * MS : wait_ns >= 640 * MS);
    }
    REQUIRE(has_written(&t, HELLO, HELLO_RESUME_TOKEN) && t.results == 0);
    welcome(&t, true);
    REQUIRE(has_written(&t, BATCH, 0));
    finish(&t);
}

TEST(a_list_names_the_nodes_and_each_worlds_owner) {
    trip t;
    set_out(&t, OA_ROLE_ADMIN, 1);
    welcome(&t, false);
    oa__writer *w = begin_message(&t, WORLD_LIST);
    uint32_t start = oa__open(w, 1);
    put_text(w, 10, "b");
    oa__close(w, start);
    start = oa__open(w, 3);
    put_text(w, 1, "b");
    oa__put_float(w, 6, 0.25f);
    oa__put_varint(w, 7, true);
    oa__close(w, start);
    end_message(&t);
    REQUIRE(t.worlds == 1 && t.nodes == 1);
    finish(&t);
}

TEST(bad_ways_to_connect_are_refused_and_leave_the_client_free) {
    trip t;
    set_out(&t, OA_ROLE_VIEWER, 1);
    oa_address addresses[2];
    REQUIRE(oa_address_resolve("127.0.0.1:1", &addresses[0]) == OA_OK);
    REQUIRE(oa_address_resolve("unix:x", &addresses[1]) == OA_OK);
    oa_connect_def def = oa_connect_def_default();
    def.addresses = addresses;
    REQUIRE(oa_client_connect_with(t.client, &def) == OA_ERR_ARGUMENT);
    def.address_count = 2;
    def.ca_file = "ca.pem";
    REQUIRE(oa_client_connect_with(t.client, &def) == OA_ERR_ARGUMENT);
    def.use_tls = true;
    REQUIRE(oa_client_connect_with(t.client, &def) == OA_ERR_ARGUMENT);
    def.address_count = 1;
    REQUIRE(oa_client_connect_with(t.client, &def) != OA_OK);
    REQUIRE(oa_client_connect(t.client, addresses) == OA_OK);
    REQUIRE(oa_client_connect(t.client, addresses) == OA_ERR_ARGUMENT);
    finish(&t);
}

// The last field of this number, or one of zeros.
static oa__field last_field(oa__span message, uint32_t number) {
    oa__field found = {0};
    for (oa__field field; oa__next_field(&message, &field);) {
        found = field.number == number ? field : found;
    }
    return found;
}

// The generation that the last batch names in its last command, which must be of this kind and for this component.
static uint64_t generation_written(trip *t, uint32_t kind, uint64_t id) {
    REQUIRE(has_written(t, BATCH, 0));
    const void *bytes;
    size_t size = oa_client_outgoing(t->client, &bytes);
    oa__field command = {0};
    for (oa__span rest = {bytes, size}, message; oa__next_message(&rest, SIZE_MAX, &message) == OA__CUT_WHOLE;) {
        oa__field batch = last_field(message, BATCH);
        command = batch.number == BATCH ? last_field(last_field(batch.span, BATCH_COMMANDS).span, kind) : command;
    }
    REQUIRE(last_field(command.span, TARGET_COMPONENT).value == id);
    return last_field(command.span, TARGET_GENERATION).value;
}

static uint64_t generation_of_hit_on(trip *t, uint64_t id) {
    oa_command command = oa_command_for(OA_COMMAND_HIT, id);
    REQUIRE(oa_client_send(t->client, &command, NULL) == OA_OK);
    return generation_written(t, COMMAND_HIT, id);
}

static void answer_applied(trip *t, uint64_t batch, uint32_t generation) {
    oa__writer *w = begin_message(t, RESULTS);
    oa__put_varint(w, 1, batch);
    uint32_t result = oa__open(w, 3);
    oa__put_varint(w, 2, OA_RESULT_APPLIED);
    oa__put_nonzero(w, 4, generation);
    oa__close(w, result);
    end_message(t);
}

static void begin_new_session(trip *t) {
    lose(t);
    await_open(t);
    welcome(t, false);
}

TEST(a_hit_names_its_components_generation_as_another_authority_may_replace_that) {
    trip t;
    set_out(&t, OA_ROLE_AUTHORITY, 1);
    welcome(&t, false);
    oa_command spawn = oa_command_for(OA_COMMAND_SPAWN, 1);
    REQUIRE(oa_client_send(t.client, &spawn, NULL) == OA_OK && has_written(&t, BATCH, 0));
    answer_applied(&t, 1, 7);
    REQUIRE(t.result == OA_RESULT_APPLIED && generation_of_hit_on(&t, 1) == 7);
    REQUIRE(generation_of_hit_on(&t, 2) == 0); // It is not this client's.

    oa_command despawn = oa_command_for(OA_COMMAND_DESPAWN, 1);
    REQUIRE(oa_client_send(t.client, &despawn, NULL) == OA_OK && oa_client_send(t.client, &spawn, NULL) == OA_OK);
    REQUIRE(generation_of_hit_on(&t, 1) == 0); // It is meant for the new holder, whose generation is not yet known.
    finish(&t);
}

// Its end will name the generation, so on the id's next holder it would be stuck.
TEST(a_state_is_restored_to_its_generation_even_if_it_was_sent_before_that_was_known) {
    trip t;
    set_out(&t, OA_ROLE_AUTHORITY, 1);
    welcome(&t, false);
    oa_command spawn = oa_command_for(OA_COMMAND_SPAWN, 1);
    oa_command update = oa_command_for(OA_COMMAND_SIGNAL, 1);
    OA_SET(update, channel, OA_CHANNEL_WIDE_SPREAD);
    update.lifecycle = OA_LIFECYCLE_STATE_UPDATE;
    REQUIRE(oa_client_send(t.client, &spawn, NULL) == OA_OK && oa_client_send(t.client, &update, NULL) == OA_OK);
    REQUIRE(generation_written(&t, COMMAND_SIGNAL, 1) == 0);
    answer_applied(&t, 1, 7);
    answer_applied(&t, 2, 0);
    begin_new_session(&t);
    REQUIRE(generation_written(&t, COMMAND_SIGNAL, 1) == 7);
    finish(&t);
}

TEST(a_command_that_was_sent_before_its_spawns_result_is_sent_again_with_that_generation) {
    trip t;
    set_out(&t, OA_ROLE_AUTHORITY, 1);
    welcome(&t, false);
    oa_command spawn = oa_command_for(OA_COMMAND_SPAWN, 1);
    oa_command despawn = oa_command_for(OA_COMMAND_DESPAWN, 1);
    REQUIRE(oa_client_send(t.client, &spawn, NULL) == OA_OK && oa_client_send(t.client, &despawn, NULL) == OA_OK);
    REQUIRE(generation_written(&t, OA_COMMAND_DESPAWN, 1) == 0);
    answer_applied(&t, 1, 7);
    begin_new_session(&t);
    REQUIRE(generation_written(&t, OA_COMMAND_DESPAWN, 1) == 7);
    finish(&t);
}

TEST(a_restore_that_fails_in_a_daemon_that_writes_no_copy_is_counted_too) {
    trip t;
    set_out(&t, OA_ROLE_AUTHORITY, 1);
    welcome(&t, false);
    oa_command spawn = oa_command_for(OA_COMMAND_SPAWN, 1);
    REQUIRE(oa_client_send(t.client, &spawn, NULL) == OA_OK && has_written(&t, BATCH, 0));
    answer_applied(&t, 1, 7);
    begin_new_session(&t);
    REQUIRE(generation_written(&t, OA_COMMAND_SPAWN, 1) == 7);
    oa__writer *w = begin_message(&t, RESULTS);
    oa__put_varint(w, 1, 1);
    uint32_t result = oa__open(w, 3);
    oa__put_varint(w, 2, OA_RESULT_OVER_LIMIT);
    oa__close(w, result);
    end_message(&t);
    REQUIRE(client_status(&t).restore_failures == 1 && !client_status(&t).is_restoring);
    finish(&t);
}
