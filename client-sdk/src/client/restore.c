// When a restore is due, and what comes of it. send.c writes its batches.
#include "client/client.h"
#include "maths/scalar.h"

// Without a copy an authority restores only its own part, which may need another's first. Retries wait this long, then
// twice as long each time: a minute in all, past any client's back-off.
#define RETRY_NS (250 * OA__NS_PER_MS)
enum { RETRIES = 8 };

void oa__client_watch_restores(oa_client *client, oa__restore_watcher *watcher) {
    client->restore_watcher = watcher;
}

static bool is_empty(const oa__owned *owned) {
    return owned->profiles.count == 0 && owned->states.count == 0 && !owned->world.has.enabled &&
           !owned->world.has.scale && !owned->world.has.paused;
}

static void disown_what_is_gone(oa_client *client) {
    for (uint32_t i = 0; i < client->owned.components.count; i++) {
        const oa__owned_component *component = &client->owned.components.items[i];
        if (component->generation != 0 && !oa__copy_has(&client->copy, component->id, component->generation)) {
            oa__queue_disown(client, component->id);
        }
    }
}

void oa__restore_begin(oa_client *client, const overanim_v1_Welcome *welcome) {
    oa__restore *restore = &client->restore;
    if ((welcome->features & overanim_v1_Feature_FEATURE_COPY) == 0) {
        oa__copy_release(&client->copy); // This daemon would let it go stale.
    }
    if (!welcome->resumed) {
        *restore = (oa__restore){.epoch = restore->epoch};
    }
    bool is_unfinished = !welcome->resumed || restore->is_due || restore->last_batch > welcome->last_batch;
    restore->last_batch = OA__MIN(restore->last_batch, welcome->last_batch);
    if (!is_unfinished && !welcome->wants_copy) {
        return;
    }
    restore->is_from_copy = client->copy.epoch != 0 && (welcome->wants_copy || restore->is_from_copy);
    restore->is_due = restore->is_from_copy ? welcome->wants_copy : !is_empty(&client->owned);
    if (restore->is_from_copy) {
        disown_what_is_gone(client);
    }
    restore->next = 0;
    restore->retry_ns = 0;
    restore->epoch = restore->is_due ? restore->epoch : welcome->epoch;
}

void oa__restore_report(oa_client *client, const oa_restore_failure *failure) {
    if (failure->outcome.result == OA_RESULT_EXISTS) {
        oa__queue_disown(client, failure->component);
    }
    client->status.restore_failures++;
    if (client->def.on_restore_failure != NULL) {
        client->def.on_restore_failure(client->def.context, failure);
    }
}

void oa__restore_note_miss(oa_client *client, const oa_outcome *outcome) {
    oa__restore *restore = &client->restore;
    bool may_come = outcome->result == OA_RESULT_UNKNOWN_PROFILE || outcome->result == OA_RESULT_UNKNOWN_COMPONENT;
    restore->has_missed_profile |= outcome->result == OA_RESULT_UNKNOWN_PROFILE;
    restore->has_missed_component |= outcome->result == OA_RESULT_UNKNOWN_COMPONENT;
    if (outcome->result != OA_RESULT_NOT_ACCEPTING && restore->retries == (may_come ? RETRIES : 0)) {
        oa__restore_report(client, &(oa_restore_failure){.profile = "", .outcome = *outcome});
    }
}

void oa__restore_finish(oa_client *client, uint64_t tick) {
    if (client->restore_watcher != NULL) {
        client->restore_watcher(client->def.context, &client->owned, tick);
    }
    oa__restore *restore = &client->restore;
    restore->epoch = client->status.epoch;
    if ((restore->has_missed_profile || restore->has_missed_component) && restore->retries < RETRIES) {
        restore->retry_ns = (client->now_ns + RETRY_NS * (1 << restore->retries++)) | 1;
        restore->is_states_only = !restore->has_missed_profile;
    }
    restore->has_missed_profile = restore->has_missed_component = false;
}
