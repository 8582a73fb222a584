#include "models/import.h"

#include "base/memory.h"
#include "host/options.h"
#include "host/words.h"

#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define DAMAGED "it is damaged, or no glTF, GLB or FBX model"

static const int crashes[] = {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL};
static char last_words[sizeof(oa_file_error){0}.text + 1];

static void on_crash(int number) {
    (void)number;
    ssize_t ignored = write(STDERR_FILENO, last_words, strlen(last_words));
    (void)ignored;
    _exit(OA_EXIT_USAGE);
}

static bool is_glb(const char *bytes, size_t size) {
    return size >= 4 && memcmp(bytes, "glTF", 4) == 0;
}

// assimp fills as much memory as a chunk claims, before it finds that the file is shorter. It reads two chunks.
static bool has_whole_chunks(const uint8_t *glb, size_t size) {
    uint64_t at = 12;
    for (int chunk = 0; chunk < 2 && at + 8 <= size; chunk++) {
        at += 8 + (uint64_t)(glb[at] | glb[at + 1] << 8 | glb[at + 2] << 16) + ((uint64_t)glb[at + 3] << 24);
    }
    return at <= size;
}

// assimp goes by a file's extension, and a GLB may have another, such as `.vrm`.
static const struct aiScene *import(const char *path, const char *bytes, size_t size) {
    struct aiPropertyStore *settings = aiCreatePropertyStore();
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_FBX_PRESERVE_PIVOTS, false);
    const struct aiScene *scene = is_glb(bytes, size)
                                      ? aiImportFileFromMemoryWithProperties(bytes, (unsigned)size, 0, "glb", settings)
                                      : aiImportFileExWithProperties(path, 0, NULL, settings);
    aiReleasePropertyStore(settings);
    return scene;
}

// The library trusts offsets and counts in the file, and follows a loop of nodes until the stack runs out.
static const struct aiScene *import_guarded(const char *path, const char *bytes, size_t size, oa_file_error *error) {
    static char spare_stack[1 << 16];
    if (is_glb(bytes, size) && !has_whole_chunks((const uint8_t *)bytes, size)) {
        oa_file_fail(error, (oa_place){0}, "", "it is damaged: it ends before its last chunk does");
        return NULL;
    }
    oa_file_fail(error, (oa_place){0}, "", DAMAGED);
    snprintf(last_words, sizeof last_words, "%s\n", error->text);
    stack_t stack;
    struct sigaction before[OA__COUNT_OF(crashes)];
    sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, &stack);
    for (size_t i = 0; i < OA__COUNT_OF(crashes); i++) {
        sigaction(crashes[i], &(struct sigaction){.sa_handler = on_crash, .sa_flags = SA_ONSTACK}, &before[i]);
    }
    const struct aiScene *scene = import(path, bytes, size);
    for (size_t i = 0; i < OA__COUNT_OF(crashes); i++) {
        sigaction(crashes[i], &before[i], NULL);
    }
    sigaltstack(&stack, NULL);
    if (scene == NULL) {
        oa_file_fail(error, (oa_place){0}, "", DAMAGED " (%s)", oa_printable((char[300]){0}, 300, aiGetErrorString()));
    }
    return scene;
}

const struct aiScene *oa_model_import(const char *path, oa_file_error *error) {
    oa_file_error_init(error, path);
    struct stat status;
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    const struct aiScene *scene = NULL;
    if (file < 0 || fstat(file, &status) != 0 || S_ISDIR(status.st_mode)) {
        oa_file_fail_to_read(error, file >= 0 ? EISDIR : errno);
    } else if (status.st_size == 0 || status.st_size > INT32_MAX) {
        oa_file_fail(error, (oa_place){0}, "",
                     status.st_size == 0 ? "it is empty, or no regular file" : "it is over 2 GiB");
    } else {
        size_t size = (size_t)status.st_size;
        char *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
        if (bytes == MAP_FAILED) {
            oa_file_fail_to_read(error, errno);
        } else {
            scene = import_guarded(path, bytes, size, error);
            munmap(bytes, size);
        }
    }
    if (file >= 0) {
        close(file);
    }
    return scene;
}
