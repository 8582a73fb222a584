// No daemon and no socket: the client hosts its own world. Apart from oa_client_host(), this is a networked game's
// code.
#include <overanim/client.h>
#include <stdio.h>

enum { CRATE = 1 };

static void on_response_start(void *context, const oa_response_start *start) {
    *(bool *)context = true;
    printf("%s starts: play its sound\n", start->rule);
}

static void punch_the_crate(oa_client *client) {
    oa_command spawn = oa_command_spawn(CRATE, NULL);
    oa_command hit = oa_command_hit(CRATE, 70);
    OA_SET(hit, contact_point, (oa_position){0, 1, 0});
    OA_SET(hit, contact_normal, (oa_vec3){0, 1, 0});
    hit.direction = (oa_vec3){0, -1, 0};
    oa_client_send(client, &spawn, NULL);
    oa_client_send(client, &hit, NULL);
}

// Deforms a mesh of one vertex, in the middle of the crate's lid.
static float lid_height(const oa_replica *replica) {
    oa_vec3 lid = {0, 1, 0};
    oa_silhouette silhouette;
    oa_replica_silhouette(replica, CRATE, &silhouette);
    oa_deform(&silhouette, &(oa_mesh){.vertex_count = 1, .positions = &lid, .out_positions = &lid});
    return lid.y;
}

int main(void) {
    bool has_started = false;
    oa_replica_def callbacks = oa_replica_def_default();
    callbacks.context = &has_started;
    callbacks.on_response_start = on_response_start;

    oa_client_def def = oa_client_def_default();
    def.convention = (oa_convention){OA_AXES_Y_UP_RIGHT_HANDED, .cm_per_unit = 100};
    def.view = &(oa_view){0};
    def.replica = &callbacks;
    oa_client *client;
    if (oa_client_create(&def, &client) != OA_OK || oa_client_host(client) != OA_OK) {
        fputs("out of memory\n", stderr);
        return 1;
    }
    oa_replica *replica = oa_client_replica(client);
    oa_replica_status status = {0};
    for (bool has_punched = false; !has_started || oa_replica_busy_components(replica, NULL, 0) > 0;) {
        if (status.is_ready && !has_punched) {
            punch_the_crate(client);
            has_punched = true;
        }
        oa_client_wait(client, 16);
        oa_client_poll(client);
        oa_replica_update(replica, oa_now_ns());
        oa_replica_get_status(replica, &status);
        if (has_started) {
            printf("the lid is %.3f m high\n", lid_height(replica));
        }
    }
    oa_client_destroy(client);
    return 0;
}
