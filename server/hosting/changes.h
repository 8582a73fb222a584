// The one way in which a hosted world changes, so that its recording and its authorities' copies miss nothing.
// Once a world has started, no other part of the daemon may call an oa_world_ function that changes it.
#ifndef OA_HOSTING_CHANGES_H
#define OA_HOSTING_CHANGES_H

#include "hosting/room.h"
#include "overanim/v1/command.pb-c.h"
#include "stream/landing.h"

// The Command whose field `member`, number `KIND`, is `pointer`.
#define OA_COMMAND_MESSAGE(KIND, member, pointer) \
    (&(Overanim__V1__Command){.base = PROTOBUF_C_MESSAGE_INIT(&overanim__v1__command__descriptor), \
                              .kind_case = OVERANIM__V1__COMMAND__KIND_##KIND, \
                              .member = (pointer)})

// A command that someone has sent. `message` is in an arena, or has no strings. Its conversion goes into the shard's
// arena. A spawn replaces a component whose owner is dead.
oa__applied oa_run_apply(oa_run *run, uint32_t owner, const Overanim__V1__Command *message);

// The same for a command that the daemon makes itself, to restore something or to lift it. It is not a change that
// later restores must leave alone.
oa__applied oa_run_put(oa_run *run, uint32_t owner, const Overanim__V1__Command *message);

// These do that with commands for a component, or with an id of 0 for the world. The last replaces all the layers.
oa_outcome oa_run_put_despawn(oa_run *run, uint32_t owner, uint64_t id);
oa_outcome oa_run_put_switch(oa_run *run, uint32_t owner, uint64_t id, bool is_enabled);
oa_outcome oa_run_put_scale(oa_run *run, uint32_t owner, uint64_t id, float scale);
oa_outcome oa_run_put_layers(oa_run *run, uint32_t owner, uint64_t id, const oa__layers *layers);

void oa_run_release_owned(oa_run *run, uint32_t owner);

// Also undoes those of the world's settings that it was the last to change.
void oa_run_reset_owned(oa_run *run, uint32_t owner);

void oa_run_trim(oa_run *run);
void oa_run_step(oa_run *run);

#endif
