// A small game server. Figures walk and spar, props are thrown at them, and it submits their blows and the collisions
// that its physics engine finds.
#include "bout.h"
#include "physics.h"

#include <overanim/client.h>

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    THROW_FRAMES = 40,
    HIT_STOP_FRAMES = 6,
    RULES_MAX = 64,
    // A frame is sent this many ticks early, so that a late one still lands in its own tick.
    LEAD_TICKS = 12,
    // Each round has a spell of slow motion, and one of pause.
    SLOW_FROM = 4 * FRAME_RATE,
    SLOW_UNTIL = 6 * FRAME_RATE,
    PAUSE_FROM = 8 * FRAME_RATE,
    PAUSE_UNTIL = 9 * FRAME_RATE,
    ROUND_FRAMES = 12 * FRAME_RATE,
};

_Static_assert(FIGURE_COUNT == 2 * BOUT_COUNT, "each figure is in a bout");

static const char figure_profile[] = "character";
static const float clip_blend_s = 0.08f;
static const float slow_scale = 0.25f;
static const float heavy_speed = 10; // m/s

typedef struct arena {
    physics *pit;
    bout bouts[BOUT_COUNT];
    oa_client *client;
    oa_batch *batch; // One frame's commands, which land together.
    uint64_t tick;   // In which they land.
    bool has_failed;

    float scale;
    bool is_paused;
    int stopped_frames; // What is left of a hit-stop of the whole world.
    float throw_wait;   // In frames of game time.
    unsigned long collisions, applied, hit_stops;
} arena;

static volatile sig_atomic_t is_stopping;

static void stop(int number) {
    (void)number;
    is_stopping = 1;
}

static void on_result(void *context, const oa_command_result *result) {
    arena *game = context;
    game->collisions += result->kind == OA_COMMAND_COLLISION;
    game->applied += result->kind == OA_COMMAND_COLLISION && result->outcome.result == OA_RESULT_APPLIED;
}

static void add(arena *game, oa_command command) {
    game->has_failed |= oa_batch_add(game->batch, &command) != OA_OK;
}

static uint64_t component_of(int body) {
    return (uint64_t)body + 1;
}

// The built-in profile, and a rule for each move that changes no shape. Its response tells viewers which clip to play,
// how far in and with what weight, whenever they joined and however time runs.
static void add_figure_profile(arena *game) {
    oa_profile_def profile = oa_profile_def_builtin(figure_profile);
    oa_rule_def rules[RULES_MAX];
    uint32_t count = 0;
    for (const move *m = moves; m < moves + MOVE_COUNT; m++) {
        oa_rule_def *rule = &rules[count++];
        *rule = oa_rule_def_default();
        rule->name = rule->signal = m->name;
        rule->timing = OA_TIMING_ENVELOPE;
        rule->envelope.attack = rule->envelope.release = clip_blend_s;
        rule->envelope.hold = (float)m->frames / FRAME_RATE - 2 * clip_blend_s;
        rule->module = OA_MODULE_OFFSET;
        rule->offset.distance = 0;
    }
    for (uint32_t i = 0; i < profile.rule_count && count < RULES_MAX; i++) {
        oa_profile_def_rule(&profile, i, &rules[count++], sizeof rules[0]);
    }
    profile.rules = rules;
    profile.rule_count = count;
    add(game, oa_command_profile(&profile));
}

// `kind` is a spawn or a transform.
static void place_bodies(arena *game, oa_command_kind kind) {
    for (int figure = 0; figure < FIGURE_COUNT; figure++) {
        physics_place(game->pit, figure, fighter_transform(&game->bouts[figure / 2].fighters[figure % 2]));
    }
    for (int body = 0; body < BODY_COUNT; body++) {
        oa_transform transform = physics_transform(game->pit, body);
        oa_command command = oa_command_transform(component_of(body), transform.position, transform.rotation);
        command.kind = kind;
        command.profile_name = body < FIGURE_COUNT ? figure_profile : NULL;
        add(game, command);
    }
}

static void add_collision(arena *game, const impact *blow) {
    char striker[16];
    snprintf(striker, sizeof striker, "%d", blow->striker);
    oa_command command = oa_command_collision(component_of(blow->struck), blow->relative_velocity, blow->impulse);
    command.source_id = striker; // So that blows from two bodies at once are not taken for one.
    command.direction = blow->relative_velocity;
    command.contact_bone = blow->part;
    OA_SET(command, contact_point, blow->point);
    OA_SET(command, contact_normal, blow->normal);
    add(game, command);
}

