// The codec that the schema's tables drive, on messages that our own encoders never write.
#include "stream/codec.h"

#include "support/suite.h"

#include <stdlib.h>

static const oa_allocator allocator = {0};

static oa__span span_of(const oa__writer *w) {
    return (oa__span){w->items, w->count};
}

TEST(numbers_are_read_packed_or_one_by_one_and_never_past_their_array) {
    oa__writer w = {.allocator = &allocator};
    overanim_v1_Start start;
    oa__put_varints(&w, OA__FIELD(Start, rules), (uint32_t[15]){4, 300}, 15);
    oa__put_varint(&w, OA__FIELD(Start, rules), 9);
    oa__put_varint(&w, OA__FIELD(Start, point), oa__zigzag((uint32_t)-5));
    oa__put_varint(&w, OA__FIELD(Start, point), oa__zigzag(6));
    oa__put_text(&w, 999, "from a later version");
    REQUIRE(OA__DECODE(Start, span_of(&w), &start));
    REQUIRE(start.rules_count == 16 && start.rules[1] == 300 && start.rules[15] == 9);
    REQUIRE(start.point[0] == -5 && start.point[1] == 6 && start.point[2] == 0);
    oa__put_varint(&w, OA__FIELD(Start, rules), 1);
    REQUIRE(!OA__DECODE(Start, span_of(&w), &start));

    oa__writer_clear(&w);
    oa__put_varints(&w, OA__FIELD(Start, point), (uint32_t[4]){0}, 4);
    REQUIRE(!OA__DECODE(Start, span_of(&w), &start));
    oa__writer_release(&w);
}

TEST(a_text_that_does_not_fit_or_a_field_of_another_type_is_refused) {
    oa__writer w = {.allocator = &allocator};
    overanim_v1_WorldInfo world;
    char name[sizeof world.name];
    memset(name, 'a', sizeof name);
    oa__put_bytes(&w, OA__FIELD(WorldInfo, name), name, sizeof name - 1);
    REQUIRE(OA__DECODE(WorldInfo, span_of(&w), &world) && strlen(world.name) == sizeof name - 1);
    REQUIRE(!world.has_time_scale && world.time_scale == 1);
    oa__put_bytes(&w, OA__FIELD(WorldInfo, name), name, sizeof name);
    REQUIRE(!OA__DECODE(WorldInfo, span_of(&w), &world));

    oa__writer_clear(&w);
    oa__put_varint(&w, OA__FIELD(WorldInfo, time_scale), 1);
    REQUIRE(!OA__DECODE(WorldInfo, span_of(&w), &world));
    oa__writer_release(&w);
}

TEST(a_list_keeps_one_item_past_its_limit_and_stays_in_its_room) {
    oa__writer w = {.allocator = &allocator};
    for (int i = 0; i < 2 * OA_RULES_MAX; i++) {
        uint32_t rule = oa__open(&w, OA__FIELD(Profile, rules));
        oa__put_text(&w, OA__FIELD(Rule, name), i < OA_RULES_MAX ? "within" : "past");
        oa__close(&w, rule);
    }
    size_t size = oa__decoded_size(&oa__schema_Profile, span_of(&w));
    char *room = malloc(size);
    oa_profile_def def;
    REQUIRE(oa__decode(&oa__schema_Profile, span_of(&w), &def, room) && def.rule_count == OA_RULES_MAX + 1);
    const oa_rule_def *last = &def.rules[OA_RULES_MAX];
    REQUIRE(strcmp(last->name, "past") == 0 && last->name + sizeof "past" <= room + size);
    REQUIRE(last->struct_size == sizeof *last && last->bend.angle == oa_rule_def_default().bend.angle);
    free(room);
    oa__writer_release(&w);
}
