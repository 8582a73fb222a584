#include "cluster/handover/image.h"

#include "hosting/authority.h"
#include "hosting/visibility.h"
#include "image/pair.h"
#include "image/play.h"
#include "support/suite.h"
#include "world/world.h"

#include <stdio.h>

static const oa_allocator heap = {0};
static pair p;

enum { OWNER = 3, LATE_COMPONENT = 77, HOLDER = 78 };

static void give_waiting_batch(oad_authority *authority) {
    Overanim__V1__Spawn spawn = OVERANIM__V1__SPAWN__INIT;
    OA_FILL(spawn, component, LATE_COMPONENT);
    Overanim__V1__Batch batch = OVERANIM__V1__BATCH__INIT;
    OA_FILL(batch, number, 1);
    OA_FILL(batch, tick, oa_world_tick(authority->run->world) + 5);
    batch.n_commands = 1;
    Overanim__V1__Command command = OVERANIM__V1__COMMAND__INIT;
    command.kind_case = OVERANIM__V1__COMMAND__KIND_SPAWN;
    command.spawn = &spawn;
    batch.commands = (Overanim__V1__Command *[]){&command};
    Overanim__V1__ClientMessage message = OVERANIM__V1__CLIENT_MESSAGE__INIT;
    message.kind_case = OVERANIM__V1__CLIENT_MESSAGE__KIND_BATCH;
    message.batch = &batch;
    uint8_t bytes[64];
    REQUIRE(oad_authority_take(authority, &batch, (oa__span){bytes, protobuf_c_message_pack(&message.base, bytes)}));
}

// Opens the pair, and gives the old node's room a record of every kind.
static oad_room *busy_room(void) {
    pair_open(&p, 0, oad_settings_default());
    oad_room *room = pair_room(&p, OLD);
    oa__listener hub = room->run.world->scene.listener;
    player playing;
    player_start(&playing, 1, room->run.world);
    for (int tick = 0; tick < 60; tick++) {
        player_tick(&playing);
    }
    player_release(&playing);
    room->run.world->scene.listener = hub;
    room->stream_info.epoch = 0x1234567;
    room->run.origins.era = 1000;
    oad_authority *authority = oad_authority_create(&room->run, OWNER);
    memcpy(authority->token, "sixteen bytes..!", OAD_RESUME_TOKEN_BYTES);
    authority->is_resumable = authority->copy.is_kept = true;
    authority->detached_ns = room->shard->now_ns;
    oad_authority_lose(authority, 9, 0);
    give_waiting_batch(authority);
    REQUIRE(oad_owner_arrive(&room->run, OWNER, "game", false));
    room->run.settings.values[OAD_SETTING_PAUSE].owner = OWNER;
    REQUIRE(oad_visibility_set(room, "ann", (uint64_t[]){1, 2}, 2, false) == NULL);
    REQUIRE(oa__map_put(&room->visibility.list_owners, room->shard->allocator, 5, OWNER));
    REQUIRE(oad_origin_put(&room->run, (oad_origin){.component = 1, .birth = {7, 1}}) != NULL);
    oad_lineage_add(&room->run.origins.ancestors, (oad_ancestor){7, 4});
    REQUIRE(oad_sent_profile_reserve(&room->run) && oad_held_state_reserve(&room->run));
    oad_sent_profile_put(&room->run, oa__profile_key(NULL), 12);
    oad_held_state_put(&room->run, (oa__state_id){HOLDER, 1, 2}, OWNER, (oa__span){(const uint8_t *)"bytes", 5});
    return room;
}

static oa__writer image_of(const oad_room *room) {
    oa__writer w = {.allocator = &heap};
    oad_image_save(&w, room);
    return w;
}

static const char *refusal_of(oa__span bytes) {
    oad_image image;
    const char *cause = oad_image_open(&image, p.nodes[NEW].shard, bytes);
    oad_image_close(&image);
    return cause != NULL ? cause : "";
}

