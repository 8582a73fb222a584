#include "cluster/world_list.h"

#include "base/name.h"
#include "hosting/room.h"
#include "maths/scalar.h"
#include "overanim/v1/cluster.pb-c.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    PAGE_WORLDS = 4096, // Of at most 230 bytes each, so that a page fits in a message.
    ANSWER_MS = 1000,
    INTERVAL_MS = 50, // Between one shard's lists, however many ask for them.
};

// One other node's part of a list.
typedef struct node_request {
    oa_bus_request request; // First, so that a request is its node_request.
    oa_cluster_node node;
    uint32_t place; // In the list's nodes, once it has answered.
    char after[OA_NAME_MAX + 1];
} node_request;

struct oa_world_lister {
    oa_ticket timer; // First, so that it is its lister. It is open while a list is due.
    oa_shard *shard;
    oa_subscription requests;
    LIST_HEAD(, oa_world_list_wait) present, next; // Those who wait for the list that is under way, and for another.
    int64_t began_ns;
    oa_world_list list;
    bool has_failed;
    OA__ARRAY(node_request) node_requests;
    uint32_t open_requests;
};

static int compare_names(const void *a, const void *b) {
    return strcmp(((const oa_listing *)a)->name, ((const oa_listing *)b)->name);
}

static void sort(oa_world_list *list) {
    if (list->worlds.count > 1) {
        qsort(list->worlds.items, list->worlds.count, sizeof *list->worlds.items, compare_names);
    }
}

// Fills an empty list with this daemon's worlds whose names come after `after`. False if there is no memory.
static bool list_own(const oa_shard *shard, oa_world_list *list, const char *after) {
    // One call must take them all, or a world that ended meanwhile would make it miss another.
    while (list->worlds.count == list->worlds.capacity) {
        if (!OA__RESERVE(shard->allocator, list->worlds, list->worlds.count + 1)) {
            return false;
        }
        list->worlds.count =
            (uint32_t)oa_directory_list(shard->directory, 0, list->worlds.items, list->worlds.capacity);
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < list->worlds.count; i++) {
        if (list->worlds.items[i].epoch != 0 && strcmp(list->worlds.items[i].name, after) > 0) {
            list->worlds.items[kept++] = list->worlds.items[i];
        }
    }
    list->worlds.count = kept;
    sort(list);
    return true;
}

static void release(const oa_shard *shard, oa_world_list *list) {
    OA__RELEASE(shard->allocator, list->worlds);
    OA__RELEASE(shard->allocator, list->nodes);
}

static const char *subject_of(char subject[OA_SUBJECT_BYTES], uint64_t node) {
    snprintf(subject, OA_SUBJECT_BYTES, "census.%016" PRIx64, node);
    return subject;
}

static Overanim__V1__CensusWorld describe(oa_listing *listing) {
    Overanim__V1__CensusWorld world = OVERANIM__V1__CENSUS_WORLD__INIT;
    world.name = listing->name;
    OA_FILL(world, epoch, listing->epoch);
    OA_FILL(world, tick, listing->tick);
    OA_FILL(world, tick_rate, listing->tick_rate);
    OA_FILL(world, components, listing->components);
    OA_FILL(world, responses, listing->responses);
    OA_FILL(world, authorities, listing->authorities);
    OA_FILL(world, viewers, listing->viewers);
    OA_FILL(world, dropped_ns, listing->dropped_ns);
    OA_FILL(world, load, listing->load);
    OA_FILL(world, time_scale, listing->time_scale);
    OA_FILL(world, paused, listing->is_paused);
    return world;
}

static void send_page(oa_shard *shard, const oa_world_list *own, const char *subject) {
    Overanim__V1__CensusPage page = OVERANIM__V1__CENSUS_PAGE__INIT;
    OA_FILL(page, partial, own->worlds.count > PAGE_WORLDS);
    page.n_worlds = OA__MIN(own->worlds.count, PAGE_WORLDS);
    page.worlds = oa_arena_allocate(&shard->arena, (page.n_worlds + 1) * sizeof(void *));
    Overanim__V1__CensusWorld *worlds = oa_arena_allocate(&shard->arena, (page.n_worlds + 1) * sizeof *worlds);
    if (page.worlds == NULL || worlds == NULL) {
        return;
    }
    for (size_t i = 0; i < page.n_worlds; i++) {
        worlds[i] = describe(&own->worlds.items[i]);
        page.worlds[i] = &worlds[i];
    }
    uint8_t *bytes = oa_arena_allocate(&shard->arena, overanim__v1__census_page__get_packed_size(&page));
    if (bytes != NULL) {
        oa_bus_publish(shard->bus, subject, (oa__span){bytes, overanim__v1__census_page__pack(&page, bytes)});
    }
}

