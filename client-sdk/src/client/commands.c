// Single commands, and the setters and getters of the time properties.
#include "client/client.h"
#include "model/command.h"
#include "model/time_policy.h"

oa_status oa_client_send(oa_client *client, const oa_command *command, uint64_t *out_ticket) {
    oa_batch_clear(&client->single);
    oa_status status = oa_batch_add(&client->single, command);
    return status == OA_OK ? oa_client_submit(client, &client->single, out_ticket) : status;
}

static oa_status configure(oa_client *client, oa_command command) {
    return oa_client_send(client, &command, NULL);
}

oa_status oa_client_set_time_dilation_policy(oa_client *client, uint64_t id, oa_time_dilation_policy policy) {
    return configure(client, oa__configure_time_dilation(id, policy));
}

oa_status oa_client_set_slow_motion_silhouette_policy(oa_client *client, uint64_t id, oa_silhouette_policy policy,
                                                      float blend_duration_s) {
    return configure(client, oa__configure_slow_motion_return(id, policy, blend_duration_s));
}

oa_status oa_client_set_pause_behavior(oa_client *client, uint64_t id, oa_pause_behavior behavior) {
    return configure(client, oa__configure_pause(id, behavior));
}

oa_status oa_client_set_pause_return_policy(oa_client *client, uint64_t id, oa_silhouette_policy policy,
                                            float blend_duration_s) {
    return configure(client, oa__configure_pause_return(id, policy, blend_duration_s));
}

// What results have confirmed, and on top of that what is still on its way.
static oa_time_settings settings_of(const oa_client *client, uint64_t id) {
    const oa__owned_component *component = oa__owned_find(&client->owned, id);
    oa_time_settings settings = component != NULL ? component->settings : oa_time_settings_default();
    const oa__stored *stored;
    OA__EACH_STORED(&client->queue.records, client->queue.start, client->queue.records.count, stored) {
        const oa_command *command = &stored->command;
        if (command->component == id && command->kind == OA_COMMAND_DESPAWN) {
            settings = oa_time_settings_default();
        } else if (command->component == id && command->kind == OA_COMMAND_CONFIGURE &&
                   oa__command_check(command).result == OA_RESULT_APPLIED) {
            oa__time_settings_configure(&settings, command);
        }
    }
    return settings;
}

oa_time_dilation_policy oa_client_get_time_dilation_policy(const oa_client *client, uint64_t id) {
    return settings_of(client, id).time_dilation_policy;
}

oa_silhouette_policy oa_client_get_slow_motion_silhouette_policy(const oa_client *client, uint64_t id) {
    return settings_of(client, id).slow_motion_silhouette_policy;
}

oa_pause_behavior oa_client_get_pause_behavior(const oa_client *client, uint64_t id) {
    return settings_of(client, id).pause_behavior;
}

oa_silhouette_policy oa_client_get_pause_return_policy(const oa_client *client, uint64_t id) {
    return settings_of(client, id).pause_return_policy;
}
