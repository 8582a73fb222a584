// The daemon's config file. One that is taken must give settings that the daemon can start with.
#include "flags.h"
#include "fuzz/fuzz.h"
#include "http/sites.h"

#include <overanim/world.h>

static void check_texts(const oa_option_list *list) {
    INVARIANT(list->count <= OA_OPTION_REPEATS_MAX);
    for (size_t i = 0; i < list->count; i++) {
        INVARIANT(strlen(list->items[i]) > 0);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static oad_flags flags;
    oa_exit_status status;
    if (oad_flags_read(&flags, 3, (char *[]){"overanimd", "--config", fuzz_file(data, size), NULL}, &status)) {
        const oad_settings *settings = &flags.settings;
        const oad_limits *limits = &settings->limits;
        INVARIANT(settings->tick_rate >= OA_TICK_RATE_MIN && settings->tick_rate <= OA_TICK_RATE_MAX);
        INVARIANT(settings->threads >= 1 && settings->threads <= OAD_THREADS_MAX && settings->log_level <= OAD_LOG_OFF);
        INVARIANT(limits->components > 0 && limits->worlds > 0 && limits->connections > 0 && limits->memory_bytes > 0);
        INVARIANT(settings->record.file_bytes > 0 && settings->record.folder_bytes > 0 && flags.listen.count > 0);
        check_texts(&flags.listen);
        check_texts(&flags.profiles);
        for (size_t i = 0; i < settings->origin_count; i++) {
            INVARIANT(oad_is_origin(settings->origins[i]));
        }
    } else {
        INVARIANT(status == OA_EXIT_USAGE);
    }
    oa_arena_release(&flags.config.texts);
    return 0;
}
