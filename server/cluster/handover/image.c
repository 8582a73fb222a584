#include "cluster/handover/image.h"

#include "hosting/authority.h"
#include "hosting/entries.h"
#include "hosting/peer.h"
#include "hosting/recorder.h"
#include "hosting/visibility.h"

#define SPAN_MAX_NS (INT64_MAX / 4)

static const char no_memory[] = "there is no memory for it";

// What a room must know before it has the rest.
static void archive_adoption(oa__archive *a, oad_adoption *adoption, const char *name) {
    const char *saved_name = name;
    oa__archive_text(a, &saved_name);
    oa__archive_check(a, saved_name != NULL && strcmp(saved_name, name) == 0, "its image is of another world");
    OA__ARCHIVE_U64S(a, &adoption->epoch);
    oa__archive_check(a, adoption->epoch != 0, "it has no epoch");
    OA__ARCHIVE_UP_TO(a, adoption->dropped_ns, SPAN_MAX_NS);
    OA__ARCHIVE_U32S(a, &adoption->peer_count);
    OA__ARCHIVE_UP_TO(a, adoption->series.part, INT32_MAX);
    OA__ARCHIVE_UP_TO(a, adoption->series.start_unix_ms, UINT64_C(100000000000000));
}

// Daemons' clocks have different origins, so a moment goes as how long ago it was.
static void archive_moment(oa__archive *a, const oad_shard *shard, int64_t *moment_ns) {
    *moment_ns = shard->now_ns - (int64_t)oa__archive_number(a, (uint64_t)(shard->now_ns - *moment_ns), SPAN_MAX_NS);
}

static void archive_map(oa__archive *a, const oad_shard *shard, oa__map *map) {
    uint32_t place = 0;
    OA__EACH_ARCHIVED(a, i, map->count, UINT32_MAX) {
        oa__map_entry entry = {0};
        while (!a->is_reading && entry.key == 0) {
            entry = map->entries[place++];
        }
        OA__ARCHIVE_U64S(a, &entry.key);
        OA__ARCHIVE_U32S(a, &entry.value);
        if (a->is_reading && oa__archive_check(a, entry.key != 0, "a key is zero")) {
            oa__archive_check(a, oa__map_put(map, shard->allocator, entry.key, entry.value), no_memory);
        }
    }
}

// Returns the bytes, which are those from `start` on.
static oa__span archive_buffer(oa__archive *a, oa__writer *buffer, size_t start) {
    oa__span span = {start < buffer->count ? buffer->items + start : NULL, buffer->count - start};
    oa__archive_bytes(a, &span.bytes, &span.size);
    if (a->is_reading) {
        oa__write(buffer, span.bytes, span.size);
        oa__archive_check(a, !buffer->has_failed, no_memory);
    }
    return span;
}

static bool is_batch(oa_arena *arena, oa__span bytes) {
    oa_arena_reset(arena);
    const Overanim__V1__ClientMessage *message =
        oa_arena_unpack(arena, &overanim__v1__client_message__descriptor, bytes.bytes, bytes.size);
    return message != NULL && message->kind_case == OVERANIM__V1__CLIENT_MESSAGE__KIND_BATCH;
}

// Results are kept as they were written, and read again only for their first field, the batch's number.
static bool is_results(oa_arena *arena, oa__span bytes) {
    (void)arena;
    oa__field results;
    oa__field batch;
    return oa__next_field(&bytes, &results) && results.number == OA__FIELD(ServerMessage, results) &&
           oa__next_field(&results.span, &batch) && batch.number == OA__FIELD(Results, batch);
}

static bool has_only(oa_arena *arena, oa__span messages, bool (*is_right)(oa_arena *arena, oa__span bytes)) {
    for (oa__span message; messages.size > 0;) {
        if (oa__next_message(&messages, SIZE_MAX, &message) != OA__CUT_WHOLE || !is_right(arena, message)) {
            return false;
        }
    }
    return true;
}

static void archive_authority(oa__archive *a, oad_authority *authority) {
    oad_shard *shard = authority->run->shard;
    oad_copy *copy = &authority->copy;
    OA__ARCHIVE_U32S(a, &authority->owner, &authority->attempt);
    OA__ARCHIVE_U64S(a, &authority->instance, &authority->last_batch, &authority->lost_through, &copy->number,
                     &authority->results.forgotten_through);
    OA__ARCHIVE_FLAGS(a, &authority->is_resumable, &authority->is_leaving, &copy->is_kept, &copy->is_awaited,
                      &copy->must_begin);
    for (size_t i = 0; i < sizeof authority->token; i++) {
        authority->token[i] = (uint8_t)oa__archive_number(a, authority->token[i], UINT8_MAX);
    }
    archive_moment(a, shard, &authority->detached_ns);
    archive_map(a, shard, &authority->lost);
    oa__span waiting = archive_buffer(a, &authority->waiting, authority->waiting_start);
    oa__span unseen = archive_buffer(a, &authority->results.unseen, 0);
    oa__archive_check(a,
                      !a->is_reading ||
                          (has_only(&shard->arena, waiting, is_batch) && has_only(&shard->arena, unseen, is_results)),
                      "an authority's batches or results are malformed");
}

