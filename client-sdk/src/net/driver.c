// Carries a client over a socket, through the functions of transport.h.
#include "client/client.h"
#include "maths/scalar.h"
#include "net/tls.h"
#include "stream/address.h"

#include <stdio.h>

enum {
    READ_BYTES = 16 * 1024, // A whole TLS record, so that none of one waits where the socket cannot show it.
    READS_PER_POLL = 256,   // So that one poll takes a bounded time, however fast the daemon sends.
    TIMER_MS = 100,         // No timer in a client needs to be finer.
};

struct oa__driver {
    oa_address address; // Of the present or last connection.
    oa__socket socket;
    oa__tls *tls; // NULL for plain connections.
    size_t own_count;
    oa_address own[];
};

static size_t driver_size(size_t address_count) {
    return sizeof(oa__driver) + address_count * sizeof(oa_address);
}

void oa_connect_def_init(oa_connect_def *def, size_t size) {
    static const oa_connect_def defaults;
    oa__sized_init(def, size, &defaults, sizeof defaults);
}

static bool is_sound(const oa_connect_def *def) {
    bool is_good = def->addresses != NULL && def->address_count > 0 && def->address_count <= OA_ADDRESSES_MAX &&
                   (def->use_tls || def->ca_file == NULL);
    for (size_t i = 0; is_good && i < def->address_count; i++) {
        oa__address_parts parts;
        is_good = oa__address_split(def->addresses[i].text, &parts) && !(def->use_tls && parts.path != NULL);
    }
    return is_good;
}

oa_status oa_client_connect_with(oa_client *client, const oa_connect_def *def) {
    oa_connect_def own = oa_connect_def_default();
    oa_status status = oa__sized_read(def, OA__SIZE_THROUGH(oa_connect_def, ca_file), &own, sizeof own);
    if (status != OA_OK || !is_sound(&own) || client->driver != NULL || client->hosted != NULL) {
        return status != OA_OK ? status : OA_ERR_ARGUMENT;
    }
    const oa_allocator *allocator = &client->def.allocator;
    oa__driver *driver = oa__allocate_zeroed(allocator, driver_size(own.address_count));
    if (driver == NULL || !oa__sockets_start()) {
        oa__free(allocator, driver, driver_size(own.address_count));
        return OA_ERR_MEMORY;
    }
    driver->socket.handle = OA__NO_SOCKET;
    driver->own_count = own.address_count;
    memcpy(driver->own, own.addresses, own.address_count * sizeof(oa_address));
    client->driver = driver;
    status = own.use_tls ? oa__tls_create(allocator, own.ca_file, &driver->tls) : OA_OK;
    if (status != OA_OK) {
        oa__driver_destroy(client);
        return status;
    }
    return oa_client_set_address_count(client, own.address_count);
}

oa_status oa_client_connect(oa_client *client, const oa_address *address) {
    oa_connect_def def = oa_connect_def_default();
    def.addresses = address;
    def.address_count = 1;
    return oa_client_connect_with(client, &def);
}

static void hang_up(oa__driver *driver) {
    oa__tls_forget_connection(driver->tls);
    oa__socket_close(&driver->socket);
}

void oa__driver_destroy(oa_client *client) {
    if (client->driver != NULL) {
        oa__tls_destroy(&client->def.allocator, client->driver->tls);
        oa__socket_close(&client->driver->socket);
        oa__sockets_stop();
        oa__free(&client->def.allocator, client->driver, driver_size(client->driver->own_count));
        client->driver = NULL;
    }
}

// Returns whether the socket can be used now. If it has ended or failed, the client is told.
static bool went_well(oa_client *client, oa__io io) {
    oa__driver *driver = client->driver;
    if (io == OA__IO_ENDED || io == OA__IO_FAILED) {
        char cause[128] = "it closed the connection";
        if (driver->tls != NULL && oa__tls_fault(driver->tls) != NULL) {
            snprintf(cause, sizeof cause, "TLS: %s", oa__tls_fault(driver->tls));
        } else if (io == OA__IO_FAILED) {
            oa__socket_error_text(&driver->socket, cause, sizeof cause);
        }
        char reason[OA__REASON_BYTES];
        snprintf(reason, sizeof reason, "%s the daemon at %s: %s",
                 client->link.state == OA__LINK_UP ? "lost" : "cannot reach", driver->address.text, cause);
        hang_up(driver);
        oa_client_link_lost(client, reason, oa_now_ns());
    }
    return io == OA__IO_DONE;
}

static bool is_connected(oa_client *client) {
    oa__socket *socket = &client->driver->socket;
    oa__tls *tls = client->driver->tls;
    return socket->handle != OA__NO_SOCKET && went_well(client, oa__socket_finish_connecting(socket)) &&
           (tls == NULL || went_well(client, oa__tls_handshake(tls, socket, client->driver->address.text)));
}

