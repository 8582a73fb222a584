// Letters between a node's threads: a shard's to the threads that talk to NATS, and theirs to it.
#ifndef OA_CLUSTER_MAILBOX_H
#define OA_CLUSTER_MAILBOX_H

#include "stream/wire.h"

#include <pthread.h>

enum { OAD_SUBJECT_BYTES = 160 }; // With the NUL.

typedef enum oad_letter_kind {
    // To the bus.
    OAD_LETTER_PUBLISH,
    OAD_LETTER_SUBSCRIBE,
    OAD_LETTER_UNSUBSCRIBE,
    // To the coordinator. The subject of the first three is a world's name.
    OAD_LETTER_QUESTION, // Holds an oad_question.
    OAD_LETTER_BEGAN,    // Also to a shard, when the world has begun on another node.
    OAD_LETTER_ENDED,
    OAD_LETTER_ANNOUNCEMENT, // Holds a ClusterNews, as it came from NATS.
    // To a shard.
    OAD_LETTER_MESSAGE,
    OAD_LETTER_NO_RESPONDERS,
    OAD_LETTER_TIMEOUT,
    OAD_LETTER_ANSWER, // Holds an oad_answer,
    OAD_LETTER_LOST,   // and so does this, for the world that is its subject.
} oad_letter_kind;

typedef struct oad_letter {
    struct oad_letter *next;
    oad_letter_kind kind;
    uint32_t shard;              // That asks.
    uint64_t ticket;             // Which of that shard's subscriptions, requests and questions it is about, or 0.
    const char *subject, *reply; // In a letter that has been posted, "" for none.
    oa__span bytes;
    bool is_vital; // It is taken by a full mailbox too. Something else must bound how many there are.
} oad_letter;

typedef struct oad_mailbox {
    pthread_mutex_t lock;
    pthread_cond_t has_mail;
    oad_letter *first, *last;
    size_t bytes, bytes_max;
    bool has_overflowed;
    void (*wake)(void *context);
    void *context;
} oad_mailbox;

void oad_mailbox_init(oad_mailbox *mailbox, size_t bytes_max);
void oad_mailbox_release(oad_mailbox *mailbox);

// For a reader that does not wait here: `ring`, or NULL, is called under the lock when an empty mailbox gets a letter.
void oad_mailbox_set_waker(oad_mailbox *mailbox, void (*wake)(void *context), void *context);

// Copies the letter. Once it has returned false, it refuses all but vital ones until the next take.
bool oad_mailbox_post(oad_mailbox *mailbox, const oad_letter *letter);

// All its letters, oldest first. `has_overflowed`, unless NULL, says whether later ones were refused.
oad_letter *oad_mailbox_take(oad_mailbox *mailbox, bool *has_overflowed);

// Returns when there is a letter, or after so long.
void oad_mailbox_wait(oad_mailbox *mailbox, uint32_t limit_ms);

// Frees a letter that was taken, and returns the next.
oad_letter *oad_letter_discard(oad_letter *letter);

#endif
