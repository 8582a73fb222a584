// How an authority's batches land in a world, for the daemon and a hosted client alike: whether one may, and what comes
// of it. A tick's results are written as Results messages when the step has decided the pending ones, and can be kept
// for a resume until the authority has seen them.
#ifndef OA_STREAM_LANDING_H
#define OA_STREAM_LANDING_H

#include "stream/hub.h"

#include <overanim/world.h>

// All of a batch but its commands.
typedef struct oa__batch_head {
    uint64_t number;
    uint64_t tick; // 0, or one that is past, means the one that is open.
    bool failures_only, has_game_time;
    double game_time;
} oa__batch_head;

typedef struct oa__applied {
    oa_outcome outcome;
    uint64_t component;
    uint32_t pending; // For OA_RESULT_PENDING: its place in oa_world_outcomes() after the step.
} oa__applied;

typedef struct oa__landed_batch {
    uint64_t number;
    uint32_t first_item, command_count;
    bool failures_only;
} oa__landed_batch;

typedef struct oa__result_item {
    uint32_t index;    // In its batch.
    uint32_t pending;  // Its place in the world's outcomes, or OA__NONE if it is in `known`,
    uint32_t end;      // where it ends here.
    uint64_t restored; // Unless this is 0, it is for a state of that component in a Restore, and has no index.
} oa__result_item;

typedef struct oa__results {
    OA__ARRAY(oa__landed_batch) batches;
    OA__ARRAY(oa__result_item) items;
    oa__writer known;    // Encoded fields of Results.
    oa__writer messages; // Of the last tick.
    oa__writer unseen;
    uint64_t forgotten_through; // The last batch whose results are no longer in `unseen`.
    bool has_failed;            // Memory was refused, and results are missing.
} oa__results;

void oa__results_init(oa__results *results, const oa_allocator *allocator);
void oa__results_release(oa__results *results);

// OA_RESULT_APPLIED if it may land now, OA_RESULT_PENDING if it must wait for its tick, or why it is rejected whole.
oa_outcome oa__batch_judge(const oa__batch_head *batch, const oa_world *world);

// For any verdict but to wait. Returns whether to apply its commands, each of which the second is then told of.
bool oa__batch_land(const oa__batch_head *batch, const oa_outcome *verdict, oa__results *results,
                    oa__stream_info *stream_info);
void oa__results_add(oa__results *results, const oa_world *world, const oa__applied *applied);

// Something in the batch's Restore. `profile` may be NULL.
typedef struct oa__unrestored {
    oa_command_kind kind;
    uint64_t component;
    const char *profile;
} oa__unrestored;

// The second is for a state, and adds nothing if that turns out to be applied.
void oa__results_add_unrestored(oa__results *results, oa__unrestored what, const oa_outcome *outcome);
void oa__results_add_pending_restore(oa__results *results, uint64_t component, uint32_t pending);

// Length-delimited ServerMessages, valid until the next tick's.
oa__span oa__results_finish_tick(oa__results *results, const oa_world *world);

// Past `limit` bytes the oldest are forgotten, and a resume that needs them fails.
void oa__results_keep(oa__results *results, oa__span messages, size_t limit);
void oa__results_forget(oa__results *results, uint64_t through_batch);

// Appends a CommandResult, without an index, as field `field`.
void oa__put_outcome(oa__writer *w, uint32_t field, const oa_outcome *outcome);

#endif
