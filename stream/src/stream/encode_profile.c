#include "stream/encode.h"

// The regions and rules may have the size of an earlier header, so each is brought to today's.
void oa__encode_profile(oa__writer *w, uint32_t field, const oa_profile_def *def) {
    oa_profile_def settings = *def;
    settings.region_count = settings.rule_count = 0;
    uint32_t start = oa__open(w, field);
    oa__encode_members(w, &oa__schema_Profile, &settings);
    for (uint32_t i = 0; i < def->region_count; i++) {
        oa_region_def region = oa__profile_def_region(def, i);
        OA__ENCODE(w, OA__FIELD(Profile, regions), Region, &region);
    }
    for (uint32_t i = 0; i < def->rule_count; i++) {
        oa_rule_def rule = oa__profile_def_rule(def, i);
        OA__ENCODE(w, OA__FIELD(Profile, rules), Rule, &rule);
    }
    oa__close(w, start);
}
