#include "cluster/bus.h"

#include "maths/scalar.h"

#include <stdlib.h>

enum { ANSWER_MS = 3000 };

static bool add(oa_shard *shard, oa_recipient to) {
    oa_bus *bus = (oa_bus *)shard;
    oa_bus_cancel(shard, to.ticket);
    if (!OA__RESERVE(shard->allocator, bus->recipients, 1) ||
        !oa__map_put(&bus->index, shard->allocator, bus->last_ticket + 1, bus->recipients.count)) {
        return false;
    }
    *to.ticket = ++bus->last_ticket;
    bus->recipients.items[bus->recipients.count++] = to;
    return true;
}

// If the letter is refused, its ticket is cancelled.
static bool post(oa_shard *shard, oa_mailbox *mailbox, oa_ticket *ticket, oa_letter letter) {
    letter.shard = shard->index;
    letter.ticket = *ticket;
    if (!oa_mailbox_post(mailbox, &letter)) {
        oa_bus_cancel(shard, ticket);
        return false;
    }
    return true;
}

void oa_bus_cancel(oa_shard *shard, oa_ticket *ticket) {
    oa_bus *bus = (oa_bus *)shard;
    if (*ticket == 0) {
        return;
    }
    uint32_t place = oa__map_get(&bus->index, *ticket);
    oa_letter letter = {.kind = OA_LETTER_UNSUBSCRIBE, .shard = shard->index, .ticket = *ticket, .is_vital = true};
    if (bus->recipients.items[place].deadline_ns == 0) {
        oa_mailbox_post(&oa_shard_cluster(shard)->to_bus, &letter);
    }
    bus->recipients.items[place] = bus->recipients.items[--bus->recipients.count];
    oa__map_put(&bus->index, shard->allocator, *bus->recipients.items[place].ticket, place);
    oa__map_remove(&bus->index, *ticket);
    *ticket = 0;
}

static bool publish(oa_shard *shard, oa_ticket *ticket, const char *subject, oa__span bytes) {
    oa_cluster *cluster = oa_shard_cluster(shard);
    return cluster->is_bus_connected && bytes.size <= OA_BUS_MESSAGE_BYTES_MAX &&
           post(shard, &cluster->to_bus, ticket,
                (oa_letter){.kind = OA_LETTER_PUBLISH, .subject = subject, .bytes = bytes});
}

// Outside the worlds' memory, as it may have to say that this is full.
static bool pack_and_publish(oa_shard *shard, oa_ticket *ticket, const char *subject, const ProtobufCMessage *message) {
    uint8_t *bytes = malloc(protobuf_c_message_get_packed_size(message) + 1);
    bool is_sent =
        bytes != NULL && publish(shard, ticket, subject, (oa__span){bytes, protobuf_c_message_pack(message, bytes)});
    free(bytes);
    return is_sent;
}

bool oa_bus_publish(oa_shard *shard, const char *subject, oa__span bytes) {
    return publish(shard, &(oa_ticket){0}, subject, bytes);
}

bool oa_bus_send(oa_shard *shard, const char *subject, const ProtobufCMessage *message) {
    return pack_and_publish(shard, &(oa_ticket){0}, subject, message);
}

bool oa_bus_subscribe(oa_shard *shard, oa_recipient to, const char *subject) {
    return add(shard, to) && post(shard, &oa_shard_cluster(shard)->to_bus, to.ticket,
                                  (oa_letter){.kind = OA_LETTER_SUBSCRIBE, .subject = subject, .is_vital = true});
}

bool oa_bus_wait(oa_shard *shard, oa_recipient to, uint32_t timeout_ms) {
    oa_bus *bus = (oa_bus *)shard;
    to.deadline_ns = shard->now_ns + OA__MAX(timeout_ms, 1) * OA__NS_PER_MS;
    bus->deadline_ns = OA__MIN(bus->deadline_ns, to.deadline_ns);
    return add(shard, to);
}

