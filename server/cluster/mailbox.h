// Letters between a node's threads: a shard's to the threads that talk to NATS, and theirs to it.
#ifndef OA_CLUSTER_MAILBOX_H
#define OA_CLUSTER_MAILBOX_H

#include "stream/wire.h"

#include <pthread.h>

enum { OA_SUBJECT_BYTES = 160 }; // With the NUL.

typedef enum oa_letter_kind {
    // To the bus.
    OA_LETTER_PUBLISH,
    OA_LETTER_SUBSCRIBE,
    OA_LETTER_UNSUBSCRIBE,
    // To the coordinator. The subject of the first three is a world's name.
    OA_LETTER_QUESTION, // Holds an oa_question.
    OA_LETTER_BEGAN,    // Also to a shard, when the world has begun on another node.
    OA_LETTER_ENDED,
    OA_LETTER_ANNOUNCEMENT, // Holds a ClusterNews, as it came from NATS.
    // To a shard.
    OA_LETTER_MESSAGE,
    OA_LETTER_NO_RESPONDERS,
    OA_LETTER_TIMEOUT,
    OA_LETTER_ANSWER, // Holds an oa_answer,
    OA_LETTER_LOST,   // and so does this, for the world that is its subject.
} oa_letter_kind;

typedef struct oa_letter {
    struct oa_letter *next;
    oa_letter_kind kind;
    uint32_t shard;              // That asks.
    uint64_t ticket;             // Which of that shard's subscriptions, requests and questions it is about, or 0.
    const char *subject, *reply; // In a letter that has been posted, "" for none.
    oa__span bytes;
    bool is_vital; // It is taken by a full mailbox too. Something else must bound how many there are.
} oa_letter;

typedef struct oa_mailbox {
    pthread_mutex_t lock;
    pthread_cond_t has_mail;
    oa_letter *first, *last;
    size_t bytes, bytes_max;
    bool has_overflowed;
    void (*wake)(void *context);
    void *context;
} oa_mailbox;

void oa_mailbox_init(oa_mailbox *mailbox, size_t bytes_max);
void oa_mailbox_release(oa_mailbox *mailbox);

// For a reader that does not wait here: `ring`, or NULL, is called under the lock when an empty mailbox gets a letter.
void oa_mailbox_set_waker(oa_mailbox *mailbox, void (*wake)(void *context), void *context);

// Copies the letter. Once it has returned false, it refuses all but vital ones until the next take.
bool oa_mailbox_post(oa_mailbox *mailbox, const oa_letter *letter);

// All its letters, oldest first. `has_overflowed`, unless NULL, says whether later ones were refused.
oa_letter *oa_mailbox_take(oa_mailbox *mailbox, bool *has_overflowed);

// Returns when there is a letter, or after so long.
void oa_mailbox_wait(oa_mailbox *mailbox, uint32_t limit_ms);

// Frees a letter that was taken, and returns the next.
oa_letter *oa_letter_discard(oa_letter *letter);

#endif
