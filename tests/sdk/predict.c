#include "stage.h"

static void predict(stage *s, uint64_t key) {
    oa_command hit = hit_on(1, key);
    REQUIRE(oa_replica_predict(s->seat.replica, &hit) == OA_RESULT_APPLIED);
}

// The built-in dent holds and then falls, so playing once means never rising, and no pop means falling gently.
static void follow_dent(stage *s, int ticks, float *dent) {
    for (int i = 0; i < ticks; i++) {
        run_ticks(s, 1);
        float next = value_of(s->seat.replica, 1, "hit_dent");
        REQUIRE(next <= *dent && *dent - next < 0.2f && response_count(s->seat.replica, 1) <= 2);
        *dent = next;
    }
}

TEST_EACH(a_confirmed_prediction_plays_once_and_ends_in_the_authoritys_values, lag, 40) {
    stage s;
    stage_open(&s, 60);
    predict(&s, 5);
    float dent = value_of(s.seat.replica, 1, "hit_dent");
    REQUIRE(dent == 1);
    follow_dent(&s, lag, &dent);
    oa_command hit = hit_on(1, 5);
    OA_SET(hit, magnitude, 0.8f);
    apply(&s, hit);
    follow_dent(&s, 2 * lag + 8, &dent);
    require_same(s.world, s.seat.replica, 1);
    REQUIRE(s.seat.heard.starts == 2 && s.seat.heard.predicted_starts == 2);
    stage_close(&s);
}

// The second is a duplicate, and its refusal has the key that the first has confirmed.
TEST_EACH(a_predicted_hit_that_is_sent_twice_plays_once_and_is_not_cut_short, gap, 4) {
    stage s;
    stage_open(&s, 60);
    predict(&s, 5);
    float dent = 1;
    follow_dent(&s, 3, &dent);
    apply(&s, hit_on(1, 5));
    follow_dent(&s, gap, &dent);
    apply(&s, hit_on(1, 5));
    follow_dent(&s, 14, &dent);
    REQUIRE(dent > 0 && s.seat.heard.starts == 2);
    require_same(s.world, s.seat.replica, 1);
    stage_close(&s);
}

TEST(a_refused_prediction_is_announced_and_fades) {
    stage s;
    stage_open(&s, 60);
    predict(&s, 5);
    oa_command hit = hit_on(1, 5);
    OA_SET(hit, magnitude, 0);
    oa_world_apply(s.world, &hit);
    float dent = 1;
    follow_dent(&s, 11, &dent);
    REQUIRE(s.seat.heard.refusals == 1 && s.seat.heard.refusal == OA_RESULT_TOO_WEAK);
    REQUIRE(response_count(s.seat.replica, 1) == 0);
    stage_close(&s);
}

TEST(a_prediction_that_is_never_confirmed_fades_even_in_a_hit_stop) {
    stage s;
    stage_open(&s, 60);
    oa_command stop = oa_command_for_world(OA_COMMAND_DILATION);
    OA_SET(stop, scale, 0);
    apply(&s, stop);
    run_ticks(&s, 1);
    predict(&s, 5);
    float dent = 1;
    follow_dent(&s, 55, &dent);
    REQUIRE(dent == 1 && oa_replica_busy_components(s.seat.replica, NULL, 0) == 1);
    follow_dent(&s, 20, &dent);
    REQUIRE(dent == 0 && oa_replica_busy_components(s.seat.replica, NULL, 0) == 0);
    stage_close(&s);
}

TEST(a_prediction_survives_a_resync_that_brings_its_confirmation) {
    stage s;
    stage_open(&s, 60);
    predict(&s, 5);
    float dent = 1;
    follow_dent(&s, 3, &dent);
    oa_relay_resync(s.seat.viewer);
    follow_dent(&s, 4, &dent);
    REQUIRE(dent > 0.8f);
    apply(&s, hit_on(1, 5));
    oa_relay_resync(s.seat.viewer);
    follow_dent(&s, 20, &dent);
    REQUIRE(s.seat.heard.snapshots == 3 && dent > 0 && status_of(s.seat.replica).checksum_failures == 0);
    require_same(s.world, s.seat.replica, 1);
    stage_close(&s);
}

TEST(a_prediction_says_why_it_started_nothing) {
    stage s;
    stage_open(&s, 60);
    oa_replica *replica = s.seat.replica;
    oa_command hit = hit_on(1, 0);
    REQUIRE(oa_replica_predict(replica, &hit) == OA_RESULT_INVALID);
    hit = hit_on(2, 1);
    REQUIRE(oa_replica_predict(replica, &hit) == OA_RESULT_UNKNOWN_COMPONENT);
    hit = hit_on(1, 1);
    hit.name = "Nothing";
    REQUIRE(oa_replica_predict(replica, &hit) == OA_RESULT_NO_RULE);
    for (hit = hit_on(1, 1); hit.key <= OA_PREDICTIONS_MAX / 2; hit.key++) {
        REQUIRE(oa_replica_predict(replica, &hit) == OA_RESULT_APPLIED);
        REQUIRE(oa_replica_predict(replica, &hit) == OA_RESULT_DUPLICATE);
    }
    REQUIRE(oa_replica_predict(replica, &hit) == OA_RESULT_OVER_LIMIT);
    REQUIRE(response_count(replica, 1) == OA_RESPONSES_MAX);
    stage_close(&s);
}

TEST(a_prediction_waits_for_as_long_as_its_replica_is_told_to) {
    stage s;
    stage_open(&s, 60);
    s.prediction_timeout_s = 3;
    seat_close(&s.seat);
    seat_open(&s, &s.seat, NULL, NULL);
    oa_command stop = oa_command_for_world(OA_COMMAND_DILATION);
    OA_SET(stop, scale, 0);
    apply(&s, stop);
    run_ticks(&s, 1);
    predict(&s, 5);
    float dent = 1;
    follow_dent(&s, 175, &dent);
    REQUIRE(dent == 1);
    follow_dent(&s, 20, &dent);
    REQUIRE(dent == 0);
    stage_close(&s);
}

TEST_EACH(a_prediction_timeout_out_of_range_is_refused, which, 3) {
    oa_replica_def def = oa_replica_def_default();
    def.prediction_timeout_s = (double[]){0, 3601, NAN}[which];
    oa_replica *replica;
    REQUIRE(oa_replica_create(&def, &replica) == OA_ERR_ARGUMENT && replica == NULL);
}
