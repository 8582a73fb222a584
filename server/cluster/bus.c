#include "cluster/bus.h"

#include "maths/scalar.h"

#include <stdlib.h>

enum { ANSWER_MS = 3000 };

static bool add(oad_shard *shard, oad_recipient to) {
    oad_bus *bus = (oad_bus *)shard;
    oad_bus_cancel(shard, to.ticket);
    if (!OA__RESERVE(shard->allocator, bus->recipients, 1) ||
        !oa__map_put(&bus->index, shard->allocator, bus->last_ticket + 1, bus->recipients.count)) {
        return false;
    }
    *to.ticket = ++bus->last_ticket;
    bus->recipients.items[bus->recipients.count++] = to;
    return true;
}

// If the letter is refused, its ticket is cancelled.
static bool post(oad_shard *shard, oad_mailbox *mailbox, oad_ticket *ticket, oad_letter letter) {
    letter.shard = shard->index;
    letter.ticket = *ticket;
    if (!oad_mailbox_post(mailbox, &letter)) {
        oad_bus_cancel(shard, ticket);
        return false;
    }
    return true;
}

void oad_bus_cancel(oad_shard *shard, oad_ticket *ticket) {
    oad_bus *bus = (oad_bus *)shard;
    if (*ticket == 0) {
        return;
    }
    uint32_t place = oa__map_get(&bus->index, *ticket);
    oad_letter letter = {.kind = OAD_LETTER_UNSUBSCRIBE, .shard = shard->index, .ticket = *ticket, .is_vital = true};
    if (bus->recipients.items[place].deadline_ns == 0) {
        oad_mailbox_post(&oad_shard_cluster(shard)->to_bus, &letter);
    }
    bus->recipients.items[place] = bus->recipients.items[--bus->recipients.count];
    oa__map_put(&bus->index, shard->allocator, *bus->recipients.items[place].ticket, place);
    oa__map_remove(&bus->index, *ticket);
    *ticket = 0;
}

static bool publish(oad_shard *shard, oad_ticket *ticket, const char *subject, oa__span bytes) {
    oad_cluster *cluster = oad_shard_cluster(shard);
    return cluster->is_bus_connected && bytes.size <= OAD_BUS_MESSAGE_BYTES_MAX &&
           post(shard, &cluster->to_bus, ticket,
                (oad_letter){.kind = OAD_LETTER_PUBLISH, .subject = subject, .bytes = bytes});
}

// Outside the worlds' memory, as it may have to say that this is full.
static bool pack_and_publish(oad_shard *shard, oad_ticket *ticket, const char *subject,
                             const ProtobufCMessage *message) {
    uint8_t *bytes = malloc(protobuf_c_message_get_packed_size(message) + 1);
    bool is_sent =
        bytes != NULL && publish(shard, ticket, subject, (oa__span){bytes, protobuf_c_message_pack(message, bytes)});
    free(bytes);
    return is_sent;
}

bool oad_bus_publish(oad_shard *shard, const char *subject, oa__span bytes) {
    return publish(shard, &(oad_ticket){0}, subject, bytes);
}

bool oad_bus_send(oad_shard *shard, const char *subject, const ProtobufCMessage *message) {
    return pack_and_publish(shard, &(oad_ticket){0}, subject, message);
}

bool oad_bus_subscribe(oad_shard *shard, oad_recipient to, const char *subject) {
    return add(shard, to) && post(shard, &oad_shard_cluster(shard)->to_bus, to.ticket,
                                  (oad_letter){.kind = OAD_LETTER_SUBSCRIBE, .subject = subject, .is_vital = true});
}

bool oad_bus_wait(oad_shard *shard, oad_recipient to, uint32_t timeout_ms) {
    oad_bus *bus = (oad_bus *)shard;
    to.deadline_ns = shard->now_ns + OA__MAX(timeout_ms, 1) * OA__NS_PER_MS;
    bus->deadline_ns = OA__MIN(bus->deadline_ns, to.deadline_ns);
    return add(shard, to);
}

