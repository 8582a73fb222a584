#include "load/fifo.h"

void *oa_fifo_push(oa_fifo *fifo) {
    if (fifo->end - fifo->first == fifo->capacity) {
        oa_fifo old = *fifo;
        fifo->capacity = old.capacity > 0 ? 2 * old.capacity : 4;
        fifo->items = oa_or_exit(calloc(fifo->capacity, fifo->item_size));
        for (uint64_t number = fifo->first; number < fifo->end; number++) {
            memcpy(oa_fifo_at(fifo, number), oa_fifo_at(&old, number), fifo->item_size);
        }
        free(old.items);
    }
    return oa_fifo_at(fifo, fifo->end++);
}

void oa_fifo_release(oa_fifo *fifo) {
    free(fifo->items);
    *fifo = (oa_fifo){.item_size = fifo->item_size};
}
