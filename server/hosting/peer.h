// A peer is someone that hosting writes to: a viewer, an authority or an admin. A session is one.
#ifndef OA_HOSTING_PEER_H
#define OA_HOSTING_PEER_H

#include "hosting/room.h"
#include "overanim/v1/session.pb-c.h"

#define OA_REFUSAL(name) OVERANIM__V1__REFUSAL_CODE__REFUSAL_CODE_##name

// The ServerMessage whose field `member`, number `KIND`, is `pointer`.
#define OA_SERVER_MESSAGE(KIND, member, pointer) \
    (&(Overanim__V1__ServerMessage){.base = PROTOBUF_C_MESSAGE_INIT(&overanim__v1__server_message__descriptor), \
                                    .kind_case = OVERANIM__V1__SERVER_MESSAGE__KIND_##KIND, \
                                    .member = (pointer)})

typedef struct oa_peer oa_peer;

typedef struct oa_peer_type {
    // Sends what its connection will take of its outbox.
    void (*flush)(oa_peer *peer);
    // After ticks: the same if a delivery is due, and it handles the input that had to wait.
    void (*deliver)(oa_peer *peer);
    // It leaves its room, and closes once its outbox and `refusal`, unless NULL, have gone out.
    void (*end)(oa_peer *peer, Overanim__V1__Refusal *refusal);
    // When it was last known to be there.
    int64_t (*heard_ns)(const oa_peer *peer);
    // With `should_trim`, it gives back memory that it no longer needs.
    void (*housekeep)(oa_peer *peer, bool should_trim);
    // Closes it at once, if need be, and frees it.
    void (*destroy)(oa_peer *peer);
} oa_peer_type;

// What a peer has asked to see. It is kept here as well as in the hub, because a viewer outlasts its world.
typedef struct oa_peer_view {
    bool is_wanted, has_interest;
    bool has_seen_world; // And has not been told that it ended.
    oa_view def;
    oa_interest interest;
    OA__ARRAY(uint64_t) interest_ids;
    oa__viewer *viewer; // NULL while there is nothing to view.
    oa_snapshot_reason next_reason;
} oa_peer_view;

struct oa_peer {
    LIST_ENTRY(oa_peer) shard_links, room_links;
    const oa_peer_type *type;
    oa_shard *shard;
    oa_room *room;
    oa_authority *authority;
    oa_claims *claims; // NULL if the daemon asks for no tokens.
    oa_peer_view view;
    oa__outbox outbox;
    size_t reply_bytes;     // At least as many as the outbox has of what cannot be dropped.
    size_t unhandled_bytes; // Of its input, as of its last housekeeping.
    bool needs_url;         // When it is redirected.
};

void oa_peer_reply(oa_peer *peer, const Overanim__V1__ServerMessage *message);
void oa_peer_reply_bytes(oa_peer *peer, oa__span messages);

// These end it, and return false. Its authority may still resume.
OA__PRINTF(3) bool oa_peer_refuse(oa_peer *peer, Overanim__V1__RefusalCode code, const char *format, ...);
bool oa_peer_refuse_for_limit(oa_peer *peer, const char *limit);
bool oa_peer_redirect(oa_peer *peer, const oa_cluster_node *node);

// Parts it from its room, its view and its authority, where it has them.
void oa_peer_leave(oa_peer *peer);

void oa_peer_begin_view(oa_peer *peer);
void oa_peer_end_view(oa_peer *peer);

// Brings its view into line with its interest and with what it may see. False if it has been refused.
bool oa_peer_apply_visibility(oa_peer *peer);
void oa_peer_world_ended(oa_peer *peer);

#endif
