#include "transport/address_counts.h"

#include "base/hash.h"
#include "support/entropy.h"

#include <netinet/in.h>
#include <string.h>

static const oa_allocator plain_allocator = {0};

void oad_address_counts_init(oad_address_counts *addresses, uint32_t limit) {
    *addresses = (oad_address_counts){.limit = limit};
    oad_fill_unguessably(&addresses->salt, sizeof addresses->salt);
    pthread_mutex_init(&addresses->lock, NULL);
}

void oad_address_counts_release(oad_address_counts *addresses) {
    oa__map_release(&addresses->counts, &plain_allocator);
    pthread_mutex_destroy(&addresses->lock);
}

// NULL unless the address is IPv4, in either of its forms.
static const uint8_t *ipv4_bytes(const struct sockaddr *address) {
    if (address->sa_family == AF_INET) {
        return (const uint8_t *)&((const struct sockaddr_in *)address)->sin_addr;
    }
    const struct in6_addr *ipv6 = &((const struct sockaddr_in6 *)address)->sin6_addr;
    return IN6_IS_ADDR_V4MAPPED(ipv6) ? ipv6->s6_addr + 12 : NULL;
}

bool oad_is_loopback(const struct sockaddr *address) {
    const uint8_t *ipv4 = ipv4_bytes(address);
    return ipv4 != NULL ? ipv4[0] == 127 : IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
}

static uint64_t key_of(const oad_address_counts *addresses, const struct sockaddr *address) {
    const uint8_t *ipv4 = ipv4_bytes(address);
    uint64_t prefix = 0;
    memcpy(&prefix, ipv4 != NULL ? ipv4 : ((const struct sockaddr_in6 *)address)->sin6_addr.s6_addr,
           ipv4 != NULL ? 4 : sizeof prefix);
    return oa__hash_add(oa__hash_add(addresses->salt, ipv4 != NULL), prefix) | 1;
}

bool oad_address_counts_add(oad_address_counts *addresses, const struct sockaddr *address, uint64_t *held_key) {
    *held_key = 0;
    if (addresses->limit == 0 && oad_is_loopback(address)) {
        return true;
    }
    uint64_t key = key_of(addresses, address);
    pthread_mutex_lock(&addresses->lock);
    uint32_t count = oa__map_get(&addresses->counts, key);
    count = count != OA__NONE ? count : 0;
    if (count < (addresses->limit != 0 ? addresses->limit : OAD_CONNECTIONS_PER_ADDRESS) &&
        oa__map_put(&addresses->counts, &plain_allocator, key, count + 1)) {
        *held_key = key;
    }
    pthread_mutex_unlock(&addresses->lock);
    return *held_key != 0;
}

void oad_address_counts_remove(oad_address_counts *addresses, uint64_t held_key) {
    if (held_key == 0) {
        return;
    }
    pthread_mutex_lock(&addresses->lock);
    uint32_t count = oa__map_get(&addresses->counts, held_key);
    if (count == 1) {
        oa__map_remove(&addresses->counts, held_key);
    } else {
        oa__map_put(&addresses->counts, &plain_allocator, held_key, count - 1);
    }
    pthread_mutex_unlock(&addresses->lock);
}
