#include "codec/codec.h"

// Decodes into `out`, which is `def` or a part of it, and calls `use` while what that points to lasts.
static oa_status with_decoded(const oa_allocator *allocator, const oa__schema *schema, oa__span bytes, void *out,
                              const oa_profile_def *def, oa_status (*use)(void *context, const oa_profile_def *def),
                              void *context) {
    size_t size = oa__decoded_size(schema, bytes) + 1;
    void *room = oa__allocate_zeroed(allocator, size);
    if (room == NULL) {
        return OA_ERR_MEMORY;
    }
    oa_status status = oa__decode(schema, bytes, out, room) ? use(context, def) : OA_ERR_PROTOCOL;
    oa__free(allocator, room, size);
    return status;
}

oa_status oa__with_profile(const oa_allocator *allocator, oa__span bytes,
                           oa_status (*use)(void *context, const oa_profile_def *def), void *context) {
    oa_profile_def def = {0};
    return with_decoded(allocator, &oa__schema_Profile, bytes, &def, &def, use, context);
}

typedef struct destination {
    const oa_allocator *allocator;
    oa__profile **profile;
} destination;

static oa_status receive(void *context, const oa_profile_def *def) {
    const destination *to = context;
    oa_profile_error error;
    if (!oa__profile_check_received(def, &error)) {
        return OA_ERR_PROTOCOL;
    }
    *to->profile = oa__profile_create(to->allocator, def);
    return *to->profile != NULL ? OA_OK : OA_ERR_MEMORY;
}

oa_status oa__receive_profile(const oa_allocator *allocator, oa__span bytes, oa__profile **out_profile) {
    return oa__with_profile(allocator, bytes, receive, &(destination){allocator, out_profile});
}

oa_status oa__receive_rule(const oa_allocator *allocator, oa__span bytes, oa__profile **out_profile) {
    oa_rule_def only;
    oa_profile_def def = oa_profile_def_default();
    def.name = "retired";
    def.rules = &only;
    def.rule_count = 1;
    return with_decoded(allocator, &oa__schema_Rule, bytes, &only, &def, receive,
                        &(destination){allocator, out_profile});
}
