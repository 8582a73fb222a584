// Every lasting change that a writer has made, in any of the daemon's worlds, and from that what the last must be like.
//
// A change is safe if it was made in the last world, or if a game that is still running has been told of it. Any other
// may have died with its daemon. So each value must be that of its last safe change, or of a later change.
#include "base/name.h"
#include "host/convert.h"
#include "hosting/authority.h"
#include "hosting/changes.h"
#include "simulation.h"
#include "world/world.h"

#include <math.h>
#include <stdio.h>

// The world has the first five, and a component all but PROFILE and PAUSE.
typedef enum field { PROFILE, PAUSE, SWITCH, SCALE, LAYER, POSITION, POLICY, ALIVE, FIELDS } field;
static const char *const field_names[FIELDS] = {"profile",     "pause",    "switch", "scale",
                                                "timed layer", "position", "policy", "life"};
static const double defaults[FIELDS] = {[SWITCH] = 1, [SCALE] = 1};

typedef struct change {
    uint64_t id, tick;
    uint32_t life, epoch, run;
    field field;
    double value;
} change;

static change changes[WRITES_MAX];
static uint32_t change_count;

void history_forget(void) {
    change_count = 0;
}

oa_quat rotation_of_life(uint32_t life) {
    return (oa_quat){(float)life / TAGS_MAX, 0, 0, 1};
}

uint32_t life_in(const oa_world *world, uint64_t id) {
    oa_component_state state;
    return oa_world_component(world, id, &state) == OA_OK
               ? (uint32_t)lroundf(state.transform.rotation.x / state.transform.rotation.w * TAGS_MAX)
               : 0;
}

static double long_layer(const oa_world *world, const oa__layers *layers) {
    double scale = 0;
    for (uint32_t i = 0; i < layers->count; i++) {
        scale += layers->items[i].runs_out_ns > world->unpaused_ns + 100000 * MS ? layers->items[i].scale : 0;
    }
    return scale;
}

static double value_of(const oad_room *room, uint64_t id, field f) {
    const oa_world *world = room->run.world;
    if (id == 0) {
        const oa_profile_def *profile = oa__world_profile_by_key(world, oa__name_key("sent"));
        return (double[FIELDS]){profile != NULL ? profile->impact.max_gameplay_damage : 0, world->is_paused,
                                world->is_enabled, world->base_scale, long_layer(world, &world->layers)}[f];
    }
    uint32_t slot = oa__scene_find(&world->scene, id);
    if (slot == OA__NONE) {
        return 0;
    }
    const oa__time_class *class = oa__world_class(world, slot);
    return (double[FIELDS]){
        [SWITCH] = class->state.is_enabled,
        [SCALE] = class->state.base_scale,
        [LAYER] = class->layered != OA__NONE ? long_layer(world, &world->layered.items[class->layered].layers) : 0,
        [POSITION] = world->scene.components.items[slot].transform.position.x,
        [POLICY] = 4 * class->state.settings.time_dilation_policy + class->state.settings.pause_behavior,
        [ALIVE] = 1}[f];
}

static void add(const oad_room *room, uint32_t run, uint64_t id, uint32_t life, field f, double value) {
    if (change_count == WRITES_MAX) {
        fail("there are too many changes to remember");
    }
    changes[change_count++] =
        (change){id, oa_world_tick(room->run.world), life, epoch_index(room->stream_info.epoch), run, f, value};
    note("run %u sets the %s of %d (life %u) to %g in tick %d of epoch %u", run, field_names[f], (int)id, life, value,
         (int)oa_world_tick(room->run.world), epoch_index(room->stream_info.epoch));
}

static uint32_t fields_set_by(const oa_command *c) {
    switch (c->kind) {
    case OA_COMMAND_PROFILE: return 1 << PROFILE;
    case OA_COMMAND_PAUSE: return 1 << PAUSE;
    case OA_COMMAND_ENABLE: return 1 << SWITCH;
    case OA_COMMAND_DILATION: return (c->has.duration ? 0U : 1U << SCALE) | (c->cancel_timed ? 1U << LAYER : 0U);
    case OA_COMMAND_SPAWN:
    case OA_COMMAND_TRANSFORM: return 1 << POSITION;
    case OA_COMMAND_CONFIGURE: return 1 << POLICY;
    default: return 0;
    }
}

// The run whose command is landing.
static uint32_t run_of(const oad_room *room, uint32_t owner) {
    uint64_t instance = 0;
    OAD_EACH(oad_authority, authority, &room->run.authorities, links) {
        instance = authority->owner == owner ? authority->instance : instance;
    }
    uint32_t run = sim.run_count - 1;
    while (run > 0 && sim.runs[run].instance != instance) {
        run--;
    }
    return run;
}

// NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): the linker chooses these names.
oa__applied __real_oad_run_apply(oad_run *hosted, uint32_t owner, const Overanim__V1__Command *message);
oa__applied __wrap_oad_run_apply(oad_run *hosted, uint32_t owner, const Overanim__V1__Command *message);
void __real_oad_run_reset_owned(oad_run *hosted, uint32_t owner);
void __wrap_oad_run_reset_owned(oad_run *hosted, uint32_t owner);

