// A shard's questions about who owns a world. The coordinator answers them from the leases, on a thread of its own.
//
// A world may be started only after an answer of OA_OWNER_HERE. Its lease is then kept from oa_room_start_world() to
// its end, when it is given up unless it has moved. If it turns out to be another node's, oa_placement_lose() is
// called.
#ifndef OA_CLUSTER_OWNERSHIP_H
#define OA_CLUSTER_OWNERSHIP_H

#include "cluster/bus.h"

typedef enum oa_question_kind {
    OA_ASK_LOCATE, // Changes nothing.
    OA_ASK_CLAIM,  // A world with no live owner goes to the least loaded node.
    OA_ASK_MOVE,   // The world goes to `to`, unless a live node other than `from` has it. Either node may ask.
} oa_question_kind;

typedef struct oa_question {
    oa_question_kind kind;
    uint64_t from, to;   // Nodes' ids.
    int64_t deadline_ns; // Asking fills it in.
} oa_question;

typedef enum oa_owner {
    OA_OWNER_UNKNOWN, // NATS is out of reach, or no node has room. A claim or a move may still have taken effect.
    OA_OWNER_NOBODY,  // Only when locating.
    OA_OWNER_HERE,
    OA_OWNER_ELSEWHERE,
} oa_owner;

#define OA_OUT_OF_TOUCH "this node is out of touch with NATS"

typedef struct oa_answer {
    oa_owner owner;
    const char *why;      // When it is unknown: a literal.
    oa_cluster_node node; // When it is elsewhere.
} oa_answer;

// Zero it, set the callback, and keep it in place until that has been called, as the bus's are, or it is cancelled.
typedef struct oa_query {
    oa_ticket ticket;
    void (*on_answer)(struct oa_query *query, const oa_answer *answer);
    void *context;
} oa_query;

enum { OA_QUERY_TIMEOUT_MS = 3000 };

// False, with no callback, if the node is out of touch with NATS or too many questions wait.
bool oa_query_ask(oa_bus *bus, oa_query *query, const char *world, oa_question question);

// Does nothing to one that is idle.
void oa_query_cancel(oa_query *query);

#endif
