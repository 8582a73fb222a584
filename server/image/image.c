#include "image/image.h"

#include "cluster/relay/broadcast.h"
#include "hosting/authority.h"
#include "hosting/recorder.h"
#include "hosting/visibility.h"
#include "image/records.h"
#include "image/state.h"
#include "session/session.h"
#include "stream/record_file.h"

enum { CHECK_BYTES = 5 }; // With its tag.

static void put_keys(oa__writer *w, uint32_t field, const oa__map *map) {
    for (uint32_t i = 0; i < map->capacity; i++) {
        oa__put_nonzero(w, field, map->entries[i].key);
    }
}

static void put_authority(oa__writer *w, const oa_authority *authority) {
    const oa__writer *waiting = &authority->waiting;
    const oa_results *results = &authority->results;
    oa_saved_authority saved = {
        .owner = authority->owner,
        .attempt = authority->attempt,
        .instance = authority->instance,
        .last_batch = authority->last_batch,
        .absent_ns = authority->session == NULL ? authority->room->shard->now_ns - authority->detached_ns : 0,
        .is_resumable = authority->is_resumable,
        // A client that is redirected says its goodbye again, and must be able to resume for that.
        .is_leaving = authority->is_leaving && !(authority->is_resumable && authority->session != NULL),
        .resume_token = {authority->token, sizeof authority->token},
        .keeps_copy = authority->copy.is_kept,
        .is_copy_awaited = authority->copy.is_awaited,
        .is_copy_current = !oa_copy_is_behind(authority),
        .changes_number = authority->copy.number,
        .lost_through = authority->lost_through,
    };
    if (waiting->count > 0) {
        saved.waiting =
            (oa__span){waiting->items + authority->waiting_start, waiting->count - authority->waiting_start};
    }
    if (authority->is_resumable) {
        saved.unseen = (oa__span){results->unseen.items, results->unseen.count};
        saved.forgotten_through = results->forgotten_through;
    }
    uint32_t start = oa__open(w, OA_IMAGE_AUTHORITIES);
    oa_layout_put_fields(w, &oa_authority_layout, &saved);
    put_keys(w, OA_AUTHORITY_LOST, &authority->lost);
    oa__close(w, start);
}

static void put_grant(oa__writer *w, const oa_grant *grant) {
    oa_saved_grant saved;
    memcpy(saved.viewer, grant->viewer, sizeof saved.viewer);
    uint32_t start = oa__open(w, OA_IMAGE_GRANTS);
    oa_layout_put_fields(w, &oa_grant_layout, &saved);
    put_keys(w, OA_GRANT_COMPONENTS, &grant->ids);
    oa__close(w, start);
}

static uint32_t check_of(const uint8_t *bytes, size_t size) {
    oa__crc crc;
    oa__crc_init(&crc);
    return oa__crc_of(&crc, bytes, size);
}

void oa_image_seal(oa__writer *w) {
    oa__put_fixed32(w, OA_IMAGE_CHECK, check_of(w->items, w->count));
}

void oa_image_save(oa__writer *w, const oa_room *room) {
    oa_saved_room saved = {.version = OA_IMAGE_VERSION,
                           .simulation_version = OA_SIMULATION_VERSION,
                           .epoch = room->news.epoch,
                           .dropped_ns = room->news.anchor.dropped_ns,
                           .unattended_ns = room->shard->now_ns - room->attended_ns,
                           .settings_owner = room->settings.values[OA_SETTING_PAUSE].owner,
                           .era = room->origins.era,
                           .generation_floor = room->origins.generation_floor,
                           .session_count = oa_broadcast_followers(room->broadcast),
                           .uses_visibility = oa_visibility_is_used(room)};
    memcpy(saved.name, room->name, sizeof saved.name);
    OA_EACH(oa_session, session, &room->sessions, room_links) {
        saved.session_count++;
    }
    oa_series series = oa_recorder_series(room->recorder);
    saved.recording_part = series.part;
    saved.recording_start_unix_ms = series.start_unix_ms;
    oa_layout_put_fields(w, &oa_room_layout, &saved);
    OA_EACH(oa_authority, authority, &room->authorities, links) {
        put_authority(w, authority);
    }
    OA_EACH(oa_grant, grant, &room->grants, links) {
        put_grant(w, grant);
    }
    oa_records_save(w, room);
    uint32_t start = oa__open(w, OA_IMAGE_STATE);
    oa_state_save(w, room->world);
    oa__close(w, start);
    oa_image_seal(w);
}