bool oad_bus_request(oad_shard *shard, oad_recipient to, const char *subject, const ProtobufCMessage *message,
                     uint32_t timeout_ms) {
    if (oad_bus_wait(shard, to, timeout_ms) && !pack_and_publish(shard, to.ticket, subject, message)) {
        oad_bus_cancel(shard, to.ticket);
    }
    return *to.ticket != 0;
}

bool oad_bus_ask(oad_shard *shard, oad_recipient to, const char *world, oad_question question) {
    oad_cluster *cluster = oad_shard_cluster(shard);
    question.deadline_ns = shard->now_ns + ANSWER_MS * OA__NS_PER_MS;
    oa__span bytes = {(const uint8_t *)&question, sizeof question};
    oad_bus_cancel(shard, to.ticket);
    return (cluster->is_starting || cluster->is_in_touch) && oad_bus_wait(shard, to, ANSWER_MS) &&
           post(shard, &cluster->to_coordinator, to.ticket,
                (oad_letter){.kind = OAD_LETTER_QUESTION, .subject = world, .bytes = bytes});
}

const oad_answer *oad_answer_of(const oad_letter *letter) {
    static const oad_answer none = {.why = "NATS did not answer in time"};
    return letter->kind == OAD_LETTER_ANSWER || letter->kind == OAD_LETTER_LOST
               ? (const oad_answer *)letter->bytes.bytes
               : &none;
}

void *oad_bus_unpack(oad_shard *shard, const ProtobufCMessageDescriptor *type, const oad_letter *letter) {
    oa_arena_reset(&shard->arena);
    return letter->kind == OAD_LETTER_MESSAGE
               ? oa_arena_unpack(&shard->arena, type, letter->bytes.bytes, letter->bytes.size)
               : NULL;
}

void oad_bus_report(oad_shard *shard, oad_letter_kind kind, const char *world) {
    oad_mailbox_post(&oad_shard_cluster(shard)->to_coordinator,
                     &(oad_letter){.kind = kind, .subject = world, .is_vital = true});
}

static void deliver(oad_shard *shard, oad_recipient to, const oad_letter *letter) {
    if (to.deadline_ns != 0) {
        oad_bus_cancel(shard, to.ticket);
    }
    to.on_letter(to.context, letter);
}

// A callback may cancel any ticket, which moves the last into its place. A walk from the end still misses none.
static void expire(oad_bus *bus) {
    bus->deadline_ns = INT64_MAX;
    for (uint32_t i = bus->recipients.count; i > 0; i = OA__MIN(i - 1, bus->recipients.count)) {
        oad_recipient to = bus->recipients.items[i - 1];
        if (to.deadline_ns > bus->shard.now_ns) {
            bus->deadline_ns = OA__MIN(bus->deadline_ns, to.deadline_ns);
        } else if (to.deadline_ns != 0) {
            deliver(&bus->shard, to, &(oad_letter){.kind = OAD_LETTER_TIMEOUT});
        }
    }
}

void oad_bus_service(oad_shard *shard, oad_on_letter *on_other) {
    oad_bus *bus = (oad_bus *)shard;
    bool has_overflowed;
    oad_letter *letter = oad_mailbox_take(&oad_shard_cluster(shard)->to_shards[shard->index], &has_overflowed);
    for (; letter != NULL; letter = oad_letter_discard(letter)) {
        uint32_t place = letter->ticket != 0 ? oa__map_get(&bus->index, letter->ticket) : OA__NONE;
        if (place != OA__NONE) {
            deliver(shard, bus->recipients.items[place], letter);
        } else if (letter->kind == OAD_LETTER_BEGAN || letter->kind == OAD_LETTER_LOST) {
            on_other(shard, letter);
        }
    }
    if (has_overflowed) {
        oad_shard_cluster(shard)->bus_gaps++;
    }
    if (bus->deadline_ns <= shard->now_ns) {
        expire(bus);
    }
}

void oad_bus_release(oad_bus *bus) {
    OA__RELEASE(bus->shard.allocator, bus->recipients);
    oa__map_release(&bus->index, bus->shard.allocator);
}
