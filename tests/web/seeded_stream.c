// seeded-stream SEED TICK_RATE: plays a seeded scene through a relay into a replica. For each tick it prints a JSON
// line with the stream's new bytes, and the replica's hashes half a tick before it and at it.
#include "support/random_play.h"

#include <inttypes.h>
#include <overanim/relay.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TICKS = 300, JOIN_TICK = 20 };

// FNV-1a, a word at a time, over 32-bit fields with no padding between them.
static void absorb(uint32_t *hash, const void *fields, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint32_t word;
        memcpy(&word, (const char *)fields + i * sizeof word, sizeof word);
        *hash = (*hash ^ word) * 16777619U;
    }
}

static void absorb_component(uint32_t *hash, const oa_replica *replica, uint64_t id) {
    oa_component_state state;
    if (oa_replica_component(replica, id, &state) != OA_OK) {
        return;
    }
    absorb(hash, &state.generation, 5); // Through response_count.
    oa_response_state responses[OA_RESPONSES_MAX];
    size_t count = oa_replica_responses(replica, id, responses, OA_RESPONSES_MAX);
    for (size_t i = 0; i < count; i++) {
        absorb(hash, &responses[i].tag, 2);
    }
    oa_silhouette silhouette;
    oa_replica_silhouette(replica, id, &silhouette);
    for (uint32_t i = 0; i < silhouette.region_count; i++) {
        absorb(hash, &silhouette.regions[i], offsetof(oa_region_pose, reserved) / sizeof(uint32_t));
    }
    for (uint32_t i = 0; i < silhouette.contact_count; i++) {
        absorb(hash, &silhouette.contacts[i], offsetof(oa_contact, site) / sizeof(uint32_t));
    }
}

static uint32_t hash_at(oa_replica *replica, double position) {
    uint32_t hash = 2166136261U;
    oa_replica_advance(replica, position);
    for (uint64_t id = 1; id <= PLAY_COMPONENTS; id++) {
        absorb_component(&hash, replica, id);
    }
    return hash;
}

static bool pass_on(oa_relay_viewer *viewer, oa_replica *replica, int tick) {
    uint8_t bytes[4096];
    bool is_sound = true;
    printf("{\"tick\": %d, \"bytes\": \"", tick);
    for (size_t size; (size = oa_relay_read(viewer, bytes, sizeof bytes)) > 0;) {
        is_sound &= oa_replica_feed(replica, bytes, size, 0) == OA_OK;
        for (size_t i = 0; i < size; i++) {
            printf("%02x", bytes[i]);
        }
    }
    uint32_t between = hash_at(replica, tick - 0.5);
    printf("\", \"hashes\": [%" PRIu32 ", %" PRIu32 "]}\n", between, hash_at(replica, tick));
    return is_sound;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: seeded-stream SEED TICK_RATE\n", stderr);
        return 2;
    }
    random_play play = {.seed = strtoull(argv[1], NULL, 10)};
    oa_world_def world_def = oa_world_def_default();
    world_def.tick_rate = (uint32_t)strtoul(argv[2], NULL, 10);
    oa_replica_def replica_def = oa_replica_def_default();
    oa_world *world = NULL;
    oa_relay *relay = NULL;
    oa_relay_viewer *viewer = NULL;
    oa_replica *replica = NULL;
    bool is_sound = oa_world_create(&world_def, &world) == OA_OK &&
                    oa_relay_create_for_world(world, 1, &relay) == OA_OK &&
                    oa_replica_create(&replica_def, &replica) == OA_OK;
    for (int tick = 0; is_sound && tick < TICKS; tick++) {
        is_sound = tick != JOIN_TICK || oa_relay_add(relay, NULL, NULL, &viewer) == OA_OK;
        for (int i = 0; i < 3; i++) {
            oa_command command = play_command(&play);
            oa_world_apply(world, &command);
        }
        oa_world_step(world);
        is_sound = is_sound && (viewer == NULL || pass_on(viewer, replica, tick));
    }
    oa_replica_destroy(replica);
    oa_relay_destroy(relay);
    oa_world_destroy(world);
    return is_sound ? 0 : 1;
}
