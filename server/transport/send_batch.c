#include "transport/send_batch.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>

enum { SEND_FLAGS = MSG_NOSIGNAL | MSG_DONTWAIT };

long oad_send_now(int socket, oa__span bytes) {
    ssize_t sent = send(socket, bytes.bytes, bytes.size, SEND_FLAGS);
    return sent >= 0 ? sent : -errno;
}

#ifdef OA_HAVE_IO_URING

#include <liburing.h>

// Larger batches gain no more, and would keep the first viewer waiting for the last one's frame.
enum { SENDS_MAX = 64, SEND_BYTES_MAX = 8 * 1024, BATCH_BYTES = 128 * 1024 };

typedef struct queued_send {
    void *sender;
    int socket;
    oa__span bytes;
} queued_send;

struct oad_send_batch {
    struct io_uring ring;
    oad_on_sent *on_sent;
    bool has_failed; // The kernel has refused a batch, so writes are made one by one.
    unsigned count;
    size_t size;
    queued_send sends[SENDS_MAX];
    uint8_t bytes[BATCH_BYTES];
};

oad_send_batch *oad_send_batch_create(oad_on_sent *on_sent) {
    oad_send_batch *batch = calloc(1, sizeof *batch);
    if (batch == NULL || io_uring_queue_init(SENDS_MAX, &batch->ring, 0) != 0) {
        free(batch);
        return NULL;
    }
    batch->on_sent = on_sent;
    // This came with Linux 5.12. Since before then, a send that may not wait is over when its submission is.
    if ((batch->ring.features & IORING_FEAT_NATIVE_WORKERS) == 0) {
        oad_send_batch_destroy(batch);
        return NULL;
    }
    return batch;
}

void oad_send_batch_destroy(oad_send_batch *batch) {
    if (batch != NULL) {
        io_uring_queue_exit(&batch->ring);
        free(batch);
    }
}

bool oad_send_batch_add(oad_send_batch *batch, void *sender, int socket, oa__span bytes) {
    if (bytes.size > SEND_BYTES_MAX) {
        return false;
    }
    if (batch->count == SENDS_MAX || batch->size + bytes.size > BATCH_BYTES) {
        oad_send_batch_flush(batch);
    }
    oa__span copy = {memcpy(batch->bytes + batch->size, bytes.bytes, bytes.size), bytes.size};
    batch->sends[batch->count++] = (queued_send){sender, socket, copy};
    batch->size += bytes.size;
    return true;
}

// Returns how many of the sends, from the first on, the kernel has dealt with.
static unsigned submit(oad_send_batch *batch) {
    for (unsigned i = 0; i < batch->count; i++) {
        const queued_send *each = &batch->sends[i];
        struct io_uring_sqe *entry = io_uring_get_sqe(&batch->ring);
        io_uring_prep_send(entry, each->socket, each->bytes.bytes, each->bytes.size, SEND_FLAGS);
        io_uring_sqe_set_data64(entry, i);
    }
    int submitted = io_uring_submit(&batch->ring);
    batch->has_failed = submitted != (int)batch->count; // The rest stay in the ring, which is never entered again.
    for (int done = 0; done < submitted;) {
        struct io_uring_cqe *completion;
        if (io_uring_wait_cqe(&batch->ring, &completion) == 0) {
            const queued_send *each = &batch->sends[io_uring_cqe_get_data64(completion)];
            batch->on_sent(each->sender, each->bytes, completion->res);
            io_uring_cqe_seen(&batch->ring, completion);
            done++;
        }
    }
    return submitted > 0 ? (unsigned)submitted : 0;
}

void oad_send_batch_flush(oad_send_batch *batch) {
    for (unsigned i = batch->count > 1 && !batch->has_failed ? submit(batch) : 0; i < batch->count; i++) {
        const queued_send *each = &batch->sends[i];
        batch->on_sent(each->sender, each->bytes, oad_send_now(each->socket, each->bytes));
    }
    batch->count = 0;
    batch->size = 0;
}

#else

oad_send_batch *oad_send_batch_create(oad_on_sent *on_sent) {
    (void)on_sent;
    return NULL;
}

void oad_send_batch_destroy(oad_send_batch *batch) {
    (void)batch;
}

bool oad_send_batch_add(oad_send_batch *batch, void *sender, int socket, oa__span bytes) {
    (void)batch, (void)sender, (void)socket, (void)bytes;
    return false;
}

void oad_send_batch_flush(oad_send_batch *batch) {
    (void)batch;
}

#endif
