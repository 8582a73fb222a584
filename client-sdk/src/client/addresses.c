#include "client/client.h"

// Nodes can disagree for a moment about who has a world, and must not keep a client running in circles.
enum { HOPS_MAX = 4 };

// It will be printed, and handed to a transport.
static bool is_plain(const char *text) {
    while (*text > ' ' && *text < 0x7f) {
        text++;
    }
    return *text == '\0';
}

const char *oa__addresses_redirect(oa__addresses *addresses, const overanim_v1_Refusal *refusal) {
    addresses->has_met_cluster = true;
    if (refusal->address[0] == '\0' || !is_plain(refusal->address) || !is_plain(refusal->ip)) {
        return "the daemon redirected it, but not to an address";
    }
    if (addresses->hops++ >= HOPS_MAX) {
        return "the daemons keep redirecting it";
    }
    memcpy(addresses->address, refusal->address, sizeof addresses->address);
    memcpy(addresses->ip, refusal->ip, sizeof addresses->ip);
    addresses->via = addresses->is_redirected ? addresses->via : addresses->index;
    addresses->is_redirected = true;
    addresses->misses = 0;
    return NULL;
}

void oa__addresses_arrive(oa__addresses *addresses) {
    addresses->misses = 0;
    if (!addresses->is_redirected) {
        addresses->address[0] = addresses->ip[0] = '\0';
    }
}

// When none of its own addresses can say where the world is, as while NATS is down, it tries where that last was.
void oa__addresses_move_on(oa__addresses *addresses) {
    addresses->hops = 0;
    addresses->is_redirected =
        !addresses->is_redirected && addresses->address[0] != '\0' && ++addresses->misses >= addresses->count;
    if (addresses->is_redirected) {
        addresses->misses = 0;
    } else {
        addresses->index = (addresses->index + 1) % addresses->count;
    }
}

oa_status oa_client_set_address_count(oa_client *client, size_t count) {
    if (count == 0 || count > OA_ADDRESSES_MAX) {
        return OA_ERR_ARGUMENT;
    }
    oa__addresses *addresses = &client->link.addresses;
    addresses->count = (uint32_t)count;
    addresses->index %= addresses->count;
    addresses->via %= addresses->count;
    return OA_OK;
}

void oa_client_get_link_target(const oa_client *client, oa_link_target *out_target) {
    const oa__addresses *addresses = &client->link.addresses;
    *out_target = addresses->is_redirected
                      ? (oa_link_target){.address = addresses->address, .ip = addresses->ip, .index = addresses->via}
                      : (oa_link_target){.index = addresses->index};
}
