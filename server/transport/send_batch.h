// Gathers a tick's small writes, and hands them to the kernel in one system call through io_uring.
#ifndef OA_TRANSPORT_SEND_BATCH_H
#define OA_TRANSPORT_SEND_BATCH_H

#include "stream/wire.h"

typedef struct oad_send_batch oad_send_batch;

// Told of each write once it is over: `result` is how many of its bytes the socket took, or a negated errno. It must
// not use the batch.
typedef void oad_on_sent(void *sender, oa__span bytes, long result);

// Writes what a socket will take now, with the same kind of result.
long oad_send_now(int socket, oa__span bytes);

// NULL where io_uring is missing or forbidden, as it is in most containers.
oad_send_batch *oad_send_batch_create(oad_on_sent *on_sent);

// It must have been flushed. `batch` may be NULL.
void oad_send_batch_destroy(oad_send_batch *batch);

// Copies the bytes, and may flush what it had before. It must hold nothing else for this socket.
// False if they are too many to be worth it.
bool oad_send_batch_add(oad_send_batch *batch, void *sender, int socket, oa__span bytes);

// Makes the writes, and reports each. It does not block.
void oad_send_batch_flush(oad_send_batch *batch);

#endif
