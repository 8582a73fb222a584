// Waits for the end of a world's tick, for someone who has applied commands and has no session to hear the results.
#ifndef OA_HOSTING_WAITER_H
#define OA_HOSTING_WAITER_H

#include "hosting/room.h"

typedef struct oa_waiter {
    LIST_ENTRY(oa_waiter) links;
    // Straight after the step, to read the outcomes and nothing more. Not called if the world ends first.
    void (*on_step)(struct oa_waiter *waiter, const oa_world *world);
    // Later, outside any tick, when it may do anything. It is then no longer waiting.
    void (*on_wake)(struct oa_waiter *waiter);
    bool is_waiting;
} oa_waiter;

void oa_waiter_begin(oa_waiter *waiter, oa_run *run);
void oa_waiter_cancel(oa_waiter *waiter);

// After a step, or when there will be no more.
void oa_waiters_release(oa_run *run, bool has_stepped);

// Returns whether there were any.
bool oa_waiters_wake(oa_shard *shard);

#endif
