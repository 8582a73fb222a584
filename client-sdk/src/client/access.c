// A client's token, and what an authority lets each viewer see.
#include "base/name.h"
#include "client/client.h"

enum { GRANTS_MAX = 16384 }; // As many as a world keeps.

oa_status oa_client_set_token(oa_client *client, const char *token) {
    size_t size = token != NULL ? strlen(token) : 0;
    if (size == 0 || size > OA__TOKEN_BYTES_MAX) {
        return OA_ERR_ARGUMENT;
    }
    if (!OA__RESERVE(&client->def.allocator, client->token, size)) {
        return OA_ERR_MEMORY;
    }
    oa__writer_clear(&client->token);
    oa__write(&client->token, token, size);
    client->is_token_new = true;
    return OA_OK;
}

static oa__grant *find(const oa_client *client, const char *viewer) {
    for (uint32_t i = 0; i < client->grants.count; i++) {
        if (strcmp(client->grants.items[i].viewer, viewer) == 0) {
            return &client->grants.items[i];
        }
    }
    return NULL;
}

// NULL if there is no room.
static oa__grant *grant_for(oa_client *client, const char *viewer) {
    oa__grant *known = find(client, viewer);
    if (known != NULL) {
        return known;
    }
    if (client->grants.count == GRANTS_MAX) {
        return NULL;
    }
    oa__grant grant = {0};
    oa__copy_text(grant.viewer, sizeof grant.viewer, viewer);
    return OA__PUSH(&client->def.allocator, client->grants, grant) ? &client->grants.items[client->grants.count - 1]
                                                                   : NULL;
}

static oa_status change(oa_client *client, const char *viewer, const uint64_t *ids, size_t count, bool is_default) {
    if (client->def.role != OA_ROLE_AUTHORITY || client->hosted != NULL || viewer == NULL || viewer[0] == '\0' ||
        oa__name_fault(viewer) != NULL || count > OA_INTEREST_COMPONENTS_MAX || (count > 0 && ids == NULL)) {
        return OA_ERR_ARGUMENT;
    }
    oa__grant *grant = grant_for(client, viewer);
    if (grant == NULL) {
        return client->grants.count == GRANTS_MAX ? OA_ERR_FULL : OA_ERR_MEMORY;
    }
    client->uses_visibility = true;
    grant->is_default = is_default;
    grant->is_new = client->has_new_grants = true;
    grant->has_arrived = false;
    grant->ids.count = 0;
    if (!OA__RESERVE(&client->def.allocator, grant->ids, count)) {
        return OA_ERR_MEMORY;
    }
    while (grant->ids.count < count) {
        grant->ids.items[grant->ids.count++] = *ids++;
    }
    return OA_OK;
}

oa_status oa_client_set_visibility(oa_client *client, const char *viewer, const uint64_t *components, size_t count) {
    return change(client, viewer, components, count, false);
}

oa_status oa_client_clear_visibility(oa_client *client, const char *viewer) {
    return change(client, viewer, NULL, 0, true);
}

void oa__grants_renew(oa_client *client) {
    for (uint32_t i = 0; i < client->grants.count; i++) {
        client->grants.items[i].is_new = client->has_new_grants = true;
    }
}

static void forget(oa_client *client, oa__grant *grant) {
    OA__RELEASE(&client->def.allocator, grant->ids);
    *grant = client->grants.items[--client->grants.count];
}

void oa__grants_confirm(oa_client *client, int64_t pinged_ns) {
    for (uint32_t i = client->grants.count; i-- > 0;) {
        oa__grant *grant = &client->grants.items[i];
        grant->has_arrived |= !grant->is_new && grant->sent_ns < pinged_ns;
        if (grant->is_default && grant->has_arrived) {
            forget(client, grant);
        }
    }
}

// One that has not been sent is later than the other's. One that is on its way may be too, and is then only not
// restored.
void oa__grants_yield(oa_client *client, const char *viewer) {
    oa__grant *grant = find(client, viewer);
    if (grant != NULL && (grant->has_arrived || !grant->is_new)) {
        forget(client, grant);
    }
}

void oa__grants_release(oa_client *client) {
    for (uint32_t i = 0; i < client->grants.count; i++) {
        OA__RELEASE(&client->def.allocator, client->grants.items[i].ids);
    }
    OA__RELEASE(&client->def.allocator, client->grants);
}
