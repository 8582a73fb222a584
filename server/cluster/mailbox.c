#include "cluster/mailbox.h"

#include "support/condition.h"

#include <stdlib.h>

void oad_mailbox_init(oad_mailbox *mailbox, size_t bytes_max) {
    *mailbox = (oad_mailbox){.bytes_max = bytes_max};
    pthread_mutex_init(&mailbox->lock, NULL);
    oad_condition_init(&mailbox->has_mail);
}

void oad_mailbox_release(oad_mailbox *mailbox) {
    while (mailbox->first != NULL) {
        mailbox->first = oad_letter_discard(mailbox->first);
    }
    pthread_cond_destroy(&mailbox->has_mail);
    pthread_mutex_destroy(&mailbox->lock);
}

void oad_mailbox_set_waker(oad_mailbox *mailbox, void (*wake)(void *context), void *context) {
    pthread_mutex_lock(&mailbox->lock);
    mailbox->wake = wake;
    mailbox->context = context;
    pthread_mutex_unlock(&mailbox->lock);
}

// In one block, with its bytes first so that they are aligned for a struct.
static oad_letter *copy_letter(const oad_letter *letter, size_t *size) {
    const char *subject = letter->subject != NULL ? letter->subject : "";
    const char *reply = letter->reply != NULL ? letter->reply : "";
    size_t subject_size = strlen(subject) + 1, reply_size = strlen(reply) + 1;
    *size = sizeof *letter + letter->bytes.size + subject_size + reply_size;
    oad_letter *copy = malloc(*size);
    if (copy != NULL) {
        uint8_t *at = (uint8_t *)(copy + 1);
        *copy = *letter;
        copy->next = NULL;
        copy->bytes.bytes = letter->bytes.size > 0 ? memcpy(at, letter->bytes.bytes, letter->bytes.size) : at;
        copy->subject = memcpy(at + letter->bytes.size, subject, subject_size);
        copy->reply = memcpy(at + letter->bytes.size + subject_size, reply, reply_size);
    }
    return copy;
}

bool oad_mailbox_post(oad_mailbox *mailbox, const oad_letter *letter) {
    size_t size;
    oad_letter *copy = copy_letter(letter, &size);
    pthread_mutex_lock(&mailbox->lock);
    bool was_empty = mailbox->first == NULL;
    bool fits =
        copy != NULL && (letter->is_vital || (!mailbox->has_overflowed && mailbox->bytes + size <= mailbox->bytes_max));
    if (fits) {
        *(was_empty ? &mailbox->first : &mailbox->last->next) = copy;
        mailbox->last = copy;
        mailbox->bytes += size;
    } else {
        mailbox->has_overflowed = true;
        free(copy);
    }
    if (was_empty && mailbox->wake != NULL) {
        mailbox->wake(mailbox->context);
    } else if (was_empty) {
        pthread_cond_signal(&mailbox->has_mail);
    }
    pthread_mutex_unlock(&mailbox->lock);
    return fits;
}

oad_letter *oad_mailbox_take(oad_mailbox *mailbox, bool *has_overflowed) {
    pthread_mutex_lock(&mailbox->lock);
    oad_letter *letters = mailbox->first;
    if (has_overflowed != NULL) {
        *has_overflowed = mailbox->has_overflowed;
    }
    mailbox->first = mailbox->last = NULL;
    mailbox->bytes = 0;
    mailbox->has_overflowed = false;
    pthread_mutex_unlock(&mailbox->lock);
    return letters;
}

void oad_mailbox_wait(oad_mailbox *mailbox, uint32_t limit_ms) {
    struct timespec until = oad_deadline_after(limit_ms * OA__NS_PER_MS);
    pthread_mutex_lock(&mailbox->lock);
    for (int error = 0; error == 0 && mailbox->first == NULL;) {
        error = pthread_cond_timedwait(&mailbox->has_mail, &mailbox->lock, &until);
    }
    pthread_mutex_unlock(&mailbox->lock);
}

oad_letter *oad_letter_discard(oad_letter *letter) {
    oad_letter *next = letter->next;
    free(letter);
    return next;
}
