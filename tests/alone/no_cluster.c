// All that main.c asks of a cluster, in a daemon that has none.
#include "cluster/nats/membership.h"

#include <stdio.h>
#include <stdlib.h>

oa_membership *oa_membership_create(oa_directory *directory, char *cause, size_t cause_size) {
    (void)directory;
    snprintf(cause, cause_size, "this daemon has no cluster");
    return NULL;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the header's type.
bool oa_membership_describe(oa_membership *membership, const char *listening, const char *serving_http, char *cause,
                            size_t cause_size) {
    (void)membership, (void)listening, (void)serving_http, (void)cause, (void)cause_size;
    abort();
}

bool oa_membership_start(oa_membership *membership) {
    (void)membership;
    abort();
}

bool oa_membership_is_handing_over(const oa_membership *membership) {
    return membership != NULL;
}

void oa_membership_destroy(oa_membership *membership) {
    (void)membership;
}
