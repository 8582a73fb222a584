#include "cluster/bus.h"

#include "cluster/placement.h"
#include "hosting/room.h"
#include "maths/scalar.h"

typedef struct ticket_slot {
    oa_ticket *ticket;
} ticket_slot;

struct oa_bus {
    oa_shard *shard;
    oa_cluster *cluster;
    OA__ARRAY(ticket_slot) tickets;
    oa__map index; // From a ticket's number to its place.
    uint64_t last_number, gaps;
    int64_t deadline_ns; // No ticket's is earlier.
};

oa_bus *oa_bus_create(oa_shard *shard) {
    oa_bus *bus = oa__allocate_zeroed(shard->allocator, sizeof *bus);
    if (bus != NULL) {
        *bus = (oa_bus){.shard = shard, .cluster = shard->directory->cluster, .deadline_ns = INT64_MAX};
    }
    return bus;
}

void oa_bus_destroy(oa_bus *bus) {
    if (bus == NULL) {
        return;
    }
    const oa_allocator *allocator = bus->shard->allocator;
    for (uint32_t i = 0; i < bus->tickets.count; i++) {
        bus->tickets.items[i].ticket->bus = NULL;
    }
    OA__RELEASE(allocator, bus->tickets);
    oa__map_release(&bus->index, allocator);
    oa__free(allocator, bus, sizeof *bus);
}

oa_shard *oa_bus_shard(const oa_bus *bus) {
    return bus->shard;
}

bool oa_ticket_open(oa_bus *bus, oa_ticket *ticket, uint32_t timeout_ms) {
    const oa_allocator *allocator = bus->shard->allocator;
    if (!OA__RESERVE(allocator, bus->tickets, 1) ||
        !oa__map_put(&bus->index, allocator, bus->last_number + 1, bus->tickets.count)) {
        return false;
    }
    bus->tickets.items[bus->tickets.count++].ticket = ticket;
    ticket->bus = bus;
    ticket->number = ++bus->last_number;
    ticket->gaps = bus->gaps;
    ticket->deadline_ns = timeout_ms != 0 ? bus->shard->now_ns + timeout_ms * OA__NS_PER_MS : 0;
    bus->deadline_ns = timeout_ms != 0 ? OA__MIN(bus->deadline_ns, ticket->deadline_ns) : bus->deadline_ns;
    return true;
}

void oa_ticket_close(oa_ticket *ticket) {
    oa_bus *bus = ticket->bus;
    if (bus == NULL) {
        return;
    }
    uint32_t place = oa__map_get(&bus->index, ticket->number);
    ticket_slot last = bus->tickets.items[place] = bus->tickets.items[--bus->tickets.count];
    oa__map_put(&bus->index, bus->shard->allocator, last.ticket->number, place);
    oa__map_remove(&bus->index, ticket->number);
    ticket->bus = NULL;
}

bool oa_bus_is_connected(const oa_bus *bus) {
    return bus->cluster->is_bus_connected;
}

static bool post(oa_bus *bus, oa_letter letter) {
    letter.shard = bus->shard->index;
    return oa_mailbox_post(&bus->cluster->to_bus, &letter);
}

static bool publish(oa_bus *bus, const char *subject, oa__span bytes, uint64_t ticket) {
    return oa_bus_is_connected(bus) && bytes.size <= OA_BUS_MESSAGE_BYTES_MAX &&
           post(bus, (oa_letter){.kind = OA_LETTER_PUBLISH, .ticket = ticket, .subject = subject, .bytes = bytes});
}

bool oa_bus_publish(oa_bus *bus, const char *subject, oa__span bytes) {
    return publish(bus, subject, bytes, 0);
}

static void on_subscribed_letter(oa_ticket *ticket, const oa_letter *letter) {
    oa_subscription *subscription = (oa_subscription *)ticket;
    if (letter->kind == OA_LETTER_MESSAGE) {
        subscription->on_message(subscription, &(oa_bus_message){letter->subject, letter->reply, letter->bytes});
    } else if (letter->kind == OA_LETTER_GAP && subscription->on_gap != NULL) {
        subscription->on_gap(subscription);
    }
}

