// All that main.c asks of a cluster, in a daemon that has none.
#include "cluster/nats/membership.h"

#include <stdio.h>
#include <stdlib.h>

oad_membership *oad_membership_create(oad_directory *directory, char *cause, size_t cause_size) {
    (void)directory;
    snprintf(cause, cause_size, "this daemon has no cluster");
    return NULL;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the header's type.
bool oad_membership_describe(oad_membership *membership, const char *listening, const char *serving_http, char *cause,
                             size_t cause_size) {
    (void)membership, (void)listening, (void)serving_http, (void)cause, (void)cause_size;
    abort();
}

bool oad_membership_start(oad_membership *membership) {
    (void)membership;
    abort();
}

bool oad_membership_is_handing_over(const oad_membership *membership) {
    return membership != NULL;
}

void oad_membership_destroy(oad_membership *membership) {
    (void)membership;
}
