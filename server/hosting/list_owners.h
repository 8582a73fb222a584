// Which authority last set each viewer's visibility list. Authorities send their lists again in every session, and
// one that has since been replaced must not come back.
#ifndef OA_HOSTING_LIST_OWNERS_H
#define OA_HOSTING_LIST_OWNERS_H

#include "hosting/authority.h"

// Whether the authority's list is to be taken. Whichever authority loses its say is told.
bool oad_list_claim(oad_authority *authority, const char *viewer, bool is_restored);

#endif
