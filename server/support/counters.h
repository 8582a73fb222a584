// What one thread has counted. Only that thread writes them, so adding is a plain load and store; any may read them.
#ifndef OA_SUPPORT_COUNTERS_H
#define OA_SUPPORT_COUNTERS_H

#include <stdatomic.h>
#include <stdint.h>

typedef _Atomic uint64_t oad_counter;

enum {
    OAD_COUNTED_CODES = 32,     // More than any counted enum has values.
    OAD_TICK_BUCKETS = 14,      // The last has no upper bound.
    OAD_FIRST_BUCKET_NS = 31250 // Each later one ends at twice the one before.
};

typedef struct oad_counters {
    oad_counter ticks[OAD_TICK_BUCKETS], tick_ns, overruns, dropped_ns;
    oad_counter received_bytes, sent_bytes;
    oad_counter results[OAD_COUNTED_CODES], snapshots[OAD_COUNTED_CODES], refusals[OAD_COUNTED_CODES];
    oad_counter http_errors[2]; // 4xx and 5xx.
    oad_counter recording_failures;

    // As of its last housekeeping.
    oad_counter busy_permille, components, responses, viewers, recordings;
    oad_counter input_bytes, batch_bytes, output_bytes;

    char gap[64]; // No cache line is shared with the next thread's.
} oad_counters;

static inline uint64_t oad_counter_get(const oad_counter *counter) {
    return atomic_load_explicit(counter, memory_order_relaxed);
}

static inline void oad_counter_set(oad_counter *counter, uint64_t value) {
    atomic_store_explicit(counter, value, memory_order_relaxed);
}

static inline void oad_counter_add(oad_counter *counter, uint64_t amount) {
    oad_counter_set(counter, oad_counter_get(counter) + amount);
}

// `count` ticks took `spent_ns` between them.
static inline void oad_count_ticks(oad_counters *counters, uint64_t count, uint64_t spent_ns) {
    unsigned bucket = 0;
    while (bucket + 1 < OAD_TICK_BUCKETS && spent_ns > count * ((uint64_t)OAD_FIRST_BUCKET_NS << bucket)) {
        bucket++;
    }
    oad_counter_add(&counters->ticks[bucket], count);
    oad_counter_add(&counters->tick_ns, spent_ns);
}

#endif
