#include "cli/table.h"

#include "common/words.h"
#include "host/print.h"
#include "shared/memory.h"

#include <inttypes.h>
#include <langinfo.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define END_LINE "\033[K\n"

enum { REDRAW_NS = 50 * 1000 * 1000, BAR_CELLS = 12, MORE_CELLS = 5, LINE_BYTES = 1024, ROWS_BESIDE_COMPONENTS = 6 };

// Select Graphic Rendition codes.
typedef enum style { PLAIN = 0, BOLD = 1, DIM = 2, RED = 31, GREEN = 32, YELLOW = 33, CYAN = 36 } style;

// One line of the screen, which is cut short rather than wrapped.
typedef struct line {
    const oa_table *table;
    int room;
} line;

// Takes printable text. A character of three bytes or more counts as two cells, unless it is one of the bar's blocks.
static void put(line *out, style how, const char *text) {
    size_t size = 0;
    for (; text[size] != '\0'; size++) {
        unsigned char byte = (unsigned char)text[size];
        out->room -= (byte & 0xc0) == 0x80 ? 0 : byte >= 0xe0 && strncmp(text + size, "█", 2) != 0 ? 2 : 1;
        if (out->room < 0) {
            break;
        }
    }
    bool is_styled = out->table->has_colour && how != PLAIN;
    if (is_styled) {
        printf("\033[%dm", how);
    }
    printf("%.*s%s", (int)size, text, is_styled ? "\033[m" : "");
}

#define PUT(out, how, ...) \
    do { \
        char text_[LINE_BYTES]; \
        snprintf(text_, sizeof text_, __VA_ARGS__); \
        put(out, how, text_); \
    } while (0)

