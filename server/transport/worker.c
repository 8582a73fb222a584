#include "transport/worker.h"

#include "cluster/cluster.h"
#include "maths/scalar.h"
#include "transport/connection.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/timerfd.h>
#include <unistd.h>

// How long a stopping worker lets its refusals drain.
#define GRACE_NS (500 * OA__NS_PER_MS)
#define MEASURING_NS (250 * OA__NS_PER_MS)

void oa_parcel_discard(const oa_parcel *parcel, oa_crowd *crowd) {
    oa_http_destroy(parcel->http, oa_clock_ns());
    oa_tls_destroy(parcel->tls);
    oa_crowd_leave(crowd, parcel->crowd_place);
    close(parcel->socket);
}

static void discard(const oa_worker *worker, oa_parcel *parcel) {
    oa_parcel_discard(parcel, worker->crowd);
    free(parcel);
}

static oa_parcel *take_parcels(oa_worker *worker, bool is_closing) {
    pthread_mutex_lock(&worker->lock);
    oa_parcel *parcels = worker->parcels;
    worker->parcels = NULL;
    worker->is_closed = is_closing;
    pthread_mutex_unlock(&worker->lock);
    return parcels;
}

static void on_doorbell(uv_async_t *doorbell) {
    oa_worker *worker = doorbell->data;
    for (oa_parcel *parcel = take_parcels(worker, false), *next; parcel != NULL; parcel = next) {
        next = parcel->next;
        oa_connection_adopt(worker, parcel);
        free(parcel);
    }
}

void oa_worker_post(oa_worker *worker, oa_parcel *parcel) {
    pthread_mutex_lock(&worker->lock);
    if (worker->is_closed) {
        discard(worker, parcel);
    } else {
        parcel->next = worker->parcels;
        worker->parcels = parcel;
        uv_async_send(&worker->doorbell);
    }
    pthread_mutex_unlock(&worker->lock);
}

void oa_worker_stop(oa_worker *worker) {
    pthread_mutex_lock(&worker->lock);
    worker->should_stop = true;
    if (!worker->is_closed) {
        uv_async_send(&worker->doorbell);
    }
    pthread_mutex_unlock(&worker->lock);
}

// It has done its job by waking the loop.
static void on_alarm(uv_poll_t *watcher, int status, int events) {
    (void)watcher, (void)status, (void)events;
}

static int start_alarm(oa_worker *worker) {
    worker->alarm = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
    int error = worker->alarm < 0 ? uv_translate_sys_error(errno)
                                  : uv_poll_init(&worker->loop, &worker->alarm_watcher, worker->alarm);
    return error != 0 ? error : uv_poll_start(&worker->alarm_watcher, UV_READABLE, on_alarm);
}

static void ring(void *doorbell) {
    uv_async_send(doorbell);
}

// The cluster's letters are read when the shard is next serviced, which is whenever the loop has woken.
static void set_bell(oa_worker *worker, void (*bell)(void *doorbell)) {
    if (worker->directory->cluster != NULL) {
        oa_mailbox_set_bell(&worker->directory->cluster->to_shards[worker - worker->all], bell, &worker->doorbell);
    }
}

int oa_worker_init(oa_worker *worker, oa_worker *all, oa_directory *directory, uint32_t index) {
    worker->all = all;
    worker->directory = directory;
    worker->doorbell.data = worker;
    TAILQ_INIT(&worker->arrivals);
    TAILQ_INIT(&worker->lingering);
    pthread_mutex_init(&worker->lock, NULL);
    uint64_t seed;
    int error = uv_random(NULL, NULL, &seed, sizeof seed, 0, NULL);
    error = error != 0 ? error : uv_loop_init(&worker->loop);
    error = error != 0 ? error : start_alarm(worker);
    error = error != 0 ? error : uv_async_init(&worker->loop, &worker->doorbell, on_doorbell);
    worker->shard = error == 0 ? oa_shard_create(directory, index, seed, oa_clock_ns) : NULL;
    return error != 0 ? error : worker->shard != NULL ? 0 : UV_ENOMEM;
}

// Serves the sockets until something has happened, or at the latest until the deadline.
static void wait_until(oa_worker *worker, int64_t deadline_ns) {
    if (deadline_ns != worker->alarm_ns) { // Setting the alarm also silences it.
        struct itimerspec at = {.it_value = {deadline_ns / OA__NS_PER_S, deadline_ns % OA__NS_PER_S}};
        timerfd_settime(worker->alarm, TFD_TIMER_ABSTIME, &at, NULL);
        worker->alarm_ns = deadline_ns;
    }
    uv_run(&worker->loop, UV_RUN_ONCE);
}

// Runs the ticks that are due, and returns when to call again.
static int64_t service(oa_worker *worker) {
    int64_t now_ns = oa_clock_ns();
    oa_connections_collect(worker, now_ns);
    worker->is_gathering = worker->courier != NULL;
    int64_t next_ns = oa_shard_service(worker->shard, now_ns);
    if (worker->is_gathering) {
        worker->is_gathering = false;
        oa_courier_flush(worker->courier);
    }
    if (now_ns >= worker->measuring_ns) { // The shard's housekeeping wakes it often enough.
        worker->measuring_ns = now_ns + MEASURING_NS;
        oa_connections_measure(worker);
    }
    return next_ns;
}

static void close_handle(uv_handle_t *handle, void *unused) {
    (void)unused;
    if (!uv_is_closing(handle)) {
        uv_close(handle, NULL);
    }
}

void oa_worker_run(void *argument) {
    oa_worker *worker = argument;
    const oa_settings *settings = &worker->directory->settings;
    worker->courier = settings->may_use_io_uring ? oa_courier_create(oa_connection_take_receipt) : NULL;
    if (worker == worker->all) {
        oa_log(settings->log_level, OA_LOG_DEBUG, "writes are %s",
               worker->courier != NULL ? "batched through io_uring" : "made one by one");
    }
    set_bell(worker, ring);
    while (!worker->should_stop) {
        wait_until(worker, service(worker));
    }
    set_bell(worker, NULL);
    int64_t give_up_ns = oa_clock_ns() + GRACE_NS;
    oa_shard_stop(worker->shard, oa_clock_ns());
    while (!LIST_EMPTY(&worker->connections) && oa_clock_ns() < give_up_ns) {
        wait_until(worker, give_up_ns);
    }
    for (oa_parcel *parcel = take_parcels(worker, true), *next; parcel != NULL; parcel = next) {
        next = parcel->next;
        discard(worker, parcel);
    }
    oa_shard_destroy(worker->shard);
    oa_connections_drop(worker);
    uv_walk(&worker->loop, close_handle, NULL);
    uv_run(&worker->loop, UV_RUN_DEFAULT);
    uv_loop_close(&worker->loop);
    close(worker->alarm);
    oa_courier_destroy(worker->courier);
}