bool oa_bus_subscribe(oa_bus *bus, oa_subscription *subscription, const char *subject) {
    oa_ticket *ticket = &subscription->ticket;
    ticket->on_letter = on_subscribed_letter;
    oa_letter letter = {.kind = OA_LETTER_SUBSCRIBE, .subject = subject, .is_vital = true};
    if (oa_ticket_open(bus, ticket, 0)) {
        letter.ticket = ticket->number;
        if (!post(bus, letter)) {
            oa_ticket_close(ticket);
        }
    }
    return ticket->bus != NULL;
}

void oa_bus_unsubscribe(oa_subscription *subscription) {
    oa_ticket *ticket = &subscription->ticket;
    if (ticket->bus != NULL) {
        post(ticket->bus, (oa_letter){.kind = OA_LETTER_UNSUBSCRIBE, .ticket = ticket->number, .is_vital = true});
        oa_ticket_close(ticket);
    }
}

static void on_reply_letter(oa_ticket *ticket, const oa_letter *letter) {
    oa_bus_request *request = (oa_bus_request *)ticket;
    if (letter != NULL && letter->kind == OA_LETTER_MESSAGE) {
        request->on_reply(request, OA_BUS_REPLIED, letter->bytes);
    } else {
        request->on_reply(request, letter != NULL ? OA_BUS_NO_RESPONDERS : OA_BUS_TIMED_OUT, (oa__span){0});
    }
}

bool oa_bus_ask(oa_bus *bus, oa_bus_request *request, const char *subject, oa__span bytes, uint32_t timeout_ms) {
    oa_ticket *ticket = &request->ticket;
    ticket->on_letter = on_reply_letter;
    if (oa_ticket_open(bus, ticket, OA__MAX(timeout_ms, 1)) && !publish(bus, subject, bytes, ticket->number)) {
        oa_ticket_close(ticket);
    }
    return ticket->bus != NULL;
}

void oa_bus_cancel(oa_bus_request *request) {
    oa_ticket_close(&request->ticket);
}

// A callback may close any ticket, which moves the last into its place. A walk from the end still misses none.
static void announce_gap(oa_bus *bus) {
    bus->gaps++;
    bus->cluster->bus_gaps++;
    for (uint32_t i = bus->tickets.count; i > 0; i = OA__MIN(i - 1, bus->tickets.count)) {
        oa_ticket *ticket = bus->tickets.items[i - 1].ticket;
        if (ticket->deadline_ns == 0 && ticket->gaps != bus->gaps) {
            ticket->gaps = bus->gaps;
            ticket->on_letter(ticket, &(oa_letter){.kind = OA_LETTER_GAP});
        }
    }
}

static void expire(oa_bus *bus) {
    bus->deadline_ns = INT64_MAX;
    for (uint32_t i = bus->tickets.count; i > 0; i = OA__MIN(i - 1, bus->tickets.count)) {
        oa_ticket *ticket = bus->tickets.items[i - 1].ticket;
        if (ticket->deadline_ns > bus->shard->now_ns) {
            bus->deadline_ns = OA__MIN(bus->deadline_ns, ticket->deadline_ns);
        } else if (ticket->deadline_ns != 0) {
            oa_ticket_close(ticket);
            ticket->on_letter(ticket, NULL);
        }
    }
}

static void deliver(oa_bus *bus, const oa_letter *letter) {
    uint32_t place = letter->ticket != 0 ? oa__map_get(&bus->index, letter->ticket) : OA__NONE;
    if (letter->kind == OA_LETTER_GAP) {
        announce_gap(bus);
    } else if (letter->kind == OA_LETTER_BEGAN || letter->kind == OA_LETTER_LOST) {
        oa_placement_take_letter(bus->shard, letter);
    } else if (place != OA__NONE) {
        oa_ticket *ticket = bus->tickets.items[place].ticket;
        if (ticket->deadline_ns != 0) {
            oa_ticket_close(ticket);
        }
        ticket->on_letter(ticket, letter);
    }
}

int64_t oa_bus_service(oa_bus *bus) {
    bool has_overflowed;
    oa_letter *letter = oa_mailbox_take(&bus->cluster->to_shards[bus->shard->index], &has_overflowed);
    for (; letter != NULL; letter = oa_letter_discard(letter)) {
        deliver(bus, letter);
    }
    if (has_overflowed) {
        announce_gap(bus);
    }
    if (bus->deadline_ns <= bus->shard->now_ns) {
        expire(bus);
    }
    return bus->deadline_ns;
}
