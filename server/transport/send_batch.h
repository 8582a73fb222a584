// Gathers a tick's small writes, and hands them to the kernel in one system call through io_uring.
#ifndef OA_TRANSPORT_SEND_BATCH_H
#define OA_TRANSPORT_SEND_BATCH_H

#include "stream/wire.h"

typedef struct oa_send_batch oa_send_batch;

// Told of each write once it is over: `result` is how many of its bytes the socket took, or a negated errno. It must
// not use the batch.
typedef void oa_on_sent(void *sender, oa__span bytes, long result);

// Writes what a socket will take now, with the same kind of result.
long oa_send_now(int socket, oa__span bytes);

// NULL where io_uring is missing or forbidden, as it is in most containers.
oa_send_batch *oa_send_batch_create(oa_on_sent *on_sent);

// It must have been flushed. `batch` may be NULL.
void oa_send_batch_destroy(oa_send_batch *batch);

// Copies the bytes, and may flush what it had before. It must hold nothing else for this socket.
// False if they are too many to be worth it.
bool oa_send_batch_add(oa_send_batch *batch, void *sender, int socket, oa__span bytes);

// Makes the writes, and reports each. It does not block.
void oa_send_batch_flush(oa_send_batch *batch);

#endif
