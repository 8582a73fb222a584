#include "load/tally.h"

#include "common/words.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

const char *const oa_fault_names[OA_FAULT_COUNT] = {"lost", "doubled", "stuck", "mismatched", "disconnected"};

void oa_tally_fault(oa_tally *tally, oa_fault fault, const char *world, uint64_t tick, const char *format, ...) {
    if (tally->faults[fault]++ > 0) {
        return;
    }
    char what[OA_TALLY_TEXT_BYTES], line[2 * OA_TALLY_TEXT_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    snprintf(line, sizeof line, "world %s, tick %" PRIu64 ": %s", world, tick, what);
    oa_printable(tally->first_faults[fault], OA_TALLY_TEXT_BYTES, line);
}

uint64_t oa_tally_fault_count(const oa_tally *tally) {
    uint64_t count = 0;
    for (int fault = 0; fault < OA_FAULT_COUNT; fault++) {
        count += tally->faults[fault];
    }
    return count;
}
