// What one thread has counted. Only that thread writes them, so adding is a plain load and store; any may read them.
#ifndef OA_SUPPORT_COUNTERS_H
#define OA_SUPPORT_COUNTERS_H

#include <stdatomic.h>
#include <stdint.h>

typedef _Atomic uint64_t oa_counter;

enum {
    OA_COUNTED_CODES = 32,     // More than any counted enum has values.
    OA_TICK_BUCKETS = 14,      // The last has no upper bound.
    OA_FIRST_BUCKET_NS = 31250 // Each later one ends at twice the one before.
};

typedef struct oa_counters {
    oa_counter ticks[OA_TICK_BUCKETS], tick_ns, overruns, dropped_ns;
    oa_counter received_bytes, sent_bytes;
    oa_counter results[OA_COUNTED_CODES], snapshots[OA_COUNTED_CODES], refusals[OA_COUNTED_CODES];
    oa_counter http_errors[2]; // 4xx and 5xx.
    oa_counter recording_failures;

    // As of its last housekeeping.
    oa_counter busy_permille, components, responses, viewers, recordings;
    oa_counter input_bytes, batch_bytes, output_bytes;

    char gap[64]; // No cache line is shared with the next thread's.
} oa_counters;

static inline uint64_t oa_counter_get(const oa_counter *counter) {
    return atomic_load_explicit(counter, memory_order_relaxed);
}

static inline void oa_counter_set(oa_counter *counter, uint64_t value) {
    atomic_store_explicit(counter, value, memory_order_relaxed);
}

static inline void oa_counter_add(oa_counter *counter, uint64_t amount) {
    oa_counter_set(counter, oa_counter_get(counter) + amount);
}

// `count` ticks took `spent_ns` between them.
static inline void oa_count_ticks(oa_counters *counters, uint64_t count, uint64_t spent_ns) {
    unsigned bucket = 0;
    while (bucket + 1 < OA_TICK_BUCKETS && spent_ns > count * ((uint64_t)OA_FIRST_BUCKET_NS << bucket)) {
        bucket++;
    }
    oa_counter_add(&counters->ticks[bucket], count);
    oa_counter_add(&counters->tick_ns, spent_ns);
}

#endif
