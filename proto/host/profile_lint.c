#include "host/profile_lint.h"

#include "base/name.h"
#include "common/words.h"
#include "host/decode.h"
#include "model/route.h"
#include "overanim/v1/command.pb-c.h"

#include <stdio.h>

#define CHANNEL_NAME(channel) OA_ENUM_NAME(&overanim__v1__channel__descriptor, (int)(channel))

// The channel that `signal` is the name of, unless some channel has it as its signal. Otherwise OA_CHANNEL_CUSTOM.
static oa_channel mistaken_channel(const oa_signal_names *names, const char *signal) {
    oa_channel named = OA_CHANNEL_CUSTOM;
    for (oa_channel channel = OA_CHANNEL_MANUAL_PREVIEW; channel <= OA_CHANNEL_ANIMATION_ACCENT; channel++) {
        if (oa__name_equal(signal, oa_resolve_signal_name(names, channel, NULL))) {
            return OA_CHANNEL_CUSTOM;
        }
        const char *full_name =
            protobuf_c_enum_descriptor_get_value(&overanim__v1__channel__descriptor, (int)channel)->name;
        named = oa_words_match(signal, CHANNEL_NAME(channel)) || oa_words_match(signal, full_name) ? channel : named;
    }
    return named;
}

// The most of these rules that one signal can start, of the signals with this name and source region.
static uint32_t count_started(const oa__rule *rules, uint32_t count, uint64_t name, uint64_t source_region) {
    const oa__detection detection = {0};
    uint32_t most = 0;
    for (oa_signal_source source = OA_SOURCE_MANUAL; source <= OA_SOURCE_GAMEPLAY_EVENT; source++) {
        for (oa_lifecycle lifecycle = OA_LIFECYCLE_PULSE; lifecycle <= OA_LIFECYCLE_STATE_UPDATE; lifecycle++) {
            const oa__stimulus stimulus = {.name = name,
                                           .source_region = source_region,
                                           .source = source,
                                           .lifecycle = lifecycle,
                                           .detection = source == OA_SOURCE_MOTION_ANALYZER ? &detection : NULL};
            uint32_t started = 0;
            for (uint32_t i = 0; i < count; i++) {
                started += oa__route_matches(&rules[i], &stimulus);
            }
            most = OA__MAX(most, started);
        }
    }
    return most;
}

bool oa_profile_lint(const oa_profile_def *def, oa_profile_error *fault) {
    bool has_default_room = def->max_responses == oa_profile_def_default().max_responses;
    uint32_t room = has_default_room ? OA_RESPONSES_MAX : def->max_responses;
    oa__rule rules[OA_RULES_MAX];
    for (uint32_t i = 0; i < def->rule_count; i++) {
        const oa_rule_def *rule = &def->rules[i];
        rules[i] = (oa__rule){.def = rule,
                              .signal_key = oa__name_key(rule->signal),
                              .source_region_key = oa__name_key(rule->source_region)};
    }
    for (uint32_t i = 0; i < def->rule_count; i++) {
        snprintf(fault->path, sizeof fault->path, "rules[%u].signal", (unsigned)i);
        oa_channel channel = mistaken_channel(&def->signal_names, def->rules[i].signal);
        if (channel != OA_CHANNEL_CUSTOM) {
            snprintf(fault->cause, sizeof fault->cause, "`%s` is a channel, whose signal is `%s`",
                     CHANNEL_NAME(channel), OA_EXCERPT(oa_resolve_signal_name(&def->signal_names, channel, NULL)));
            return false;
        }
        uint32_t started = count_started(rules, def->rule_count, rules[i].signal_key, rules[i].source_region_key);
        if (started > room) {
            snprintf(fault->cause, sizeof fault->cause,
                     "starts %u rules, but `max_responses` has room for %u, so some never play", (unsigned)started,
                     (unsigned)room);
            return false;
        }
    }
    return true;
}
