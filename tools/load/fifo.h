// A growable queue whose items keep their numbers: those from `first` up to `end` are in it.
#ifndef OA_LOAD_FIFO_H
#define OA_LOAD_FIFO_H

#include "shared/memory.h"

// Set `item_size`, and leave the rest zero.
typedef struct oa_fifo {
    size_t item_size;
    uint64_t first, end, capacity;
    char *items;
} oa_fifo;

static inline void *oa_fifo_at(const oa_fifo *fifo, uint64_t number) {
    return fifo->items + (number & (fifo->capacity - 1)) * fifo->item_size;
}

// NULL if it is empty.
static inline void *oa_fifo_front(const oa_fifo *fifo) {
    return fifo->first < fifo->end ? oa_fifo_at(fifo, fifo->first) : NULL;
}

// Adds an item for the caller to fill in. Pointers to other items are no longer valid.
void *oa_fifo_push(oa_fifo *fifo);

void oa_fifo_release(oa_fifo *fifo);

#endif
