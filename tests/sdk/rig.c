// Every viewer of a character has the same pose.
#include "base/memory.h"
#include "stage.h"
#include "stream/encode.h"
#include "stream/hub.h"
#include "support/random_play.h"
#include "support/skeletons.h"

static test_skeleton skeleton;
static reaction r;

static uint64_t in_world(const stage *s, const oa_rig *rig, uint64_t id) {
    REACT(oa_world_pose_rig, s->world, id, rig, skeleton, r);
    return hash_of_reaction(&r);
}

static uint64_t in_replica(const seat *at, const oa_rig *rig, uint64_t id) {
    REACT(oa_replica_pose_rig, at->replica, id, rig, skeleton, r);
    return hash_of_reaction(&r);
}

static void open_with_characters(stage *s, random_play *play) {
    stage_open(s, 60);
    apply(s, oa_command_for(OA_COMMAND_DESPAWN, 1));
    for (int i = 0; i < PLAY_COMPONENTS; i++) {
        apply(s, play_character_command(play));
    }
    run_ticks(s, 1);
}

TEST_EACH(a_viewer_that_joins_in_mid_hit_has_the_worlds_pose, seed, 6) {
    random_play play = {.seed = (uint64_t)seed};
    oa_rig *rig = make_usual_rig(&skeleton);
    stage s;
    seat late;
    open_with_characters(&s, &play);
    seat_open(&s, &late, NULL, NULL);
    int reactions = 0;
    for (int tick = 0; tick < 300; tick++) {
        if (tick % 17 == 0) {
            seat_close(&late);
            seat_open(&s, &late, NULL, NULL);
        }
        oa_command command = play_character_command(&play);
        oa_world_apply(s.world, &command);
        run_ticks(&s, 1);
        catch_up(&s, &late);
        size_t requests = s.heap.requests;
        for (uint64_t id = 1; id <= PLAY_COMPONENTS; id++) {
            uint64_t expected = in_world(&s, rig, id);
            reactions += r.has_changed;
            REQUIRE(in_replica(&s.seat, rig, id) == expected && in_replica(&late, rig, id) == expected);
        }
        REQUIRE(s.heap.requests == requests);
    }
    REQUIRE(reactions > 1000 && status_of(s.seat.replica).checksum_failures == 0);
    seat_close(&late);
    stage_close(&s);
    oa_rig_destroy(rig);
}

TEST(a_predicted_blow_moves_the_rig_at_once_and_as_the_authoritys_will) {
    random_play play = {0};
    oa_rig *rig = make_usual_rig(&skeleton);
    stage s;
    open_with_characters(&s, &play);
    oa_command hit = hit_on(1, 9);
    hit.contact_bone = "head";
    REQUIRE(oa_replica_predict(s.seat.replica, &hit) == OA_RESULT_APPLIED);
    in_replica(&s.seat, rig, 1);
    REQUIRE(r.has_changed);
    apply(&s, hit);
    run_ticks(&s, 20);
    REQUIRE(in_replica(&s.seat, rig, 1) == in_world(&s, rig, 1) && r.has_changed);
    stage_close(&s);
    oa_rig_destroy(rig);
}

TEST(a_rig_that_is_refused_memory_leaves_none_behind) {
    make_skeleton(VRM, (skeleton_style){0}, &skeleton);
    oa_status status = OA_ERR_MEMORY;
    for (size_t refused = 1; status == OA_ERR_MEMORY; refused++) {
        test_heap heap = {.refuse_from = refused};
        oa_rig_def def = rig_def_of(&skeleton);
        def.allocator = test_heap_allocator(&heap);
        oa_rig *rig;
        status = oa_rig_create(&def, &rig);
        REQUIRE((status == OA_OK) == (heap.refusals == 0) && (status == OA_OK) == (rig != NULL));
        oa_rig_destroy(rig);
        REQUIRE(heap.bytes == 0);
    }
}

// Paths of field numbers from a ServerMessage, past a Frame's list of events, to what simulation 2 added.
static const uint32_t additions[][4] = {{1, 14}, {1, 15}, {6, 7, 17}, {6, 7, 18}, {6, 7, 19}, {9, 2, 7, 46}};

// Copies a message as a reader of simulation 1 sees it. `path` leads to it from an Event.
static void copy_without_additions(oa__writer *w, oa__span message, uint32_t *path, int depth) {
    oa__field field;
    for (oa__span rest = message; oa__next_field(&rest, &field); message = rest) {
        bool is_added = false;
        bool has_additions = depth == -2 ? field.number == OA__FIELD(ServerMessage, frame)
                                         : depth == -1 && (field.number == OA__FIELD(Frame, events) ||
                                                           field.number == OA__FIELD(Frame, after));
        for (size_t i = 0; depth >= 0 && i < OA__COUNT_OF(additions); i++) {
            path[depth] = field.number;
            bool is_on_path = memcmp(path, additions[i], (size_t)(depth + 1) * sizeof *path) == 0;
            bool is_last = depth == 3 || additions[i][depth + 1] == 0;
            is_added |= is_on_path && is_last;
            has_additions |= is_on_path && !is_last;
        }
        if (has_additions) {
            uint32_t start = oa__open(w, field.number);
            copy_without_additions(w, field.span, path, depth + 1);
            oa__close(w, start);
        } else if (!is_added) {
            oa__write(w, message.bytes, message.size - rest.size);
        }
    }
}

static void catch_up_as_simulation_1(const stage *s, seat *to) {
    static uint8_t bytes[1 << 16];
    oa__span stream = {bytes, oa_relay_read(to->viewer, bytes, sizeof bytes)};
    oa__writer w = {.allocator = &(oa_allocator){0}};
    for (oa__span message; oa__next_message(&stream, SIZE_MAX, &message) == OA__CUT_WHOLE;) {
        uint32_t start = oa__open(&w, 0);
        copy_without_additions(&w, message, (uint32_t[4]){0}, -2);
        oa__close(&w, start);
    }
    REQUIRE(w.count == 0 || oa_replica_feed(to->replica, w.items, w.count, 0) == OA_OK);
    oa_replica_advance(to->replica, (double)oa_world_tick(s->world) - 1);
    oa__writer_release(&w);
}

TEST(a_replica_that_knows_no_recoil_skips_it_and_keeps_its_checksum) {
    random_play play = {.seed = 1};
    stage s;
    seat old;
    open_with_characters(&s, &play);
    for (int tick = 0; tick < 400; tick++) {
        if (tick == 50) {
            seat_open(&s, &old, NULL, NULL);
        }
        oa_command command = play_character_command(&play);
        oa_world_apply(s.world, &command);
        run_ticks(&s, 1);
        if (tick >= 50) {
            catch_up_as_simulation_1(&s, &old);
            REQUIRE(response_count(old.replica, 2) == response_count(s.seat.replica, 2));
            REQUIRE(value_of(old.replica, 2, "hit_dent") == value_of(s.seat.replica, 2, "hit_dent"));
        }
    }
    oa_profile_def profile;
    REQUIRE(oa_replica_profile(old.replica, 2, &profile, sizeof profile) == OA_OK &&
            profile.rules[0].module == OA_MODULE_NONE);
    REQUIRE(status_of(old.replica).is_exact && status_of(old.replica).checksum_failures == 0);
    seat_close(&old);
    stage_close(&s);
}
