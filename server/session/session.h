// One connection's conversation with the daemon.
#ifndef OA_SESSION_SESSION_H
#define OA_SESSION_SESSION_H

#include "access/claims.h"
#include "cluster/world_list.h"
#include "hosting/room.h"
#include "overanim/v1/session.pb-c.h"

#define OA_REFUSAL(name) OVERANIM__V1__REFUSAL_CODE__REFUSAL_CODE_##name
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
    LIST_ENTRY(oa_session) shard_links, room_links;
    oa_shard *shard;
    oa_link *link;
    oa_session_state state;
    Overanim__V1__Role role;
    uint32_t destination; // The shard to move to.
    bool has_moved, is_counted;

    oa__writer inbox; // Bytes that have arrived and are not yet handled.
    size_t message_bytes_max;
    bool is_reading, has_input_ended, has_pinged;
    oa__outbox outbox;
    size_t reply_bytes; // At least as many as the outbox has of what cannot be dropped.
    bool is_blocked;    // The link will say when it is writable.
    int64_t changed_ns; // When it entered its state.
    int64_t heard_ns, wrote_ns;

    oa_claims *claims;     // NULL if the daemon asks for no tokens.
    int64_t expires_ns;    // With claims.
    int64_t paid_until_ns; // For its rate of requests.

    oa_query query; // These four are for a session that is placing.
    oa_room *awaited_room;
    oa__writer held_hello;
    bool has_awaited_mirror;
    const oa_answer *answer; // While that hello is handled again.

    oa_world_list_wait list; // An admin's, while lists are due.
    uint32_t lists_due;

    oa_room *room;
    oa_authority *authority;
    bool has_view, has_interest;
    bool has_seen_world; // And has not been told that it ended.
    oa_view view;
    oa_interest interest;
    OA__ARRAY(uint64_t) interest_ids;
    oa__viewer *viewer; // NULL while its world does not exist.
    oa_snapshot_reason next_reason;
};

// session.c: its life, and its bytes.
void oa_session_flush(oa_session *session);
void oa_session_greet_again(oa_session *session);
void oa_session_after_ticks(oa_session *session);
void oa_session_housekeep(oa_session *session);
void oa_session_trim(oa_session *session);
// Leaves the room and closes, once what has been written has gone out. Its authority may still resume.
void oa_session_finish(oa_session *session);
void oa_session_abort(oa_session *session);
void oa_session_free(oa_session *session);

// replies.c
void oa_session_reply(oa_session *session, const Overanim__V1__ServerMessage *message);
void oa_session_reply_bytes(oa_session *session, oa__span messages);
OA__PRINTF(3) void oa_session_refuse(oa_session *session, Overanim__V1__RefusalCode code, const char *format, ...);
void oa_session_refuse_for_limit(oa_session *session, const char *limit);
void oa_session_redirect(oa_session *session, const oa_cluster_node *node);

enum { OA_CODE_WORD_BYTES = 48 };

// An enum's value as logs and metrics have it: in lower case, without the `prefix`. Returns `word`.
const char *oa_code_word(char word[OA_CODE_WORD_BYTES], const ProtobufCEnumDescriptor *type, const char *prefix,
                         int value);

// The ServerMessage whose field `member`, number `KIND`, is `pointer`.
#define OA_SERVER_MESSAGE(KIND, member, pointer) \
    (&(Overanim__V1__ServerMessage){.base = PROTOBUF_C_MESSAGE_INIT(&overanim__v1__server_message__descriptor), \
                                    .kind_case = OVERANIM__V1__SERVER_MESSAGE__KIND_##KIND, \
                                    .member = (pointer)})

// hello.c and requests.c: the first message, and the others.
void oa_session_greet(oa_session *session, const Overanim__V1__Hello *hello);
void oa_session_handle(oa_session *session, oa__span bytes);

// listing.c
void oa_session_list_worlds(oa_session *session);

// access.c. Each that returns false has refused the session.
bool oa_session_allow(oa_session *session, bool is_allowed, const char *refusal);
bool oa_session_take_token(oa_session *session, const char *token);
void oa_session_refresh_token(oa_session *session, const char *token);
// Whether its claims allow its role in this world, and its view and interest.
bool oa_session_may_enter(oa_session *session, const char *world);
bool oa_session_may_view(oa_session *session);
// Counts something as so many requests, unless it comes from an authority.
bool oa_session_charge(oa_session *session, uint32_t requests);

// viewing.c. The first two refuse the session if they return false.
bool oa_session_set_view(oa_session *session, const Overanim__V1__View *view);
bool oa_session_set_interest(oa_session *session, const Overanim__V1__Interest *interest);
void oa_session_begin_view(oa_session *session);
// Brings its view into line with its interest and with what it may see. False if it has been refused.
bool oa_session_apply_visibility(oa_session *session);
void oa_session_end_view(oa_session *session);
void oa_session_world_ended(oa_session *session);

#endif