// Nodes that have the same version must write the same bytes. The sample is also the fuzzer's seed.
TEST(image_is_the_sample_of_its_version) {
    static uint8_t sample[64 * 1024];
    oa__writer w = image_of(busy_room());
    FILE *file = fopen(IMAGE_SAMPLES "/sample.image", "rb");
    size_t size = fread(sample, 1, sizeof sample, file);
    fclose(file);
    if (size != w.count || memcmp(sample, w.items, size) != 0) {
        file = fopen("new-sample.image", "wb");
        fwrite(w.items, 1, w.count, file);
        fclose(file);
        ck_abort_msg("the image has changed: if its form has, raise OAD_IMAGE_VERSION; then use new-sample.image");
    }
    oa__writer_release(&w);
    pair_close(&p);
}

TEST(room_that_is_made_from_an_image_has_all_of_it_and_runs) {
    oa__writer w = image_of(busy_room());
    oad_directory_place(&p.nodes[NEW].directory, "w", 0, false);
    oad_room *room = oad_room_create(p.nodes[NEW].shard, "w");
    oad_image image;
    ck_assert_pstr_eq(oad_image_open(&image, room->shard, (oa__span){w.items, w.count}), NULL);
    ck_assert_pstr_eq(oad_image_install(&image, room, 0), NULL);
    const oad_authority *authority = LIST_FIRST(&room->run.authorities);
    ck_assert_uint_eq(room->stream_info.epoch, 0x1234567);
    ck_assert_uint_eq(room->run.settings.values[OAD_SETTING_PAUSE].owner, OWNER);
    ck_assert_uint_eq(authority->last_batch, 1);
    ck_assert_mem_eq(authority->token, "sixteen bytes..!", OAD_RESUME_TOKEN_BYTES);
    ck_assert_uint_eq(oa__map_get(&authority->lost, 9), 0);
    ck_assert_str_eq(oad_owner_find(&room->run, OWNER)->name, "game");
    ck_assert_uint_eq(oad_visibility_of(room, &(oad_claims){.subject = "ann"})->count, 2);
    ck_assert_uint_eq(oa__map_get(&room->visibility.list_owners, 5), OWNER);
    ck_assert_uint_eq(oad_origin_find(&room->run, 1)->birth.epoch, 7);
    ck_assert(oad_lineage_reaches(&room->run.origins.ancestors, (oad_ancestor){7, 4}));
    ck_assert_uint_eq(oad_sent_profile_find(&room->run, oa__profile_key(NULL))->revision, 12);
    ck_assert_mem_eq(oad_held_state_at(&room->run, oa__map_get(&room->run.held_states.firsts, HOLDER))->command,
                     "bytes", 5);
    ck_assert_uint_eq(oa__scene_checksum(&room->run.world->scene),
                      oa__scene_checksum(&pair_room(&p, OLD)->run.world->scene));
    ck_assert_uint_eq(oa__component_info_of(room->run.world, LATE_COMPONENT).id, 0);
    for (uint64_t last = oa_world_tick(room->run.world) + 10; oa_world_tick(room->run.world) < last;) {
        pair_step(&p);
    }
    ck_assert_uint_eq(oa__component_info_of(room->run.world, LATE_COMPONENT).owner, OWNER); // The batch has landed.
    oa__writer_release(&w);
    pair_close(&p);
}

TEST(image_that_is_cut_short_or_has_a_flipped_bit_is_refused) {
    oa__writer w = image_of(busy_room());
    for (size_t at = 0; at < w.count; at += at < 20 || at + 40 > w.count ? 1 : 19) {
        w.items[at] ^= (uint8_t)(1U << at % 8);
        REQUIRE(strcmp(refusal_of((oa__span){w.items, w.count}), "it is damaged or cut short") == 0);
        w.items[at] ^= (uint8_t)(1U << at % 8);
        REQUIRE(strcmp(refusal_of((oa__span){w.items, at}), "it is damaged or cut short") == 0);
    }
    oa__writer_release(&w);
    pair_close(&p);
}

TEST(offer_of_another_release_is_refused) {
    ck_assert_pstr_eq(oad_image_check_version(OAD_IMAGE_VERSION, OA_SIMULATION_VERSION), NULL);
    ck_assert_ptr_nonnull(oad_image_check_version(1, 1));
    ck_assert_ptr_nonnull(oad_image_check_version(OAD_IMAGE_VERSION + 1, OA_SIMULATION_VERSION));
    ck_assert_ptr_nonnull(oad_image_check_version(OAD_IMAGE_VERSION, OA_SIMULATION_VERSION + 1));
}
