// Simulates a recording's commands again, and compares the results and events with those that it has.
#ifndef OA_REPLAY_VERIFY_H
#define OA_REPLAY_VERIFY_H

#include "replay/recording.h"
#include "stream/hub.h"

#include <overanim/world.h>

typedef struct oa_verifier {
    char difference[256]; // In words. Empty while there is none.
    uint64_t tick;        // Of the difference.

    oa_world *world;
    oa__hub *hub;
    oa__stream_info stream_info;
    oa__viewer *viewer;
    oa__outbox outbox;
    oa__writer recorded_events, events;
    OA__ARRAY(uint32_t) pending; // The changes whose results wait for the step.
} oa_verifier;

// The first is false without memory, and the others after a difference. Release the verifier either way.
bool oa_verifier_init(oa_verifier *verifier, const oa__recording_header *header);
bool oa_verifier_take(oa_verifier *verifier, oa_arena *arena, const Overanim__V1__RecordedTick *tick);

// Goes on under the rules of this part, as a world does that has moved to a node of another release.
void oa_verifier_take_header(oa_verifier *verifier, const oa__recording_header *header);

// Requires that nothing happens before `tick`.
bool oa_verifier_idle_until(oa_verifier *verifier, uint64_t tick);

void oa_verifier_release(oa_verifier *verifier);

#endif
