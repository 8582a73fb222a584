#include "settings.h"

#include "common/secrets.h"

#define MIB ((size_t)1 << 20)

oad_settings oad_settings_default(void) {
    return (oad_settings){
        .tick_rate = 60,
        .threads = 1,
        .recent_signals = 2048,
        .may_use_io_uring = true,
        .log_level = OAD_LOG_INFO,
        .access.audience = OA_DEFAULT_AUDIENCE,
        .cluster = {.name = "default", .may_relay = true, .lease_ms = 15000},
        .record = {.file_bytes = 64 * MIB, .folder_bytes = 1024 * MIB, .queue_bytes = 32 * MIB},
        .limits = {.message_bytes = MIB,
                   .hello_bytes = 4096,
                   .viewer_queue_bytes = MIB,
                   .reply_queue_bytes = MIB,
                   .batch_queue_bytes = 4 * MIB,
                   .memory_bytes = 4096 * MIB,
                   .commands_per_tick = 20000,
                   .components = 1000000,
                   .authorities = 256,
                   .worlds = 4096,
                   .connections = 16384,
                   .viewer_requests = 1000,
                   .hello_ms = 5000,
                   .stall_ms = 30000,
                   .silence_ms = 10000,
                   .resume_ms = 5000,
                   .idle_world_ms = 300000},
    };
}
