// The world moves to a daemon that has another clock, as in a drain. Only the leases and the bus are left out.
#include "cluster/handover/image.h"
#include "simulation.h"

#include <math.h>

static const oa_allocator heap = {0};

static oa__writer image = {.allocator = &heap};

static oad_room *the_room(void) {
    return sim.world != NULL ? oad_room_find(sim.shard, "default") : NULL;
}

void move_begin(void) {
    oad_room *room = the_room();
    bool is_too_soon = sim.is_calm && sim.now_ns < sim.move_ns + 500 * MS; // Pulses could expire in two moves together.
    if (room != NULL && room->run.schedule.state == OAD_ROOM_RUNNING && !is_too_soon) {
        oad_room_halt(room);
    }
}

void move_forget(void) {
    oa__writer_release(&image);
}

static void arrive(oad_room *room) {
    int64_t overdue_ns = daemon_now_ns() - oad_room_anchor(room).time_ns;
    oad_room_redirect(room, &(oad_cluster_node){.name = "next", .address = "next:7450"});
    oa__writer bytes = image;
    image = (oa__writer){.allocator = &heap};
    daemon_kill();
    sim.daemon_clock_ns = (int64_t)below(1000000000) * MS - sim.now_ns + below(1000000);
    daemon_start();
    oad_shard_service(sim.shard, daemon_now_ns());
    oad_directory_place(&sim.directory, "default", 0, false);
    room = oad_room_create(sim.shard, "default");
    oad_image opened;
    const char *cause = oad_image_open(&opened, sim.shard, (oa__span){bytes.items, bytes.count});
    cause = cause != NULL ? cause : oad_image_install(&opened, room, overdue_ns);
    if (cause != NULL) {
        fail("the world could not move: %s", cause);
    }
    oad_image_close(&opened);
    oa__writer_release(&bytes);
    witness_attach();
    totals.moves++;
}

// Going by a game's estimate, a command that it sends now must not be far from the tick that the daemon is at.
static void check_clocks(const oad_room *room) {
    for (const game *g = sim.games; g < sim.games + GAMES && g->has_started; g++) {
        uint64_t tick;
        if (g->peer.client != NULL && oa_client_next_tick(g->peer.client, sim.now_ns, &tick) == OA_OK) {
            double ahead_s = ((double)tick - (double)oa_world_tick(room->run.world)) / room->stream_info.tick_rate;
            if (fabs(ahead_s) > 0.25) {
                fail("game %u takes the daemon's clock to be %.3f s further than it is", g->index, ahead_s);
            }
        }
    }
}

void move_run(void) {
    oad_room *room = the_room();
    if (room != NULL && sim.is_calm && room->run.schedule.state == OAD_ROOM_RUNNING) {
        check_clocks(room);
    }
    if (room == NULL || room->run.schedule.state != OAD_ROOM_HALTED) {
        return;
    }
    if (image.count == 0) {
        oad_image_save(&image, room);
        sim.move_ns = sim.now_ns + below(sim.is_calm ? 30 : one_in(8) ? 2000 : 200) * MS;
    } else if (sim.now_ns >= sim.move_ns && one_in(4)) {
        note("the world stays");
        move_forget();
        oad_room_resume(room);
    } else if (sim.now_ns >= sim.move_ns) {
        note("the world moves before tick %llu", (unsigned long long)oa_world_tick(sim.world));
        arrive(room);
    }
}
