// A halted room as bytes, and a room from them: the world as it saves itself, and what the room records of it.
#ifndef OA_HANDOVER_IMAGE_H
#define OA_HANDOVER_IMAGE_H

#include "hosting/room.h"
#include "world/host.h"

// It rises with every change to an image or to a saved world. A daemon reads only its own.
enum { OAD_IMAGE_VERSION = 2, OAD_IMAGE_BYTES_MAX = 256 << 20 };

// The numbers of its two bytes fields. Each ends with its seal.
enum { OAD_IMAGE_WORLD = 1, OAD_IMAGE_RECORDS = 2 };

// An image that is intact, with its world restored and not yet running.
typedef struct oad_image {
    oa_world *world;
    oa__archive records;
} oad_image;

// `w` must be empty. The room must have halted, and nothing may have changed its world since.
void oad_image_save(oa__writer *w, const oad_room *room);

// The next three return NULL, or why they refuse.
const char *oad_image_check_version(uint32_t version, uint32_t simulation_version);

// `bytes` must last until it is closed. On failure there is nothing to close.
const char *oad_image_open(oad_image *image, const oad_shard *shard, oa__span bytes);

// Gives the world to a room that has none, where it gathers its sessions. Its next tick was due `overdue_ns` ago. It
// resets the shard's arena. On failure the room is as it was. Either way the image is then only fit to be closed.
const char *oad_image_install(oad_image *image, oad_room *room, int64_t overdue_ns);

void oad_image_close(oad_image *image);

#endif
