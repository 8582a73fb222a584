// The game server's side: spawns component 7 and hits it. Usage: example-authority [ADDRESS]
#include <overanim/client.h>
#include <stdio.h>

int main(int argc, char **argv) {
    oa_client_def def = oa_client_def_default();
    oa_client *client;
    oa_address address;
    if (oa_address_resolve(argc > 1 ? argv[1] : OA_DEFAULT_ADDRESS, &address) != OA_OK ||
        oa_client_create(&def, &client) != OA_OK || oa_client_connect(client, &address) != OA_OK) {
        return 2;
    }
    oa_command spawn = oa_command_spawn(7, NULL);
    oa_command hit = oa_command_hit(7, 40);
    oa_client_send(client, &spawn, NULL);
    oa_client_send(client, &hit, NULL);

    oa_client_status status;
    do { // A game polls once a frame.
        oa_client_wait(client, 16);
        oa_client_poll(client);
        oa_client_get_status(client, &status);
    } while (status.queued > 0 && status.reason[0] == '\0');
    puts(status.queued == 0 ? "sent" : status.reason);
    oa_client_destroy(client);
    return status.queued > 0;
}
