#include "recording/folder.h"

#include "maths/scalar.h"
#include "stream/record_file.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

// What oad_stored_file_name() makes.
#define NAME_PATTERN "^[A-Za-z0-9_-]{1,48}-[0-9]{8}T[0-9]{6}Z-[0-9a-f]{16}-[0-9]{6,10}\\" OAD_RECORDING_SUFFIX "$"

enum { WORLD_BYTES = 48 };

static const oa_allocator heap = {0};

void oad_stored_file_name(oad_stored_file *file, const oa__recording_header *header) {
    char world[WORLD_BYTES + 1] = "";
    for (size_t i = 0; i < WORLD_BYTES && header->world[i] != '\0'; i++) {
        unsigned char c = (unsigned char)header->world[i];
        world[i] = (char)((isascii(c) && isalnum(c)) || (c == '-' && i > 0) ? c : '_');
    }
    char start[sizeof "20260101T000000Z"] = "";
    time_t seconds = (time_t)(header->start_unix_ms / 1000);
    struct tm date;
    strftime(start, sizeof start, "%Y%m%dT%H%M%SZ", gmtime_r(&seconds, &date));
    snprintf(file->name, sizeof file->name, "%s-%s-%016" PRIx64 "-%06" PRIu32 OAD_RECORDING_SUFFIX, world, start,
             header->epoch, header->part);
}

// Whether it is a plain file that begins as a recording does. If so, fills in the rest of `file`.
static bool examine(const oad_folder *folder, oad_stored_file *file) {
    int descriptor = openat(folder->descriptor, file->name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) {
        return false;
    }
    struct stat about;
    char magic[OA__RECORDING_MAGIC_BYTES];
    bool is_recording = fstat(descriptor, &about) == 0 && S_ISREG(about.st_mode) &&
                        read(descriptor, magic, sizeof magic) == sizeof magic &&
                        memcmp(magic, OA__RECORDING_MAGIC, sizeof magic) == 0;
    close(descriptor);
    if (is_recording) {
        file->size = (uint64_t)about.st_size;
        file->changed_ns = (int64_t)((uint64_t)about.st_mtim.tv_sec * OA__NS_PER_S + (uint64_t)about.st_mtim.tv_nsec);
    }
    return is_recording;
}

static int compare_ages(const void *a, const void *b) {
    const oad_stored_file *left = a;
    const oad_stored_file *right = b;
    int order = (left->changed_ns > right->changed_ns) - (left->changed_ns < right->changed_ns);
    return order != 0 ? order : strcmp(left->name, right->name);
}

static int count_recordings(oad_folder *folder, DIR *listing) {
    regex_t ours;
    if (regcomp(&ours, NAME_PATTERN, REG_EXTENDED | REG_NOSUB) != 0) {
        return ENOMEM;
    }
    bool has_memory = true;
    for (const struct dirent *item; has_memory && (item = readdir(listing)) != NULL;) {
        oad_stored_file file = {0};
        memcpy(file.name, item->d_name, strnlen(item->d_name, sizeof file.name - 1));
        if (regexec(&ours, item->d_name, 0, NULL, 0) == 0 && examine(folder, &file)) {
            has_memory = OA__PUSH(&heap, folder->finished, file);
            folder->size += file.size;
        }
    }
    regfree(&ours);
    if (folder->finished.count > 1) {
        qsort(folder->finished.items, folder->finished.count, sizeof(oad_stored_file), compare_ages);
    }
    return has_memory ? 0 : ENOMEM;
}

int oad_folder_open(oad_folder *folder, const char *path, uint64_t size_max, oad_log_level log_level) {
    *folder = (oad_folder){.descriptor = -1, .log_level = log_level, .size_max = size_max};
    if (mkdir(path, 0777) != 0 && errno != EEXIST) {
        return errno;
    }
    folder->descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder->descriptor < 0 || faccessat(folder->descriptor, ".", W_OK | X_OK, 0) != 0) {
        return errno;
    }
    // Or one daemon's cap would delete what the other is writing.
    if (flock(folder->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        return OAD_FOLDER_IN_USE;
    }
    DIR *listing = opendir(path);
    if (listing == NULL) {
        return errno;
    }
    int error = count_recordings(folder, listing);
    closedir(listing);
    return error;
}

void oad_folder_close(oad_folder *folder) {
    if (folder->descriptor >= 0) {
        close(folder->descriptor);
    }
    OA__RELEASE(&heap, folder->finished);
}

static int delete_oldest(oad_folder *folder) {
    if (folder->oldest == folder->finished.count) {
        return OAD_FOLDER_AT_CAP;
    }
    oad_stored_file *files = folder->finished.items;
    const oad_stored_file *file = &files[folder->oldest++];
    if (unlinkat(folder->descriptor, file->name, 0) == 0 || errno == ENOENT) {
        oad_log_event_line(folder->log_level, OAD_LOG_INFO, OAD_EVENT("recording_deleted", .file = file->name),
                           "deleted %s, to stay within --record-max-mib", file->name);
        folder->size -= file->size;
    } else {
        oad_log_event_line(folder->log_level, OAD_LOG_WARNING, OAD_EVENT("recording_kept", .file = file->name),
                           "cannot delete %s: %s", file->name, strerror(errno));
    }
    if (2 * folder->oldest >= folder->finished.count) {
        folder->finished.count -= folder->oldest;
        memmove(files, files + folder->oldest, folder->finished.count * sizeof *files);
        folder->oldest = 0;
    }
    return 0;
}

static int write_all(oad_folder *folder, oad_stored_file *file, int descriptor, oa__span rest) {
    while (rest.size > 0) {
        ssize_t written = write(descriptor, rest.bytes, rest.size);
        if (written < 0 && errno != EINTR) {
            return errno;
        }
        size_t size = (size_t)OA__MAX(written, 0);
        file->size += size;
        folder->size += size;
        rest = (oa__span){rest.bytes + size, rest.size - size};
    }
    return 0;
}

int oad_folder_append(oad_folder *folder, oad_stored_file *file, const uint8_t *bytes, size_t size) {
    int error = size > folder->size_max ? OAD_FOLDER_AT_CAP : 0;
    while (error == 0 && folder->size + size > folder->size_max) {
        error = delete_oldest(folder);
    }
    if (error != 0) {
        return error;
    }
    int flags = O_WRONLY | O_APPEND | O_NOFOLLOW | O_CLOEXEC | (file->size == 0 ? O_CREAT | O_EXCL : 0);
    int descriptor = openat(folder->descriptor, file->name, flags, 0666);
    if (descriptor < 0) {
        return errno;
    }
    error = write_all(folder, file, descriptor, (oa__span){bytes, size});
    if (close(descriptor) != 0 && error == 0) {
        error = errno;
    }
    if (file->size == 0) {
        unlinkat(folder->descriptor, file->name, 0); // Or a full disk would collect an empty file for each world.
    }
    return error;
}

void oad_folder_finish(oad_folder *folder, const oad_stored_file *file) {
    if (file->size > 0 && !OA__PUSH(&heap, folder->finished, *file)) {
        oad_log_event_line(folder->log_level, OAD_LOG_WARNING, OAD_EVENT("recording_kept", .file = file->name),
                           "there is no memory to list %s, so it will be kept", file->name);
    }
}
