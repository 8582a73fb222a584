// What a relayed viewer gets when its world moves, ends or cannot be heard.
#include "relay/fleet.h"
#include "support/random_play.h"

static random_play play;

static void play_ticks(int count) {
    for (int i = 0; i < count; i++) {
        command(play_command(&play));
        run_ticks(1);
    }
}

static peer *open_with_viewer(void) {
    fleet_open();
    play = (random_play){.seed = 7};
    peer *viewer = view_at(1, NULL, NULL);
    play_ticks(30);
    require_exact(viewer, PLAY_COMPONENTS);
    return viewer;
}

static void restart_at(int at) {
    start_world(at);
    play.commands = 0;
    play_ticks(20);
}

static void require_redirect(const peer *viewer) {
    REQUIRE(viewer->session == NULL && viewer->refusal == OAD_REFUSAL(REDIRECT));
    ck_assert_str_eq(viewer->address, "node0:7450");
}

TEST_EACH(lost_messages_are_followed_by_an_announced_snapshot, more, 4) {
    peer *viewer = open_with_viewer(), *other = view_at(2, NULL, NULL);
    play_ticks(20);
    nodes[1].losses = 1 + 5 * more;
    play_ticks(40);
    require_exact(viewer, PLAY_COMPONENTS);
    require_exact(other, PLAY_COMPONENTS);
    REQUIRE(viewer->status.snapshots == 2 && other->status.snapshots == 1);
    fleet_close();
}

TEST_EACH(a_viewer_stays_through_the_end_of_its_world_and_its_restart_on_any_node, at, NODES) {
    peer *viewer = open_with_viewer();
    room_at(0)->run.is_closing = true;
    run_ticks(2);
    REQUIRE(viewer->world_ends == 1 && !viewer->status.has_stream);
    run_ticks(600);
    restart_at(at);
    require_exact(viewer, PLAY_COMPONENTS);
    REQUIRE(viewer->world_ends == 1 && viewer->status.snapshots == 2);
    fleet_close();
}

TEST_EACH(a_viewer_stays_when_the_owner_dies_and_this_node_or_another_takes_over, other, 2) {
    peer *viewer = open_with_viewer();
    nodes[0].is_dead = true;
    run_ticks(3);
    restart_at(1 + other);
    require_exact(viewer, PLAY_COMPONENTS);
    REQUIRE(viewer->status.snapshots == 2 && (oad_cluster_room_of(room_at(1))->mirror != NULL) == other);
    fleet_close();
}

TEST_EACH(a_world_that_nobody_takes_over_ends_even_in_the_middle_of_a_resync, losses, 2) {
    peer *viewer = open_with_viewer();
    nodes[1].losses = losses;
    play_ticks(2);
    nodes[0].is_dead = true;
    owner = NOBODY;
    run_ticks(4 * TICK_RATE);
    REQUIRE(viewer->session != NULL && viewer->world_ends == 1);
    fleet_close();
}

TEST(a_viewer_is_redirected_when_nats_is_down) {
    peer *viewer = open_with_viewer();
    nodes[1].losses = 1000;
    oad_cluster_of(&nodes[1].directory)->is_bus_connected = false;
    play_ticks(TICK_RATE);
    require_redirect(viewer);
    fleet_close();
}

TEST(a_viewer_is_redirected_when_the_owner_is_cut_off) {
    peer *viewer = open_with_viewer();
    oad_cluster_of(&nodes[0].directory)->is_bus_connected = false;
    play_ticks(4 * TICK_RATE);
    require_redirect(viewer);
    fleet_close();
}

TEST(a_node_that_stops_sends_its_viewers_to_another_relay) {
    peer *viewer = open_with_viewer();
    oad_shard_stop(nodes[1].shard, now_ns);
    REQUIRE(viewer->session == NULL && viewer->refusal == OAD_REFUSAL(REDIRECT));
    ck_assert_str_eq(viewer->address, "node2:7450");
    fleet_close();
}

static void hit_for_ticks(int count) {
    for (int i = 0; i < count; i++) {
        command(oa_command_for(OA_COMMAND_HIT, 1 + oa_world_tick(room_at(owner)->run.world) % 16));
        run_ticks(1);
    }
}

TEST_EACH(a_viewer_whose_node_stops_hears_each_start_once, ticks_away, 6) {
    fleet_open();
    peer *steady = view_at(0, NULL, NULL), *moved = view_at(1, NULL, NULL);
    for (uint64_t id = 1; id <= 16; id++) {
        command(oa_command_for(OA_COMMAND_SPAWN, id));
    }
    run_ticks(10);
    hit_for_ticks(40);
    oad_shard_stop(nodes[1].shard, now_ns);
    hit_for_ticks(ticks_away);
    view_again_at(moved, 2);
    hit_for_ticks(40);
    require_exact(steady, 16);
    require_exact(moved, 16);
    REQUIRE(steady->starts >= 80 && moved->starts == steady->starts);
    fleet_close();
}

TEST(a_large_audience_is_not_sent_to_the_owner) {
    peer *viewer = open_with_viewer();
    for (int i = 0; i < 1024; i++) {
        view_at(2, NULL, NULL);
    }
    play_ticks(2 * TICK_RATE);
    oad_cluster_of(&nodes[0].directory)->is_bus_connected = false;
    play_ticks(4 * TICK_RATE);
    REQUIRE(viewer->session == NULL && viewer->refusal == OAD_REFUSAL(UNAVAILABLE));
    fleet_close();
}

TEST_EACH(a_node_that_may_not_relay_or_is_at_its_limit_redirects, is_full, 2) {
    fleet_open();
    nodes[1].directory.settings.cluster.may_relay = is_full;
    nodes[1].directory.settings.limits.worlds = !is_full;
    require_redirect(view_at(1, NULL, NULL));
    fleet_close();
}

static void damage(uint8_t *bytes, size_t size) {
    if (play_between(&play, 0, 1) < 0.1f) {
        bytes[(size_t)play_between(&play, 0, (float)size - 0.5f)] = (uint8_t)play_between(&play, 0, 255);
    }
}

// The viewers' replicas check that what they are sent stays a stream.
TEST_EACH(damaged_messages_harm_neither_end, seed, 40) {
    open_with_viewer();
    play.seed = (uint64_t)seed;
    Overanim__V1__View state = OVERANIM__V1__VIEW__INIT;
    view_at(1, &state, NULL);
    tamper = damage;
    for (size_t i = 0; i < 300; i++) {
        uint8_t request[] = {8, 1, 17, 2, 0, 0, 0, 0, 0, 0, 0, 24, 1, 32, 1};
        request[i % sizeof request] = (uint8_t)play_between(&play, 0, 255);
        inject("relay.requests", (oa__span){request, sizeof request});
        play_ticks(1);
    }
    tamper = NULL;
    peer *late = view_at(2, NULL, NULL);
    play_ticks(TICK_RATE);
    require_exact(late, PLAY_COMPONENTS);
    fleet_close();
}
