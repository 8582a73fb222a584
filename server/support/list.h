// The C library's linked lists, and the loop over them that glibc lacks.
#ifndef OA_SUPPORT_LIST_H
#define OA_SUPPORT_LIST_H

#include <sys/queue.h>

// Like LIST_FOREACH, but the body may take `item` out of the list. `type` is the item's typedef.
// NOLINTBEGIN(bugprone-macro-parentheses): a type cannot be in parentheses.
#define OAD_EACH(type, item, head, links) \
    for (type * (item) = LIST_FIRST(head), *item##_next; \
         (item) != NULL && (item##_next = LIST_NEXT(item, links), true); (item) = item##_next)
// NOLINTEND(bugprone-macro-parentheses)

#endif
