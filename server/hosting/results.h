// Collects one authority's results during a tick, writes them as Results messages when the step has decided the
// pending ones, and keeps those for a resume until the authority has seen them.
#ifndef OA_HOSTING_RESULTS_H
#define OA_HOSTING_RESULTS_H

#include "stream/wire.h"

#include <overanim/world.h>

typedef struct oa_landed_batch {
    uint64_t number;
    uint32_t first_item, command_count;
    bool failures_only;
} oa_landed_batch;

typedef struct oa_result_item {
    uint32_t index;    // In its batch.
    uint32_t pending;  // Its place in the world's outcomes, or OA__NONE if it is in `known`,
    uint32_t end;      // where it ends here.
    uint64_t restored; // Unless this is 0, it is for a state of that component in a Restore, and has no index.
} oa_result_item;

typedef struct oa_results {
    OA__ARRAY(oa_landed_batch) batches;
    OA__ARRAY(oa_result_item) items;
    oa__writer known;    // Encoded fields of Results.
    oa__writer messages; // Of the last tick.
    oa__writer unseen;
    uint64_t forgotten_through; // The last batch whose results are no longer in `unseen`.
    bool has_failed;            // Memory was refused, and results are missing.
} oa_results;

void oa_results_init(oa_results *results, const oa_allocator *allocator);
void oa_results_release(oa_results *results);

// `rejection` is NULL unless the batch is refused whole. Otherwise one of the next two follows for each command.
void oa_results_begin_batch(oa_results *results, uint64_t number, bool failures_only, const oa_outcome *rejection);
void oa_results_add(oa_results *results, const oa_outcome *outcome, const oa_time_settings *spawned_with);
void oa_results_add_pending(oa_results *results, uint32_t pending);

// Something in the batch's Restore. `profile` may be NULL.
typedef struct oa_unrestored {
    oa_command_kind kind;
    uint64_t component;
    const char *profile;
} oa_unrestored;

// The second is for a state, and adds nothing if that turns out to be applied.
void oa_results_add_unrestored(oa_results *results, oa_unrestored what, const oa_outcome *outcome);
void oa_results_add_pending_restore(oa_results *results, uint64_t component, uint32_t pending);

// Length-delimited ServerMessages, valid until the next tick's.
oa__span oa_results_finish_tick(oa_results *results, const oa_world *world);

// Past `limit` bytes the oldest are forgotten, and a resume that needs them fails.
void oa_results_keep(oa_results *results, oa__span messages, size_t limit);
void oa_results_forget(oa_results *results, uint64_t through_batch);

// Appends a CommandResult, without an index, as field `field`.
void oa_put_outcome(oa__writer *w, uint32_t field, const oa_outcome *outcome);

#endif
