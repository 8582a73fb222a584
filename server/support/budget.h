// An allocator with a ceiling, shared by every thread. Worlds, views and connections' queues all draw on it.
#ifndef OA_SUPPORT_BUDGET_H
#define OA_SUPPORT_BUDGET_H

#include <overanim/base.h>
#include <stdatomic.h>

typedef struct oad_budget {
    size_t limit;
    atomic_size_t used;
    atomic_size_t backlog_used; // Of that, through the backlog allocator or in sockets,
    atomic_size_t socket_used;  // and of that, in sockets.
} oad_budget;

oa_allocator oad_budget_allocator(oad_budget *budget);

// Its small blocks may pass the ceiling by one part in 256, so that a full daemon can still answer a health check.
oa_allocator oad_budget_reserve_allocator(oad_budget *budget);

// For what viewers have yet to read, which can be dropped. Large blocks may together hold no more than is still free,
// so many viewers cannot take the memory that a world needs.
oa_allocator oad_budget_backlog_allocator(oad_budget *budget);

// What the kernel holds for a socket. It is a backlog too, but cannot be refused.
void oad_budget_count_socket(oad_budget *budget, size_t old_size, size_t new_size);

// Whether backlogs hold over three times what is still free, as sockets and small blocks can bring about.
bool oad_budget_is_short(const oad_budget *budget);

#endif
