#include "cluster/census.h"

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
    INTERVAL_MS = 50, // Between one shard's censuses, however many ask for them.
};

// One other node's part of a census.
typedef struct visit {
    oa_bus_request request; // First, so that a request is its visit.
    oa_cluster_node node;
    uint32_t place; // In the census's nodes, once it has answered.
    char after[OA_NAME_MAX + 1];
} visit;

struct oa_census_desk {
    oa_ticket timer; // First, so that it is its desk. It is open while a census is due.
    oa_shard *shard;
    oa_subscription requests;
    LIST_HEAD(, oa_census_wait) present, next; // Those who wait for the census that is under way, and for another.
    int64_t began_ns;
    oa_census census;
    bool has_failed;
    OA__ARRAY(visit) visits;
    uint32_t open_visits;
};

static int compare_names(const void *a, const void *b) {
    return strcmp(((const oa_listing *)a)->name, ((const oa_listing *)b)->name);
}

static void sort(oa_census *census) {
    if (census->worlds.count > 1) {
        qsort(census->worlds.items, census->worlds.count, sizeof *census->worlds.items, compare_names);
    }
}

// Fills an empty census with this daemon's worlds whose names come after `after`. False if there is no memory.
static bool list_own(const oa_shard *shard, oa_census *census, const char *after) {
    // One call must take them all, or a world that ended meanwhile would make it miss another.
    while (census->worlds.count == census->worlds.capacity) {
        if (!OA__RESERVE(shard->allocator, census->worlds, census->worlds.count + 1)) {
            return false;
        }
        census->worlds.count =
            (uint32_t)oa_directory_list(shard->directory, 0, census->worlds.items, census->worlds.capacity);
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < census->worlds.count; i++) {
        if (census->worlds.items[i].epoch != 0 && strcmp(census->worlds.items[i].name, after) > 0) {
            census->worlds.items[kept++] = census->worlds.items[i];
        }
    }
    census->worlds.count = kept;
    sort(census);
    return true;
}

