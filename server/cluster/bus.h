// A shard's way to other nodes and to the coordinator: publish, subscribe and ask. Nothing here blocks. Callbacks run
// on the shard's thread, from oad_shard_service() outside any tick, never from a call into the bus, and may do
// anything.
//
// A subject is words of ASCII letters, digits, `_` and `-` with dots between, shorter than OAD_SUBJECT_BYTES, and
// private to the cluster. What one shard publishes arrives in order, at most once, and at its own node too. Messages
// can be lost unannounced, so a stream needs sequence numbers. What arrives is untrusted input.
#ifndef OA_CLUSTER_BUS_H
#define OA_CLUSTER_BUS_H

#include "cluster/cluster.h"
#include "hosting/shard.h"

// Within the 1 MiB that a NATS server takes by default.
enum { OAD_BUS_MESSAGE_BYTES_MAX = 960 * 1024 };

// The number of a subscription, request or timer, or 0 while there is none. Keep it in place until it is 0 again. Using
// it for another cancels the one that it has.
typedef uint64_t oad_ticket;

// The letter lasts for the call.
typedef void oad_on_letter(void *context, const oad_letter *letter);

typedef struct oad_recipient {
    oad_ticket *ticket;
    oad_on_letter *on_letter;
    void *context;
    int64_t deadline_ns; // The bus fills it in. 0 for a subscription.
} oad_recipient;

typedef struct oad_bus {
    oad_shard shard; // First, so that a shard of a cluster is its bus.
    OA__ARRAY(oad_recipient) recipients;
    oa__map index; // From a ticket to its recipient's place.
    oad_ticket last_ticket;
    int64_t deadline_ns; // No recipient's is earlier.
} oad_bus;

static inline oad_cluster *oad_shard_cluster(const oad_shard *shard) {
    return oad_cluster_of(shard->directory);
}

// These copy what they send. False if it is too large, NATS is out of reach, or the queue is full.
bool oad_bus_publish(oad_shard *shard, const char *subject, oa__span bytes);
bool oad_bus_send(oad_shard *shard, const char *subject, const ProtobufCMessage *message);

// It outlasts lost connections, and takes effect before anything that this shard publishes later. False if there is no
// memory.
bool oad_bus_subscribe(oad_shard *shard, oad_recipient to, const char *subject);

// Each of the next three brings one letter, which may be an OAD_LETTER_TIMEOUT, unless it returns false.
bool oad_bus_wait(oad_shard *shard, oad_recipient to, uint32_t timeout_ms);
bool oad_bus_request(oad_shard *shard, oad_recipient to, const char *subject, const ProtobufCMessage *message,
                     uint32_t timeout_ms);
bool oad_bus_ask(oad_shard *shard, oad_recipient to, const char *world, oad_question question);

// No letter comes after this. `*ticket` may be 0.
void oad_bus_cancel(oad_shard *shard, oad_ticket *ticket);

// Of the letter that a question brings.
const oad_answer *oad_answer_of(const oad_letter *letter);

// NULL unless the letter holds such a message. It resets the shard's arena, and lasts until the next reset.
void *oad_bus_unpack(oad_shard *shard, const ProtobufCMessageDescriptor *type, const oad_letter *letter);

// Tells the coordinator that a world has begun or ended here.
void oad_bus_report(oad_shard *shard, oad_letter_kind kind, const char *world);

// Delivers what is due. Letters about a world, which have no ticket, go to `on_other`.
void oad_bus_service(oad_shard *shard, oad_on_letter *on_other);

// Every ticket must have been cancelled.
void oad_bus_release(oad_bus *bus);

#endif
