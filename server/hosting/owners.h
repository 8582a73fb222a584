// Who has set something in a world, and what has become of them. The world itself knows each only by a number.
#ifndef OA_HOSTING_OWNERS_H
#define OA_HOSTING_OWNERS_H

#include "base/memory.h"

typedef struct oad_run oad_run;

enum {
    OAD_OWNER_DAEMON = 0,
    OAD_OWNER_HTTP = 2,   // An authority's number is odd.
    OAD_OWNERS_MAX = 1024 // Past it, the one that has been in the list longest and has no authority is forgotten.
};

typedef enum oad_fate {
    OAD_FATE_PRESENT, // It has a session, or may yet resume one.
    OAD_FATE_AWAITED, // It was present in the world that this one was restored from.
    OAD_FATE_LEFT,    // It said goodbye.
    OAD_FATE_DEAD,    // It went without one, and its resume window has run out.
} oad_fate;

typedef struct oad_known_owner {
    char name[OA_NAME_MAX + 1]; // Empty if its hello had none.
    uint32_t number;
    oad_fate fate;
    bool has_set_something;
    bool is_back;      // Its latest hello came from a client that had had a session, not from a successor.
    bool has_reset;    // So what its predecessors had must not be restored.
    uint64_t revision; // Of its fate.
    int64_t awaited_ns;
} oad_known_owner;

typedef OA__ARRAY(oad_known_owner) oad_owners;

// NULL if there is none. These pointers last until an owner is added or departs.
oad_known_owner *oad_owner_find(const oad_run *run, uint32_t number);

// The number that the name has in this world, or else one that nobody has. `name` may be none.
uint32_t oad_owner_number(const oad_run *run, const char *name);

// Finds it, or adds it. NULL if there is no memory.
oad_known_owner *oad_owner_add(oad_run *run, uint32_t number, const char *name);

// These also lift what a dead owner has set, or put that back. The first is false if there is no memory.
bool oad_owner_arrive(oad_run *run, uint32_t number, const char *name, bool is_back);
void oad_owner_depart(oad_run *run, uint32_t number, oad_fate fate);

// It has spawned a component or changed a setting, so it is remembered when it departs.
void oad_owner_note_setting(oad_run *run, uint32_t number);

bool oad_owner_is_dead(const oad_run *run, uint32_t number);

// Gives up on those that have been awaited for a resume window.
void oad_owners_housekeep(oad_run *run);

#endif