static void put_bar(line *out, float strength) {
    static const char *const eighths[] = {" ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    char bar[3 * BAR_CELLS + 1] = "";
    int length = (int)ceilf(fminf(strength, 1) * 8 * BAR_CELLS);
    for (int cell = 0; cell < BAR_CELLS; cell++) {
        int fill = OA__MAX(OA__MIN(length - 8 * cell, 8), 0);
        oa_append(bar, sizeof bar, "%s", out->table->has_blocks || fill == 0 ? eighths[fill] : "#");
    }
    put(out, strength > 0.66f ? RED : strength > 0.33f ? YELLOW : GREEN, bar);
}

// The strongest come first, as there may be no room for the rest.
static int compare_strengths(const void *a, const void *b) {
    float left = fabsf(((const oa_response_state *)a)->value);
    float right = fabsf(((const oa_response_state *)b)->value);
    return (left < right) - (left > right);
}

static void draw_component(line out, const oa_replica *replica, uint64_t id, int id_width) {
    oa_component_state state;
    oa_response_state responses[OA_RESPONSES_MAX];
    oa_replica_component(replica, id, &state);
    size_t count = oa_replica_responses(replica, id, responses, OA_RESPONSES_MAX);
    qsort(responses, count, sizeof responses[0], compare_strengths);
    PUT(&out, count > 0 ? BOLD : DIM, "%*" PRIu64 "  ", id_width, id);
    PUT(&out, state.mode != OA_MODE_RUNNING ? CYAN : DIM, "%-9s  ", oa_mode_name(state.mode));
    PUT(&out, state.time_scale != 1 ? CYAN : DIM, "%5.2f  ", state.time_scale);
    put_bar(&out, count > 0 ? fabsf(responses[0].value) : 0);
    put(&out, DIM, count > 0 ? "" : "  at rest");
    for (size_t i = 0; i < count; i++) {
        char entry[96] = "";
        oa_append(entry, sizeof entry, "  %s %5.2f", OA_EXCERPT(responses[i].rule != NULL ? responses[i].rule : ""),
                  fabsf(responses[i].value) < 0.005f ? 0 : responses[i].value);
        if (i > 0 && (int)strlen(entry) + (i + 1 < count ? MORE_CELLS : 0) > out.room) {
            PUT(&out, DIM, "  +%zu", count - i);
            break;
        }
        put(&out, PLAIN, entry);
    }
    fputs(END_LINE, stdout);
}

// Lists every component if there are `rows` for them all, and otherwise those that have responses.
static void choose_components(oa_table *table, const oa_replica *replica, uint32_t rows) {
    oa_source_list(&(oa_source){.replica = replica}, oa_replica_components(replica, NULL, 0) > rows, &table->ids);
    oa_sort_ids(&table->ids);
    table->ids.count = OA__MIN(table->ids.count, rows);
}

static void draw_components(line out, const oa_replica *replica) {
    const uint64_t *ids = out.table->ids.items;
    size_t count = out.table->ids.count;
    int id_width = OA__MAX(count > 0 ? snprintf(NULL, 0, "%" PRIu64, ids[count - 1]) : 0, 4);
    line heading = out;
    PUT(&heading, BOLD, "%*s  MODE       SCALE  STRENGTH      RESPONSES", id_width, "ID");
    fputs(END_LINE, stdout);
    for (size_t i = 0; i < count; i++) {
        draw_component(out, replica, ids[i], id_width);
    }
    size_t hidden = oa_replica_components(replica, NULL, 0) - count;
    if (hidden > 0) {
        PUT(&out, DIM, "%*s  and %zu more", id_width, "", hidden);
        fputs(END_LINE, stdout);
    }
}

static void draw_heading(line title, const oa_replica *replica, const oa_client_status *session,
                         const oa_replica_status *stream) {
    const oa_table *table = title.table;
    line counts = title;
    line note = title;
    PUT(&title, BOLD, "World %s", OA_EXCERPT(table->world));
    if (session->state != OA_CLIENT_READY) {
        put(&title, RED, "   the connection is lost; trying again");
    } else if (!stream->has_stream) {
        put(&title, YELLOW, "   waiting for an authority to start it");
    } else {
        PUT(&title, PLAIN, "   tick %" PRIu64 " at %u a second", stream->complete_tick, stream->tick_rate);
    }
    fputs(END_LINE, stdout);
    size_t count = oa_replica_components(replica, NULL, 0);
    PUT(&counts, DIM, "%zu component%s, %zu reacting   %s stream, %.1f kB/s   Ctrl-C stops", count, oa_plural(count),
        oa_replica_busy_components(replica, NULL, 0), table->stream, table->bytes_per_second / 1000);
    fputs(END_LINE, stdout);
    put(&note, BOLD, table->note != NULL ? table->note : "");
    fputs(END_LINE, stdout);
}

static void measure_traffic(oa_table *table, uint64_t bytes, int64_t now_ns) {
    double seconds = (double)(now_ns - table->measured_ns) / 1e9;
    if (seconds >= 1) {
        table->bytes_per_second = (double)(bytes - table->measured_bytes) / seconds;
        table->measured_bytes = bytes;
        table->measured_ns = now_ns;
    }
}

void oa_table_update(oa_table *table, oa_client *client) {
    int64_t now_ns = oa_now_ns();
    if (now_ns - table->drawn_ns < REDRAW_NS) {
        return;
    }
    oa_replica *replica = oa_client_replica(client);
    oa_client_status session;
    oa_replica_status stream;
    oa_client_get_status(client, &session);
    oa_replica_get_status(replica, &stream);
    oa_replica_advance(replica, (double)(stream.complete_tick + !stream.has_stream)); // Past the end of a world.
    measure_traffic(table, session.bytes_received, now_ns);

    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_row == 0 || size.ws_col == 0) {
        size = (struct winsize){.ws_row = 24, .ws_col = 80};
    }
    choose_components(table, replica, (uint32_t)OA__MAX(size.ws_row - ROWS_BESIDE_COMPONENTS, 1));
    // The first time, what was on the screen scrolls away rather than being lost.
    for (int row = 1; table->drawn_ns == 0 && row < size.ws_row; row++) {
        putchar('\n');
    }
    table->drawn_ns = now_ns;
    line blank = {table, size.ws_col - 1};
    fputs("\033[?25l\033[H", stdout); // The cursor is hidden while it jumps about.
    draw_heading(blank, replica, &session, &stream);
    draw_components(blank, replica);
    fputs("\033[J\033[?25h", stdout);
}

bool oa_table_is_possible(void) {
    const char *terminal = getenv("TERM");
    return isatty(STDOUT_FILENO) && terminal != NULL && strcmp(terminal, "dumb") != 0;
}

oa_table oa_table_start(const char *world, const char *stream) {
    static char buffer[1 << 16]; // A whole screen goes in one write, so that it does not flicker.
    setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    setlocale(LC_CTYPE, "");
    const char *no_colour = getenv("NO_COLOR");
    return (oa_table){.world = world,
                      .stream = stream,
                      .has_colour = no_colour == NULL || no_colour[0] == '\0',
                      .has_blocks = strcmp(nl_langinfo(CODESET), "UTF-8") == 0,
                      .measured_ns = oa_now_ns()};
}

void oa_table_release(oa_table *table) {
    OA__RELEASE(&oa_heap, table->ids);
}
