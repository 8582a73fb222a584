// One connection's conversation with the daemon.
#ifndef OA_SESSION_SESSION_H
#define OA_SESSION_SESSION_H

#include "hosting/peer.h"
#include "session/link.h"

#define OA_ROLE(name) OVERANIM__V1__ROLE__ROLE_##name

typedef enum oa_session_state {
    OA_SESSION_GREETING,
    OA_SESSION_OPEN,
    OA_SESSION_MOVING,   // Its hello names a world on another shard.
    OA_SESSION_PLACING,  // Its hello waits to hear which node has the world.
    OA_SESSION_CLOSING,  // It has left its room, and its last bytes are going out.
    OA_SESSION_FINISHED, // Its link is gone, and it waits to be freed.
} oa_session_state;

struct oa_session {
    oa_peer peer; // First, so that a peer is its session.
    oa_link *link;
    oa_session_state state;
    Overanim__V1__Role role;
    uint32_t destination; // The shard to move to.
    bool has_moved, is_counted;

    oa__writer inbox;      // Bytes that have arrived and are not yet handled.
    oa__writer held_hello; // While it is moving or placing.
    size_t message_bytes_max;
    bool is_reading, has_input_ended, has_pinged;
    bool is_blocked; // The link will say when it is writable.

    int64_t changed_ns; // When it entered its state.
    int64_t heard_ns, wrote_ns;
    int64_t expires_ns;    // With claims.
    int64_t paid_until_ns; // For its rate of requests.

    oa_inquiry inquiry; // For its hello, or for an admin's lists.
    uint32_t lists_due;
};

enum { OA_CODE_WORD_BYTES = 48 };

// session.c. An enum's value as logs and metrics have it: in lower case, without the `prefix`. Returns `word`.
const char *oa_code_word(char word[OA_CODE_WORD_BYTES], const ProtobufCEnumDescriptor *type, const char *prefix,
                         int value);

// hello.c and requests.c: the first message, and the others.
void oa_session_greet(oa_session *session, const Overanim__V1__Hello *hello);
void oa_session_handle(oa_session *session, oa__span bytes);

// listing.c
void oa_session_list_worlds(oa_session *session);

// access.c. Each that returns false has refused the session.
bool oa_peer_allow(oa_peer *peer, bool is_allowed, const char *refusal);
bool oa_session_take_token(oa_session *session, const char *token);
void oa_session_refresh_token(oa_session *session, const char *token);

// Whether its claims allow its role in this world.
bool oa_session_may_enter(oa_session *session, const char *world);

// These take only what its claims allow.
bool oa_peer_set_view(oa_peer *peer, const Overanim__V1__View *view);
bool oa_peer_set_interest(oa_peer *peer, const Overanim__V1__Interest *interest);

// Counts something as so many requests, unless it comes from an authority.
bool oa_session_charge(oa_session *session, uint32_t requests);

#endif
