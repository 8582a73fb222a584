#include "support/log.h"

#include "base/memory.h"
#include "common/json.h"
#include "common/words.h"
#include "support/condition.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    TEXT_BYTES = 1024, // A sentence or a field, before it is escaped.
    ESCAPE_FACTOR = 6,
    LINE_BYTES = 8 * ESCAPE_FACTOR * TEXT_BYTES,
    QUEUE_BYTES = 256 * 1024,
    FLOOD_LINES = 100, // In each window.
    WINDOW_S = 10,
};

static struct {
    oad_log_format format;
    bool is_open;
    bool is_queued; // A file is written at once, so that a crash loses none of it. Anything else has a reader.
    pthread_t thread;

    pthread_mutex_t lock; // For the rest.
    pthread_cond_t wake;
    bool is_closing, has_finished;
    uint32_t flood_lines; // In this window.
    uint64_t left_out, left_out_reported;
    size_t queued;
    char queue[QUEUE_BYTES];
} sink = {.lock = PTHREAD_MUTEX_INITIALIZER};

// Returns its size, which is 0 if there is no memory.
static size_t compose_json(char *line, const char *stamp, const char *level, const oad_log_event *event,
                           const char *sentence) {
    FILE *out = fmemopen(line, LINE_BYTES, "w");
    if (out == NULL) {
        return 0;
    }
    oa_json *json = oa_json_object(&(oa_json){.out = out, .is_compact = true}, NULL);
    const char *const fields[][2] = {{"time", stamp},         {"level", level},           {"event", event->name},
                                     {"world", event->world}, {"peer", event->peer},      {"code", event->code},
                                     {"file", event->file},   {"address", event->address}};
    for (size_t i = 0; i < OA__COUNT_OF(fields); i++) {
        char text[TEXT_BYTES];
        if (fields[i][1] != NULL && snprintf(text, sizeof text, "%s", fields[i][1]) >= 0) {
            oa_json_string(json, fields[i][0], text);
        }
    }
    if (event->quantity != NULL) {
        oa_json_printf(json, event->quantity, "%.15g", event->amount);
    }
    oa_json_string(json, "message", sentence);
    oa_json_end_line(json);
    fclose(out);
    return strlen(line);
}

static size_t compose(char *line, oad_log_level level, const oad_log_event *event, const char *sentence) {
    static const char *const level_names[] = {"debug", "info", "warning", "error"};
    struct timespec now;
    struct tm date;
    char stamp[32];
    timespec_get(&now, TIME_UTC);
    strftime(stamp, sizeof stamp, "%Y-%m-%dT%H:%M:%S", gmtime_r(&now.tv_sec, &date));
    oa_append(stamp, sizeof stamp, ".%03ldZ", now.tv_nsec / 1000000);
    if (sink.format == OAD_LOG_JSON) {
        return compose_json(line, stamp, level_names[level], event, sentence);
    }
    char text[ESCAPE_FACTOR * TEXT_BYTES];
    return (size_t)snprintf(line, LINE_BYTES, "%s %s %s\n", stamp, level_names[level],
                            oa_printable(text, sizeof text, sentence));
}

static void write_out(const char *bytes, size_t size) {
    while (size > 0) {
        ssize_t written = write(STDERR_FILENO, bytes, size);
        if (written > 0) {
            bytes += written;
            size -= (size_t)written;
        } else if (written < 0 && errno == EAGAIN) {
            poll(&(struct pollfd){.fd = STDERR_FILENO, .events = POLLOUT}, 1, -1);
        } else if (written == 0 || errno != EINTR) {
            return;
        }
    }
}

static bool is_flooding(void) {
    pthread_mutex_lock(&sink.lock);
    bool is_over = sink.flood_lines == FLOOD_LINES;
    sink.flood_lines += !is_over;
    sink.left_out += is_over;
    pthread_mutex_unlock(&sink.lock);
    return is_over;
}

static void enqueue(const char *line, size_t size) {
    pthread_mutex_lock(&sink.lock);
    if (size <= QUEUE_BYTES - sink.queued) {
        memcpy(sink.queue + sink.queued, line, size);
        sink.queued += size;
        pthread_cond_broadcast(&sink.wake);
    } else {
        sink.left_out++;
    }
    pthread_mutex_unlock(&sink.lock);
}

void oad_log_event_line(oad_log_level threshold, oad_log_level level, const oad_log_event *event, const char *format,
                        ...) {
    if (level < threshold || level >= OAD_LOG_OFF || (event->may_flood && sink.is_open && is_flooding())) {
        return;
    }
    char sentence[TEXT_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    char line[LINE_BYTES];
    size_t size = compose(line, level, event, sentence);
    (sink.is_queued ? enqueue : write_out)(line, size);
}

static void report_left_out(uint64_t count) {
    char sentence[128];
    char line[LINE_BYTES];
    snprintf(sentence, sizeof sentence, "left out %ju lines, which came too fast", (uintmax_t)count);
    const oad_log_event *event = OAD_EVENT("lines_left_out", .quantity = "lines", .amount = (double)count);
    write_out(line, compose(line, OAD_LOG_WARNING, event, sentence));
}

static void *run(void *unused) {
    static char taken[QUEUE_BYTES];
    struct timespec window_end = oad_deadline_after(WINDOW_S * OA__NS_PER_S);
    pthread_mutex_lock(&sink.lock);
    for (bool is_last = false; !is_last;) {
        if (sink.queued == 0 && !sink.is_closing) {
            pthread_cond_timedwait(&sink.wake, &sink.lock, &window_end);
        }
        is_last = sink.is_closing;
        uint64_t unreported = 0;
        if (is_last || oad_deadline_after(0).tv_sec >= window_end.tv_sec) {
            window_end = oad_deadline_after(WINDOW_S * OA__NS_PER_S);
            unreported = sink.left_out - sink.left_out_reported;
            sink.left_out_reported = sink.left_out;
            sink.flood_lines = 0;
        }
        size_t size = sink.queued;
        memcpy(taken, sink.queue, size);
        sink.queued = 0;
        pthread_mutex_unlock(&sink.lock);
        write_out(taken, size);
        if (unreported > 0) {
            report_left_out(unreported);
        }
        pthread_mutex_lock(&sink.lock);
    }
    sink.has_finished = true;
    pthread_cond_broadcast(&sink.wake);
    pthread_mutex_unlock(&sink.lock);
    return unused;
}

bool oad_log_open(oad_log_format format) {
    oad_condition_init(&sink.wake);
    struct stat file;
    sink.format = format;
    sink.is_open = pthread_create(&sink.thread, NULL, run, NULL) == 0;
    sink.is_queued = sink.is_open && fstat(STDERR_FILENO, &file) == 0 && !S_ISREG(file.st_mode);
    return sink.is_open;
}

void oad_log_close(void) {
    struct timespec due = oad_deadline_after(OA__NS_PER_S);
    pthread_mutex_lock(&sink.lock);
    sink.is_closing = true;
    pthread_cond_broadcast(&sink.wake);
    while (!sink.has_finished && pthread_cond_timedwait(&sink.wake, &sink.lock, &due) == 0) {
    }
    bool has_finished = sink.has_finished;
    pthread_mutex_unlock(&sink.lock);
    if (has_finished) {
        pthread_join(sink.thread, NULL);
    } else {
        pthread_detach(sink.thread);
    }
}

uint64_t oad_log_lines_left_out(void) {
    pthread_mutex_lock(&sink.lock);
    uint64_t count = sink.left_out;
    pthread_mutex_unlock(&sink.lock);
    return count;
}
