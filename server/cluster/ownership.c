#include "cluster/ownership.h"

#include "hosting/room.h"

static void on_letter(oa_ticket *ticket, const oa_letter *letter) {
    oa_query *query = (oa_query *)ticket;
    oa_answer answer = {.why = "NATS did not answer in time"};
    if (letter != NULL && letter->kind == OA_LETTER_ANSWER) {
        memcpy(&answer, letter->bytes.bytes, sizeof answer);
    }
    query->on_answer(query, &answer);
}

bool oa_query_ask(oa_bus *bus, oa_query *query, const char *world, oa_question question) {
    const oa_shard *shard = oa_bus_shard(bus);
    oa_cluster *cluster = shard->directory->cluster;
    oa_ticket *ticket = &query->ticket;
    ticket->on_letter = on_letter;
    if (!(cluster->is_starting || cluster->is_in_touch) || !oa_ticket_open(bus, ticket, OA_QUERY_TIMEOUT_MS)) {
        return false;
    }
    question.deadline_ns = ticket->deadline_ns;
    oa_letter letter = {.kind = OA_LETTER_QUESTION,
                        .shard = shard->index,
                        .ticket = ticket->number,
                        .subject = world,
                        .bytes = {(const uint8_t *)&question, sizeof question}};
    if (!oa_mailbox_post(&cluster->to_coordinator, &letter)) {
        oa_ticket_close(ticket);
    }
    return ticket->bus != NULL;
}

void oa_query_cancel(oa_query *query) {
    oa_ticket_close(&query->ticket);
}