// The game stops the two figures' clocks, and tells the world to hold their effects for as long.
static void add_blow(arena *game, const move *m, int striker, int struck) {
    oa_command command = oa_command_hit(component_of(struck), m->damage);
    command.space = OA_SPACE_COMPONENT;
    command.direction = m->direction;
    command.contact_bone = m->part;
    OA_SET(command, contact_point, m->point);
    OA_SET(command, contact_normal, m->normal);
    add(game, command);
    add(game, oa_command_dilation(component_of(striker), 0, (float)m->hit_stop_frames / FRAME_RATE));
    add(game, oa_command_dilation(component_of(struck), 0, (float)m->hit_stop_frames / FRAME_RATE));
    game->hit_stops++;
}

static void follow_the_round(arena *game, int frame) {
    if (frame == SLOW_FROM || frame == SLOW_UNTIL) {
        game->scale = frame == SLOW_FROM ? slow_scale : 1;
        add(game, oa_command_world_scale(game->scale));
    } else if (frame == PAUSE_FROM || frame == PAUSE_UNTIL) {
        game->is_paused = frame == PAUSE_FROM;
        add(game, oa_command_pause(game->is_paused));
    }
}

static void move_props(arena *game) {
    game->throw_wait -= game->scale;
    if (game->throw_wait <= 0) {
        game->throw_wait = THROW_FRAMES;
        physics_throw(game->pit);
    }
    const impact *impacts;
    size_t count = physics_step(game->pit, game->scale / FRAME_RATE, &impacts);
    place_bodies(game, OA_COMMAND_TRANSFORM); // First, as contacts are taken relative to where the bodies are.
    bool is_heavy = false;
    for (size_t i = 0; i < count; i++) {
        add_collision(game, &impacts[i]);
        is_heavy |= impacts[i].part != NULL && impacts[i].closing_speed > heavy_speed;
    }
    if (is_heavy) {
        game->stopped_frames = HIT_STOP_FRAMES;
        game->hit_stops++;
        add(game, oa_command_world_dilation(0, (float)HIT_STOP_FRAMES / FRAME_RATE));
    }
}

static void move_figures(arena *game, float scale) {
    for (int i = 0; i < BOUT_COUNT; i++) {
        bout *b = &game->bouts[i];
        bout_event event = bout_step(b, scale);
        if (event == BOUT_MOVE_BEGINS) {
            add(game, oa_command_signal(component_of(2 * i + b->striker), b->move->name, 1));
        } else if (event == BOUT_MOVE_LANDS) {
            add_blow(game, b->move, 2 * i + b->striker, 2 * i + 1 - b->striker);
        }
    }
}

static void simulate(arena *game) {
    if (game->stopped_frames == 0) {
        move_props(game);
    }
    move_figures(game, game->stopped_frames > 0 ? 0 : game->scale);
    game->stopped_frames -= game->stopped_frames > 0;
}

// Frames keep to consecutive ticks, so that a blow lands as many ticks after its move began as the clip takes. Only a
// world whose clock has gone another way, as after a stall or a restart, makes them start from a new tick.
static void choose_tick(arena *game, int64_t due_ns) {
    uint64_t next;
    game->tick++;
    if (oa_client_next_tick(game->client, due_ns, &next) == OA_OK &&
        (game->tick < next + LEAD_TICKS / 2 || game->tick > next + 2 * (uint64_t)LEAD_TICKS)) {
        game->tick = next + LEAD_TICKS;
    }
}

static void run_frame(arena *game, int64_t frame) {
    if (frame == 0) {
        add_figure_profile(game);
        place_bodies(game, OA_COMMAND_SPAWN);
    }
    follow_the_round(game, (int)(frame % ROUND_FRAMES));
    if (!game->is_paused) {
        simulate(game);
    }
    if (oa_batch_count(game->batch) > 0) {
        oa_batch_set_tick(game->batch, frame > 0 ? game->tick : 0); // The spawns need not wait.
        oa_batch_set_game_time(game->batch, (double)frame / FRAME_RATE);
        // A full queue, while the daemon is away, only costs cosmetic effects.
        game->has_failed |= oa_client_submit(game->client, game->batch, NULL) == OA_ERR_MEMORY;
        oa_batch_clear(game->batch);
    }
}

static oa_client_status poll_for(oa_client *client, uint32_t wait_ms) {
    oa_client_status status;
    oa_client_wait(client, wait_ms);
    oa_client_poll(client);
    oa_client_get_status(client, &status);
    return status;
}

// A cluster can need a few seconds to place a world, and its client tries about six times in each.
enum { CLUSTER_ATTEMPTS = 100 };

