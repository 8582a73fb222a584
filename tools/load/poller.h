// Waits on many clients at once, with a deadline in nanoseconds.
#ifndef OA_LOAD_POLLER_H
#define OA_LOAD_POLLER_H

#include "shared/network.h"

// Put it first in the struct that owns it.
typedef struct oa_peer {
    oa_client *client; // NULL while there is none.
    void (*after_poll)(struct oa_peer *peer);
    int socket;                  // As registered, or -1.
    uint32_t interest;           // Likewise.
    oa_client_status status;     // After the last poll. Do not follow its `reason`.
    uint32_t session_connection; // The last that was welcomed.
    size_t address_count;
    bool has_met_cluster;
    bool is_stalled; // It is not polled.
    int64_t polled_ns;
} oa_peer;

typedef struct oa_poller {
    int epoll, timer;
    int64_t deadline_ns;
    uint64_t redirects; // That its clients have followed.
} oa_poller;

// False, with errno set, on failure.
bool oa_poller_open(oa_poller *poller);
void oa_poller_close(oa_poller *poller);

// Creates the peer's client, and starts to connect: to address number `first`, counting round.
void oa_poller_connect(oa_poller *poller, oa_peer *peer, const oa_client_def *def, const oa_network *network,
                       const oa_addresses *addresses, size_t first);

// Lets the client read and write now.
void oa_poller_poll(oa_poller *poller, oa_peer *peer);

// The same, if its timers are due for a turn.
void oa_poller_tend(oa_poller *poller, oa_peer *peer, int64_t now_ns);

void oa_poller_stall(oa_poller *poller, oa_peer *peer, bool is_stalled);

// Sleeps until a socket is ready or the deadline has come, and polls a few of the ready clients. Returns how many.
int oa_poller_wait(oa_poller *poller, int64_t deadline_ns);

#endif
