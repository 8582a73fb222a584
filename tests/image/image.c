#include "image/image.h"

#include "hosting/authority.h"
#include "hosting/visibility.h"
#include "image/pair.h"
#include "support/suite.h"

#include <stdio.h>

#define CHECKSUM UINT64_C(0x6621b5dc84b32364)
enum { COMPONENTS = 7 };

static const oa_allocator heap = {0};
static pair p;
static uint8_t sample[64 * 1024];

// Written by the first release, and never to change. It has an entry of every kind.
static oa__span read_sample(void) {
    FILE *file = fopen(IMAGE_SAMPLES "/version1.image", "rb");
    ck_assert_ptr_nonnull(file);
    size_t size = fread(sample, 1, sizeof sample, file);
    fclose(file);
    pair_open(&p, 0, oa_settings_default());
    return (oa__span){sample, size};
}

static const char *refusal_of(oa__span bytes) {
    static oa_image_fault fault;
    fault = (oa_image_fault){0};
    oa_image image;
    if (oa_image_open(&image, p.nodes[NEW].shard, bytes, &fault)) {
        oa_image_close(&image);
    }
    return fault.text;
}

TEST(image_of_the_first_release_opens_and_runs) {
    oa__span bytes = read_sample();
    oa_directory_place(&p.nodes[NEW].directory, "w", 0, false);
    oa_room *room = oa_room_create(p.nodes[NEW].shard, "w");
    oa_image image;
    oa_image_fault fault = {0};
    ck_assert_msg(oa_image_open(&image, room->shard, bytes, &fault) && oa_image_install(&image, room, 0, &fault), "%s",
                  fault.text);
    const oa_authority *authority = LIST_FIRST(&room->authorities);
    ck_assert_uint_eq(room->news.epoch, 0x1234567);
    ck_assert_uint_eq(room->settings.values[OA_SETTING_PAUSE].owner, 3);
    ck_assert_uint_eq(authority->last_batch, 2);
    ck_assert_mem_eq(authority->token, "sixteen bytes..!", OA_RESUME_TOKEN_BYTES);
    ck_assert_uint_eq(oa_visibility_of(room, &(oa_claims){.subject = "ann"})->count, 2);
    ck_assert_uint_eq(oa_world_components(room->world, NULL, 0), COMPONENTS);
    for (uint64_t last = oa_world_tick(room->world) + 10; oa_world_tick(room->world) < last;) {
        pair_step(&p);
    }
    ck_assert_uint_eq(oa_world_components(room->world, NULL, 0), COMPONENTS + 1); // A waiting batch has landed.
    ck_assert_uint_eq(oa__scene_checksum(&room->world->scene), CHECKSUM);
    pair_close(&p);
}

TEST(image_that_is_cut_short_or_has_a_flipped_bit_is_refused) {
    oa__span bytes = read_sample();
    for (size_t at = 0; at < bytes.size; at += at < 20 || at + 40 > bytes.size ? 1 : 19) {
        sample[at] ^= (uint8_t)(1U << at % 8);
        REQUIRE(strcmp(refusal_of(bytes), "its image is damaged or cut short") == 0);
        sample[at] ^= (uint8_t)(1U << at % 8);
        REQUIRE(strcmp(refusal_of((oa__span){sample, at}), "its image is damaged or cut short") == 0);
    }
    pair_close(&p);
}

TEST_EACH(image_of_a_later_release_opens_unless_its_version_says_otherwise, index, 3) {
    static const struct {
        uint32_t field, value;
        const char *refusal;
    } cases[] = {{1, 2, "its image has version 2, and this daemon reads 1 to 1"},
                 {2, 3, "it has simulation version 3, and this daemon runs 2"},
                 {99, 2, ""}};
    oa__span bytes = read_sample();
    oa__writer w = {.allocator = &heap};
    oa__write(&w, bytes.bytes, bytes.size);
    oa__put_varint(&w, cases[index].field, cases[index].value);
    oa_image_seal(&w);
    ck_assert_str_eq(refusal_of((oa__span){w.items, w.count}), cases[index].refusal);
    oa__writer_release(&w);
    pair_close(&p);
}
