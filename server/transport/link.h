// The inside of a connection: what its files share.
#ifndef OA_TRANSPORT_LINK_H
#define OA_TRANSPORT_LINK_H

#include "transport/connection.h"

struct oa_connection {
    oa_link link; // First, so that a link is its connection.
    // What a tick touches comes next, to share a cache line.
    oa_worker *worker;
    oa_session *session; // NULL once that is gone.
    int descriptor;
    bool is_writing, is_in_batch, is_polled, has_input_ended, is_shut_down, is_dropped;
    uint32_t quick_reads;
    int64_t read_ns;
    LIST_ENTRY(oa_connection) polled_links, links;
    struct oa_connection_queue *queue; // The one that it is in, or NULL.
    TAILQ_ENTRY(oa_connection) queue_links;
    bool is_unix;
    oa_socket socket;
    uv_timer_t timer;
    uv_shutdown_t shutdown;
    int open_handles; // Work counts as one.
    oa_http *http;    // Instead of a session.
    uv_work_t work;
    oa_tls *tls; // NULL for a plain connection.
    uint64_t address_key;
    size_t kernel_bytes; // As last measured.
    bool is_stalled;     // It was behind then, and no write has finished since.
    int64_t closed_ns;   // When it began to linger.

    size_t unread_size; // What it brought from another worker.
    uint8_t unread[];
};

// accept.c
// Counts and logs a refusal that the peer cannot be told of.
void oa_connection_note_refusal(const oa_connection *connection, const char *limit);
// Whether connections that linger must give way.
bool oa_worker_is_short_of_descriptors(const oa_worker *worker);

// connection.c
// Its socket is not open yet. NULL if there is no memory.
oa_connection *oa_connection_create(oa_worker *worker, bool is_unix);
// One that has come from another worker.
void oa_connection_adopt(oa_connection *connection);
void oa_connection_discard(oa_connection *connection);

// Opens its session, and returns whether it has one.
bool oa_connection_begin(oa_connection *connection, bool has_moved);
void oa_connection_begin_http(oa_connection *connection);
// The session hears of it later, from the loop, so this is safe inside a call from the session.
void oa_connection_drop(oa_connection *connection);
// Both directions have ended. It lingers on if the kernel has yet to send its last bytes.
void oa_connection_drop_if_sent(oa_connection *connection);
// `queue` may be NULL.
void oa_connection_requeue(oa_connection *connection, struct oa_connection_queue *queue);

// input.c
void oa_connection_set_reading(oa_link *link, bool is_reading);
void oa_connection_stop_polling(oa_connection *connection);

// kernel_memory.c
void oa_connection_limit_sending(const oa_connection *connection);
bool oa_connection_has_unsent(const oa_connection *connection);
// Drops it together with its unsent bytes, which the kernel would otherwise keep, uncounted, for minutes.
void oa_connection_reset(oa_connection *connection);
void oa_connection_count_kernel_bytes(oa_connection *connection, size_t size);

// output.c
// Takes `tls` over, and sends through it from now on. With NULL it sends plainly.
void oa_connection_use_tls(oa_connection *connection, oa_tls *tls);
// While a write is under way the output waits, and follows it.
void oa_connection_send_tls_output(oa_connection *connection);
void oa_connection_tell_writable(oa_connection *connection);
// What the send batch has must go out before anything else is done with the socket.
void oa_connection_flush_batch(const oa_connection *connection);
// Hands over the last bytes, ahead of a shutdown.
void oa_connection_end_output(oa_connection *connection);

#endif
