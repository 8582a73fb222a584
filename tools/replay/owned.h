// Follows what each owner has in a recorded world, to say with commands what its leaving or resetting does.
#ifndef OA_REPLAY_OWNED_H
#define OA_REPLAY_OWNED_H

#include "base/map.h"
#include "overanim/v1/recording.pb-c.h"

// All zero is empty.
typedef struct oa_owned {
    oa__map spawners;                     // From a component to its owner.
    OA__ARRAY(struct oa_held_state) held; // States and authored stages,
    oa__map held_indices;                 // and where each is.
} oa_owned;

typedef void oa_stand_in(void *context, const Overanim__V1__Command *command);

// Takes each change in turn. For one that releases or resets an owner's things, it calls `stand_in` with the commands
// that do the same. False if there is no memory.
bool oa_owned_follow(oa_owned *owned, const Overanim__V1__Change *change, oa_stand_in *stand_in, void *context);

void oa_owned_release(oa_owned *owned);

#endif
