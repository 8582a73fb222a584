// No second socket: only the game server talks to the daemon. It holds one subscription, and passes each player their
// own part of it over the game's channel, which here is a buffer. Usage: example-relay [ADDRESS]
#include <overanim/client.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { GUARD = 1, CRATE = 2, PLAYERS = 2, PUNCH_KEY = 1001 };

// This match waits for its only punches, however late they are. A real one keeps the defaults, and drops stale ones.
enum { PATIENCE_S = 60 };

// Stands for the game's reliable, ordered channel to one player.
typedef struct channel {
    uint8_t bytes[1200];
    size_t size;
    bool wants_resync; // The one message that goes the other way.
} channel;

static void require(oa_status status) {
    if (status != OA_OK) {
        fprintf(stderr, "example-relay: %s\n", oa_status_text(status));
        exit(1);
    }
}

static oa_command punch(uint64_t target, uint64_t key) {
    oa_command hit = oa_command_hit(target, 50);
    hit.key = key;
    return hit;
}

// ---- A player's machine, which has a replica and no client

typedef struct player {
    const char *name;
    oa_replica *replica;
    bool has_seen_a_hit;
} player;

static void on_presence(void *context, uint64_t component, oa_presence presence) {
    bool is_here = presence == OA_PRESENCE_SPAWNED || presence == OA_PRESENCE_ENTERED;
    printf("%s player %s component %" PRIu64 "\n", ((player *)context)->name, is_here ? "sees" : "loses", component);
}

static void on_response_start(void *context, const oa_response_start *start) {
    player *self = context;
    self->has_seen_a_hit = true;
    printf("%s player: %s starts on component %" PRIu64 "%s\n", self->name, start->rule, start->component,
           start->is_predicted ? ", predicted" : "");
}

static void player_start(player *self) {
    oa_replica_def def = oa_replica_def_default();
    def.context = self;
    def.on_presence = on_presence;
    def.on_response_start = on_response_start;
    def.prediction_timeout_s = PATIENCE_S;
    require(oa_replica_create(&def, &self->replica));
}

static void player_frame(player *self, channel *link) {
    require(oa_replica_feed(self->replica, link->bytes, link->size, oa_now_ns()));
    oa_replica_update(self->replica, oa_now_ns());
    link->wants_resync = oa_replica_take_resync_request(self->replica);
}

static bool player_is_done(const player *self) {
    return self->has_seen_a_hit && oa_replica_busy_components(self->replica, NULL, 0) == 0;
}

// ---- The game server

typedef struct server {
    oa_client *client;
    oa_relay *relay;
    oa_relay_viewer *viewers[PLAYERS];
} server;

static void server_start(server *self, const char *daemon) {
    oa_client_def def = oa_client_def_default();
    def.world = def.name = "relay-example";
    def.reset = true;
    def.pulse_expiry_ms = PATIENCE_S * 1000;
    def.view = &(oa_view){.stream = OA_STREAM_EVENTS, .transform_rate = 10}; // A sphere needs positions.
    oa_address address;
    require(oa_address_resolve(daemon, &address));
    require(oa_client_create(&def, &self->client));
    require(oa_client_connect(self->client, &address));
    require(oa_relay_create(oa_client_replica(self->client), &self->relay));

    const oa_interest near = {.components = (const uint64_t[]){GUARD}, .component_count = 1};
    const oa_interest far = {.center = {5000, 0, 0}, .radius = 1000};
    require(oa_relay_add(self->relay, NULL, &near, &self->viewers[0]));
    require(oa_relay_add(self->relay, NULL, &far, &self->viewers[1]));

    oa_command guard = oa_command_spawn(GUARD, NULL);
    oa_command crate = oa_command_spawn(CRATE, NULL);
    OA_SET(crate, position, (oa_position){5200, 0, 0});
    require(oa_client_send(self->client, &guard, NULL));
    require(oa_client_send(self->client, &crate, NULL));
}

// False if the daemon is out of reach. A real server would carry on, as the client reconnects by itself.
static bool server_frame(server *self, channel *links) {
    oa_client_poll(self->client);
    oa_replica_status stream;
    oa_replica_get_status(oa_client_replica(self->client), &stream);
    oa_replica_advance(oa_client_replica(self->client), (double)stream.complete_tick);
    for (int i = 0; i < PLAYERS; i++) {
        if (links[i].wants_resync) {
            oa_relay_resync(self->viewers[i]);
        }
        links[i].size = oa_relay_read(self->viewers[i], links[i].bytes, sizeof links[i].bytes);
    }
    oa_client_status session;
    oa_client_get_status(self->client, &session);
    if (session.reason[0] != '\0') {
        fprintf(stderr, "example-relay: %s\n", session.reason);
    }
    return session.reason[0] == '\0';
}

// ---- The match

// The near player shows their own punch at once, and the server submits it under the same key, so it plays once.
static void throw_punches(player *near, server *game) {
    oa_command on_guard = punch(GUARD, PUNCH_KEY);
    oa_command on_crate = punch(CRATE, 0);
    oa_replica_predict(near->replica, &on_guard);
    require(oa_client_send(game->client, &on_guard, NULL));
    require(oa_client_send(game->client, &on_crate, NULL));
}

int main(int argc, char **argv) {
    server game;
    player players[PLAYERS] = {{.name = "near"}, {.name = "far"}};
    channel links[PLAYERS] = {0};
    server_start(&game, argc > 1 ? argv[1] : OA_DEFAULT_ADDRESS);
    player_start(&players[0]);
    player_start(&players[1]);

    bool is_done = false;
    for (bool has_punched = false; !is_done && server_frame(&game, links); oa_client_wait(game.client, 16)) {
        player_frame(&players[0], &links[0]);
        player_frame(&players[1], &links[1]);
        if (!has_punched && oa_replica_components(players[0].replica, NULL, 0) > 0 &&
            oa_replica_components(players[1].replica, NULL, 0) > 0) {
            throw_punches(&players[0], &game);
            has_punched = true;
        }
        is_done = player_is_done(&players[0]) && player_is_done(&players[1]);
    }
    fputs(is_done ? "all is at rest\n" : "", stdout);
    oa_replica_destroy(players[0].replica);
    oa_replica_destroy(players[1].replica);
    oa_relay_destroy(game.relay);
    oa_client_destroy(game.client);
    return !is_done;
}
