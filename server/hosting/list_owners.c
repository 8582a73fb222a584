#include "hosting/list_owners.h"

#include "hosting/peer.h"
#include "hosting/visibility.h"

// The owners of lists that have been cleared stay too, until this many make them all start afresh.
enum { LIST_OWNERS_MAX = 4 * OAD_GRANTS_MAX };

static uint64_t key_of(const char *viewer) {
    uint64_t key = 0;
    for (; *viewer != '\0'; viewer++) {
        key = oa__hash_add(key, (unsigned char)*viewer);
    }
    return key | 1;
}

static void tell_replaced(const oad_run *run, uint32_t owner, const char *viewer) {
    Overanim__V1__ListReplaced replaced = OVERANIM__V1__LIST_REPLACED__INIT;
    replaced.viewer = (char *)viewer;
    OAD_EACH(oad_authority, authority, &run->authorities, links) {
        if (authority->owner == owner && authority->peer != NULL && authority->copy.is_kept) {
            oad_peer_reply(authority->peer, OAD_SERVER_MESSAGE(LIST_REPLACED, list_replaced, &replaced));
        }
    }
}

bool oad_list_claim(oad_authority *authority, const char *viewer, bool is_restored) {
    oad_run *run = authority->run;
    uint32_t owner = oa__map_get(&run->room->visibility.list_owners, key_of(viewer));
    if (owner != OA__NONE && owner != authority->owner) {
        tell_replaced(run, is_restored ? authority->owner : owner, viewer);
        if (is_restored) {
            return false;
        }
    }
    if (owner == OA__NONE && run->room->visibility.list_owners.count >= LIST_OWNERS_MAX) {
        oa__map_clear(&run->room->visibility.list_owners);
    }
    oa__map_put(&run->room->visibility.list_owners, run->shard->allocator, key_of(viewer), authority->owner);
    return true;
}
