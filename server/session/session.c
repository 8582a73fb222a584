#include "session/session.h"

#include "hosting/authority.h"
#include "hosting/profiles.h"

enum { HEARTBEAT_MS = 1000, LINGER_MS = 2000, KEPT_BUFFER_BYTES = 256 * 1024 };

oa_session *oa_session_open(oa_shard *shard, oa_link *link, bool has_moved, int64_t now_ns) {
    shard->now_ns = now_ns;
    oa_profiles_catch_up(shard); // An idle thread may not have woken since a reload.
    oa_session *session = oa__allocate_zeroed(shard->allocator, sizeof *session);
    if (session == NULL) {
        link->close(link);
        return NULL;
    }
    *session = (oa_session){.shard = shard,
                            .link = link,
                            .has_moved = has_moved,
                            .is_counted = oa_count_in(&shard->directory->connections, shard->limits->connections),
                            .inbox.allocator = shard->allocator,
                            .held_hello.allocator = shard->allocator,
                            .outbox.buffer.allocator = shard->allocator,
                            .message_bytes_max = shard->limits->hello_bytes,
                            .is_reading = true,
                            .changed_ns = now_ns,
                            .heard_ns = now_ns,
                            .wrote_ns = now_ns};
    LIST_INSERT_HEAD(&shard->sessions, session, shard_links);
    if (shard->is_stopping) {
        oa_session_refuse(session, OA_REFUSAL(SHUTTING_DOWN), "the daemon is stopping");
    } else if (link->is_over_address_limit) {
        oa_session_refuse_for_limit(session, "connections from one address");
    } else if (!session->is_counted) {
        oa_session_refuse_for_limit(session, "connections");
    }
    return session->state != OA_SESSION_FINISHED ? session : NULL;
}

static void leave_room(oa_session *session) {
    oa_placement_forget(session);
    oa_world_list_cancel(&session->list);
    oa_session_end_view(session);
    if (session->authority != NULL) {
        session->shard->directory->authorities--;
        session->authority->session = NULL;
        session->authority->detached_ns = session->shard->now_ns;
        session->authority = NULL;
    }
    if (session->room != NULL) {
        LIST_REMOVE(session, room_links);
        session->room = NULL;
    }
}

// Whoever called into the session may still hold it, so it is only freed when the shard is next serviced.
static void retire(oa_session *session) {
    leave_room(session);
    if (session->is_counted) {
        atomic_fetch_sub(&session->shard->directory->connections, 1);
    }
    session->state = OA_SESSION_FINISHED;
    LIST_REMOVE(session, shard_links);
    LIST_INSERT_HEAD(&session->shard->finished_sessions, session, shard_links);
}

void oa_session_free(oa_session *session) {
    const oa_allocator *allocator = session->shard->allocator;
    LIST_REMOVE(session, shard_links);
    oa__writer_release(&session->inbox);
    oa__writer_release(&session->held_hello);
    oa__writer_release(&session->outbox.buffer);
    OA__RELEASE(allocator, session->interest_ids);
    oa__free(allocator, session->claims, session->claims != NULL ? sizeof *session->claims : 0);
    oa__free(allocator, session, sizeof *session);
}

void oa_session_abort(oa_session *session) {
    if (session->state != OA_SESSION_FINISHED) {
        retire(session);
        session->link->close(session->link);
    }
}

void oa_session_lost(oa_session *session, int64_t now_ns) {
    session->shard->now_ns = now_ns;
    retire(session);
}

void oa_session_flush(oa_session *session) {
    oa__span pending = oa__outbox_pending(&session->outbox);
    if (session->outbox.buffer.has_failed) {
        oa_session_abort(session); // Part of a reply is missing, so not even a refusal could be read.
    }
    if (session->state == OA_SESSION_FINISHED || session->is_blocked) {
        return;
    }
    if (pending.size > 0) {
        size_t taken = session->link->send(session->link, pending);
        oa_counter_add(&session->shard->counters->sent_bytes, taken);
        oa__outbox_consume(&session->outbox, taken);
        session->wrote_ns = session->shard->now_ns;
        session->is_blocked = taken < pending.size;
        session->reply_bytes = OA__MIN(session->reply_bytes, pending.size - taken);
        if (session->viewer != NULL) {
            oa__viewer_delivered(session->viewer);
        }
    }
    if (session->state == OA_SESSION_CLOSING && !session->is_blocked) {
        oa_session_abort(session);
    }
}

