// An authority that owns components 1 to 3, and takes orders from standard input, one to a line:
//   token TOKEN, show VIEWER [ID]..., clear VIEWER
// It prints each change of its state. tests/e2e/test_visibility.py drives it.
#define _POSIX_C_SOURCE 200809L // NOLINT(bugprone-reserved-identifier)

#include <overanim/client.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COMPONENTS = 3 };

static void on_state(void *context, oa_client_state state, const char *reason) {
    (void)context;
    printf("%s %s\n", state == OA_CLIENT_READY ? "ready" : "down", reason);
    fflush(stdout);
}

static oa_status obey(oa_client *client, char *line) {
    char *rest;
    const char *order = strtok_r(line, " \n", &rest);
    const char *operand = strtok_r(NULL, " \n", &rest);
    if (strcmp(order, "token") == 0) {
        return oa_client_set_token(client, operand);
    }
    if (strcmp(order, "clear") == 0) {
        return oa_client_clear_visibility(client, operand);
    }
    uint64_t ids[COMPONENTS];
    size_t count = 0;
    for (const char *id; count < COMPONENTS && (id = strtok_r(NULL, " \n", &rest)) != NULL;) {
        ids[count++] = strtoull(id, NULL, 10);
    }
    return oa_client_set_visibility(client, operand, ids, count);
}

int main(int argc, char **argv) {
    oa_address address;
    if (argc != 4 || oa_address_resolve(argv[1], &address) != OA_OK) {
        fprintf(stderr, "usage: live-warden ADDRESS CA_FILE TOKEN\n");
        return 2;
    }
    oa_client_def def = oa_client_def_default();
    def.world = "w";
    def.token = argv[3];
    def.on_state = on_state;
    oa_client *client;
    oa_status status = oa_client_create(&def, &client);
    oa_connect_def way = oa_connect_def_default();
    way.addresses = &address;
    way.address_count = 1;
    way.use_tls = true;
    way.ca_file = argv[2];
    status = status == OA_OK ? oa_client_connect_with(client, &way) : status;
    for (uint64_t id = 1; status == OA_OK && id <= COMPONENTS; id++) {
        oa_command spawn = oa_command_for(OA_COMMAND_SPAWN, id);
        status = oa_client_send(client, &spawn, NULL);
    }
    setvbuf(stdin, NULL, _IONBF, 0); // Or poll() would miss the lines that had been read ahead.
    char line[4096];
    while (status == OA_OK) {
        oa_client_poll(client);
        if (poll(&(struct pollfd){.events = POLLIN}, 1, 5) > 0) {
            if (fgets(line, sizeof line, stdin) == NULL) {
                break;
            }
            status = obey(client, line);
        }
    }
    oa_client_destroy(client);
    return status != OA_OK;
}
