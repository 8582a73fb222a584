#include "support/budget.h"

#include <stdlib.h>

// Enough for requests and replies, and for a snapshot in small parts.
enum { SMALL_BYTES = 32 * 1024 };

enum { BACKLOG_RATIO = 3, RESERVE_SHARE = 256 };

static void *resize_within(oad_budget *budget, size_t limit, void *block, size_t old_size, size_t new_size) {
    size_t change = new_size - old_size; // Wraps when shrinking, and so does the sum.
    size_t used = atomic_fetch_add_explicit(&budget->used, change, memory_order_relaxed) + change;
    if (new_size == 0) {
        free(block);
        return NULL;
    }
    void *resized = new_size <= old_size || used <= limit ? realloc(block, new_size) : NULL;
    if (resized == NULL) {
        atomic_fetch_sub_explicit(&budget->used, change, memory_order_relaxed);
    }
    return resized;
}

static void *resize(void *context, void *block, size_t old_size, size_t new_size) {
    oad_budget *budget = context;
    return resize_within(budget, budget->limit, block, old_size, new_size);
}

oa_allocator oad_budget_allocator(oad_budget *budget) {
    return (oa_allocator){resize, budget};
}

static void *resize_with_reserve(void *context, void *block, size_t old_size, size_t new_size) {
    oad_budget *budget = context;
    size_t reserve = new_size <= SMALL_BYTES ? budget->limit / RESERVE_SHARE : 0;
    return resize_within(budget, budget->limit + reserve, block, old_size, new_size);
}

oa_allocator oad_budget_reserve_allocator(oad_budget *budget) {
    return (oa_allocator){resize_with_reserve, budget};
}

static void *resize_backlog(void *context, void *block, size_t old_size, size_t new_size) {
    oad_budget *budget = context;
    size_t change = new_size - old_size;
    if (new_size > old_size && new_size > SMALL_BYTES &&
        (budget->backlog_used + change) + (budget->used + change) > budget->limit) {
        return NULL;
    }
    void *resized = resize(budget, block, old_size, new_size);
    if (resized != NULL || new_size == 0) {
        atomic_fetch_add_explicit(&budget->backlog_used, change, memory_order_relaxed);
    }
    return resized;
}

oa_allocator oad_budget_backlog_allocator(oad_budget *budget) {
    return (oa_allocator){resize_backlog, budget};
}

void oad_budget_count_socket(oad_budget *budget, size_t old_size, size_t new_size) {
    size_t change = new_size - old_size;
    atomic_fetch_add_explicit(&budget->used, change, memory_order_relaxed);
    atomic_fetch_add_explicit(&budget->backlog_used, change, memory_order_relaxed);
    atomic_fetch_add_explicit(&budget->socket_used, change, memory_order_relaxed);
}

bool oad_budget_is_short(const oad_budget *budget) {
    return budget->used + budget->backlog_used / BACKLOG_RATIO > budget->limit;
}
