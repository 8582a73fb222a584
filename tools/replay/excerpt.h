// Copies a range of ticks into a recording of its own.
#ifndef OA_REPLAY_EXCERPT_H
#define OA_REPLAY_EXCERPT_H

#include "replay/recording.h"

// The recording has just been opened. Afterwards its header, `last_tick` and `end` are the excerpt's, and its `reading`
// says whether the source was sound. Returns 0, ERANGE if it has none of these ticks, or why `path`, which must be new,
// could not be written. Only a whole excerpt is left behind.
int oa_write_excerpt(oa_recording *recording, uint64_t from, uint64_t to, const char *path);

#endif
