#include "hosting/owners.h"

#include "base/name.h"
#include "hosting/changes.h"
#include "hosting/copy.h"

#include <stdio.h>

oa_known_owner *oa_owner_find(const oa_run *run, uint32_t number) {
    for (uint32_t i = run->owners.count; i-- > 0;) {
        if (run->owners.items[i].number == number) {
            return &run->owners.items[i];
        }
    }
    return NULL;
}

// A name's number comes from its hash where it can, so that it is the same in each world and each recording.
uint32_t oa_owner_number(const oa_run *run, const char *name) {
    bool is_named = !oa__name_is_none(name);
    for (uint32_t i = 0; is_named && i < run->owners.count; i++) {
        if (oa__name_equal(run->owners.items[i].name, name)) {
            return run->owners.items[i].number;
        }
    }
    uint32_t number = (uint32_t)((is_named ? oa__name_key(name) : oa__random_next(&run->shard->random)) >> 32) | 1;
    while (number == OA__NONE || oa_owner_find(run, number) != NULL) { // The first is the motion analyzer's.
        number += 2;
    }
    return number;
}

static void forget(oa_run *run, oa_known_owner *owner) {
    const oa_known_owner *last = &run->owners.items[--run->owners.count];
    memmove(owner, owner + 1, (size_t)(last - owner) * sizeof *owner);
}

oa_known_owner *oa_owner_add(oa_run *run, uint32_t number, const char *name) {
    oa_known_owner *known = oa_owner_find(run, number);
    if (known != NULL) {
        return known;
    }
    for (uint32_t i = 0; run->owners.count >= OA_OWNERS_MAX && i < run->owners.count; i++) {
        if (run->owners.items[i].fate != OA_FATE_PRESENT) {
            forget(run, &run->owners.items[i]);
        }
    }
    oa_known_owner owner = {.number = number};
    snprintf(owner.name, sizeof owner.name, "%s", oa__name_is_none(name) ? "" : name);
    return OA__PUSH(run->shard->allocator, run->owners, owner) ? &run->owners.items[run->owners.count - 1] : NULL;
}

static void set_fate(oa_run *run, oa_known_owner *owner, oa_fate fate) {
    if (owner->has_set_something && owner->fate != fate) {
        oa_copies_note_part(run, OA_ENTRY_OWNERS);
    }
    owner->fate = fate;
    oa_settings_follow_owners(run);
}

bool oa_owner_arrive(oa_run *run, uint32_t number, const char *name, bool is_back) {
    oa_known_owner *owner = oa_owner_add(run, number, name);
    if (owner != NULL) {
        owner->is_back = is_back;
        owner->revision = OA_CHANGED_HERE;
        set_fate(run, owner, OA_FATE_PRESENT);
    }
    return owner != NULL;
}

void oa_owner_depart(oa_run *run, uint32_t number, oa_fate fate) {
    oa_known_owner *owner = oa_owner_find(run, number);
    if (owner != NULL && (owner->has_set_something || owner->has_reset)) {
        set_fate(run, owner, fate);
    } else if (owner != NULL) {
        forget(run, owner);
    }
}

void oa_owner_note_setting(oa_run *run, uint32_t number) {
    oa_known_owner *owner = oa_owner_find(run, number);
    if (owner != NULL && !owner->has_set_something) {
        owner->has_set_something = true;
        oa_copies_note_part(run, OA_ENTRY_OWNERS);
    }
}

bool oa_owner_is_dead(const oa_run *run, uint32_t number) {
    const oa_known_owner *owner = oa_owner_find(run, number);
    return owner != NULL && owner->fate == OA_FATE_DEAD;
}

void oa_owners_housekeep(oa_run *run) {
    for (uint32_t i = 0; i < run->owners.count; i++) {
        oa_known_owner *owner = &run->owners.items[i];
        if (owner->fate == OA_FATE_AWAITED &&
            oa_has_waited(run->shard, owner->awaited_ns, run->shard->limits->resume_ms)) {
            set_fate(run, owner, OA_FATE_DEAD);
        }
    }
}
