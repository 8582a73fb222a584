#include "load/mix.h"

#include "common/words.h"
#include "shared/memory.h"

#define ALL "hit=60,collision=20,state=10,hit-stop=9,slow-motion=0.6,pause=0.4"
#define WEIGHT_MAX 1e9

static const char *const names[OA_ACTION_COUNT] = {"hit", "collision", "state", "hit-stop", "slow-motion", "pause"};

static bool read_item(char *item, double weights[OA_ACTION_COUNT]) {
    const char *name = strsep(&item, "=");
    double weight = item == NULL ? 1 : oa_is_decimal(item) ? strtod(item, NULL) : -1;
    if (weight < 0 || weight > WEIGHT_MAX) {
        oa_note("in --mix, the weight of `%s` must be a number from 0 to %g, not `%s`", OA_EXCERPT(name), WEIGHT_MAX,
                OA_EXCERPT(item));
        return false;
    }
    for (int action = 0; action < OA_ACTION_COUNT; action++) {
        if (oa_words_match(name, names[action])) {
            weights[action] += weight;
            return true;
        }
    }
    oa_note("--mix has no action `%s`; it has hit, collision, state, hit-stop, slow-motion, pause", OA_EXCERPT(name));
    return false;
}

bool oa_mix_read(const char *text, double shares[OA_ACTION_COUNT]) {
    double weights[OA_ACTION_COUNT] = {0}, total = 0;
    char *copy = oa_or_exit(strdup(strcmp(text, "all") == 0 ? ALL : text));
    bool is_good = true;
    for (char *rest = copy; is_good && rest != NULL;) {
        is_good = read_item(strsep(&rest, ","), weights);
    }
    free(copy);
    for (int action = 0; action < OA_ACTION_COUNT; action++) {
        total += weights[action];
    }
    if (is_good && total == 0) {
        oa_note("--mix needs a weight above 0");
    }
    for (int action = 0; total > 0 && action < OA_ACTION_COUNT; action++) {
        shares[action] = weights[action] / total;
    }
    return is_good && total > 0;
}
