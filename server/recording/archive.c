#include "recording/archive.h"

#include "maths/scalar.h"
#include "recording/folder.h"
#include "stream/record_file.h"
#include "support/condition.h"
#include "support/counters.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define ROUND_NS (100 * OA__NS_PER_MS)

// Unfinished files are rotated before they fill more than one part in so many of the cap.
enum { OPEN_SHARE = 2, WRITE_BYTES = 1024 * 1024 };

static const oa_allocator heap = {0};

struct oad_track {
    oad_track *next_closed;
    char world[OA_NAME_MAX + 1];
    bool is_retry;
    atomic_bool has_written, has_stopped;
    // The rest is the writing thread's.
    oad_stored_file file; // Its name is empty between files.
    oa__record_writer framing;
};

// In the queue, each of these is followed by its records.
typedef struct entry {
    oad_track *track;
    size_t size;
} entry;

typedef struct queue {
    uint8_t *bytes; // All of it is set aside at the start, and the system gives pages only as they are used.
    size_t size;
    oad_track *closed;
} queue;

struct oad_archive {
    oad_record_settings settings;
    oad_log_level log_level;
    oad_counter written_bytes;
    pthread_t thread;
    atomic_uint track_count;

    pthread_mutex_t lock; // For the next three.
    pthread_cond_t wake;
    queue waiting;
    bool is_closing;

    // The writing thread's.
    queue taken;
    oad_folder folder;
    oa__crc crc;
    oa__writer out;
};

static void finish_file(oad_archive *archive, oad_track *track) {
    if (track->file.name[0] != '\0') {
        oad_folder_finish(&archive->folder, &track->file);
    }
    track->file = (oad_stored_file){0};
    track->framing = (oa__record_writer){0};
}

static void write_out(oad_archive *archive, oad_track *track) {
    oa__writer *out = &archive->out;
    int error = out->has_failed ? ENOMEM : 0;
    if (error == 0 && out->count > 0) {
        error = oad_folder_append(&archive->folder, &track->file, out->items, out->count);
        oad_counter_add(&archive->written_bytes, error == 0 ? out->count : 0);
    }
    oa__writer_clear(out);
    bool is_in_gap = track->is_retry && !track->has_written;
    if (error == 0 && is_in_gap) {
        oad_log_event_line(archive->log_level, OAD_LOG_INFO,
                           OAD_EVENT("recording_resumed", .world = track->world, .file = track->file.name),
                           "the recording of world \"%s\" goes on in %s", track->world, track->file.name);
    } else if (error != 0 && !is_in_gap) {
        oad_log_event_line(archive->log_level, OAD_LOG_ERROR,
                           OAD_EVENT("recording_failed", .world = track->world, .file = track->file.name),
                           "the recording of world \"%s\" stops until there is room: cannot write %s: %s", track->world,
                           track->file.name,
                           error == OAD_FOLDER_AT_CAP ? "--record-max-mib leaves no room" : strerror(error));
    }
    if (error == 0) {
        track->has_written = true;
    } else {
        track->has_stopped = true;
        finish_file(archive, track);
    }
}

static void write_records(oad_archive *archive, oad_track *track, oa__span records) {
    oa__span bytes;
    oa__file_record record;
    oa__recording_header header;
    while (!track->has_stopped && oa__next_message(&records, SIZE_MAX, &bytes) == OA__CUT_WHOLE &&
           oa__record_parse(bytes, &record)) {
        if (record.kind == OA__RECORD_HEADER && oa__recording_header_parse(record.body, &header)) {
            oad_stored_file_name(&track->file, &header);
        }
        oa__record_write(&track->framing, &archive->crc, &record, &archive->out);
        if (record.kind == OA__RECORD_END || records.size == 0 || archive->out.count >= WRITE_BYTES) {
            write_out(archive, track);
        }
        if (record.kind == OA__RECORD_END) {
            finish_file(archive, track);
        }
    }
}

static void write_taken(oad_archive *archive) {
    queue *taken = &archive->taken;
    for (size_t at = 0; at < taken->size;) {
        entry head;
        memcpy(&head, taken->bytes + at, sizeof head);
        write_records(archive, head.track, (oa__span){taken->bytes + at + sizeof head, head.size});
        at += sizeof head + head.size;
    }
    taken->size = 0;
    while (taken->closed != NULL) {
        oad_track *track = taken->closed;
        taken->closed = track->next_closed;
        finish_file(archive, track);
        free(track);
    }
}

// Waits for the next round, and swaps the queues. False if this round is the last.
static bool take_waiting(oad_archive *archive) {
    struct timespec due = oad_deadline_after(ROUND_NS);
    pthread_mutex_lock(&archive->lock);
    if (!archive->is_closing && archive->waiting.size < WRITE_BYTES) {
        pthread_cond_timedwait(&archive->wake, &archive->lock, &due);
    }
    queue emptied = archive->taken;
    archive->taken = archive->waiting;
    archive->waiting = emptied;
    bool goes_on = !archive->is_closing;
    pthread_mutex_unlock(&archive->lock);
    return goes_on;
}

