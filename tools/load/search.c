#include "load/search.h"

#include "load/run.h"
#include "shared/memory.h"

#include <inttypes.h>
#include <math.h>

static const struct {
    const char *name;
    uint64_t most;
} dimensions[] = {{"worlds", OA_WORLDS_MAX},
                  {"components", OA_COMPONENTS_MAX},
                  {"subscribers", OA_SUBSCRIBERS_MAX},
                  {"hits-per-second", OA_HITS_MAX}};

static oa_plan resized(oa_plan plan, oa_dimension dimension, uint64_t size) {
    plan.worlds = dimension == OA_DIMENSION_WORLDS ? size : plan.worlds;
    plan.components = dimension == OA_DIMENSION_COMPONENTS ? size : plan.components;
    plan.subscribers = dimension == OA_DIMENSION_SUBSCRIBERS ? size : plan.subscribers;
    plan.hits_per_second = dimension == OA_DIMENSION_HITS ? (double)size : plan.hits_per_second;
    return plan;
}

// Runs the report's plan, and notes how it went. False if it could not begin.
static bool attempt(oa_search *search, oa_report *report, uint64_t size) {
    char error[OA_TALLY_TEXT_BYTES];
    bool has_run = oa_run(&report->plan, &report->tally, error);
    oa_trial *trial = &search->trials[search->trial_count++];
    *trial = (oa_trial){.size = size, .p99_ms = NAN, .tick_hz = NAN};
    if (!has_run) {
        oa_note("--%s %" PRIu64 ": %s", search->dimension, size, error);
        return false;
    }
    oa_report_judge(report);
    *trial = (oa_trial){size, oa_histogram_ms(&report->tally.latency, 0.99), report->tally.tick_hz,
                        report->failures.count == 0, report->is_bottleneck};
    char passed[64];
    snprintf(passed, sizeof passed, "passed, with p99 at %.1f ms", trial->p99_ms);
    oa_note("--%s %" PRIu64 ": %s", search->dimension, size, trial->has_passed ? passed : report->failures.lines[0]);
    return true;
}

bool oa_search_run(oa_search *search, oa_report *report, oa_dimension dimension, uint64_t ceiling) {
    const oa_plan plan = report->plan;
    const uint64_t starts[] = {plan.worlds, plan.components, plan.subscribers, (uint64_t)plan.hits_per_second};
    uint64_t least = dimension == OA_DIMENSION_SUBSCRIBERS ? plan.stalled + 1 : 1;
    uint64_t most = OA__MAX(least, OA__MIN(ceiling, dimensions[dimension].most));
    *search = (oa_search){.dimension = dimensions[dimension].name};
    oa_report *latest = oa_or_exit(calloc(1, sizeof *latest));
    bool has_report = false;
    uint64_t failed = 0; // The smallest size that has.
    for (uint64_t size = OA__MAX(least, OA__MIN(starts[dimension], most)); search->trial_count < OA_TRIALS_MAX;) {
        latest->plan = resized(plan, dimension, size);
        bool has_run = attempt(search, latest, size);
        const oa_trial *trial = &search->trials[search->trial_count - 1];
        bool is_whole = has_run && !latest->tally.is_interrupted;
        if ((is_whole && trial->has_passed) || (has_run && search->largest == 0)) {
            *report = *latest;
            has_report = true;
        }
        if (is_whole && trial->has_passed) {
            search->largest = size;
        } else {
            failed = size;
            search->is_generator_bound = trial->is_bottleneck;
        }
        uint64_t passed = OA__MAX(search->largest, least - 1);
        if (!has_report || oa_is_interrupted() || passed == most ||
            (failed != 0 && failed - passed <= OA__MAX(1, passed / 20))) {
            break;
        }
        size = failed == 0 ? OA__MIN(2 * size, most) : passed + (failed - passed) / 2;
    }
    free(latest);
    return has_report;
}
