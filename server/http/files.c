// The files that are built into the daemon.
#include "http/exchange.h"

static bool is_named(const oad_request *request, const char *name) {
    for (size_t i = 0; i < request->segment_count; i++) {
        bool is_last = i + 1 == request->segment_count;
        const char *segment = is_last && request->segments[i][0] == '\0' ? "index.html" : request->segments[i];
        size_t length = strlen(segment);
        if (strncmp(name, segment, length) != 0 || name[length] != (is_last ? '\0' : '/')) {
            return false;
        }
        name += length + 1;
    }
    return true;
}

const oad_embedded_file *oad_embedded_file_find(const oad_request *request) {
    const oad_embedded_file *file = oad_embedded_files;
    while (file->name != NULL && !is_named(request, file->name)) {
        file++;
    }
    return file->name != NULL ? file : NULL;
}

static const char *type_of(const char *name) {
    static const struct {
        const char *extension, *type;
    } types[] = {
        {".html", "text/html; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".mjs", "text/javascript; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".txt", "text/plain; charset=utf-8"},
        {".wasm", "application/wasm"},
        {".svg", "image/svg+xml"},
        {".png", "image/png"},
        {".woff2", "font/woff2"},
        {".json", OAD_JSON_TYPE},
        {".map", OAD_JSON_TYPE},
    };
    const char *extension = strrchr(name, '.');
    for (size_t i = 0; extension != NULL && i < OA__COUNT_OF(types); i++) {
        if (strcmp(extension, types[i].extension) == 0) {
            return types[i].type;
        }
    }
    return "application/octet-stream";
}

void oad_serve_file(oad_http *http) {
    const oad_embedded_file *file = oad_embedded_file_find(&http->request);
    oad_reply_bytes(http, (oad_reply){.type = type_of(file->name)}, file->bytes, file->size);
}
