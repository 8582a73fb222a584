// What `overanim replay` says last: how the recording ends, and what a check found.
#ifndef OA_REPLAY_SUMMARY_H
#define OA_REPLAY_SUMMARY_H

#include "common/options.h"
#include "replay/recording.h"

#include <stdio.h>

typedef struct oa_verdict {
    bool is_asked;
    char unsimulated[128]; // Why the commands could not be simulated, or empty.
    char difference[256];  // The first, or empty.
    uint64_t tick;         // Of the difference.
} oa_verdict;

// `first_tick` is where the recording began. Damage, and a file that cannot be read, go to standard error instead of
// `out`.
oa_exit_status oa_print_summary(FILE *out, bool as_json, const oa_recording *recording, uint64_t first_tick,
                                const oa_verdict *verdict);

#endif
