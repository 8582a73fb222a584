// Every hit has a result, so these are written by hand. The numbers are those of the fields in session.proto.
#include "hosting/results.h"

#include "base/name.h"
#include "model/time_policy.h"
#include "stream/encode.h"

enum { SERVER_RESULTS = 2, RESULTS_BATCH = 1, RESULTS_TICK = 2, RESULTS_RESULT = 3, RESULTS_REJECTION = 4 };
enum { RESULTS_RESTORE_FAILURE = 5 };

void oa_results_init(oa_results *results, const oa_allocator *allocator) {
    *results =
        (oa_results){.known.allocator = allocator, .messages.allocator = allocator, .unseen.allocator = allocator};
}

void oa_results_release(oa_results *results) {
    OA__RELEASE(results->known.allocator, results->batches);
    OA__RELEASE(results->known.allocator, results->items);
    oa__writer_release(&results->known);
    oa__writer_release(&results->messages);
    oa__writer_release(&results->unseen);
}

static bool are_defaults(const oa_time_settings *settings) {
    oa_time_settings defaults = oa_time_settings_default();
#define SAME(field) settings->field == defaults.field &&
    return OA__EACH_TIME_SETTING(SAME) true;
#undef SAME
}

static void put_result(oa__writer *w, uint32_t field, uint32_t index, const oa_outcome *outcome,
                       const oa_time_settings *spawned_with) {
    uint32_t start = oa__open(w, field);
    oa__put_nonzero(w, 1, index);
    oa__put_varint(w, 2, outcome->result);
    if (outcome->has_magnitude) {
        oa__put_float(w, 3, outcome->magnitude);
    }
    oa__put_nonzero(w, 4, outcome->generation);
    oa__put_text(w, 5, outcome->field);
    oa__put_text(w, 6, outcome->detail);
    if (spawned_with != NULL && !are_defaults(spawned_with)) {
        oa__encode_time_settings(w, 7, spawned_with);
    }
    oa__close(w, start);
}

void oa_put_outcome(oa__writer *w, uint32_t field, const oa_outcome *outcome) {
    put_result(w, field, 0, outcome, NULL);
}

static void put_unrestored(oa__writer *w, oa_unrestored what, const oa_outcome *outcome) {
    uint32_t start = oa__open(w, RESULTS_RESTORE_FAILURE);
    oa__put_nonzero(w, 1, what.kind);
    oa__put_nonzero(w, 2, what.component);
    oa__put_text(w, 3, oa__name_fault(what.profile) == NULL ? what.profile : NULL);
    oa_put_outcome(w, 4, outcome);
    oa__close(w, start);
}

static void add_item(oa_results *results, uint32_t index, uint32_t pending, uint64_t restored) {
    oa_result_item item = {index, pending, results->known.count, restored};
    results->has_failed |= results->known.has_failed || !OA__PUSH(results->known.allocator, results->items, item);
}

void oa_results_begin_batch(oa_results *results, uint64_t number, bool failures_only, const oa_outcome *rejection) {
    oa_landed_batch batch = {.number = number, .first_item = results->items.count, .failures_only = failures_only};
    results->has_failed |= !OA__PUSH(results->known.allocator, results->batches, batch);
    if (rejection != NULL) {
        put_result(&results->known, RESULTS_REJECTION, 0, rejection, NULL);
        add_item(results, 0, OA__NONE, 0);
    }
}

static bool is_wanted(const oa_landed_batch *batch, const oa_outcome *outcome) {
    return !batch->failures_only || outcome->result != OA_RESULT_APPLIED || outcome->generation != 0 ||
           outcome->detail != NULL;
}

void oa_results_add(oa_results *results, const oa_outcome *outcome, const oa_time_settings *spawned_with) {
    if (results->has_failed) {
        return;
    }
    oa_landed_batch *batch = &results->batches.items[results->batches.count - 1];
    uint32_t index = batch->command_count++;
    if (is_wanted(batch, outcome)) {
        put_result(&results->known, RESULTS_RESULT, index, outcome, spawned_with);
        add_item(results, index, OA__NONE, 0);
    }
}

