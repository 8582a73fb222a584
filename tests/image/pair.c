#include "image/pair.h"

#include "maths/scalar.h"
#include "support/suite.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static int64_t clock_of(const pair *p, uint32_t node) {
    return p->now_ns + (node == OLD ? 7000 : 3) * OA__NS_PER_S;
}

static oad_cluster_node description_of(uint32_t node) {
    return (oad_cluster_node){
        .id = node + 1, .name = "node", .address = "node:1", .threads = 1, .worlds_max = 9, .is_settled = true};
}

static void open_node(pair *p, uint32_t node, oad_settings settings) {
    settings.log_level = OAD_LOG_OFF;
    settings.threads = 1;
    oad_directory_init(&p->nodes[node].directory, &settings);
    oad_cluster *cluster = oad_cluster_create(&p->nodes[node].directory, node + 1);
    cluster->is_bus_connected = cluster->is_in_touch = true;
    cluster->nodes[cluster->node_count++] = description_of(node);
    cluster->nodes[cluster->node_count++] = description_of(1 - node);
    p->nodes[node].shard = oad_shard_create(&p->nodes[node].directory, 0, node, NULL);
    oad_shard_service(p->nodes[node].shard, clock_of(p, node));
}

void pair_open(pair *p, uint32_t components, oad_settings settings) {
    memset(p, 0, sizeof *p);
    open_node(p, OLD, oad_settings_default());
    open_node(p, NEW, settings);
    oad_directory_place(&p->nodes[OLD].directory, "w", 0, false);
    oad_room *room = oad_room_create(p->nodes[OLD].shard, "w");
    REQUIRE(oad_room_start_world(room, 60) == NULL);
    for (uint64_t id = 1; id <= components; id++) {
        oa_command spawn = oa_command_for(OA_COMMAND_SPAWN, id);
        oa_world_apply(room->run.world, &spawn);
    }
    pair_step(p); // For the subscriptions.
}

void pair_close(pair *p) {
    for (uint32_t node = 0; node < NODES; node++) {
        oad_directory *directory = &p->nodes[node].directory;
        oad_shard_destroy(p->nodes[node].shard);
        REQUIRE(oad_cluster_of(directory)->handovers == 0);
        oad_cluster_destroy(oad_cluster_of(directory));
        oad_directory_release(directory);
        REQUIRE(directory->budget.used == 0);
    }
}

oad_room *pair_room(const pair *p, uint32_t node) {
    oad_room *room = oad_room_find(p->nodes[node].shard, "w");
    return room != NULL && room->run.world != NULL ? room : NULL;
}

static bool gets_through(pair *p) {
    p->message_count++;
    return p->message_count < p->lost_from || p->message_count > p->lost_through;
}

static void deliver(pair *p, uint32_t node, oad_letter letter) {
    if (gets_through(p)) {
        oad_mailbox_post(&oad_cluster_of(&p->nodes[node].directory)->to_shards[0], &letter);
    }
}

static void carry(pair *p, uint32_t from, const oad_letter *letter) {
    bool is_handover = strncmp(letter->subject, "handover.", strlen("handover.")) == 0;
    char reply[32] = "";
    oad_letter message = {
        .kind = OAD_LETTER_MESSAGE, .subject = letter->subject, .reply = reply, .bytes = letter->bytes};
    if (letter->kind == OAD_LETTER_SUBSCRIBE && is_handover) {
        p->nodes[from].subscription = letter->ticket;
    } else if (letter->kind == OAD_LETTER_PUBLISH && is_handover) {
        if (letter->ticket != 0) {
            snprintf(reply, sizeof reply, "%" PRIu64, letter->ticket);
        }
        message.ticket = p->nodes[1 - from].subscription;
        deliver(p, 1 - from, message);
    } else if (letter->kind == OAD_LETTER_PUBLISH && (message.ticket = strtoull(letter->subject, NULL, 10)) != 0) {
        deliver(p, 1 - from, message);
    }
}

static void answer(pair *p, uint32_t asker, const oad_letter *letter) {
    oad_question question;
    memcpy(&question, letter->bytes.bytes, sizeof question);
    if (question.kind == OAD_ASK_MOVE && question.from == p->lease + 1) {
        p->lease = (uint32_t)question.to - 1;
    }
    oad_answer said = {.owner = p->lease == asker ? OAD_OWNER_HERE : OAD_OWNER_ELSEWHERE,
                       .node = description_of(p->lease)};
    deliver(
        p, asker,
        (oad_letter){.kind = OAD_LETTER_ANSWER, .ticket = letter->ticket, .bytes = {(uint8_t *)&said, sizeof said}});
}

void pair_step(pair *p) {
    p->now_ns += 5 * OA__NS_PER_MS;
    for (uint32_t node = 0; node < NODES; node++) {
        oad_cluster *cluster = oad_cluster_of(&p->nodes[node].directory);
        cluster->renewed_ns = clock_of(p, node);
        oad_shard_service(p->nodes[node].shard, clock_of(p, node));
        for (oad_letter *each = oad_mailbox_take(&cluster->to_bus, NULL); each != NULL;
             each = oad_letter_discard(each)) {
            carry(p, node, each);
        }
        for (oad_letter *each = oad_mailbox_take(&cluster->to_coordinator, NULL); each != NULL;
             each = oad_letter_discard(each)) {
            if (each->kind == OAD_LETTER_QUESTION && gets_through(p)) {
                answer(p, node, each);
            }
        }
    }
}
