// The folder of recordings: their names, and the cap on their total size.
//
// A file is open only while it is written to, so that recording takes no descriptors from connections.
#ifndef OA_RECORDING_FOLDER_H
#define OA_RECORDING_FOLDER_H

#include "settings.h"
#include "stream/record.h"

// Functions here return 0, an errno value, or one of these.
enum { OAD_FOLDER_IN_USE = -1, OAD_FOLDER_AT_CAP = -2 };

typedef struct oad_stored_file {
    char name[112];
    uint64_t size;
    int64_t changed_ns; // Only of those that were there at the start.
} oad_stored_file;

typedef struct oad_folder {
    int descriptor;
    oad_log_level log_level;
    uint64_t size, size_max;
    OA__ARRAY(oad_stored_file) finished; // The oldest first,
    uint32_t oldest;                     // from here on.
} oad_folder;

// Makes it if need be, locks it, and counts the recordings that it has. Close it whether or not this fails.
int oad_folder_open(oad_folder *folder, const char *path, uint64_t size_max, oad_log_level log_level);
void oad_folder_close(oad_folder *folder);

// Whatever the world's name, the file's is short and plain.
void oad_stored_file_name(oad_stored_file *file, const oa__recording_header *header);

// Creates the file if its size is 0. Deletes the oldest finished files first, as the cap demands.
int oad_folder_append(oad_folder *folder, oad_stored_file *file, const uint8_t *bytes, size_t size);

// From now on the cap may delete it.
void oad_folder_finish(oad_folder *folder, const oad_stored_file *file);

#endif
