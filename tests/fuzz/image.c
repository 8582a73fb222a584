// The image of a world, given its right seals. One that opens must run, show, and make an image that opens too.
#include "cluster/handover/image.h"

#include "fuzz/fuzz.h"
#include "world/world.h"

static const oa_allocator heap = {0};

static void run(oad_room *room) {
    static oa_silhouette silhouette;
    uint64_t ids[16];
    for (int tick = 0; tick < 8 && room->run.world != NULL; tick++) {
        size_t count = OA__MIN(oa_world_components(room->run.world, ids, OA__COUNT_OF(ids)), OA__COUNT_OF(ids));
        for (size_t i = 0; i < count; i++) {
            INVARIANT(oa_world_silhouette(room->run.world, ids[i], &silhouette) == OA_OK);
            oa_command command = oa_command_for(tick == 5 ? OA_COMMAND_DESPAWN : OA_COMMAND_HIT, ids[i]);
            if (tick == 3) {
                command.kind = OA_COMMAND_DILATION;
                OA_SET(command, scale, 0.5f);
            }
            oa_world_apply(room->run.world, &command);
        }
        oa_world_step(room->run.world);
        room->shard->now_ns = oad_room_due_ns(room);
        oad_room_service(room);
    }
}

static void move_again(oad_room *room) {
    oa__writer w = {.allocator = &heap};
    oad_image_save(&w, room);
    oad_image again;
    INVARIANT(oad_image_open(&again, room->shard, (oa__span){w.items, w.count}) == NULL);
    INVARIANT(oa__scene_checksum(&again.world->scene) == oa__scene_checksum(&room->run.world->scene));
    oad_image_close(&again);
    oa__writer_release(&w);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static oad_directory directory;
    oad_settings settings = oad_settings_default();
    settings.log_level = OAD_LOG_OFF;
    oad_directory_init(&directory, &settings);
    oad_shard *shard = oad_shard_create(&directory, 0, 1, NULL);
    oad_directory_place(&directory, "w", 0, false);
    oad_room *room = oad_room_create(shard, "w");
    oa__writer w = {.allocator = &heap};
    oa__write(&w, data, size);
    oa__span rest = {w.items, w.count};
    for (oa__field part; oa__next_field(&rest, &part) && part.span.size >= OA__SEAL_BYTES;) {
        oa__seal((uint8_t *)part.span.bytes, part.span.size);
    }

    oad_image image;
    if (oad_image_open(&image, shard, (oa__span){w.items, w.count}) == NULL &&
        oad_image_install(&image, room, 0) == NULL) {
        move_again(room);
        run(room);
    }
    oad_image_close(&image);
    oa__writer_release(&w);
    oad_shard_destroy(shard);
    oad_directory_release(&directory);
    INVARIANT(directory.budget.used == 0);
    return 0;
}