static void on_request(oa_subscription *subscription, const oa_bus_message *message) {
    oa_shard *shard = subscription->context;
    oa_arena_reset(&shard->arena);
    const Overanim__V1__CensusRequest *request = oa_arena_unpack(
        &shard->arena, &overanim__v1__census_request__descriptor, message->bytes.bytes, message->bytes.size);
    oa_world_list own = {0};
    if (request != NULL && list_own(shard, &own, request->after != NULL ? request->after : "")) {
        send_page(shard, &own, message->reply);
    }
    release(shard, &own);
}

static void schedule(oa_world_lister *lister);

static void finish(oa_world_lister *lister) {
    sort(&lister->list);
    while (!LIST_EMPTY(&lister->present)) {
        oa_world_list_wait *wait = LIST_FIRST(&lister->present);
        oa_world_list_cancel(wait);
        wait->on_list(wait, lister->has_failed ? NULL : &lister->list);
    }
    release(lister->shard, &lister->list);
    OA__RELEASE(lister->shard->allocator, lister->node_requests);
    schedule(lister);
}

static void ask(oa_world_lister *lister, node_request *from) {
    Overanim__V1__CensusRequest request = OVERANIM__V1__CENSUS_REQUEST__INIT;
    request.after = from->after;
    uint8_t bytes[sizeof from->after + OA__VARINT_BYTES_MAX];
    char subject[OA_SUBJECT_BYTES];
    lister->open_requests +=
        oa_bus_ask(lister->shard->bus, &from->request, subject_of(subject, from->node.id),
                   (oa__span){bytes, overanim__v1__census_request__pack(&request, bytes)}, ANSWER_MS);
}

// False if it is unsound, or out of order.
static bool take_world(oa_world_lister *lister, node_request *from, const Overanim__V1__CensusWorld *world) {
    const char *name = oa_arena_text(world->name);
    if (oa__name_is_none(name) || oa__name_fault(name) != NULL || strcmp(name, from->after) <= 0) {
        return false;
    }
    oa_listing listing = {.node = from->place,
                          .epoch = world->epoch,
                          .tick = world->tick,
                          .dropped_ns = OA__MAX(world->dropped_ns, 0),
                          .load = world->load >= 0 && world->load < 1e6f ? world->load : 0,
                          .time_scale = isfinite(world->time_scale) ? world->time_scale : 1,
                          .is_paused = world->paused,
                          .tick_rate = world->tick_rate,
                          .components = world->components,
                          .responses = world->responses,
                          .authorities = world->authorities,
                          .viewers = world->viewers};
    snprintf(listing.name, sizeof listing.name, "%s", name);
    memcpy(from->after, listing.name, sizeof from->after);
    lister->list.nodes.items[from->place].worlds++;
    lister->has_failed |= !OA__PUSH(lister->shard->allocator, lister->list.worlds, listing);
    return !lister->has_failed;
}

static void take_page(oa_world_lister *lister, node_request *from, const Overanim__V1__CensusPage *page) {
    if (from->place == 0) { // There is room for every node.
        from->place = lister->list.nodes.count++;
        lister->list.nodes.items[from->place] = from->node;
        lister->list.nodes.items[from->place].worlds = 0;
    }
    bool is_sound = page->n_worlds > 0;
    for (size_t i = 0; is_sound && i < page->n_worlds; i++) {
        is_sound = take_world(lister, from, page->worlds[i]);
    }
    if (is_sound && page->partial) {
        ask(lister, from);
    }
}

static void on_page(oa_bus_request *request, oa_bus_outcome outcome, oa__span bytes) {
    oa_world_lister *lister = request->context;
    oa_arena *arena = &lister->shard->arena;
    oa_arena_reset(arena);
    const Overanim__V1__CensusPage *page =
        outcome == OA_BUS_REPLIED
            ? oa_arena_unpack(arena, &overanim__v1__census_page__descriptor, bytes.bytes, bytes.size)
            : NULL;
    if (page != NULL) {
        take_page(lister, (node_request *)request, page);
    }
    if (--lister->open_requests == 0) {
        finish(lister);
    }
}