bool oa_image_is_readable(uint32_t version, uint32_t simulation_version, oa_image_fault *fault) {
    if (version == 0 || version > OA_IMAGE_VERSION) {
        return oa_image_fail(fault, "its image has version %u, and this daemon reads 1 to %d", version,
                             OA_IMAGE_VERSION);
    }
    return simulation_version <= OA_SIMULATION_VERSION ||
           oa_image_fail(fault, "it has simulation version %u, and this daemon runs %d", simulation_version,
                         OA_SIMULATION_VERSION);
}

static bool is_intact(oa__span bytes) {
    oa__field last;
    return bytes.size > CHECK_BYTES &&
           oa__next_field(&(oa__span){bytes.bytes + bytes.size - CHECK_BYTES, CHECK_BYTES}, &last) &&
           last.number == OA_IMAGE_CHECK && last.value == check_of(bytes.bytes, bytes.size - CHECK_BYTES);
}

static bool is_batch(oa_arena *arena, oa__span bytes) {
    const Overanim__V1__ClientMessage *message =
        oa_arena_unpack(arena, &overanim__v1__client_message__descriptor, bytes.bytes, bytes.size);
    return message != NULL && message->kind_case == OVERANIM__V1__CLIENT_MESSAGE__KIND_BATCH;
}

// Results are kept as they were written, and read again only for their first field, the batch's number.
static bool is_results(oa_arena *arena, oa__span bytes) {
    (void)arena;
    oa__field results;
    oa__field batch;
    return oa__next_field(&bytes, &results) && results.number == OVERANIM__V1__SERVER_MESSAGE__KIND_RESULTS &&
           oa__next_field(&results.span, &batch) && batch.number == 1;
}

static bool has_only(oa_arena *arena, oa__span messages, bool (*is_right)(oa_arena *arena, oa__span bytes)) {
    for (oa__span message; messages.size > 0;) {
        oa_arena_reset(arena);
        if (oa__next_message(&messages, SIZE_MAX, &message) != OA__CUT_WHOLE || !is_right(arena, message)) {
            return false;
        }
    }
    return true;
}

static bool check_authorities(oa_shard *shard, oa__span bytes, oa_image_fault *fault) {
    uint32_t count = 0;
    for (oa__field entry; oa_next_entry(&bytes, OA_IMAGE_AUTHORITIES, &entry);) {
        oa_saved_authority saved;
        if (!oa_layout_read(&oa_authority_layout, entry.span, &saved, fault)) {
            return false;
        }
        if (++count > shard->limits->authorities) {
            return oa_image_fail(fault, "it has more authorities than a world may");
        }
        if (saved.resume_token.size != OA_RESUME_TOKEN_BYTES || !has_only(&shard->arena, saved.waiting, is_batch) ||
            !has_only(&shard->arena, saved.unseen, is_results)) {
            return oa_image_fail(fault, "an authority's token, batches or results are malformed");
        }
    }
    return true;
}

static bool check_grants(oa__span bytes, oa_image_fault *fault) {
    for (oa__field entry; oa_next_entry(&bytes, OA_IMAGE_GRANTS, &entry);) {
        oa_saved_grant saved;
        if (!oa_layout_read(&oa_grant_layout, entry.span, &saved, fault)) {
            return false;
        }
        size_t count = 0;
        for (oa__field id; oa_next_entry(&entry.span, OA_GRANT_COMPONENTS, &id);) {
            count++;
        }
        if (!oa_visibility_is_sound(saved.viewer, count)) {
            return oa_image_fail(fault, "a grant names no viewer, or too many components");
        }
    }
    return true;
}

bool oa_image_open(oa_image *image, oa_shard *shard, oa__span bytes, oa_image_fault *fault) {
    *image = (oa_image){.bytes = bytes};
    if (!is_intact(bytes)) {
        return oa_image_fail(fault, "its image is damaged or cut short");
    }
    // A later version may have values that are out of range here, and then that is the cause to give.
    oa_image_fault of_fields = {0};
    bool has_fields = oa_layout_read(&oa_room_layout, bytes, &image->room, &of_fields);
    if (!oa_image_is_readable(image->room.version, image->room.simulation_version, fault)) {
        return false;
    }
    if (!has_fields || image->room.epoch == 0) {
        return oa_image_fail(fault, "%s", has_fields ? "it has no epoch" : of_fields.text);
    }
    if (!check_authorities(shard, bytes, fault) || !check_grants(bytes, fault) || !oa_records_check(bytes, fault)) {
        return false;
    }
    oa_world_def def = oa_world_def_default();
    def.components_max = shard->limits->components;
    def.allocator = *shard->allocator;
    image->world = oa_state_restore(oa_last_entry(bytes, OA_IMAGE_STATE), &def, fault);
    if (image->world != NULL && oa_world_tick(image->world) == 0) {
        oa_image_close(image);
        return oa_image_fail(fault, "it has run no tick");
    }
    return image->world != NULL;
}

