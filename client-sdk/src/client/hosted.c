// A client that runs its world itself. Its replica is fed the same bytes that a daemon would send, so a game behaves
// alike with and without one.
#include "client/client.h"
#include "maths/scalar.h"
#include "model/command.h"
#include "stream/motion.h"
#include "world/world.h"

typedef struct landed_command {
    oa_outcome outcome;
    oa_time_settings spawned_with;
    uint32_t words; // Its place in `words`, if the outcome has any.
} landed_command;

struct oa__hosted {
    oa_world *world;
    oa__hub *hub;
    oa__hub_news news;
    oa__viewer *viewer;
    oa__outbox outbox;
    bool is_running;
    OA__ARRAY(landed_command) landed;  // In this tick.
    OA__ARRAY(oa_profile_error) words; // Their fields and details, which a world keeps only until the next command.
};

static const oa_interest *interest_of(const oa_client *client) {
    return client->has_interest ? &client->interest : NULL;
}

oa_status oa_client_host(oa_client *client) {
    if (client->def.role != OA_ROLE_AUTHORITY || client->hosted != NULL || client->driver != NULL ||
        client->status.connections > 0) {
        return OA_ERR_ARGUMENT;
    }
    oa_world_def def = oa_world_def_default();
    def.allocator = client->def.allocator;
    def.tick_rate = client->def.tick_rate != 0 ? client->def.tick_rate : def.tick_rate;
    oa__hosted *hosted = client->hosted = oa__allocate_zeroed(&def.allocator, sizeof *hosted);
    bool is_whole = hosted != NULL && oa_world_create(&def, &hosted->world) == OA_OK;
    if (is_whole && client->replica != NULL) {
        hosted->news = (oa__hub_news){.epoch = client->instance | 1, .tick_rate = def.tick_rate};
        hosted->outbox.buffer.allocator = &client->def.allocator;
        hosted->hub = oa__hub_create(&hosted->world->scene, &hosted->news, (size_t)4 << 20);
        if (hosted->hub != NULL) {
            hosted->viewer =
                oa__hub_add(hosted->hub, &client->view, interest_of(client), &hosted->outbox, OA_SNAPSHOT_JOIN);
        }
        is_whole = hosted->viewer != NULL;
    }
    if (!is_whole) {
        oa__hosted_destroy(client);
        return OA_ERR_MEMORY;
    }
    client->status.epoch = client->instance | 1;
    client->status.tick_rate = def.tick_rate;
    client->status.sessions = 1;
    oa__client_set_state(client, OA_CLIENT_READY, "");
    return OA_OK;
}

void oa__hosted_destroy(oa_client *client) {
    oa__hosted *hosted = client->hosted;
    if (hosted == NULL) {
        return;
    }
    if (hosted->viewer != NULL) {
        oa__viewer_remove(hosted->viewer);
    }
    oa__hub_destroy(hosted->hub);
    oa_world_destroy(hosted->world);
    OA__RELEASE(&client->def.allocator, hosted->outbox.buffer);
    OA__RELEASE(&client->def.allocator, hosted->landed);
    OA__RELEASE(&client->def.allocator, hosted->words);
    oa__free(&client->def.allocator, hosted, sizeof *hosted);
    client->hosted = NULL;
}

int64_t oa__hosted_next_tick_ns(const oa_client *client) {
    const oa__hosted *hosted = client->hosted;
    return oa__anchor_at(hosted->news.anchor, oa_world_tick(hosted->world), oa_world_step_ns(hosted->world)).time_ns;
}

static oa_status apply_profile(void *context, const oa_profile_def *def) {
    oa__hosted *hosted = context;
    oa_command command = oa_command_for_world(OA_COMMAND_PROFILE);
    command.profile = def;
    hosted->landed.items[hosted->landed.count].outcome = oa_world_apply(hosted->world, &command);
    return OA_OK;
}

typedef struct skeleton_call {
    oa__hosted *hosted;
    oa_command command;
} skeleton_call;

static oa_status apply_skeleton(void *context, const oa_skeleton *skeleton) {
    skeleton_call *call = context;
    call->command.skeleton = skeleton;
    call->hosted->landed.items[call->hosted->landed.count].outcome =
        oa_world_apply(call->hosted->world, &call->command);
    return OA_OK;
}

