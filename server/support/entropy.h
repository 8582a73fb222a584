#ifndef OA_SUPPORT_ENTROPY_H
#define OA_SUPPORT_ENTROPY_H

#include <stdlib.h>
#include <unistd.h>

// Fills up to 256 bytes from the system, for what no peer may predict. The daemon does not start where that fails.
static inline void oad_fill_unguessably(void *bytes, size_t size) {
    if (getentropy(bytes, size) != 0) {
        abort();
    }
}

#endif