void oa_session_finish(oa_session *session) {
    if (session->state < OA_SESSION_CLOSING) {
        leave_room(session);
        session->state = OA_SESSION_CLOSING;
        session->changed_ns = session->shard->now_ns;
        oa_session_flush(session);
    }
}

static bool may_read(oa_session *session) {
    size_t limit = session->shard->limits->reply_queue_bytes;
    if (session->reply_bytes >= limit) {
        session->reply_bytes = oa__outbox_other_bytes(&session->outbox);
    }
    return session->state <= OA_SESSION_OPEN && session->reply_bytes < limit &&
           (session->authority == NULL ||
            !(oa_authority_is_saturated(session->authority) || oa_room_stands_still(session->room)));
}

static bool take_message(void *context, oa__span bytes) {
    oa_session *session = context;
    oa_session_handle(session, bytes);
    if (session->state == OA_SESSION_MOVING || session->state == OA_SESSION_PLACING) {
        uint32_t start = oa__open(&session->held_hello, 0); // It is read again, ahead of whatever has come after it.
        oa__write(&session->held_hello, bytes.bytes, bytes.size);
        oa__close(&session->held_hello, start);
    }
    return may_read(session);
}

static void move_away(oa_session *session) {
    oa__writer *unread = &session->held_hello;
    oa__write(unread, session->inbox.items, session->inbox.count);
    if (unread->has_failed) {
        oa_session_abort(session);
        return;
    }
    retire(session);
    session->link->move(session->link, session->destination, (oa__span){unread->items, unread->count});
}

static void read_messages(oa_session *session, oa__span bytes) {
    oa_status status = OA_OK;
    if (may_read(session)) {
        status = oa__split_messages(&session->inbox, bytes, &session->message_bytes_max, take_message, session);
    } else if (session->state < OA_SESSION_CLOSING) {
        oa__write(&session->inbox, bytes.bytes, bytes.size);
        status = session->inbox.has_failed ? OA_ERR_MEMORY : OA_OK;
    }
    if (status == OA_ERR_PROTOCOL) {
        oa_session_refuse(session, OA_REFUSAL(TOO_LARGE), "a message may have at most %zu bytes%s",
                          session->message_bytes_max,
                          session->state == OA_SESSION_GREETING ? " before the welcome" : "");
    } else if (status != OA_OK) {
        oa_session_refuse_for_limit(session, "memory");
    }
    if (session->state == OA_SESSION_MOVING) {
        move_away(session);
    } else if (session->state < OA_SESSION_CLOSING && session->is_reading != may_read(session)) {
        session->is_reading = !session->is_reading;
        session->heard_ns = session->shard->now_ns;
        session->link->set_reading(session->link, session->is_reading);
    }
}

// Results and frames go out with the tick, in one write. Other replies do not wait for it.
static void flush_replies(oa_session *session) {
    if (session->reply_bytes > 0) {
        oa_session_flush(session);
    }
}

void oa_session_receive(oa_session *session, oa__span bytes, int64_t now_ns) {
    session->shard->now_ns = session->heard_ns = now_ns;
    oa_counter_add(&session->shard->counters->received_bytes, bytes.size);
    read_messages(session, bytes);
    flush_replies(session);
}

int64_t oa_session_input_due_ns(const oa_session *session) {
    bool is_ticking = session->authority != NULL && !oa_room_stands_still(session->room);
    return is_ticking && session->is_reading ? oa_room_anchor(session->room).time_ns : 0;
}

