#include "load/schedule.h"

#include "base/hash.h"
#include "load/traffic.h"
#include "load/viewer.h"
#include "maths/scalar.h"

#define NEVER INT64_MAX
#define UNDO_AFTER_NS (250 * OA__NS_PER_MS)

// So many things at most are done before the sockets get a turn.
enum { BURST = 64 };

enum { ACTIONS, UNDOINGS, MOVES, SCRIPT, JOINS, STALLS, CHURN, CUTS };
enum { RAMP, WARMUP, MEASURED };

typedef struct undoing {
    int64_t due_ns;
    oa_match *match;
    oa_command command;
} undoing;

static int64_t after_start(const oa_schedule *schedule, double seconds) {
    const oa_tally *tally = schedule->generator->tally;
    return seconds * 1e9 < (double)(tally->to_ns - tally->start_ns) ? tally->start_ns + (int64_t)(seconds * 1e9)
                                                                    : NEVER;
}

// For a track that gives each world in turn `rate` happenings a second, from `from_s` on.
static int64_t next_in_turn(const oa_schedule *schedule, uint64_t done, double rate, double from_s) {
    double in_all = rate * (double)schedule->generator->plan->worlds;
    return rate > 0 ? after_start(schedule, from_s + ((double)done + 0.5) / in_all) : NEVER;
}

static oa_match *match_in_turn(const oa_schedule *schedule, uint64_t done) {
    return &schedule->matches[done % schedule->generator->plan->worlds];
}

// Each phase has an exact number of actions, at uniformly random times. They are drawn in order: of n such times, the
// earliest leaves a share U^(1/n) of what remains.
static int64_t next_action(oa_schedule *schedule, uint64_t done) {
    (void)done;
    const oa_plan *plan = schedule->generator->plan;
    const oa_tally *tally = schedule->generator->tally;
    const double effective_s[] = {plan->ramp_s / 2, plan->warmup_s, plan->seconds};
    while (schedule->actions_left == 0) {
        if (++schedule->phase > MEASURED) {
            return NEVER;
        }
        schedule->actions_left =
            (uint64_t)llround(plan->hits_per_second * (double)plan->worlds * effective_s[schedule->phase]);
        schedule->share_of_phase = 0;
    }
    double left = pow(oa__random_unit(&schedule->time_random), 1 / (double)schedule->actions_left--);
    double share = schedule->share_of_phase = 1 - (1 - schedule->share_of_phase) * left;
    const int64_t edges[] = {tally->start_ns, tally->start_ns + (int64_t)(plan->ramp_s * 1e9), tally->from_ns,
                             tally->to_ns};
    int64_t length_ns = edges[schedule->phase + 1] - edges[schedule->phase] - 1;
    return edges[schedule->phase] + (int64_t)((schedule->phase == RAMP ? sqrt(share) : share) * (double)length_ns);
}

static void act(oa_schedule *schedule, const oa_track *track) {
    oa_generator *generator = schedule->generator;
    oa_match *match = &schedule->matches[oa__random_below(&schedule->action_random, (uint32_t)generator->plan->worlds)];
    oa_command command = oa_traffic_act(match, &schedule->action_random, track->due_ns);
    if (command.kind != OA_COMMAND_NONE) {
        int64_t due_ns = track->due_ns + UNDO_AFTER_NS;
        *(undoing *)oa_fifo_push(&schedule->undoings) = (undoing){due_ns, match, command};
        schedule->tracks[UNDOINGS].due_ns = OA__MIN(schedule->tracks[UNDOINGS].due_ns, due_ns);
    }
}

static int64_t next_undoing(oa_schedule *schedule, uint64_t done) {
    (void)done;
    const undoing *next = oa_fifo_front(&schedule->undoings);
    return next != NULL ? next->due_ns : NEVER;
}

static void undo(oa_schedule *schedule, const oa_track *track) {
    const undoing *next = oa_fifo_at(&schedule->undoings, schedule->undoings.first++);
    oa_match_add(next->match, next->command, track->due_ns, false);
    oa_match_send(next->match);
}

static int64_t next_move(oa_schedule *schedule, uint64_t done) {
    return next_in_turn(schedule, done, schedule->generator->plan->transforms_per_second, 0);
}

static void move(oa_schedule *schedule, const oa_track *track) {
    oa_traffic_move(match_in_turn(schedule, track->done), track->due_ns);
}

static uint64_t tick_of_line(const oa_script *script, uint64_t line) {
    uint32_t count = script->lines.count;
    return script->lines.items[line % count].tick + line / count * (script->lines.items[count - 1].tick + 1);
}

// `line` counts on through the loops. Each of the script's ticks goes to the worlds in turn, spread over that tick.
static int64_t next_lines(oa_schedule *schedule, uint64_t done) {
    const oa_plan *plan = schedule->generator->plan;
    if (plan->script == NULL) {
        return NEVER;
    }
    if (done % plan->worlds == 0) {
        schedule->line = schedule->line_end;
        while (tick_of_line(plan->script, schedule->line_end) == tick_of_line(plan->script, schedule->line)) {
            schedule->line_end++;
        }
    }
    double tick = (double)(tick_of_line(plan->script, schedule->line) - tick_of_line(plan->script, 0));
    return after_start(schedule,
                       (tick + (double)(done % plan->worlds) / (double)plan->worlds) / schedule->matches[0].tick_rate);
}