oa__applied __wrap_oad_run_apply(oad_run *hosted, uint32_t owner, const Overanim__V1__Command *message) {
    const oad_room *room = hosted->room;
    oa_command command;
    oa_convert_command(&room->shard->arena, message, &command);
    uint64_t id = command.component;
    uint32_t before = life_in(room->run.world, id);
    oa__applied applied = __real_oad_run_apply(hosted, owner, message);
    uint32_t life = life_in(room->run.world, id);
    sim.has_lived[life] = true;
    uint32_t fields = applied.outcome.result == OA_RESULT_APPLIED ? fields_set_by(&command) : 0;
    if (before != 0 && life != before) {
        add(room, run_of(room, owner), id, before, ALIVE, 0);
    }
    fields |= life != 0 && life != before ? (1U << FIELDS) - (1U << SWITCH) : 0;
    for (field f = 0; f < FIELDS; f++) {
        if ((fields >> f & 1) != 0) {
            add(room, run_of(room, owner), id, life, f, value_of(room, id, f));
        }
    }
    return applied;
}

void __wrap_oad_run_reset_owned(oad_run *hosted, uint32_t owner) {
    const oad_room *room = hosted->room;
    uint32_t run = run_of(room, owner);
    uint32_t lives[COMPONENTS + 1];
    for (uint64_t id = 1; id <= COMPONENTS; id++) {
        lives[id] = life_in(room->run.world, id);
    }
    __real_oad_run_reset_owned(hosted, owner);
    for (uint64_t id = 1; id <= COMPONENTS; id++) {
        if (lives[id] != life_in(room->run.world, id)) {
            add(room, run, id, lives[id], ALIVE, 0);
        }
    }
    for (uint32_t earlier = 1; earlier < run; earlier++) {
        if (sim.runs[earlier].game == RESTARTED_GAME && sim.runs[run].game == RESTARTED_GAME) {
            sim.runs[earlier].reset_epoch = epoch_index(room->stream_info.epoch);
        }
    }
}
// NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp)

static bool is_safe(const change *c) {
    bool is_known = c->epoch == sim.epoch_count - 1;
    for (const game_run *run = sim.runs; run < sim.runs + sim.run_count; run++) {
        is_known |= !run->has_ended && run->heard[c->epoch] > c->tick;
    }
    return is_known;
}

// What a game that is dead for good has set in the world must not last. Nor must what its successor has reset, as long
// as no daemon has died with the news of that.
static bool may_last(const change *c) {
    const game_run *run = &sim.runs[c->run];
    return !run->has_ended || (run->game == RESTARTED_GAME && run->reset_epoch != sim.epoch_count - 1);
}

static bool is_allowed(uint64_t id, uint32_t life, field f, double value) {
    for (uint32_t i = change_count; i-- > 0;) {
        const change *c = &changes[i];
        if (c->id != id || c->life != life || c->field != f) {
            continue;
        }
        bool is_setting = id == 0 && f != PROFILE;
        if ((value == c->value && (!is_setting || may_last(c))) ||
            (is_setting && value == defaults[f] && sim.runs[c->run].has_ended)) {
            return true;
        }
        if (is_safe(c)) {
            return false;
        }
    }
    return (id == 0 || f == ALIVE) && value == defaults[f];
}

// The last to be spawned, if that is safe and nothing may have despawned it. Otherwise 0.
static uint32_t life_owed(uint64_t id) {
    for (uint32_t i = change_count; i-- > 0;) {
        const change *c = &changes[i];
        if (c->id == id && c->field == ALIVE && c->value == 1) {
            bool was_reset = sim.runs[c->run].reset_epoch != OA__NONE;
            return !was_reset && !is_allowed(id, c->life, ALIVE, 0) ? c->life : 0;
        }
    }
    return 0;
}

static const char *describe(const char *what, uint64_t id, field f, double value) {
    static char text[128];
    snprintf(text, sizeof text, "the %s of %d is %g, %s", field_names[f], (int)id, value, what);
    return text;
}

const char *history_disagreement(void) {
    const oad_room *room = oad_room_find(sim.shard, "default");
    for (uint64_t id = 0; id <= COMPONENTS; id++) {
        uint32_t life = life_in(room->run.world, id);
        if (id != 0 && life_owed(id) != 0 && life_owed(id) != life) {
            return describe("and not the last that was spawned", id, ALIVE, life);
        }
        for (field f = id == 0 ? PROFILE : SWITCH; id == 0 ? f <= LAYER : life != 0 && f < FIELDS; f++) {
            if (!is_allowed(id, life, f, value_of(room, id, f))) {
                return describe("which is not as it last stood", id, f, value_of(room, id, f));
            }
        }
    }
    return NULL;
}

static double remembered[COMPONENTS + 1][FIELDS];

// With a component's life go its generation, and the holder and the strength of each of its states.
static double whole_value_of(const oad_room *room, uint64_t id, field f) {
    const oa__scene *scene = &room->run.world->scene;
    uint32_t slot = oa__scene_find(scene, id);
    if (f != ALIVE || slot == OA__NONE) {
        return value_of(room, id, f);
    }
    uint32_t sum = TAGS_MAX * scene->components.items[slot].generation + life_in(room->run.world, id);
    OA__EACH_RESPONSE(scene, slot, index) {
        const oa__response *response = &scene->responses.items[index];
        sum += oa__response_is_held(response)
                   ? (uint32_t)oa__hash_add(response->state_key, oa__float_bits(response->cause.gain))
                   : 0;
    }
    return sum;
}

void history_remember_world(void) {
    for (uint64_t id = 0; id <= COMPONENTS; id++) {
        for (field f = 0; f < FIELDS; f++) {
            remembered[id][f] = whole_value_of(oad_room_find(sim.shard, "default"), id, f);
        }
    }
}

const char *remembered_disagreement(void) {
    for (uint64_t id = 0; id <= COMPONENTS; id++) {
        for (field f = 0; f < FIELDS; f++) {
            double value = whole_value_of(oad_room_find(sim.shard, "default"), id, f);
            if (value != remembered[id][f]) {
                return describe("which it was not before the last restart", id, f, value);
            }
        }
    }
    return NULL;
}
