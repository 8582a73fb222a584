#include "stream/encode.h"
#include "stream/motion.h"

// Bones that whole numbers cannot hold are left out, for which the world finds the pose invalid all the same.
static void put_bones(oa__writer *w, const oa_command *c) {
    if (oa__pose_fault(c->bones, c->bone_count) == NULL) {
        oa__placed_bone placed[OA_BONES_MAX];
        oa__place_bones(c->bones, c->bone_count, placed);
        oa__encode_bones(w, OA__FIELD(Pose, bones), c->bones[0].position, placed, c->bone_count);
    }
}

void oa__encode_command(oa__writer *w, uint32_t field, const oa_command *command, oa__span payload) {
    uint32_t start = oa__open(w, field);
    const oa__schema_member *kind = oa__schema_find(&oa__schema_Command, command->kind);
    if (command->kind == OA_COMMAND_PROFILE && command->profile != NULL) {
        oa__encode_profile(w, OA__FIELD(Command, profile), command->profile);
    } else if (command->kind == OA_COMMAND_PROFILE) {
        oa__put_bytes(w, OA__FIELD(Command, profile), payload.bytes, payload.size);
    } else if (kind != NULL) { // Otherwise the daemon answers that its kind is missing.
        uint32_t body = oa__open(w, kind->number);
        oa__encode_members(w, kind->schema, command);
        if (command->kind == OA_COMMAND_SKELETON && command->skeleton != NULL) {
            oa__encode_skeleton(w, command->skeleton);
        } else if (command->kind == OA_COMMAND_SKELETON) {
            oa__write(w, payload.bytes, payload.size);
        } else if (command->kind == OA_COMMAND_POSE) {
            put_bones(w, command);
        }
        oa__close(w, body);
    }
    oa__close(w, start);
}
