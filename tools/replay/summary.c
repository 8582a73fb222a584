#include "replay/summary.h"

#include "common/json.h"
#include "common/words.h"
#include "shared/console.h"

#include <errno.h>
#include <inttypes.h>

static const char *fault_of(const oa_recording *recording) {
    switch (recording->reading) {
    case OA__READ_FOREIGN: return "is not a recording";
    case OA__READ_NEWER: return "was written by a newer release of overanim";
    case OA__READ_FAILED: return recording->error == ESPIPE ? "must be a plain file" : strerror(recording->error);
    case OA__READ_NO_MEMORY: return "out of memory";
    default: return NULL;
    }
}

// NULL if it was not read that far.
static const char *end_name(const oa_recording *recording) {
    static const char *const names[] = {NULL, "closed", "rotated", "excerpt"};
    return recording->reading == OA__READ_DAMAGED ? "damaged"
           : recording->reading == OA__READ_CUT   ? "cut"
                                                  : names[recording->end];
}

static bool has_ticks(const oa_recording *recording, uint64_t first_tick) {
    return recording->has_tick && recording->last_tick >= first_tick;
}

static bool is_simulated(const oa_recording *recording, uint64_t first_tick, const oa_verdict *verdict) {
    return verdict->unsimulated[0] == '\0' && (has_ticks(recording, first_tick) || verdict->difference[0] != '\0');
}

static void print_json(FILE *out, const oa_recording *recording, uint64_t first_tick, const oa_verdict *verdict) {
    const oa__recording_header *header = &recording->header;
    oa_json *json = OA_JSON_LINE(out);
    oa_json_string(json, "file", recording->path);
    if (header->tick_rate != 0) {
        oa_json_string(json, "world", header->world);
        oa_json_epoch(json, "epoch", header->epoch);
        oa_json_whole(json, "part", header->part);
        oa_json_whole(json, "tick_rate", header->tick_rate);
        oa_json_whole(json, "simulation_version", header->simulation_version);
    }
    if (has_ticks(recording, first_tick)) {
        oa_json_whole(json, "first_tick", first_tick);
        oa_json_whole(json, "last_tick", recording->last_tick);
    }
    oa_json_string(json, "end", end_name(recording));
    if (recording->reading == OA__READ_DAMAGED) {
        oa_json_whole(json, "damage_offset", recording->reader.damage_offset);
    }
    if (verdict->is_asked) {
        oa_json_flag(json, "simulated", is_simulated(recording, first_tick, verdict));
    }
    if (verdict->difference[0] != '\0') {
        oa_json_whole(json, "differs_at", verdict->tick);
        oa_json_string(json, "difference", verdict->difference);
    }
    oa_json_end_line(json);
}

static void print_extent(FILE *out, const oa_recording *recording, uint64_t first_tick) {
    const oa__recording_header *header = &recording->header;
    if (!has_ticks(recording, first_tick)) {
        fprintf(out, "The recording was cut short before its first whole tick.\n");
        return;
    }
    fprintf(out, "World \"%s\", part %" PRIu32 ": ticks %" PRIu64 " to %" PRIu64 " (%.2f s at %" PRIu32 " a second).",
            OA_PRINTABLE(header->world), header->part, first_tick, recording->last_tick,
            (double)(recording->last_tick - first_tick + 1) / header->tick_rate, header->tick_rate);
    static const char *const ends[] = {"", " The world ended there.", " The next part goes on from there.",
                                       " It is an excerpt."};
    fprintf(out, "%s\n",
            recording->reading == OA__READ_CUT
                ? " It was cut short, or is still being written; it is sound up to that tick."
                : ends[recording->end]);
}

static void print_text(FILE *out, const oa_recording *recording, uint64_t first_tick, const oa_verdict *verdict) {
    if (verdict->difference[0] != '\0') {
        fprintf(out, "Tick %" PRIu64 " differs: %s.\n", verdict->tick, verdict->difference);
        return;
    }
    if (recording->reading == OA__READ_DAMAGED) {
        return;
    }
    print_extent(out, recording, first_tick);
    if (!verdict->is_asked || !has_ticks(recording, first_tick)) {
        return;
    }
    if (verdict->unsimulated[0] != '\0') {
        fprintf(out,
                "Not simulated again: %s.\nIts bytes are sound, and its events match its checksums, but it is not "
                "verified.\n",
                verdict->unsimulated);
    } else {
        fprintf(out, "Verified%s: simulated again from tick 0%s, every result and event is the same.\n",
                recording->end == OA__END_CLOSED ? "" : " up to that tick",
                recording->header.part > 0 ? " with the earlier parts" : "");
    }
}

oa_exit_status oa_print_summary(FILE *out, bool as_json, const oa_recording *recording, uint64_t first_tick,
                                const oa_verdict *verdict) {
    oa_progress_clear();
    const char *fault = fault_of(recording);
    if (fault != NULL) {
        fprintf(stderr, "%s: %s\n", OA_PRINTABLE(recording->path), fault);
        return OA_EXIT_USAGE;
    }
    if (recording->reading == OA__READ_DAMAGED) {
        fprintf(stderr, "%s: damaged in what begins at byte %" PRIu64, OA_PRINTABLE(recording->path),
                recording->reader.damage_offset);
        if (recording->has_tick) {
            fprintf(stderr, ", after tick %" PRIu64, recording->last_tick);
        }
        fputc('\n', stderr);
    }
    (as_json ? print_json : print_text)(out, recording, first_tick, verdict);
    bool is_verified = is_simulated(recording, first_tick, verdict) && verdict->difference[0] == '\0';
    return recording->reading == OA__READ_DAMAGED || (verdict->is_asked && !is_verified) ? OA_EXIT_FAILED : OA_EXIT_OK;
}