static void carry_on(oa_session *session) {
    if (!session->is_reading) {
        read_messages(session, (oa__span){0});
        flush_replies(session);
    }
    if (!session->has_input_ended || !session->is_reading || session->state > OA_SESSION_OPEN) {
        return;
    }
    if (session->inbox.count > 0) {
        oa_session_refuse(session, OA_REFUSAL(MALFORMED), "the connection ended in the middle of a message");
    } else if (session->authority == NULL ? session->lists_due == 0 : !oa_authority_is_busy(session->authority)) {
        oa_session_finish(session);
    }
}

void oa_session_greet_again(oa_session *session) {
    oa__writer unread = session->held_hello;
    oa__write(&unread, session->inbox.items, session->inbox.count);
    oa__writer_release(&session->inbox);
    session->held_hello = (oa__writer){.allocator = unread.allocator};
    session->inbox = unread;
    session->state = OA_SESSION_GREETING;
    carry_on(session);
}

void oa_session_give_way(oa_session *session, int64_t now_ns) {
    session->shard->now_ns = now_ns;
    if (session->state == OA_SESSION_GREETING) {
        oa_session_refuse_for_limit(session, "connections, and no hello had come");
    }
}

void oa_session_input_ended(oa_session *session, int64_t now_ns) {
    session->shard->now_ns = now_ns;
    session->has_input_ended = true;
    carry_on(session);
}

void oa_session_writable(oa_session *session, int64_t now_ns) {
    session->shard->now_ns = session->wrote_ns = now_ns;
    session->is_blocked = false;
    oa_session_flush(session);
    carry_on(session);
}

void oa_session_after_ticks(oa_session *session) {
    if (session->reply_bytes > 0 || session->viewer == NULL || oa__viewer_may_deliver(session->viewer)) {
        oa_session_flush(session);
    }
    carry_on(session);
}

void oa_session_housekeep(oa_session *session) {
    const oa_shard *shard = session->shard;
    const oa_limits *limits = shard->limits;
    if (session->state == OA_SESSION_PLACING) {
        return; // Its question has a deadline.
    }
    if (session->state == OA_SESSION_GREETING) {
        if (oa_has_waited(shard, session->changed_ns, limits->hello_ms)) {
            oa_session_refuse(session, OA_REFUSAL(TIMED_OUT), "no hello came within %u ms", limits->hello_ms);
        }
    } else if (session->state == OA_SESSION_CLOSING) {
        // An authority is owed its results, for as long as it takes any.
        if (session->role == OA_ROLE(AUTHORITY) ? oa_has_waited(shard, session->wrote_ns, limits->stall_ms)
                                                : oa_has_waited(shard, session->changed_ns, LINGER_MS)) {
            oa_session_abort(session);
        }
    } else if (session->claims != NULL && shard->now_ns >= session->expires_ns) {
        oa_session_refuse(session, OA_REFUSAL(TOKEN_EXPIRED), "the token has expired");
    } else if (session->is_blocked) {
        if (oa_has_waited(shard, session->wrote_ns, limits->stall_ms)) {
            oa_session_refuse(session, OA_REFUSAL(TIMED_OUT), "nothing was read for %u ms", limits->stall_ms);
        }
    } else if (session->has_pinged && session->is_reading &&
               oa_has_waited(shard, session->heard_ns, limits->silence_ms)) {
        oa_session_refuse(session, OA_REFUSAL(TIMED_OUT), "nothing came for %u ms", limits->silence_ms);
    } else if (oa_has_waited(shard, session->wrote_ns, HEARTBEAT_MS)) {
        oa__write_heartbeat(&session->outbox, session->viewer);
        oa_session_flush(session);
    }
}

static void trim_buffer(oa__writer *buffer) {
    if (buffer->count == 0 && buffer->capacity > KEPT_BUFFER_BYTES) {
        oa__writer_release(buffer);
    }
}

void oa_session_trim(oa_session *session) {
    trim_buffer(&session->inbox);
    trim_buffer(&session->outbox.buffer);
}