static void release(const oa_shard *shard, oa_census *census) {
    OA__RELEASE(shard->allocator, census->worlds);
    OA__RELEASE(shard->allocator, census->nodes);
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

static void send_page(oa_shard *shard, const oa_census *own, const char *subject) {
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
    oa_census own = {0};
    if (request != NULL && list_own(shard, &own, request->after != NULL ? request->after : "")) {
        send_page(shard, &own, message->reply);
    }
    release(shard, &own);
}

static void schedule(oa_census_desk *desk);

static void finish(oa_census_desk *desk) {
    sort(&desk->census);
    while (!LIST_EMPTY(&desk->present)) {
        oa_census_wait *wait = LIST_FIRST(&desk->present);
        oa_census_cancel(wait);
        wait->on_census(wait, desk->has_failed ? NULL : &desk->census);
    }
    release(desk->shard, &desk->census);
    OA__RELEASE(desk->shard->allocator, desk->visits);
    schedule(desk);
}

static void ask(oa_census_desk *desk, visit *v) {
    Overanim__V1__CensusRequest request = OVERANIM__V1__CENSUS_REQUEST__INIT;
    request.after = v->after;
    uint8_t bytes[sizeof v->after + OA__VARINT_BYTES_MAX];
    char subject[OA_SUBJECT_BYTES];
    desk->open_visits += oa_bus_ask(desk->shard->bus, &v->request, subject_of(subject, v->node.id),
                                    (oa__span){bytes, overanim__v1__census_request__pack(&request, bytes)}, ANSWER_MS);
}

// False if it is unsound, or out of order.
static bool take_world(oa_census_desk *desk, visit *v, const Overanim__V1__CensusWorld *world) {
    const char *name = oa_arena_text(world->name);
    if (oa__name_is_none(name) || oa__name_fault(name) != NULL || strcmp(name, v->after) <= 0) {
        return false;
    }
    oa_listing listing = {.node = v->place,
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
    memcpy(v->after, listing.name, sizeof v->after);
    desk->census.nodes.items[v->place].worlds++;
    desk->has_failed |= !OA__PUSH(desk->shard->allocator, desk->census.worlds, listing);
    return !desk->has_failed;
}

static void take_page(oa_census_desk *desk, visit *v, const Overanim__V1__CensusPage *page) {
    if (v->place == 0) { // There is room for every node.
        v->place = desk->census.nodes.count++;
        desk->census.nodes.items[v->place] = v->node;
        desk->census.nodes.items[v->place].worlds = 0;
    }
    bool is_sound = page->n_worlds > 0;
    for (size_t i = 0; is_sound && i < page->n_worlds; i++) {
        is_sound = take_world(desk, v, page->worlds[i]);
    }
    if (is_sound && page->partial) {
        ask(desk, v);
    }
}

static void on_page(oa_bus_request *request, oa_bus_outcome outcome, oa__span bytes) {
    oa_census_desk *desk = request->context;
    oa_arena *arena = &desk->shard->arena;
    oa_arena_reset(arena);
    const Overanim__V1__CensusPage *page =
        outcome == OA_BUS_REPLIED
            ? oa_arena_unpack(arena, &overanim__v1__census_page__descriptor, bytes.bytes, bytes.size)
            : NULL;
    if (page != NULL) {
        take_page(desk, (visit *)request, page);
    }
    if (--desk->open_visits == 0) {
        finish(desk);
    }
}

// False if there is no memory.
static bool plan_visits(oa_census_desk *desk) {
    const oa_shard *shard = desk->shard;
    oa_census *census = &desk->census;
    visit next = {.request = {.on_reply = on_page, .context = desk}};
    for (uint32_t i = 1; oa_cluster_node_at(shard->directory->cluster, i, &next.node); i++) {
        if (!OA__PUSH(shard->allocator, desk->visits, next)) {
            return false;
        }
    }
    if (!list_own(shard, census, "") || !OA__RESERVE(shard->allocator, census->nodes, desk->visits.count + 1)) {
        return false;
    }
    census->nodes.count = oa_cluster_node_at(shard->directory->cluster, 0, census->nodes.items);
    census->nodes.items[0].worlds = census->worlds.count;
    return true;
}

static void on_timer(oa_ticket *timer, const oa_letter *letter) {
    (void)letter;
    oa_census_desk *desk = (oa_census_desk *)timer;
    OA_EACH(oa_census_wait, wait, &desk->next, links) {
        LIST_REMOVE(wait, links);
        LIST_INSERT_HEAD(&desk->present, wait, links);
    }
    desk->began_ns = desk->shard->now_ns;
    desk->has_failed = !plan_visits(desk);
    for (uint32_t i = 0; !desk->has_failed && i < desk->visits.count; i++) {
        ask(desk, &desk->visits.items[i]);
    }
    if (desk->open_visits == 0) {
        finish(desk);
    }
}

// If there is no memory for the timer, the next to ask tries again.
static void schedule(oa_census_desk *desk) {
    int64_t wait_ms = INTERVAL_MS - (desk->shard->now_ns - desk->began_ns) / OA__NS_PER_MS;
    if (!LIST_EMPTY(&desk->next) && desk->open_visits == 0 && desk->timer.bus == NULL) {
        oa_ticket_open(desk->shard->bus, &desk->timer, (uint32_t)OA__MAX(wait_ms, 1));
    }
}

void oa_census_begin(oa_shard *shard, oa_census_wait *wait) {
    if (shard->census_desk != NULL) {
        wait->is_waiting = true;
        LIST_INSERT_HEAD(&shard->census_desk->next, wait, links);
        schedule(shard->census_desk);
        return;
    }
    oa_census own = {0};
    wait->on_census(wait, list_own(shard, &own, "") ? &own : NULL);
    release(shard, &own);
}

void oa_census_cancel(oa_census_wait *wait) {
    if (wait->is_waiting) {
        LIST_REMOVE(wait, links);
    }
    wait->is_waiting = false;
}

oa_census_desk *oa_census_desk_create(oa_shard *shard) {
    oa_census_desk *desk = oa__allocate_zeroed(shard->allocator, sizeof *desk);
    if (desk == NULL) {
        return NULL;
    }
    *desk = (oa_census_desk){
        .timer.on_letter = on_timer, .shard = shard, .requests = {.on_message = on_request, .context = shard}};
    char subject[OA_SUBJECT_BYTES];
    if (shard->index == 0 &&
        !oa_bus_subscribe(shard->bus, &desk->requests, subject_of(subject, shard->directory->cluster->id))) {
        oa_census_desk_destroy(desk);
        return NULL;
    }
    return desk;
}

void oa_census_desk_destroy(oa_census_desk *desk) {
    if (desk == NULL) {
        return;
    }
    while (!LIST_EMPTY(&desk->present) || !LIST_EMPTY(&desk->next)) {
        oa_census_cancel(LIST_EMPTY(&desk->present) ? LIST_FIRST(&desk->next) : LIST_FIRST(&desk->present));
    }
    for (uint32_t i = 0; i < desk->visits.count; i++) {
        oa_bus_cancel(&desk->visits.items[i].request);
    }
    oa_bus_unsubscribe(&desk->requests);
    oa_ticket_close(&desk->timer);
    release(desk->shard, &desk->census);
    OA__RELEASE(desk->shard->allocator, desk->visits);
    oa__free(desk->shard->allocator, desk, sizeof *desk);
}
