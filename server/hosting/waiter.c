#include "hosting/waiter.h"

void oa_waiter_begin(oa_waiter *waiter, oa_run *run) {
    waiter->is_waiting = true;
    LIST_INSERT_HEAD(&run->waiters, waiter, links);
}

void oa_waiter_cancel(oa_waiter *waiter) {
    if (waiter->is_waiting) {
        LIST_REMOVE(waiter, links);
    }
    waiter->is_waiting = false;
}

void oa_waiters_release(oa_run *run, bool has_stepped) {
    OA_EACH(oa_waiter, waiter, &run->waiters, links) {
        if (has_stepped) {
            waiter->on_step(waiter, run->world);
        }
        LIST_REMOVE(waiter, links);
        LIST_INSERT_HEAD(&run->shard->released_waiters, waiter, links);
    }
}

bool oa_waiters_wake(oa_shard *shard) {
    bool has_any = !LIST_EMPTY(&shard->released_waiters);
    OA_EACH(oa_waiter, waiter, &shard->released_waiters, links) {
        oa_waiter_cancel(waiter);
        waiter->on_wake(waiter);
    }
    return has_any;
}
