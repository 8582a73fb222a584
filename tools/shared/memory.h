// Where the CLI runs out of memory it says so and ends, as nothing that it printed afterwards would be whole.
#ifndef OA_SHARED_MEMORY_H
#define OA_SHARED_MEMORY_H

#include "base/map.h"
#include "host/arena.h"
#include "shared/console.h"

#include <stdlib.h>
#include <string.h>

static const oa_allocator oa_heap = {0};

static inline void oa_need_memory(bool has_memory) {
    if (!has_memory) {
        _Exit(OA_FAIL("out of memory"));
    }
}

static inline void *oa_or_exit(void *block) {
    oa_need_memory(block != NULL);
    return block;
}

#define OA_PUSH(array, ...) oa_need_memory(OA__PUSH(&oa_heap, array, __VA_ARGS__))

static inline void oa_map_put(oa__map *map, uint64_t key, uint32_t value) {
    oa_need_memory(oa__map_put(map, &oa_heap, key, value));
}

// A copy in `arena`. NULL stays NULL.
static inline const char *oa_keep_text(oa_arena *arena, const char *text) {
    return text != NULL ? oa_or_exit(oa_arena_string(arena, text, strlen(text))) : NULL;
}

#endif