// In these lists, a flag says whether another entry follows.
static bool follows(oa__archive *a, bool is_so) {
    return oa__archive_number(a, is_so, 1) != 0;
}

static void save_lists(oa__archive *a, const oad_room *room) {
    OAD_EACH(oad_authority, authority, &room->run.authorities, links) {
        oad_authority saved = *authority;
        saved.detached_ns = authority->peer == NULL ? authority->detached_ns : room->shard->now_ns;
        // A client that is redirected says its goodbye again, and must be able to resume for that.
        saved.is_leaving &= !(authority->is_resumable && authority->peer != NULL);
        saved.copy.must_begin = oad_copy_is_behind(authority);
        saved.results.unseen.count = authority->is_resumable ? saved.results.unseen.count : 0;
        follows(a, true);
        archive_authority(a, &saved);
    }
    follows(a, false);
    OAD_EACH(oad_grant, grant, &room->visibility.grants, links) {
        follows(a, true);
        oa__archive_name(a, grant->viewer);
        oa__archive_number(a, grant->ids.count, UINT32_MAX);
        for (uint32_t i = 0; i < grant->ids.capacity; i++) {
            if (grant->ids.entries[i].key != 0) {
                OA__ARCHIVE_U64S(a, &grant->ids.entries[i].key);
            }
        }
    }
    follows(a, false);
    for (uint32_t i = 0; i < room->run.held_states.firsts.capacity; i++) {
        OAD_EACH_HELD_STATE(state, &room->run, room->run.held_states.firsts.entries[i].key) {
            follows(a, true);
            oad_archive_state(a, &(oad_kept_state){state->id, state->owner, {state->command, state->size}});
        }
    }
    follows(a, false);
}

static void restore_authorities(oa__archive *a, oad_room *room) {
    for (uint32_t count = 0; follows(a, false); count++) {
        oa__archive_check(a, count < room->shard->limits->authorities, "it has more authorities than a world may");
        oad_authority *authority = oad_authority_create(&room->run, 0);
        if (oa__archive_check(a, authority != NULL, no_memory)) {
            archive_authority(a, authority);
            authority->copy.profile_serial = room->run.origins.profile_serial;
            authority->copy.forgotten_through = authority->copy.number;
        }
    }
    // The image has the list's order, in which waiting batches land, and each that is created goes to the front.
    OAD_EACH(oad_authority, authority, &room->run.authorities, links) {
        LIST_REMOVE(authority, links);
        LIST_INSERT_HEAD(&room->run.authorities, authority, links);
    }
}

static void restore_grant(oa__archive *a, oad_room *room) {
    char viewer[OA_NAME_MAX + 1] = "";
    oa__archive_name(a, viewer);
    OA__ARRAY(uint64_t) ids = {0};
    OA__EACH_ARCHIVED(a, i, 0, UINT32_MAX) {
        uint64_t id = oa__archive_number(a, 0, UINT64_MAX);
        oa__archive_check(a, OA__PUSH(room->shard->allocator, ids, id), no_memory);
    }
    if (oa__archive_check(a, oad_visibility_is_sound(viewer, ids.count),
                          "a grant names no viewer, or too many components")) {
        oa__archive_check(a, oad_visibility_set(room, viewer, ids.items, ids.count, false) == NULL,
                          "there is no room for its visibility lists");
    }
    OA__RELEASE(room->shard->allocator, ids);
}

static void restore_lists(oa__archive *a, oad_room *room) {
    restore_authorities(a, room);
    while (follows(a, false)) {
        restore_grant(a, room);
    }
    while (follows(a, false)) {
        oad_kept_state state = {0};
        oad_archive_state(a, &state);
        if (oa__archive_check(a, oad_held_state_reserve(&room->run), no_memory)) {
            oad_held_state_put(&room->run, state.id, state.owner, state.command);
        }
    }
}

