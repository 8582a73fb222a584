#include "support/studio.h"

#include "codec/codec.h"
#include "hosting/changes.h"
#include "hosting/recorder.h"
#include "recording/archive.h"
#include "stream/encode.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define NEED(condition) ((condition) ? (void)0 : (fputs("studio: " #condition " does not hold\n", stderr), abort()))

static const oa_allocator heap = {0};

void studio_open(studio *s, oad_settings settings) {
    *s = (studio){.folder = "/tmp/overanim-studio-XXXXXX"};
    settings.record.folder = mkdtemp(s->folder);
    settings.log_level = OA__MAX(settings.log_level, OAD_LOG_WARNING);
    oad_directory_init(&s->directory, &settings);
    char error[128];
    s->directory.archive = oad_archive_open(&settings, error, sizeof error);
    s->shard = oad_shard_create(&s->directory, 0, 1, NULL);
    NEED(s->directory.archive != NULL && s->shard != NULL && oad_directory_place(&s->directory, "w", 0, false) == 0);
    s->room = oad_room_create(s->shard, "w");
    NEED(s->room != NULL && oad_room_start_world(s->room, settings.tick_rate) == NULL);
}

// The first message of a writer that has only bare ones.
static oa__span first_message(const oa__writer *w) {
    oa__span message = {0};
    oa__next_message(&(oa__span){w->items, w->count}, SIZE_MAX, &message);
    return message;
}

oa_outcome studio_apply(studio *s, uint32_t owner, oa_command command) {
    oa__writer profile = {.allocator = &heap};
    oa__writer encoded = {.allocator = &heap};
    if (command.kind == OA_COMMAND_PROFILE) {
        oa__encode_profile(&profile, 0, command.profile);
    }
    oa__encode_command(&encoded, 0, &command, first_message(&profile));
    oa__span bytes = first_message(&encoded);
    oa_arena_reset(&s->shard->arena);
    const Overanim__V1__Command *message =
        oa_arena_unpack(&s->shard->arena, &overanim__v1__command__descriptor, bytes.bytes, bytes.size);
    NEED(message != NULL);
    oa__writer_release(&profile);
    oa__writer_release(&encoded);
    return oad_run_apply(&s->room->run, owner, message).outcome;
}

void studio_step(studio *s) {
    oad_run_step(&s->room->run);
    if (oa_world_tick(s->room->run.world) % 16 == 0) {
        oad_recorder_flush(s->room->run.recorder);
    }
}

static reel load(const char *path) {
    struct stat about;
    FILE *file = fopen(path, "rb");
    NEED(file != NULL && stat(path, &about) == 0);
    reel r = {malloc((size_t)about.st_size), (size_t)about.st_size};
    NEED(r.bytes != NULL && fread(r.bytes, r.size, 1, file) == 1);
    fclose(file);
    return r;
}

size_t studio_close(studio *s, reel *reels, size_t capacity) {
    oad_shard_destroy(s->shard);
    oad_archive_close(s->directory.archive);
    oad_directory_release(&s->directory);
    char pattern[64];
    snprintf(pattern, sizeof pattern, "%s/*", s->folder);
    glob_t found;
    NEED(glob(pattern, 0, NULL, &found) == 0);
    size_t count = found.gl_pathc;
    for (size_t i = 0; i < count; i++) {
        if (i < capacity) {
            reels[i] = load(found.gl_pathv[i]);
        }
        unlink(found.gl_pathv[i]);
    }
    globfree(&found);
    rmdir(s->folder);
    return count;
}

oa_status reel_open(reel r, oa_replica *replica, oa_player **out_player) {
    oa_player_def def = oa_player_def_default();
    def.bytes = r.bytes;
    def.size = r.size;
    def.replica = replica;
    return oa_player_create(&def, out_player);
}