void oa_results_add_pending(oa_results *results, uint32_t pending) {
    if (!results->has_failed) {
        add_item(results, results->batches.items[results->batches.count - 1].command_count++, pending, 0);
    }
}

void oa_results_add_unrestored(oa_results *results, oa_unrestored what, const oa_outcome *outcome) {
    put_unrestored(&results->known, what, outcome);
    add_item(results, 0, OA__NONE, 0);
}

void oa_results_add_pending_restore(oa_results *results, uint64_t component, uint32_t pending) {
    add_item(results, 0, pending, component);
}

// One that is `cleared` has been ended by a later command.
static void put_state_unless_restored(oa__writer *w, uint64_t component, const oa_outcome *outcome) {
    if (outcome->result != OA_RESULT_APPLIED && outcome->result != OA_RESULT_CLEARED) {
        put_unrestored(w, (oa_unrestored){OA_COMMAND_SIGNAL, component, NULL}, outcome);
    }
}

static void write_batch(oa_results *results, uint32_t index, const oa_world *world) {
    const oa_landed_batch *batch = &results->batches.items[index];
    bool is_last = index + 1 == results->batches.count;
    size_t outcome_count;
    const oa_outcome *outcomes = oa_world_outcomes(world, &outcome_count);
    oa__writer *w = &results->messages;
    uint32_t before = w->count;
    uint32_t message = oa__open(w, 0);
    uint32_t start = oa__open(w, SERVER_RESULTS);
    oa__put_varint(w, RESULTS_BATCH, batch->number);
    oa__put_varint(w, RESULTS_TICK, oa_world_tick(world) - 1);
    uint32_t bare = w->count;
    for (uint32_t i = batch->first_item; i < (is_last ? results->items.count : batch[1].first_item); i++) {
        const oa_result_item *item = &results->items.items[i];
        if (item->pending == OA__NONE) {
            uint32_t begin = i > 0 ? item[-1].end : 0;
            oa__write(w, results->known.items + begin, item->end - begin);
        } else if (item->restored != 0) {
            put_state_unless_restored(w, item->restored, &outcomes[item->pending]);
        } else if (is_wanted(batch, &outcomes[item->pending])) {
            put_result(w, RESULTS_RESULT, item->index, &outcomes[item->pending], NULL);
        }
    }
    if (w->count == bare && batch->failures_only && !is_last) {
        w->count = before; // The next one acknowledges it.
        return;
    }
    oa__close(w, start);
    oa__close(w, message);
}

oa__span oa_results_finish_tick(oa_results *results, const oa_world *world) {
    oa__writer_clear(&results->messages);
    for (uint32_t i = 0; !results->has_failed && i < results->batches.count; i++) {
        write_batch(results, i, world);
    }
    results->has_failed |= results->messages.has_failed;
    results->batches.count = results->items.count = 0;
    oa__writer_clear(&results->known);
    return (oa__span){results->messages.items, results->has_failed ? 0 : results->messages.count};
}

// Drops messages from the front of `unseen` while they are for `through_batch` or earlier, or it is over `limit`.
static void drop_unseen(oa_results *results, uint64_t through_batch, size_t limit) {
    oa__span rest = {results->unseen.items, results->unseen.count};
    oa__span message;
    for (oa__span after = rest; oa__next_message(&after, SIZE_MAX, &message) == OA__CUT_WHOLE; rest = after) {
        oa__field field;
        oa__next_field(&message, &field);
        message = field.span;
        oa__next_field(&message, &field);
        if (field.value > through_batch && rest.size <= limit) {
            break;
        }
        results->forgotten_through = field.value;
    }
    oa__writer_shift(&results->unseen, results->unseen.count - rest.size);
}

void oa_results_keep(oa_results *results, oa__span messages, size_t limit) {
    oa__write(&results->unseen, messages.bytes, messages.size);
    results->has_failed |= results->unseen.has_failed;
    if (results->unseen.count > limit) {
        drop_unseen(results, 0, limit / 2);
    }
}

void oa_results_forget(oa_results *results, uint64_t through_batch) {
    if (through_batch > results->forgotten_through) {
        drop_unseen(results, through_batch, SIZE_MAX);
    }
}
