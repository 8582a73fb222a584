// Waits for the end of a world's tick, for someone who has applied commands and has no session to hear the results.
#ifndef OA_HOSTING_WAITER_H
#define OA_HOSTING_WAITER_H

#include "hosting/room.h"

typedef struct oad_waiter {
    LIST_ENTRY(oad_waiter) links;
    // Straight after the step, to read the outcomes and nothing more. Not called if the world ends first.
    void (*on_step)(struct oad_waiter *waiter, const oa_world *world);
    // Later, outside any tick, when it may do anything. It is then no longer waiting.
    void (*on_wake)(struct oad_waiter *waiter);
    bool is_waiting;
} oad_waiter;

void oad_waiter_begin(oad_waiter *waiter, oad_run *run);
void oad_waiter_cancel(oad_waiter *waiter);

// After a step, or when there will be no more.
void oad_waiters_release(oad_run *run, bool has_stepped);

// Returns whether there were any.
bool oad_waiters_wake(oad_shard *shard);

#endif