// A daemon must be there at the start. After that the client reconnects and restores the bodies by itself.
static bool run(arena *game, size_t address_count, double seconds) {
    oa_client_status status = poll_for(game->client, 0);
    uint32_t attempts_max = (uint32_t)address_count;
    while (status.state == OA_CLIENT_CONNECTING && status.connections <= attempts_max && !is_stopping) {
        bool is_in_cluster = status.redirects > 0 || status.refusal == OA_REFUSAL_UNAVAILABLE;
        attempts_max = is_in_cluster ? CLUSTER_ATTEMPTS : attempts_max;
        status = poll_for(game->client, 10);
    }
    int64_t due_ns = oa_now_ns();
    for (int64_t frame = 0; (double)frame < seconds * FRAME_RATE && !is_stopping && !game->has_failed; frame++) {
        if (status.sessions == 0 || status.state == OA_CLIENT_CLOSED) {
            fprintf(stderr, "arena: %s\n", status.reason);
            return false;
        }
        choose_tick(game, due_ns);
        run_frame(game, frame);
        status = poll_for(game->client, 0);
        due_ns += 1000000000 / FRAME_RATE;
        for (int64_t left_ns; (left_ns = due_ns - oa_now_ns()) > 0;) {
            status = poll_for(game->client, (uint32_t)(left_ns / 1000000 + 1));
        }
    }
    oa_client_close(game->client);
    while (poll_for(game->client, 10).state != OA_CLIENT_CLOSED) {
    }
    printf("arena: collisions %lu, applied %lu, hit-stops %lu\n", game->collisions, game->applied, game->hit_stops);
    return true;
}

static oa_status connect_to(oa_client *client, const char *const *addresses, size_t count) {
    oa_address resolved[OA_ADDRESSES_MAX];
    oa_status status = OA_OK;
    for (size_t i = 0; i < count && status == OA_OK; i++) {
        status = oa_address_resolve(addresses[i], &resolved[i]);
    }
    oa_connect_def def = oa_connect_def_default();
    def.addresses = resolved;
    def.address_count = count;
    return status == OA_OK ? oa_client_connect_with(client, &def) : status;
}

static int play(const char *const *addresses, size_t address_count, const char *world, double seconds) {
    arena game = {.pit = physics_create(), .scale = 1};
    for (int i = 0; i < BOUT_COUNT; i++) {
        game.bouts[i] = bout_begin(i);
    }
    oa_client_def def = oa_client_def_default();
    def.world = world;
    def.name = "arena";
    def.reset = true;
    def.tick_rate = FRAME_RATE;
    def.convention = (oa_convention){OA_AXES_Y_UP_RIGHT_HANDED, .cm_per_unit = 100};
    def.context = &game;
    def.on_result = on_result;

    oa_status status = game.pit != NULL ? oa_batch_create(NULL, &game.batch) : OA_ERR_MEMORY;
    status = status == OA_OK ? oa_client_create(&def, &game.client) : status;
    status = status == OA_OK ? connect_to(game.client, addresses, address_count) : status;
    bool has_run = status == OA_OK && run(&game, address_count, seconds);
    if (status != OA_OK || game.has_failed) {
        fprintf(stderr, "arena: cannot play in `%s` at %s: %s\n", world, addresses[0],
                oa_status_text(game.has_failed ? OA_ERR_MEMORY : status));
    }
    oa_client_destroy(game.client);
    oa_batch_destroy(game.batch);
    physics_destroy(game.pit);
    return has_run && !game.has_failed ? 0 : 1;
}

int main(int argc, char **argv) {
    const char *addresses[OA_ADDRESSES_MAX] = {OA_DEFAULT_ADDRESS};
    size_t count = 0;
    const char *world = "default";
    const char *duration = "inf";
    for (int i = 1; i < argc; i += 2) {
        const char **value = strcmp(argv[i], "--connect") == 0 && count < OA_ADDRESSES_MAX ? &addresses[count++]
                             : strcmp(argv[i], "--world") == 0                             ? &world
                             : strcmp(argv[i], "--seconds") == 0                           ? &duration
                                                                                           : NULL;
        if (value == NULL || i + 1 == argc) {
            bool wants_help = strcmp(argv[i], "--help") == 0;
            fputs("Usage: arena [--connect ADDRESS]... [--world NAME] [--seconds T]\n", wants_help ? stdout : stderr);
            return wants_help ? 0 : 2;
        }
        *value = argv[i + 1];
    }
    char *end;
    double seconds = strtod(duration, &end);
    if (*end != '\0' || isnan(seconds) || seconds <= 0) {
        fputs("arena: --seconds must be a number above 0\n", stderr);
        return 2;
    }
    signal(SIGINT, stop);
    signal(SIGTERM, stop);
    return play(addresses, count > 0 ? count : 1, world, seconds);
}
