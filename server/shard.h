// A shard is the daemon's logic for one thread: its worlds and their sessions. Bytes and the time come in as
// arguments and go out through an oa_link, so it runs the same on sockets and in a simulated network.
//
// A link never calls in while the shard is calling it.
#ifndef OA_SHARD_H
#define OA_SHARD_H

#include "hosting/directory.h"
#include "stream/wire.h"

typedef struct oa_shard oa_shard;
typedef struct oa_session oa_session;

// A connection, as a session sees it. It carries length-delimited messages.
typedef struct oa_link {
    // Returns how many bytes it took. If not all, it calls oa_session_writable() when it can take more.
    size_t (*send)(struct oa_link *link, oa__span bytes);
    void (*set_reading)(struct oa_link *link, bool is_reading);
    // After either of these the session is gone. Closing lets what has been taken go out first.
    void (*close)(struct oa_link *link);
    // Opens a session on another shard, and gives it `unread` to start with.
    void (*move)(struct oa_link *link, uint32_t shard, oa__span unread);
    char peer[64];              // For the log.
    bool is_websocket;          // So a redirect must give it a URL.
    bool is_over_address_limit; // Its address has too many connections, so it is to be turned away.
} oa_link;

// `seed` tells apart the authorities that have no name. `stopwatch`, which may be NULL, reads a clock in
// nanoseconds; it only measures load.
oa_shard *oa_shard_create(oa_directory *directory, uint32_t index, uint64_t seed, int64_t (*stopwatch)(void));

// Closes whatever links remain.
void oa_shard_destroy(oa_shard *shard);

// Runs the ticks and timers that are due, and returns when to call again.
int64_t oa_shard_service(oa_shard *shard, int64_t now_ns);

// Tells every session that the daemon is stopping. They end as their links drain.
void oa_shard_stop(oa_shard *shard, int64_t now_ns);

// `has_moved` if it comes from another shard. NULL if the link has been turned away and closed.
oa_session *oa_session_open(oa_shard *shard, oa_link *link, bool has_moved, int64_t now_ns);
void oa_session_receive(oa_session *session, oa__span bytes, int64_t now_ns);
void oa_session_writable(oa_session *session, int64_t now_ns);

// When its next tick runs, if it is an authority whose batches may as well be read then. Otherwise 0.
int64_t oa_session_input_due_ns(const oa_session *session);

// Another connection needs its place: it is refused if it has yet to say hello.
void oa_session_give_way(oa_session *session, int64_t now_ns);

// The peer has sent all that it will. It may still be reading.
void oa_session_input_ended(oa_session *session, int64_t now_ns);

// The link has failed. The session is gone after this, and does not call `close`.
void oa_session_lost(oa_session *session, int64_t now_ns);

#endif