static void read_all(oa_client *client) {
    uint8_t bytes[READ_BYTES];
    oa__driver *driver = client->driver;
    bool has_more = true;
    for (int i = 0; i < READS_PER_POLL && has_more; i++) {
        size_t size = sizeof bytes;
        if (!went_well(client, driver->tls != NULL ? oa__tls_read(driver->tls, bytes, &size)
                                                   : oa__socket_read(&driver->socket, bytes, &size))) {
            return;
        }
        oa_client_receive(client, bytes, size, oa_now_ns());
        // A short read has emptied a plain socket.
        has_more = (size == sizeof bytes || driver->tls != NULL) && client->link.state != OA__LINK_DOWN;
    }
}

// Returns whether it wrote something, and all that there was.
static bool write_all(oa_client *client) {
    const void *bytes;
    size_t wanted = oa_client_outgoing(client, &bytes);
    size_t size = wanted;
    oa__driver *driver = client->driver;
    if (wanted == 0 || !is_connected(client) ||
        !went_well(client, driver->tls != NULL ? oa__tls_write(driver->tls, bytes, &size)
                                               : oa__socket_write(&driver->socket, bytes, &size))) {
        return false;
    }
    oa_client_sent(client, size);
    return size == wanted;
}

// A redirect to one of the client's own addresses goes where the game found that to be.
static bool aim(oa__driver *driver, const oa_link_target *target) {
    if (target->address == NULL) {
        driver->address = driver->own[target->index % driver->own_count];
        return true;
    }
    oa__address_parts parts;
    if (!oa__address_split(target->address, &parts) || parts.path != NULL) {
        return false;
    }
    for (size_t i = 0; i < driver->own_count; i++) {
        if (strcmp(driver->own[i].text, target->address) == 0) {
            driver->address = driver->own[i];
            return true;
        }
    }
    return oa__address_from_ip(target->address, parts.host, &driver->address) ||
           oa__address_from_ip(target->address, target->ip, &driver->address);
}

static void dial(oa_client *client) {
    oa__driver *driver = client->driver;
    oa_link_target target;
    oa_client_get_link_target(client, &target);
    if (aim(driver, &target)) {
        went_well(client, oa__socket_open(&driver->socket, &driver->address));
        return;
    }
    char reason[OA__REASON_BYTES];
    snprintf(reason, sizeof reason, "cannot follow a redirect to %s: it needs HOST:PORT and an IP address",
             target.address);
    oa_client_link_lost(client, reason, oa_now_ns());
}

static void update(oa_client *client) {
    oa_link_action action = oa_client_update(client, oa_now_ns());
    if (action != OA_LINK_NOTHING) {
        hang_up(client->driver);
    }
    if (action == OA_LINK_OPEN) {
        dial(client);
    }
}

void oa_client_poll(oa_client *client) {
    if (client->driver == NULL) {
        if (client->hosted != NULL) {
            oa_client_update(client, oa_now_ns());
        }
        return;
    }
    if (is_connected(client)) {
        read_all(client);
    }
    const oa__queue *queue = &client->queue;
    do {
        update(client);
    } while (write_all(client) && (queue->unsent < queue->records.count || client->restore.is_due));
}

// Whether the game has asked for something since the last poll, which the next one would send.
static bool has_news(const oa_client *client) {
    const oa__link *link = &client->link;
    return link->state == OA__LINK_UP && !link->has_said_goodbye && oa__outbox_size(&link->outbox) == 0 &&
           (client->queue.has_untimed || link->wants_ping || client->is_interest_new || client->is_token_new ||
            client->has_new_grants || (client->wants_worlds && !link->has_asked_for_worlds));
}

void oa_client_wait(const oa_client *client, uint32_t timeout_ms) {
    static const oa__socket none = {.handle = OA__NO_SOCKET};
    int64_t until_ms = client->has_new_state || has_news(client) ? 0 : TIMER_MS;
    if (client->status.state != OA_CLIENT_CLOSED && client->link.state == OA__LINK_DOWN) {
        int64_t due_ns = client->hosted != NULL ? oa__hosted_next_tick_ns(client) : client->link.retry_ns;
        until_ms = OA__MIN(until_ms, (due_ns - oa_now_ns() + OA__NS_PER_MS - 1) / OA__NS_PER_MS);
    }
    const void *bytes;
    const oa__driver *driver = client->driver;
    bool is_held_up = driver != NULL && driver->tls != NULL && oa__tls_awaits_server(driver->tls);
    oa__socket_wait(driver != NULL ? &driver->socket : &none, oa_client_outgoing(client, &bytes) > 0 && !is_held_up,
                    (uint32_t)OA__MIN(OA__MAX(until_ms, 0), timeout_ms));
}

const char *oa_client_address(const oa_client *client) {
    return client->driver != NULL ? client->driver->address.text : "";
}

intptr_t oa_client_socket(const oa_client *client) {
    return client->driver != NULL ? client->driver->socket.handle : OA__NO_SOCKET;
}