static void play(oa_schedule *schedule, const oa_track *track) {
    uint64_t first = schedule->line % schedule->generator->plan->script->lines.count;
    oa_traffic_play(match_in_turn(schedule, track->done), first, first + (schedule->line_end - schedule->line),
                    track->due_ns);
}

static int64_t next_join(oa_schedule *schedule, uint64_t done) {
    const oa_plan *plan = schedule->generator->plan;
    return plan->ramp_s > 0 && done < plan->worlds * plan->subscribers
               ? next_in_turn(schedule, done, (double)plan->subscribers / plan->ramp_s, 0)
               : NEVER;
}

static void join(oa_schedule *schedule, const oa_track *track) {
    oa_viewer_join(&match_in_turn(schedule, track->done)->viewers[track->done / schedule->generator->plan->worlds]);
}

// Stalled viewers read nothing for the middle half of the measured time.
static int64_t next_stall(oa_schedule *schedule, uint64_t done) {
    const oa_tally *tally = schedule->generator->tally;
    return schedule->generator->plan->stalled > 0 && done < 2
               ? tally->from_ns + (tally->to_ns - tally->from_ns) / 4 * (int64_t)(1 + 2 * done)
               : NEVER;
}

static void stall(oa_schedule *schedule, const oa_track *track) {
    const oa_plan *plan = schedule->generator->plan;
    for (uint64_t i = 0; i < plan->worlds * plan->stalled; i++) {
        oa_viewer *viewer = &match_in_turn(schedule, i)->viewers[i / plan->worlds];
        viewer->has_stalled = true;
        oa_poller_stall(&schedule->generator->poller, &viewer->peer, track->done == 0);
    }
}

static int64_t next_churn(oa_schedule *schedule, uint64_t done) {
    return next_in_turn(schedule, done, schedule->generator->plan->churn, schedule->generator->plan->ramp_s);
}

static void churn(oa_schedule *schedule, const oa_track *track) {
    const oa_plan *plan = schedule->generator->plan;
    oa_match *match = match_in_turn(schedule, track->done);
    uint32_t steady = (uint32_t)(plan->subscribers - plan->stalled);
    oa_viewer *viewer = &match->viewers[plan->stalled + oa__random_below(&schedule->churn_random, steady)];
    oa_oracle_catch_up(&match->oracle, INT64_MAX);
    oa_viewer_check(viewer, INT64_MAX);
    oa_viewer_leave(viewer);
    oa_viewer_join(viewer);
}

static int64_t next_cut(oa_schedule *schedule, uint64_t done) {
    return next_in_turn(schedule, done, schedule->generator->plan->cuts, schedule->generator->plan->ramp_s);
}

static void cut(oa_schedule *schedule, const oa_track *track) {
    oa_match_cut(match_in_turn(schedule, track->done));
}

static const struct {
    int64_t (*next)(oa_schedule *schedule, uint64_t done);
    void (*run)(oa_schedule *schedule, const oa_track *track);
} kinds[OA_TRACK_COUNT] = {
    [ACTIONS] = {next_action, act}, [UNDOINGS] = {next_undoing, undo}, [MOVES] = {next_move, move},
    [SCRIPT] = {next_lines, play},  [JOINS] = {next_join, join},       [STALLS] = {next_stall, stall},
    [CHURN] = {next_churn, churn},  [CUTS] = {next_cut, cut},
};

void oa_schedule_init(oa_schedule *schedule, oa_generator *generator, oa_match *matches) {
    uint64_t seed = generator->plan->seed;
    *schedule = (oa_schedule){.generator = generator,
                              .matches = matches,
                              .time_random = oa__hash_add(seed, 1),
                              .action_random = oa__hash_add(seed, 2),
                              .churn_random = oa__hash_add(seed, 3),
                              .phase = RAMP - 1,
                              .undoings.item_size = sizeof(undoing)};
    for (int kind = 0; kind < OA_TRACK_COUNT; kind++) {
        schedule->tracks[kind].due_ns = kinds[kind].next(schedule, 0);
    }
}

void oa_schedule_release(oa_schedule *schedule) {
    oa_fifo_release(&schedule->undoings);
}

int64_t oa_schedule_run(oa_schedule *schedule) {
    oa_tally *tally = schedule->generator->tally;
    for (int count = 0;; count++) {
        int kind = 0;
        for (int other = 1; other < OA_TRACK_COUNT; other++) {
            kind = schedule->tracks[other].due_ns < schedule->tracks[kind].due_ns ? other : kind;
        }
        oa_track *track = &schedule->tracks[kind];
        int64_t now_ns = oa_now_ns();
        if (track->due_ns > now_ns || count == BURST) {
            return track->due_ns;
        }
        if (oa_tally_measures(tally, track->due_ns)) {
            oa_histogram_add(&tally->send_lag, now_ns - track->due_ns);
        }
        kinds[kind].run(schedule, track);
        track->due_ns = kinds[kind].next(schedule, ++track->done);
    }
}

void oa_schedule_stop(oa_schedule *schedule) {
    for (int kind = 0; kind < OA_TRACK_COUNT; kind++) {
        oa_track *track = &schedule->tracks[kind];
        if (kind == STALLS && track->done == 1) {
            track->due_ns = oa_now_ns();
        } else if (kind != UNDOINGS) {
            track->due_ns = NEVER;
        }
    }
}
