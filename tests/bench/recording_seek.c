// A seek to a random moment of an hour-long recording, against one in a minute-long recording of the same workload:
// one world of the match. Both are files in the page cache, read with pread(), whole and then cut short.
#include "bench.h"
#include "support/studio.h"

#include <unistd.h>

enum { COMPONENTS = 64, HITS_A_SECOND = 64, TICK_RATE = 60, SEEKS = 200, ROUNDS = 15 };

#define TARGET 2.0

typedef struct film {
    FILE *file;
    size_t size, bytes_read;
} film;

static film record(uint32_t seconds) {
    oad_settings settings = oad_settings_default();
    settings.record.file_bytes = settings.record.folder_bytes;
    studio s;
    studio_open(&s, settings);
    for (uint64_t id = 1; id <= COMPONENTS; id++) {
        studio_apply(&s, 1, oa_command_for(OA_COMMAND_SPAWN, id));
    }
    uint64_t random = seconds;
    for (uint32_t tick = 0; tick < seconds * TICK_RATE; tick++) {
        for (int i = 0; i < HITS_A_SECOND; i++) {
            if (oa__random_below(&random, TICK_RATE) == 0) {
                studio_apply(&s, 1, make_hit(1 + oa__random_below(&random, COMPONENTS)));
            }
        }
        studio_step(&s);
    }
    reel r;
    insist(studio_close(&s, &r, 1) == 1, "the recording is not one file");
    film f = {.file = tmpfile(), .size = r.size};
    insist(f.file != NULL && fwrite(r.bytes, r.size, 1, f.file) == 1 && fflush(f.file) == 0, "no room for the file");
    free(r.bytes);
    return f;
}

static bool read_film(void *context, uint64_t offset, void *bytes, size_t size) {
    film *f = context;
    f->bytes_read += size;
    return pread(fileno(f->file), bytes, size, (off_t)offset) == (ssize_t)size;
}

static oa_player *open_film(film *f, size_t cut_bytes, oa_replica **replica) {
    oa_replica_def replica_def = oa_replica_def_default();
    insist(oa_replica_create(&replica_def, replica) == OA_OK, "no replica");
    oa_player_def def = oa_player_def_default();
    def.size = f->size - cut_bytes;
    def.read = read_film;
    def.context = f;
    def.replica = *replica;
    f->bytes_read = 0;
    oa_player *player;
    insist(oa_player_create(&def, &player) == OA_OK, "the recording does not open");
    return player;
}

static double time_seeks(oa_player *player, uint32_t seconds, uint64_t *random) {
    oa_player_status status;
    oa_player_get_status(player, &status);
    insist(status.last_tick + TICK_RATE > seconds * TICK_RATE, "the recording stopped early");
    double start_us = thread_time_us();
    for (int i = 0; i < SEEKS; i++) {
        insist(oa_player_seek(player, oa__random_unit(random) * (double)status.last_tick) == OA_OK, "a seek failed");
    }
    return (thread_time_us() - start_us) / SEEKS;
}

static bool compare(const char *what, film *minute, film *hour, size_t cut_bytes) {
    oa_replica *replicas[2];
    oa_player *players[] = {open_film(minute, cut_bytes, &replicas[0]), open_film(hour, cut_bytes, &replicas[1])};
    size_t opening_bytes = hour->bytes_read;
    double minute_us[ROUNDS];
    double hour_us[ROUNDS];
    uint64_t random = 1;
    for (int round = 0; round < ROUNDS; round++) {
        minute_us[round] = time_seeks(players[0], 60, &random);
        hour_us[round] = time_seeks(players[1], 3600, &random);
    }
    double ratio = median(hour_us, ROUNDS) / median(minute_us, ROUNDS);
    printf("%-9s a seek takes %.0f us in a minute and %.0f us in an hour: %.2f times, at most %.0f, %s; "
           "opening the hour reads %zu KiB\n",
           what, median(minute_us, ROUNDS), median(hour_us, ROUNDS), ratio, TARGET, verdict(ratio <= TARGET),
           opening_bytes >> 10);
    for (int i = 0; i < 2; i++) {
        oa_player_destroy(players[i]);
        oa_replica_destroy(replicas[i]);
    }
    return ratio <= TARGET;
}

int main(void) {
    film minute = record(60);
    film hour = record(3600);
    printf("a minute is %.2f MiB, and an hour %.1f MiB\n", (double)minute.size / 0x1p20, (double)hour.size / 0x1p20);
    bool is_met = compare("whole", &minute, &hour, 0);
    is_met &= compare("cut short", &minute, &hour, 1000);
    fclose(minute.file);
    fclose(hour.file);
    return is_met ? 0 : 1;
}