bool oa_bus_request(oa_shard *shard, oa_recipient to, const char *subject, const ProtobufCMessage *message,
                    uint32_t timeout_ms) {
    if (oa_bus_wait(shard, to, timeout_ms) && !pack_and_publish(shard, to.ticket, subject, message)) {
        oa_bus_cancel(shard, to.ticket);
    }
    return *to.ticket != 0;
}

bool oa_bus_ask(oa_shard *shard, oa_recipient to, const char *world, oa_question question) {
    oa_cluster *cluster = oa_shard_cluster(shard);
    question.deadline_ns = shard->now_ns + ANSWER_MS * OA__NS_PER_MS;
    oa__span bytes = {(const uint8_t *)&question, sizeof question};
    oa_bus_cancel(shard, to.ticket);
    return (cluster->is_starting || cluster->is_in_touch) && oa_bus_wait(shard, to, ANSWER_MS) &&
           post(shard, &cluster->to_coordinator, to.ticket,
                (oa_letter){.kind = OA_LETTER_QUESTION, .subject = world, .bytes = bytes});
}

const oa_answer *oa_answer_of(const oa_letter *letter) {
    static const oa_answer none = {.why = "NATS did not answer in time"};
    return letter->kind == OA_LETTER_ANSWER || letter->kind == OA_LETTER_LOST ? (const oa_answer *)letter->bytes.bytes
                                                                              : &none;
}

void *oa_bus_unpack(oa_shard *shard, const ProtobufCMessageDescriptor *type, const oa_letter *letter) {
    oa_arena_reset(&shard->arena);
    return letter->kind == OA_LETTER_MESSAGE
               ? oa_arena_unpack(&shard->arena, type, letter->bytes.bytes, letter->bytes.size)
               : NULL;
}

void oa_bus_report(oa_shard *shard, oa_letter_kind kind, const char *world) {
    oa_mailbox_post(&oa_shard_cluster(shard)->to_coordinator,
                    &(oa_letter){.kind = kind, .subject = world, .is_vital = true});
}

static void deliver(oa_shard *shard, oa_recipient to, const oa_letter *letter) {
    if (to.deadline_ns != 0) {
        oa_bus_cancel(shard, to.ticket);
    }
    to.on_letter(to.context, letter);
}

// A callback may cancel any ticket, which moves the last into its place. A walk from the end still misses none.
static void expire(oa_bus *bus) {
    bus->deadline_ns = INT64_MAX;
    for (uint32_t i = bus->recipients.count; i > 0; i = OA__MIN(i - 1, bus->recipients.count)) {
        oa_recipient to = bus->recipients.items[i - 1];
        if (to.deadline_ns > bus->shard.now_ns) {
            bus->deadline_ns = OA__MIN(bus->deadline_ns, to.deadline_ns);
        } else if (to.deadline_ns != 0) {
            deliver(&bus->shard, to, &(oa_letter){.kind = OA_LETTER_TIMEOUT});
        }
    }
}

void oa_bus_service(oa_shard *shard, oa_on_letter *on_other) {
    oa_bus *bus = (oa_bus *)shard;
    bool has_overflowed;
    oa_letter *letter = oa_mailbox_take(&oa_shard_cluster(shard)->to_shards[shard->index], &has_overflowed);
    for (; letter != NULL; letter = oa_letter_discard(letter)) {
        uint32_t place = letter->ticket != 0 ? oa__map_get(&bus->index, letter->ticket) : OA__NONE;
        if (place != OA__NONE) {
            deliver(shard, bus->recipients.items[place], letter);
        } else if (letter->kind == OA_LETTER_BEGAN || letter->kind == OA_LETTER_LOST) {
            on_other(shard, letter);
        }
    }
    if (has_overflowed) {
        oa_shard_cluster(shard)->bus_gaps++;
    }
    if (bus->deadline_ns <= shard->now_ns) {
        expire(bus);
    }
}

void oa_bus_release(oa_bus *bus) {
    OA__RELEASE(bus->shard.allocator, bus->recipients);
    oa__map_release(&bus->index, bus->shard.allocator);
}
