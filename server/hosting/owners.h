// Who has set something in a world, and what has become of them. The world itself knows each only by a number.
#ifndef OA_HOSTING_OWNERS_H
#define OA_HOSTING_OWNERS_H

#include "base/memory.h"

typedef struct oa_run oa_run;

enum {
    OA_OWNER_DAEMON = 0,
    OA_OWNER_HTTP = 2,   // An authority's number is odd.
    OA_OWNERS_MAX = 1024 // Past it, the one that has been in the list longest and has no authority is forgotten.
};

typedef enum oa_fate {
    OA_FATE_PRESENT, // It has a session, or may yet resume one.
    OA_FATE_AWAITED, // It was present in the world that this one was restored from.
    OA_FATE_LEFT,    // It said goodbye.
    OA_FATE_DEAD,    // It went without one, and its resume window has run out.
} oa_fate;

typedef struct oa_known_owner {
    char name[OA_NAME_MAX + 1]; // Empty if its hello had none.
    uint32_t number;
    oa_fate fate;
    bool has_set_something;
    bool is_back;      // Its latest hello came from a client that had had a session, not from a successor.
    bool has_reset;    // So what its predecessors had must not be restored.
    uint64_t revision; // Of its fate.
    int64_t awaited_ns;
} oa_known_owner;

typedef OA__ARRAY(oa_known_owner) oa_owners;

// NULL if there is none. These pointers last until an owner is added or departs.
oa_known_owner *oa_owner_find(const oa_run *run, uint32_t number);

// The number that the name has in this world, or else one that nobody has. `name` may be none.
uint32_t oa_owner_number(const oa_run *run, const char *name);

// Finds it, or adds it. NULL if there is no memory.
oa_known_owner *oa_owner_add(oa_run *run, uint32_t number, const char *name);

// These also lift what a dead owner has set, or put that back. The first is false if there is no memory.
bool oa_owner_arrive(oa_run *run, uint32_t number, const char *name, bool is_back);
void oa_owner_depart(oa_run *run, uint32_t number, oa_fate fate);

// It has spawned a component or changed a setting, so it is remembered when it departs.
void oa_owner_note_setting(oa_run *run, uint32_t number);

bool oa_owner_is_dead(const oa_run *run, uint32_t number);

// Gives up on those that have been awaited for a resume window.
void oa_owners_housekeep(oa_run *run);

#endif
