// Where a client connects next: its own addresses in turn, and wherever a daemon redirects it.
#ifndef OA_CLIENT_ADDRESSES_H
#define OA_CLIENT_ADDRESSES_H

#include "codec/codec.h"

typedef struct oa__addresses {
    uint32_t count, index; // Of the client's own addresses, which its transport keeps.
    uint32_t misses;       // Those that have failed since the last welcome or redirect.
    uint32_t hops;         // Redirects in a row.
    bool is_redirected;    // It is bound for `address`, not for its own.
    bool has_met_cluster;

    // The last redirect, or "", and the own address that led to it.
    char address[sizeof((overanim_v1_Refusal *)0)->address], ip[sizeof((overanim_v1_Refusal *)0)->ip];
    uint32_t via;
} oa__addresses;

// Whether another daemon might answer where one has not.
static inline bool oa__addresses_have_choice(const oa__addresses *addresses) {
    return addresses->count > 1 || addresses->has_met_cluster;
}

// Takes the refusal's address as the next one. Returns NULL, or why it will not.
const char *oa__addresses_redirect(oa__addresses *addresses, const overanim_v1_Refusal *refusal);

// The present address has welcomed the client.
void oa__addresses_arrive(oa__addresses *addresses);

// The present address has failed.
void oa__addresses_move_on(oa__addresses *addresses);

#endif
