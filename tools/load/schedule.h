// When each thing happens. The times follow from the plan and its seed alone, whatever the daemon does.
#ifndef OA_LOAD_SCHEDULE_H
#define OA_LOAD_SCHEDULE_H

#include "load/match.h"

enum { OA_TRACK_COUNT = 8 };

// One kind of happening, over all worlds.
typedef struct oa_track {
    uint64_t done;
    int64_t due_ns; // Of the next, or INT64_MAX.
} oa_track;

typedef struct oa_schedule {
    oa_generator *generator;
    oa_match *matches;
    oa_track tracks[OA_TRACK_COUNT];
    uint64_t time_random, action_random, churn_random;
    int phase;             // The ramp, the warm-up, or the measured time.
    uint64_t actions_left; // In it,
    double share_of_phase; // of which this much lies before the latest.
    oa_fifo undoings;
    uint64_t line, line_end; // The script's next tick.
} oa_schedule;

// The tally must have the run's times.
void oa_schedule_init(oa_schedule *schedule, oa_generator *generator, oa_match *matches);
void oa_schedule_release(oa_schedule *schedule);

// Does some of what is due, and returns when the next thing is: INT64_MAX at the end.
int64_t oa_schedule_run(oa_schedule *schedule);

// Gives up what remains, but still undoes the actions that have been sent and wakes the stalled viewers.
void oa_schedule_stop(oa_schedule *schedule);

#endif