static void apply(oa_client *client, const oa__stored *stored) {
    oa__hosted *hosted = client->hosted;
    const oa_allocator *allocator = &client->def.allocator;
    landed_command *landed = &hosted->landed.items[hosted->landed.count];
    oa_command command = oa__stored_command(stored);
    *landed = (landed_command){.outcome = oa__out_of_memory(), .words = OA__NONE};
    if (stored->timing.has_tick && stored->timing.tick > oa_world_tick(hosted->world)) {
        landed->outcome = oa__invalid("tick", "is more than 1 s ahead");
    } else if (command.kind == OA_COMMAND_SKELETON) {
        oa__with_skeleton(allocator, oa__stored_payload(stored), apply_skeleton, &(skeleton_call){hosted, command});
    } else if (command.kind != OA_COMMAND_PROFILE) {
        landed->outcome = oa_world_apply(hosted->world, &command);
        oa_world_time_settings(hosted->world, command.component, &landed->spawned_with);
    } else if (oa__with_profile(allocator, oa__stored_payload(stored), apply_profile, hosted) == OA_ERR_PROTOCOL) {
        landed->outcome = oa__invalid("profile", "has too many rules, regions or bones, or a name that is too long");
    }
    if (landed->outcome.field != NULL && OA__RESERVE(allocator, hosted->words, 1)) {
        oa_profile_error *words = &hosted->words.items[landed->words = hosted->words.count++];
        oa__copy_text(words->path, sizeof words->path, landed->outcome.field);
        oa__copy_text(words->cause, sizeof words->cause, landed->outcome.detail);
    }
    hosted->landed.count++;
}

// Returns whether one of the commands closes the world.
static bool land_batches(oa_client *client) {
    oa__hosted *hosted = client->hosted;
    oa__queue *queue = &client->queue;
    uint64_t tick = oa_world_tick(hosted->world);
    bool closes = false;
    hosted->landed.count = hosted->words.count = 0;
    while (queue->unsent < queue->records.count &&
           OA__RESERVE(&client->def.allocator, hosted->landed, queue->count - hosted->landed.count)) {
        oa__timing timing = oa__stored_at(&queue->records, queue->unsent)->timing;
        if (timing.has_tick && timing.tick > tick && timing.tick <= tick + client->status.tick_rate) {
            break;
        }
        size_t end = oa__queue_batch_end(queue, queue->unsent);
        const oa__stored *stored;
        OA__EACH_STORED(&queue->records, queue->unsent, end, stored) {
            apply(client, stored);
            closes |= stored->command.kind == OA_COMMAND_CLOSE;
        }
        queue->unsent = end;
        hosted->news.game_time = timing.has_game_time ? timing.game_time : hosted->news.game_time;
        hosted->news.has_game_time |= timing.has_game_time;
    }
    return closes;
}

static void answer_batches(oa_client *client) {
    const oa__hosted *hosted = client->hosted;
    size_t count;
    const oa_outcome *of_signals = oa_world_outcomes(hosted->world, &count);
    for (uint32_t i = 0; i < hosted->landed.count && client->status.state != OA_CLIENT_CLOSED; i++) {
        const landed_command *landed = &hosted->landed.items[i];
        oa_outcome outcome = landed->outcome.result == OA_RESULT_PENDING ? *of_signals++ : landed->outcome;
        if (landed->words != OA__NONE) {
            outcome.field = hosted->words.items[landed->words].path;
            outcome.detail = hosted->words.items[landed->words].cause;
        }
        oa__queue_answer(client, oa_world_tick(hosted->world) - 1, &outcome, &landed->spawned_with);
    }
    oa__queue_pin(client);
}

static void feed_replica(oa_client *client) {
    oa__hosted *hosted = client->hosted;
    oa__write_heartbeat(&hosted->outbox, hosted->viewer);
    oa__span bytes = oa__outbox_pending(&hosted->outbox);
    if (hosted->outbox.buffer.has_failed ||
        oa_replica_feed(client->replica, bytes.bytes, bytes.size, client->now_ns) != OA_OK ||
        oa_replica_take_resync_request(client->replica)) {
        oa__viewer_resync(hosted->viewer, OA_SNAPSHOT_REQUEST);
    }
    oa__outbox_clear(&hosted->outbox);
    client->is_interest_new = client->is_interest_new && !oa__viewer_set_interest(hosted->viewer, interest_of(client));
}

void oa__hosted_update(oa_client *client) {
    oa__hosted *hosted = client->hosted;
    if (!hosted->is_running) {
        hosted->news.anchor.time_ns = client->now_ns;
        hosted->is_running = true;
    }
    oa__drop_stall(&hosted->news, oa_world_tick(hosted->world), oa_world_step_ns(hosted->world), client->now_ns);
    while (oa__hosted_next_tick_ns(client) <= client->now_ns && client->status.state != OA_CLIENT_CLOSED) {
        bool closes = land_batches(client);
        oa_world_step(hosted->world);
        answer_batches(client);
        if (hosted->viewer != NULL) {
            feed_replica(client);
        }
        if (closes) {
            client->status.refusal = OA_REFUSAL_WORLD_CLOSED;
            oa__client_end(client, "the world has been closed");
        }
    }
    client->clock = (oa__server_clock){
        .has_anchor = true, .anchor_tick = oa_world_tick(hosted->world), .anchor_ns = oa__hosted_next_tick_ns(client)};
    if (client->status.state == OA_CLIENT_CLOSING && client->queue.count == 0) {
        oa__client_end(client, "");
    }
}
