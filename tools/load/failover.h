// Takes an oracle across a failover, in which a world starts again and its authority restores what it owns.
#ifndef OA_LOAD_FAILOVER_H
#define OA_LOAD_FAILOVER_H

#include "client/owned.h"
#include "load/oracle.h"

// The authority has found its world in another epoch. The oracle stands still until the next call.
void oa_failover_begin(oa_oracle *oracle, uint64_t epoch);

// The restore has landed in `tick`. The oracle's new world gets the same, and must then have all that the old one had.
// `owned` is NULL if there was nothing to restore.
void oa_failover_end(oa_oracle *oracle, const oa__owned *owned, uint64_t tick);

#endif
