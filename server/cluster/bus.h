// A shard's way to other nodes and to the coordinator: publish, subscribe and ask. Nothing here blocks. Callbacks run
// on the shard's thread, from oa_shard_service() outside any tick, never from a call into the bus, and may do anything.
//
// A subject is words of ASCII letters, digits, `_` and `-` with dots between, shorter than OA_SUBJECT_BYTES, and
// private to the cluster. What one shard publishes arrives in order, at most once, and at its own node too. Messages
// can be lost unannounced, so a stream needs sequence numbers. What arrives is untrusted input.
#ifndef OA_CLUSTER_BUS_H
#define OA_CLUSTER_BUS_H

#include "cluster/cluster.h"
#include "hosting/shard.h"

// Within the 1 MiB that a NATS server takes by default.
enum { OA_BUS_MESSAGE_BYTES_MAX = 960 * 1024 };

// The number of a subscription, request or timer, or 0 while there is none. Keep it in place until it is 0 again. Using
// it for another cancels the one that it has.
typedef uint64_t oa_ticket;

// The letter lasts for the call.
typedef void oa_on_letter(void *context, const oa_letter *letter);

typedef struct oa_recipient {
    oa_ticket *ticket;
    oa_on_letter *on_letter;
    void *context;
    int64_t deadline_ns; // The bus fills it in. 0 for a subscription.
} oa_recipient;

typedef struct oa_bus {
    oa_shard shard; // First, so that a shard of a cluster is its bus.
    OA__ARRAY(oa_recipient) recipients;
    oa__map index; // From a ticket to its recipient's place.
    oa_ticket last_ticket;
    int64_t deadline_ns; // No recipient's is earlier.
} oa_bus;

static inline oa_cluster *oa_shard_cluster(const oa_shard *shard) {
    return oa_cluster_of(shard->directory);
}

// These copy what they send. False if it is too large, NATS is out of reach, or the queue is full.
bool oa_bus_publish(oa_shard *shard, const char *subject, oa__span bytes);
bool oa_bus_send(oa_shard *shard, const char *subject, const ProtobufCMessage *message);

// It outlasts lost connections, and takes effect before anything that this shard publishes later. False if there is no
// memory.
bool oa_bus_subscribe(oa_shard *shard, oa_recipient to, const char *subject);

// Each of the next three brings one letter, which may be an OA_LETTER_TIMEOUT, unless it returns false.
bool oa_bus_wait(oa_shard *shard, oa_recipient to, uint32_t timeout_ms);
bool oa_bus_request(oa_shard *shard, oa_recipient to, const char *subject, const ProtobufCMessage *message,
                    uint32_t timeout_ms);
bool oa_bus_ask(oa_shard *shard, oa_recipient to, const char *world, oa_question question);

// No letter comes after this. `*ticket` may be 0.
void oa_bus_cancel(oa_shard *shard, oa_ticket *ticket);

// Of the letter that a question brings.
const oa_answer *oa_answer_of(const oa_letter *letter);

// NULL unless the letter holds such a message. It resets the shard's arena, and lasts until the next reset.
void *oa_bus_unpack(oa_shard *shard, const ProtobufCMessageDescriptor *type, const oa_letter *letter);

// Tells the coordinator that a world has begun or ended here.
void oa_bus_report(oa_shard *shard, oa_letter_kind kind, const char *world);

// Delivers what is due. Letters about a world, which have no ticket, go to `on_other`.
void oa_bus_service(oa_shard *shard, oa_on_letter *on_other);

// Every ticket must have been cancelled.
void oa_bus_release(oa_bus *bus);

#endif
