#include "shared/source.h"

#include "shared/memory.h"

void oa_source_list(const oa_source *source, bool is_only_busy, oa_id_list *ids) {
    size_t count = is_only_busy ? OA_SOURCE(source, busy_components, ids->items, ids->capacity)
                                : OA_SOURCE(source, components, ids->items, ids->capacity);
    if (count <= ids->capacity) {
        ids->count = (uint32_t)count;
        return;
    }
    ids->count = 0;
    oa_need_memory(OA__RESERVE(&oa_heap, *ids, count));
    oa_source_list(source, is_only_busy, ids);
}

static int compare_ids(const void *a, const void *b) {
    uint64_t left = *(const uint64_t *)a;
    uint64_t right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

void oa_sort_ids(oa_id_list *ids) {
    if (ids->count > 0) {
        qsort(ids->items, ids->count, sizeof *ids->items, compare_ids);
    }
}

uint32_t oa_source_response_count(const oa_source *source, uint64_t id) {
    oa_component_state state;
    return OA_SOURCE(source, component, id, &state) == OA_OK ? state.response_count : 0;
}