static void *run(void *context) {
    // Past a limit on file size, a write then fails like any other.
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    for (bool goes_on = true; goes_on;) {
        goes_on = take_waiting(context);
        write_taken(context);
    }
    return NULL;
}

static void release(oad_archive *archive) {
    oad_folder_close(&archive->folder);
    pthread_cond_destroy(&archive->wake);
    pthread_mutex_destroy(&archive->lock);
    oa__writer_release(&archive->out);
    free(archive->waiting.bytes);
    free(archive->taken.bytes);
    free(archive);
}

static int start(oad_archive *archive, const oad_settings *settings) {
    archive->settings = settings->record;
    archive->log_level = settings->log_level;
    archive->out.allocator = &heap;
    oa__crc_init(&archive->crc);
    pthread_mutex_init(&archive->lock, NULL);
    oad_condition_init(&archive->wake);
    archive->waiting.bytes = malloc(settings->record.queue_bytes);
    archive->taken.bytes = malloc(settings->record.queue_bytes);
    int error =
        oad_folder_open(&archive->folder, settings->record.folder, settings->record.folder_bytes, settings->log_level);
    if (error == 0 && (archive->waiting.bytes == NULL || archive->taken.bytes == NULL)) {
        error = ENOMEM;
    }
    return error != 0 ? error : pthread_create(&archive->thread, NULL, run, archive);
}

oad_archive *oad_archive_open(const oad_settings *settings, char *error, size_t error_size) {
    oad_archive *archive = calloc(1, sizeof *archive);
    int cause = archive != NULL ? start(archive, settings) : ENOMEM;
    if (cause == 0) {
        return archive;
    }
    snprintf(error, error_size, "cannot record into %s: %s", settings->record.folder,
             cause == OAD_FOLDER_IN_USE ? "another daemon records there" : strerror(cause));
    if (archive != NULL) {
        release(archive);
    }
    return NULL;
}

void oad_archive_close(oad_archive *archive) {
    if (archive == NULL) {
        return;
    }
    pthread_mutex_lock(&archive->lock);
    archive->is_closing = true;
    pthread_cond_signal(&archive->wake);
    pthread_mutex_unlock(&archive->lock);
    pthread_join(archive->thread, NULL);
    release(archive);
}

oad_track *oad_archive_open_track(oad_archive *archive, oa__recording_header *header, bool is_retry) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    if (header->start_unix_ms == 0) {
        int64_t past_ms = (int64_t)(header->first_tick * 1000 / header->tick_rate);
        header->start_unix_ms = OA__MAX((int64_t)now.tv_sec * 1000 + now.tv_nsec / OA__NS_PER_MS - past_ms, 0);
    }
    oad_track *track = calloc(1, sizeof *track);
    if (track != NULL) {
        memcpy(track->world, header->world, sizeof track->world);
        track->is_retry = is_retry;
        archive->track_count++;
    }
    return track;
}

void oad_archive_close_track(oad_archive *archive, oad_track *track) {
    archive->track_count--;
    pthread_mutex_lock(&archive->lock);
    track->next_closed = archive->waiting.closed;
    archive->waiting.closed = track;
    pthread_mutex_unlock(&archive->lock);
}

bool oad_track_has_written(const oad_track *track) {
    return track->has_written;
}

oad_submission oad_archive_submit(oad_archive *archive, oad_track *track, oa__span records) {
    if (track->has_stopped) {
        return OAD_SUBMIT_STOPPED;
    }
    entry head = {track, records.size};
    pthread_mutex_lock(&archive->lock);
    queue *waiting = &archive->waiting;
    bool fits = sizeof head + records.size <= archive->settings.queue_bytes - waiting->size;
    if (fits) {
        memcpy(waiting->bytes + waiting->size, &head, sizeof head);
        memcpy(waiting->bytes + waiting->size + sizeof head, records.bytes, records.size);
        waiting->size += sizeof head + records.size;
    }
    pthread_mutex_unlock(&archive->lock);
    return fits ? OAD_SUBMITTED : OAD_SUBMIT_OVERFLOWS;
}

uint64_t oad_archive_file_bytes(const oad_archive *archive) {
    uint64_t tracks = atomic_load_explicit(&archive->track_count, memory_order_relaxed);
    return OA__MIN(archive->settings.file_bytes, archive->settings.folder_bytes / (OPEN_SHARE * OA__MAX(tracks, 1)));
}

oad_archive_figures oad_archive_read_figures(oad_archive *archive) {
    oad_archive_figures figures = {0};
    if (archive != NULL) {
        pthread_mutex_lock(&archive->lock);
        figures = (oad_archive_figures){oad_counter_get(&archive->written_bytes), archive->waiting.size};
        pthread_mutex_unlock(&archive->lock);
    }
    return figures;
}
