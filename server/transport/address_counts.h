// Counts the connections from each address, or for IPv6 each /64. Any thread may use it.
#ifndef OA_TRANSPORT_ADDRESS_COUNTS_H
#define OA_TRANSPORT_ADDRESS_COUNTS_H

#include "base/map.h"

#include <pthread.h>
#include <sys/socket.h>

enum { OAD_CONNECTIONS_PER_ADDRESS = 1024 };

typedef struct oad_address_counts {
    uint32_t limit; // 0 is OAD_CONNECTIONS_PER_ADDRESS, with none for loopback.
    uint64_t salt;  // So that no peer can choose where in the map it falls.
    pthread_mutex_t lock;
    oa__map counts;
} oad_address_counts;

void oad_address_counts_init(oad_address_counts *addresses, uint32_t limit);
void oad_address_counts_release(oad_address_counts *addresses);

// False if the address is at its limit. Give `*held_key` to oad_address_counts_remove() once the connection is gone; 0
// is none.
bool oad_address_counts_add(oad_address_counts *addresses, const struct sockaddr *address, uint64_t *held_key);
void oad_address_counts_remove(oad_address_counts *addresses, uint64_t held_key);

bool oad_is_loopback(const struct sockaddr *address);

#endif
