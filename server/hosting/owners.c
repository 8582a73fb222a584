#include "hosting/owners.h"

#include "base/name.h"
#include "hosting/changes.h"
#include "hosting/copy.h"

#include <stdio.h>

oad_known_owner *oad_owner_find(const oad_run *run, uint32_t number) {
    for (uint32_t i = run->owners.count; i-- > 0;) {
        if (run->owners.items[i].number == number) {
            return &run->owners.items[i];
        }
    }
    return NULL;
}

// A name's number comes from its hash where it can, so that it is the same in each world and each recording.
uint32_t oad_owner_number(const oad_run *run, const char *name) {
    bool is_named = !oa__name_is_none(name);
    for (uint32_t i = 0; is_named && i < run->owners.count; i++) {
        if (oa__name_equal(run->owners.items[i].name, name)) {
            return run->owners.items[i].number;
        }
    }
    uint32_t number = (uint32_t)((is_named ? oa__name_key(name) : oa__random_next(&run->shard->random)) >> 32) | 1;
    while (number == OA__NONE || oad_owner_find(run, number) != NULL) { // The first is the motion analyzer's.
        number += 2;
    }
    return number;
}

static void forget(oad_run *run, oad_known_owner *owner) {
    const oad_known_owner *last = &run->owners.items[--run->owners.count];
    memmove(owner, owner + 1, (size_t)(last - owner) * sizeof *owner);
}

oad_known_owner *oad_owner_add(oad_run *run, uint32_t number, const char *name) {
    oad_known_owner *known = oad_owner_find(run, number);
    if (known != NULL) {
        return known;
    }
    for (uint32_t i = 0; run->owners.count >= OAD_OWNERS_MAX && i < run->owners.count; i++) {
        if (run->owners.items[i].fate != OAD_FATE_PRESENT) {
            forget(run, &run->owners.items[i]);
        }
    }
    oad_known_owner owner = {.number = number};
    snprintf(owner.name, sizeof owner.name, "%s", oa__name_is_none(name) ? "" : name);
    return OA__PUSH(run->shard->allocator, run->owners, owner) ? &run->owners.items[run->owners.count - 1] : NULL;
}

static void set_fate(oad_run *run, oad_known_owner *owner, oad_fate fate) {
    if (owner->has_set_something && owner->fate != fate) {
        oad_copies_note_part(run, OAD_ENTRY_OWNERS);
    }
    owner->fate = fate;
    oad_settings_follow_owners(run);
}

bool oad_owner_arrive(oad_run *run, uint32_t number, const char *name, bool is_back) {
    oad_known_owner *owner = oad_owner_add(run, number, name);
    if (owner != NULL) {
        owner->is_back = is_back;
        owner->revision = OAD_CHANGED_HERE;
        set_fate(run, owner, OAD_FATE_PRESENT);
    }
    return owner != NULL;
}

void oad_owner_depart(oad_run *run, uint32_t number, oad_fate fate) {
    oad_known_owner *owner = oad_owner_find(run, number);
    if (owner != NULL && (owner->has_set_something || owner->has_reset)) {
        set_fate(run, owner, fate);
    } else if (owner != NULL) {
        forget(run, owner);
    }
}

void oad_owner_note_setting(oad_run *run, uint32_t number) {
    oad_known_owner *owner = oad_owner_find(run, number);
    if (owner != NULL && !owner->has_set_something) {
        owner->has_set_something = true;
        oad_copies_note_part(run, OAD_ENTRY_OWNERS);
    }
}

bool oad_owner_is_dead(const oad_run *run, uint32_t number) {
    const oad_known_owner *owner = oad_owner_find(run, number);
    return owner != NULL && owner->fate == OAD_FATE_DEAD;
}

void oad_owners_housekeep(oad_run *run) {
    for (uint32_t i = 0; i < run->owners.count; i++) {
        oad_known_owner *owner = &run->owners.items[i];
        if (owner->fate == OAD_FATE_AWAITED &&
            oad_has_waited(run->shard, owner->awaited_ns, run->shard->limits->resume_ms)) {
            set_fate(run, owner, OAD_FATE_DEAD);
        }
    }
}