static void archive_origins(oa__archive *a, oad_room *room) {
    oad_origins *origins = &room->run.origins;
    OA__ARCHIVE_UP_TO(a, origins->era, OAD_ERA_MAX + 1);
    OA__ARCHIVE_U32S(a, &origins->generation_floor);
    oad_archive_lineage(a, &origins->ancestors);
    OA__EACH_ARCHIVED(a, i, origins->components.count, UINT32_MAX) {
        oad_origin origin = a->is_reading ? (oad_origin){0} : origins->components.items[i];
        oad_archive_origin(a, &origin);
        if (a->is_reading && a->fault == NULL) {
            oa__archive_check(a, oad_origin_put(&room->run, origin) != NULL, no_memory);
        }
    }
    OA__EACH_ARCHIVED(a, i, origins->profiles.count, OA_PROFILES_MAX) {
        oad_sent_profile sent = a->is_reading ? (oad_sent_profile){0} : origins->profiles.items[i];
        OA__ARCHIVE_U64S(a, &sent.key, &sent.revision);
        if (a->is_reading &&
            oa__archive_check(a, oa__world_profile_by_key(room->run.world, sent.key) != NULL, "a profile is missing") &&
            oa__archive_check(a, oad_sent_profile_reserve(&room->run), no_memory)) {
            oad_sent_profile_put(&room->run, sent.key, sent.revision);
        }
    }
}

static void archive_room(oa__archive *a, oad_room *room) {
    archive_moment(a, room->shard, &room->run.attended_ns);
    oad_archive_settings(a, &room->run.settings);
    archive_origins(a, room);
    archive_map(a, room->shard, &room->visibility.list_owners);
    OA__EACH_ARCHIVED(a, i, room->run.owners.count, UINT32_MAX) {
        oad_known_owner owner =
            a->is_reading ? (oad_known_owner){.awaited_ns = room->shard->now_ns} : room->run.owners.items[i];
        oad_archive_owner(a, &owner);
        oa__archive_check(a, !a->is_reading || OA__PUSH(room->shard->allocator, room->run.owners, owner), no_memory);
    }
    if (follows(a, oad_visibility_is_used(room)) && a->is_reading) {
        oad_visibility_begin(room);
    }
}

static void save_records(oa__archive *a, void *value) {
    oad_room *room = value;
    oad_adoption adoption = {.epoch = room->stream_info.epoch,
                             .dropped_ns = room->stream_info.anchor.dropped_ns,
                             .peer_count = room->remote_peers,
                             .series = oad_recorder_series(room->run.recorder)};
    OAD_EACH(oad_peer, peer, &room->peers, room_links) {
        adoption.peer_count++;
    }
    archive_adoption(a, &adoption, room->name);
    archive_room(a, room);
    save_lists(a, room);
    a->at += OA__SEAL_BYTES;
    if (a->at <= a->size) {
        oa__seal(a->output, a->at);
    }
}

static void save_world(oa__archive *a, void *world) {
    oa_world_save(world, a->output, a->size, &a->at);
}

void oad_image_save(oa__writer *w, const oad_room *room) {
    oad_put_archive(w, OAD_IMAGE_WORLD, save_world, room->run.world);
    oad_put_archive(w, OAD_IMAGE_RECORDS, save_records, (void *)room);
}

const char *oad_image_check_version(uint32_t version, uint32_t simulation_version) {
    return version != OAD_IMAGE_VERSION                 ? "the two nodes' releases have different images of a world"
           : simulation_version > OA_SIMULATION_VERSION ? "its simulation version is later than this daemon's"
                                                        : NULL;
}

const char *oad_image_open(oad_image *image, const oad_shard *shard, oa__span bytes) {
    *image = (oad_image){0};
    oa__field world;
    oa__field records;
    if (!oa__next_field(&bytes, &world) || world.number != OAD_IMAGE_WORLD || !oa__next_field(&bytes, &records) ||
        records.number != OAD_IMAGE_RECORDS || !oa__is_sealed(records.span.bytes, records.span.size)) {
        return "it is damaged or cut short";
    }
    image->records = oa__archive_reader(records.span.bytes, records.span.size - OA__SEAL_BYTES);
    oa_world_def def = oa_world_def_default();
    def.components_max = shard->limits->components;
    def.allocator = *shard->allocator;
    const char *cause;
    if (oa_world_restore(&def, world.span.bytes, world.span.size, &image->world, &cause) == OA_OK &&
        oa_world_tick(image->world) == 0) {
        oad_image_close(image);
        return "it has run no tick";
    }
    return cause;
}

void oad_image_close(oad_image *image) {
    oa_world_destroy(image->world);
    image->world = NULL;
}

static const char *restore_room(oad_room *room, void *records) {
    archive_room(records, room);
    restore_lists(records, room);
    return ((const oa__archive *)records)->fault;
}

const char *oad_image_install(oad_image *image, oad_room *room, int64_t overdue_ns) {
    oa__archive *a = &image->records;
    oad_adoption adoption = {
        .world = image->world, .overdue_ns = overdue_ns, .restore_room = restore_room, .context = a};
    archive_adoption(a, &adoption, room->name);
    adoption.series.part++;
    if (a->fault == NULL) {
        image->world = NULL;
        oa__archive_check(a, oad_room_adopt_world(room, &adoption) == NULL,
                          "the daemon is at its limit of worlds or memory");
    }
    return a->fault;
}