void oa_image_close(oa_image *image) {
    oa_world_destroy(image->world);
    image->world = NULL;
}

static bool seat(oa_room *room, oa__span bytes) {
    oa_saved_authority saved;
    oa_layout_read(&oa_authority_layout, bytes, &saved, &(oa_image_fault){0});
    oa_authority *authority = oa_authority_create(room, saved.owner);
    if (authority == NULL) {
        return false;
    }
    memcpy(authority->token, saved.resume_token.bytes, sizeof authority->token);
    authority->detached_ns = room->shard->now_ns - saved.absent_ns;
    authority->instance = saved.instance;
    authority->attempt = saved.attempt;
    authority->is_resumable = saved.is_resumable;
    authority->is_leaving = saved.is_leaving;
    authority->last_batch = saved.last_batch;
    authority->results.forgotten_through = saved.forgotten_through;
    oa__write(&authority->waiting, saved.waiting.bytes, saved.waiting.size);
    oa__write(&authority->results.unseen, saved.unseen.bytes, saved.unseen.size);
    authority->copy = (oa_copy){.is_kept = saved.keeps_copy,
                                .is_awaited = saved.is_copy_awaited,
                                .must_begin = !saved.is_copy_current,
                                .profile_serial = room->origins.profile_serial,
                                .number = saved.changes_number,
                                .forgotten_through = saved.changes_number};
    for (oa__field id; oa_next_entry(&bytes, OA_AUTHORITY_LOST, &id);) {
        oa_authority_lose(authority, OA__MAX(id.value, 1), 0);
    }
    authority->lost_through = saved.lost_through;
    return !authority->results.has_failed && !authority->waiting.has_failed && !authority->results.unseen.has_failed;
}

// The image has the list's order, in which waiting batches land, and each that is created goes to the front.
static void reverse_authorities(oa_room *room) {
    OA_EACH(oa_authority, authority, &room->authorities, links) {
        LIST_REMOVE(authority, links);
        LIST_INSERT_HEAD(&room->authorities, authority, links);
    }
}

static const char *grant(oa_room *room, oa__span bytes) {
    const oa_allocator *allocator = room->shard->allocator;
    oa_saved_grant saved;
    oa_layout_read(&oa_grant_layout, bytes, &saved, &(oa_image_fault){0});
    OA__ARRAY(uint64_t) ids = {0};
    bool has_memory = true;
    for (oa__field entry; has_memory && oa_next_entry(&bytes, OA_GRANT_COMPONENTS, &entry);) {
        has_memory = OA__PUSH(allocator, ids, entry.value);
    }
    const char *limit = has_memory ? oa_visibility_set(room, saved.viewer, ids.items, ids.count, false) : "memory";
    OA__RELEASE(allocator, ids);
    return limit;
}

static const char *restore_room(oa_room *room, const void *context) {
    const oa_image *image = context;
    const char *limit = oa_records_install(room, &image->room, image->bytes) ? NULL : "memory";
    oa__span rest = image->bytes;
    for (oa__field entry; limit == NULL && oa__next_field(&rest, &entry);) {
        if (entry.number == OA_IMAGE_AUTHORITIES) {
            limit = seat(room, entry.span) ? NULL : "memory";
        } else if (entry.number == OA_IMAGE_GRANTS) {
            limit = grant(room, entry.span);
        }
    }
    reverse_authorities(room);
    if (image->room.uses_visibility) {
        oa_visibility_begin(room);
    }
    room->attended_ns = room->shard->now_ns - image->room.unattended_ns;
    return limit;
}

bool oa_image_install(oa_image *image, oa_room *room, int64_t overdue_ns, oa_image_fault *fault) {
    const oa_saved_room *saved = &image->room;
    if (strcmp(saved->name, room->name) != 0) {
        return oa_image_fail(fault, "its image is of another world");
    }
    oa_adoption adoption = {.world = image->world,
                            .epoch = saved->epoch,
                            .dropped_ns = saved->dropped_ns,
                            .overdue_ns = overdue_ns,
                            .session_count = saved->session_count,
                            .series = {saved->recording_part + 1, saved->recording_start_unix_ms},
                            .restore_room = restore_room,
                            .context = image};
    image->world = NULL;
    const char *limit = oa_room_adopt_world(room, &adoption);
    return limit == NULL || oa_image_fail(fault, "the daemon is at its limit of %s", limit);
}
