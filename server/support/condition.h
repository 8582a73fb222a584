// Condition variables whose deadlines are on the monotonic clock, so that setting the date does not move them.
#ifndef OA_SUPPORT_CONDITION_H
#define OA_SUPPORT_CONDITION_H

#include "maths/scalar.h"

#include <pthread.h>
#include <time.h>

static inline void oad_condition_init(pthread_cond_t *condition) {
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &monotonic);
    pthread_condattr_destroy(&monotonic);
}

// For pthread_cond_timedwait().
static inline struct timespec oad_deadline_after(int64_t wait_ns) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    int64_t due_ns = now.tv_nsec + wait_ns;
    return (struct timespec){now.tv_sec + due_ns / OA__NS_PER_S, due_ns % OA__NS_PER_S};
}

#endif
