// What a room records of its world beyond the simulation, in an image: owners, settings, held states and origins.
#ifndef OA_IMAGE_RECORDS_H
#define OA_IMAGE_RECORDS_H

#include "hosting/room.h"
#include "image/parts.h"

void oa_records_save(oa__writer *w, const oa_room *room);

bool oa_records_check(oa__span image, oa_image_fault *fault);

// They must have passed that check, and the room must have the image's world. False if there is no memory.
bool oa_records_install(oa_room *room, const oa_saved_room *saved, oa__span image);

#endif
