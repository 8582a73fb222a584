// A figure's motion analyzer, for motion.c and for whoever saves and restores a world.
#ifndef OA_WORLD_ANALYSIS_H
#define OA_WORLD_ANALYSIS_H

#include "motion/analyzer.h"
#include "scene/figure.h"

#include <overanim/world.h>

// What the world knows of a figure beyond the scene's part.
typedef struct oa__analysis {
    oa__analyzer analyzer;
    OA__ARRAY(oa__track) tracks;
    double clock_s;         // The component's own game time,
    double posed_at_s;      // and what that was at its last pose.
    uint64_t transition_at; // The last transition that it has been reset for.
    uint32_t author;        // The owner of its last `stage`.
} oa__analysis;

// Gives a component a figure at rest, with a sound skeleton or one without bones. NULL if there is no memory.
oa__figure *oa__analysis_start(oa_world *world, uint32_t slot, const oa_skeleton *skeleton);

// Copies the tracks' snapshots to where viewers see them.
void oa__analysis_publish(const oa_world *world, oa__figure *figure);

#endif
