#include "base/memory.h"
#include "cli/network.h"
#include "cli/verbs.h"
#include "common/json.h"
#include "common/words.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { TEXT_BYTES = 512 };

static const oa_allocator heap = {0};

typedef struct world {
    oa_world_info info; // Without its strings.
    char name[OA_NAME_MAX + 1], node[OA_NAME_MAX + 1];
} world;

typedef struct node {
    oa_node_info info; // Likewise.
    char name[OA_NAME_MAX + 1], address[TEXT_BYTES], http_url[TEXT_BYTES];
} node;

typedef struct listing {
    OA__ARRAY(world) worlds;
    OA__ARRAY(node) nodes;
    bool is_whole, is_out_of_memory;
} listing;

static void on_world(void *context, const oa_world_info *info) {
    listing *list = context;
    if (info == NULL) {
        list->is_whole = true;
        return;
    }
    world entry = {.info = *info};
    entry.info.name = entry.info.node = NULL;
    snprintf(entry.node, sizeof entry.node, "%s", info->node);
    snprintf(entry.name, sizeof entry.name, "%s", info->name);
    list->is_out_of_memory |= !OA__PUSH(&heap, list->worlds, entry);
}

static void on_node(void *context, const oa_node_info *info) {
    listing *list = context;
    node entry = {.info = *info};
    entry.info.name = entry.info.address = entry.info.http_url = NULL;
    snprintf(entry.name, sizeof entry.name, "%s", info->name);
    snprintf(entry.address, sizeof entry.address, "%s", info->address);
    snprintf(entry.http_url, sizeof entry.http_url, "%s", info->http_url);
    list->is_out_of_memory |= !OA__PUSH(&heap, list->nodes, entry);
}

static int compare_nodes(const void *a, const void *b) {
    return strcmp(((const node *)a)->name, ((const node *)b)->name);
}

static int compare_worlds(const void *a, const void *b) {
    return strcmp(((const world *)a)->name, ((const world *)b)->name);
}

static void print_world_json(const world *entry) {
    const oa_world_info *info = &entry->info;
    oa_json *json = OA_JSON_LINE(stdout);
    oa_json_string(json, "name", entry->name);
    oa_json_epoch(json, "epoch", info->epoch);
    oa_json_whole(json, "tick", info->tick);
    oa_json_whole(json, "tick_rate", info->tick_rate);
    oa_json_whole(json, "components", info->components);
    oa_json_whole(json, "responses", info->responses);
    oa_json_whole(json, "authorities", info->authorities);
    oa_json_whole(json, "viewers", info->viewers);
    oa_json_float(json, "dropped_seconds", (float)((double)info->dropped_ns / 1e9));
    oa_json_float(json, "time_scale", info->time_scale);
    oa_json_flag(json, "paused", info->is_paused);
    if (entry->node[0] != '\0') {
        oa_json_string(json, "node", entry->node);
    }
    oa_json_end_line(json);
}

static void print_node_json(const node *entry) {
    oa_json *json = OA_JSON_LINE(stdout);
    oa_json_string(json, "name", entry->name);
    oa_json_string(json, "address", entry->address);
    oa_json_string(json, "http_url", entry->http_url);
    oa_json_whole(json, "worlds", entry->info.worlds);
    oa_json_whole(json, "connections", entry->info.connections);
    oa_json_float(json, "load", entry->info.load);
    oa_json_flag(json, "draining", entry->info.is_draining);
    oa_json_flag(json, "local", entry->info.is_local);
    oa_json_end_line(json);
}

static void print_cell(const char *text, int width, const char *after) {
    char printable[4 * TEXT_BYTES];
    printf("%-*s%s", width, oa_printable(printable, sizeof printable, text), after);
}

static int node_width(const listing *list) {
    size_t width = strlen("NODE");
    for (uint32_t i = 0; i < list->nodes.count; i++) {
        width = OA__MAX(width, strlen(list->nodes.items[i].name));
    }
    return (int)width;
}

static void print_nodes(const listing *list) {
    int width = node_width(list);
    size_t address_width = strlen("ADDRESS");
    for (uint32_t i = 0; i < list->nodes.count; i++) {
        address_width = OA__MAX(address_width, strlen(list->nodes.items[i].address));
    }
    printf("%-*s  STATE     WORLDS  CONNECTIONS    LOAD  %-*s  INSPECTOR\n", width, "NODE", (int)address_width,
           "ADDRESS");
    for (uint32_t i = 0; i < list->nodes.count; i++) {
        const node *entry = &list->nodes.items[i];
        print_cell(entry->name, width, "  ");
        printf("%-8s %7u %12u %6.1f%%  ", entry->info.is_draining ? "draining" : "serving", entry->info.worlds,
               entry->info.connections, 100.0 * entry->info.load);
        print_cell(entry->address, (int)address_width, "  ");
        print_cell(entry->http_url[0] != '\0' ? entry->http_url : "-", 0, "\n");
    }
}

