#ifndef OA_ACCESS_RATE_H
#define OA_ACCESS_RATE_H

#include "base/memory.h"
#include "maths/scalar.h"

// Requests may be saved up for this long, so that those which a stall has bunched together do no harm.
#define OAD_RATE_SAVING_NS (10 * OA__NS_PER_S)

// Counts `requests` against `per_second`, of which 0 is no limit, and returns whether they are within it.
// `*paid_until_ns` starts at 0, and is the moment by which the rate would have allowed all those so far.
static inline bool oad_rate_allows(int64_t *paid_until_ns, int64_t now_ns, uint32_t requests, uint32_t per_second) {
    int64_t until_ns = OA__MAX(*paid_until_ns, now_ns) + (per_second > 0 ? requests * OA__NS_PER_S / per_second : 0);
    bool is_allowed = *paid_until_ns <= now_ns || until_ns - now_ns <= OAD_RATE_SAVING_NS;
    *paid_until_ns = is_allowed ? until_ns : *paid_until_ns;
    return is_allowed;
}

#endif