// False if there is no memory.
static bool plan_requests(oa_world_lister *lister) {
    const oa_shard *shard = lister->shard;
    oa_world_list *list = &lister->list;
    node_request next = {.request = {.on_reply = on_page, .context = lister}};
    for (uint32_t i = 1; oa_cluster_node_at(shard->directory->cluster, i, &next.node); i++) {
        if (!OA__PUSH(shard->allocator, lister->node_requests, next)) {
            return false;
        }
    }
    if (!list_own(shard, list, "") || !OA__RESERVE(shard->allocator, list->nodes, lister->node_requests.count + 1)) {
        return false;
    }
    list->nodes.count = oa_cluster_node_at(shard->directory->cluster, 0, list->nodes.items);
    list->nodes.items[0].worlds = list->worlds.count;
    return true;
}

static void on_timer(oa_ticket *timer, const oa_letter *letter) {
    (void)letter;
    oa_world_lister *lister = (oa_world_lister *)timer;
    OA_EACH(oa_world_list_wait, wait, &lister->next, links) {
        LIST_REMOVE(wait, links);
        LIST_INSERT_HEAD(&lister->present, wait, links);
    }
    lister->began_ns = lister->shard->now_ns;
    lister->has_failed = !plan_requests(lister);
    for (uint32_t i = 0; !lister->has_failed && i < lister->node_requests.count; i++) {
        ask(lister, &lister->node_requests.items[i]);
    }
    if (lister->open_requests == 0) {
        finish(lister);
    }
}

// If there is no memory for the timer, the next to ask tries again.
static void schedule(oa_world_lister *lister) {
    int64_t wait_ms = INTERVAL_MS - (lister->shard->now_ns - lister->began_ns) / OA__NS_PER_MS;
    if (!LIST_EMPTY(&lister->next) && lister->open_requests == 0 && lister->timer.bus == NULL) {
        oa_ticket_open(lister->shard->bus, &lister->timer, (uint32_t)OA__MAX(wait_ms, 1));
    }
}

void oa_world_list_begin(oa_shard *shard, oa_world_list_wait *wait) {
    if (shard->lister != NULL) {
        wait->is_waiting = true;
        LIST_INSERT_HEAD(&shard->lister->next, wait, links);
        schedule(shard->lister);
        return;
    }
    oa_world_list own = {0};
    wait->on_list(wait, list_own(shard, &own, "") ? &own : NULL);
    release(shard, &own);
}

void oa_world_list_cancel(oa_world_list_wait *wait) {
    if (wait->is_waiting) {
        LIST_REMOVE(wait, links);
    }
    wait->is_waiting = false;
}

oa_world_lister *oa_world_lister_create(oa_shard *shard) {
    oa_world_lister *lister = oa__allocate_zeroed(shard->allocator, sizeof *lister);
    if (lister == NULL) {
        return NULL;
    }
    *lister = (oa_world_lister){
        .timer.on_letter = on_timer, .shard = shard, .requests = {.on_message = on_request, .context = shard}};
    char subject[OA_SUBJECT_BYTES];
    if (shard->index == 0 &&
        !oa_bus_subscribe(shard->bus, &lister->requests, subject_of(subject, shard->directory->cluster->id))) {
        oa_world_lister_destroy(lister);
        return NULL;
    }
    return lister;
}

void oa_world_lister_destroy(oa_world_lister *lister) {
    if (lister == NULL) {
        return;
    }
    while (!LIST_EMPTY(&lister->present) || !LIST_EMPTY(&lister->next)) {
        oa_world_list_cancel(LIST_EMPTY(&lister->present) ? LIST_FIRST(&lister->next) : LIST_FIRST(&lister->present));
    }
    for (uint32_t i = 0; i < lister->node_requests.count; i++) {
        oa_bus_cancel(&lister->node_requests.items[i].request);
    }
    oa_bus_unsubscribe(&lister->requests);
    oa_ticket_close(&lister->timer);
    release(lister->shard, &lister->list);
    OA__RELEASE(lister->shard->allocator, lister->node_requests);
    oa__free(lister->shard->allocator, lister, sizeof *lister);
}