// The name comes last, so that the columns line up whatever its width.
static void print_worlds(const listing *list) {
    int width = node_width(list);
    fputs("      TICK  RATE  COMPONENTS  RESPONSES  AUTHORITIES  VIEWERS   DROPPED   SCALE  PAUSED  ", stdout);
    if (list->nodes.count > 0) {
        print_cell("NODE", width, "  ");
    }
    puts("WORLD");
    for (uint32_t i = 0; i < list->worlds.count; i++) {
        const world *entry = &list->worlds.items[i];
        const oa_world_info *info = &entry->info;
        printf("%10" PRIu64 " %5u %11u %10u %12u %8u %7.2f s %7.4g  %-6s  ", info->tick, info->tick_rate,
               info->components, info->responses, info->authorities, info->viewers, (double)info->dropped_ns / 1e9,
               (double)info->time_scale, info->is_paused ? "yes" : "no");
        if (list->nodes.count > 0) {
            print_cell(entry->node, width, "  ");
        }
        print_cell(entry->name, 0, "\n");
    }
}

static void print_tables(const listing *list, bool wants_nodes) {
    if (list->nodes.count > 0) {
        print_nodes(list);
        fputs(wants_nodes ? "" : "\n", stdout);
    } else if (wants_nodes) {
        puts("The daemon is in no cluster.");
    }
    if (!wants_nodes && list->worlds.count > 0) {
        print_worlds(list);
    } else if (!wants_nodes) {
        printf("The %s has no worlds.\n", list->nodes.count > 0 ? "cluster" : "daemon");
    }
}

static void print_listing(listing *list, bool wants_nodes, bool as_json) {
    if (list->worlds.count > 0) {
        qsort(list->worlds.items, list->worlds.count, sizeof(world), compare_worlds);
    }
    if (list->nodes.count > 0) {
        qsort(list->nodes.items, list->nodes.count, sizeof(node), compare_nodes);
    }
    if (!as_json) {
        print_tables(list, wants_nodes);
    }
    for (uint32_t i = 0; as_json && wants_nodes && i < list->nodes.count; i++) {
        print_node_json(&list->nodes.items[i]);
    }
    for (uint32_t i = 0; as_json && !wants_nodes && i < list->worlds.count; i++) {
        print_world_json(&list->worlds.items[i]);
    }
}

static oa_exit_status list_worlds(const oa_network *network, bool wants_nodes, bool as_json) {
    listing list = {0};
    oa_client_def def = oa_network_client_def(network, OA_ROLE_ADMIN);
    def.context = &list;
    def.on_world = on_world;
    def.on_node = on_node;
    oa_client *client;
    oa_exit_status status = oa_network_open(network, &def, &client);
    if (status != OA_EXIT_OK) {
        return status;
    }
    oa_client_list_worlds(client);
    for (oa_vigil vigil = {0}; !list.is_whole && oa_network_poll(network, client, &vigil);) {
    }
    if (!list.is_whole) {
        status = oa_network_fail(network, client);
    } else if (list.is_out_of_memory) {
        status = oa_network_out_of_memory(network);
    } else {
        print_listing(&list, wants_nodes, as_json);
    }
    oa_network_close(client);
    OA__RELEASE(&heap, list.worlds);
    OA__RELEASE(&heap, list.nodes);
    return status;
}

oa_exit_status oa_verb_worlds(int argc, char **argv) {
    oa_network network = {.program = "overanim worlds"};
    bool wants_nodes = false, as_json = false;
    const oa_option options[] = {
        OA_DAEMON_OPTIONS(network),
        {"nodes", NULL, "List only the nodes of its cluster.", .flag = &wants_nodes},
        {"json", NULL, "Print a JSON line for each world, or for each node.", .flag = &as_json},
        {0},
    };
    const oa_usage usage = {
        .program = network.program,
        .summary = "Lists a daemon's worlds, by name. In a cluster it lists every node and its worlds.",
        .example = "overanim worlds --connect " OA_DEFAULT_ADDRESS,
        .options = options,
    };
    oa_exit_status status;
    if (!oa_options_parse(&usage, argc, argv, &status)) {
        return status;
    }
    status = oa_network_resolve(&network);
    return status == OA_EXIT_OK ? list_worlds(&network, wants_nodes, as_json) : status;
}
