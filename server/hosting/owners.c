#include "hosting/owners.h"

#include "base/name.h"
#include "hosting/changes.h"
#include "hosting/copy.h"

#include <stdio.h>

oa_known_owner *oa_owner_find(const oa_room *room, uint32_t number) {
    for (uint32_t i = room->owners.count; i-- > 0;) {
        if (room->owners.items[i].number == number) {
            return &room->owners.items[i];
        }
    }
    return NULL;
}

// A name's number comes from its hash where it can, so that it is the same in each world and each recording.
uint32_t oa_owner_number(const oa_room *room, const char *name) {
    bool is_named = !oa__name_is_none(name);
    for (uint32_t i = 0; is_named && i < room->owners.count; i++) {
        if (oa__name_equal(room->owners.items[i].name, name)) {
            return room->owners.items[i].number;
        }
    }
    uint32_t number = (uint32_t)((is_named ? oa__name_key(name) : oa__random_next(&room->shard->random)) >> 32) | 1;
    while (number == OA__NONE || oa_owner_find(room, number) != NULL) { // The first is the motion analyzer's.
        number += 2;
    }
    return number;
}

static void forget(oa_room *room, oa_known_owner *owner) {
    const oa_known_owner *last = &room->owners.items[--room->owners.count];
    memmove(owner, owner + 1, (size_t)(last - owner) * sizeof *owner);
}

oa_known_owner *oa_owner_add(oa_room *room, uint32_t number, const char *name) {
    oa_known_owner *known = oa_owner_find(room, number);
    if (known != NULL) {
        return known;
    }
    for (uint32_t i = 0; room->owners.count >= OA_OWNERS_MAX && i < room->owners.count; i++) {
        if (room->owners.items[i].fate != OA_FATE_PRESENT) {
            forget(room, &room->owners.items[i]);
        }
    }
    oa_known_owner owner = {.number = number};
    snprintf(owner.name, sizeof owner.name, "%s", oa__name_is_none(name) ? "" : name);
    return OA__PUSH(room->shard->allocator, room->owners, owner) ? &room->owners.items[room->owners.count - 1] : NULL;
}

static void set_fate(oa_room *room, oa_known_owner *owner, oa_fate fate) {
    if (owner->has_set_something && owner->fate != fate) {
        oa_copies_note_part(room, OA_ENTRY_OWNERS);
    }
    owner->fate = fate;
    oa_settings_follow_owners(room);
}

bool oa_owner_arrive(oa_room *room, uint32_t number, const char *name, bool is_back) {
    oa_known_owner *owner = oa_owner_add(room, number, name);
    if (owner != NULL) {
        owner->is_back = is_back;
        owner->revision = OA_CHANGED_HERE;
        set_fate(room, owner, OA_FATE_PRESENT);
    }
    return owner != NULL;
}

void oa_owner_depart(oa_room *room, uint32_t number, oa_fate fate) {
    oa_known_owner *owner = oa_owner_find(room, number);
    if (owner != NULL && (owner->has_set_something || owner->has_reset)) {
        set_fate(room, owner, fate);
    } else if (owner != NULL) {
        forget(room, owner);
    }
}

void oa_owner_note_setting(oa_room *room, uint32_t number) {
    oa_known_owner *owner = oa_owner_find(room, number);
    if (owner != NULL && !owner->has_set_something) {
        owner->has_set_something = true;
        oa_copies_note_part(room, OA_ENTRY_OWNERS);
    }
}

bool oa_owner_is_dead(const oa_room *room, uint32_t number) {
    const oa_known_owner *owner = oa_owner_find(room, number);
    return owner != NULL && owner->fate == OA_FATE_DEAD;
}

void oa_owners_housekeep(oa_room *room) {
    for (uint32_t i = 0; i < room->owners.count; i++) {
        oa_known_owner *owner = &room->owners.items[i];
        if (owner->fate == OA_FATE_AWAITED &&
            oa_has_waited(room->shard, owner->awaited_ns, room->shard->limits->resume_ms)) {
            set_fate(room, owner, OA_FATE_DEAD);
        }
    }
}
