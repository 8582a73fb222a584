#include "hosting/visibility.h"

#include "base/name.h"
#include "hosting/peer.h"

#include <stdio.h>

static oad_grant *find(const oad_room *room, const char *viewer) {
    uint64_t key = oa__name_key(viewer);
    OAD_EACH(oad_grant, grant, &room->visibility.grants, links) {
        if (grant->key == key && strcmp(grant->viewer, viewer) == 0) {
            return grant;
        }
    }
    return NULL;
}

static oad_grant *add(oad_room *room, const char *viewer) {
    oad_grant *grant = oa__allocate_zeroed(room->shard->allocator, sizeof *grant);
    if (grant != NULL) {
        grant->key = oa__name_key(viewer);
        snprintf(grant->viewer, sizeof grant->viewer, "%s", viewer);
        LIST_INSERT_HEAD(&room->visibility.grants, grant, links);
        room->visibility.grant_count++;
    }
    return grant;
}

static void discard(oad_room *room, oad_grant *grant) {
    room->visibility.next_grant =
        room->visibility.next_grant == grant ? LIST_NEXT(grant, links) : room->visibility.next_grant;
    LIST_REMOVE(grant, links);
    room->visibility.grant_count--;
    oa__map_release(&grant->ids, room->shard->allocator);
    oa__free(room->shard->allocator, grant, sizeof *grant);
}

// On failure it is left empty.
static bool fill(oad_grant *grant, const oa_allocator *allocator, const uint64_t *ids, size_t count) {
    oa__map_clear(&grant->ids);
    if (count > 0 && !oa__map_reserve(&grant->ids, allocator, (uint32_t)count)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        if (ids[i] != 0) {
            oa__map_put(&grant->ids, allocator, ids[i], 0);
        }
    }
    oa__map_trim(&grant->ids, allocator);
    return true;
}

bool oad_visibility_is_sound(const char *viewer, size_t count) {
    return viewer != NULL && viewer[0] != '\0' && strlen(viewer) <= OA_NAME_MAX && count <= OA_INTEREST_COMPONENTS_MAX;
}

void oad_visibility_begin(oad_room *room) {
    if (room->visibility.is_used) {
        return;
    }
    room->visibility.is_used = true;
    OAD_EACH(oad_peer, peer, &room->peers, room_links) {
        if (!oad_claims_has(peer->claims, OAD_RIGHT_OVERVIEW)) {
            oad_peer_apply_visibility(peer);
        }
    }
}

bool oad_visibility_is_used(const oad_room *room) {
    return room->visibility.is_used;
}

const char *oad_visibility_set(oad_room *room, const char *viewer, const uint64_t *ids, size_t count,
                               bool should_clear) {
    oad_visibility_begin(room);
    oad_grant *grant = find(room, viewer);
    const char *limit = NULL;
    if (should_clear) {
        if (grant != NULL) {
            discard(room, grant);
        }
    } else if (grant == NULL && room->visibility.grant_count == OAD_GRANTS_MAX) {
        limit = "viewers with a visibility in a world";
    } else {
        grant = grant != NULL ? grant : add(room, viewer);
        limit = grant != NULL && fill(grant, room->shard->allocator, ids, count) ? NULL : "memory";
    }
    const oa__map *granted = grant != NULL && !should_clear ? &grant->ids : NULL;
    oad_room_notify(room, (oad_notice){OAD_WORLD_GRANTED, .viewer = viewer, .ids = granted});
    OAD_EACH(oad_peer, peer, &room->peers, room_links) {
        if (peer->claims != NULL && strcmp(peer->claims->subject, viewer) == 0) {
            oad_peer_apply_visibility(peer);
        }
    }
    return limit;
}

const oa__map *oad_visibility_of(const oad_room *room, const oad_claims *claims) {
    static const oa__map nothing = {0};
    if (oad_claims_has(claims, OAD_RIGHT_OVERVIEW)) {
        return NULL;
    }
    const oad_grant *grant = find(room, claims->subject);
    return grant != NULL ? &grant->ids : claims->is_granted_only || room->visibility.is_used ? &nothing : NULL;
}

void oad_visibility_rewind(oad_room *room) {
    room->visibility.next_grant = LIST_FIRST(&room->visibility.grants);
}

const oa__map *oad_visibility_next(oad_room *room, const char **viewer) {
    const oad_grant *grant = room->visibility.next_grant;
    if (grant == NULL) {
        return NULL;
    }
    room->visibility.next_grant = LIST_NEXT(grant, links);
    *viewer = grant->viewer;
    return &grant->ids;
}

void oad_visibility_clear(oad_room *room) {
    OAD_EACH(oad_grant, grant, &room->visibility.grants, links) {
        discard(room, grant);
    }
    oa__map_release(&room->visibility.list_owners, room->shard->allocator);
    room->visibility.is_used = false;
}
