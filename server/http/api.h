// The JSON API. docs/http.md has its paths and keys.
#ifndef OA_HTTP_API_H
#define OA_HTTP_API_H

#include "http/exchange.h"
#include "world/journal.h"

// Places in a path such as api/v1/worlds/WORLD/components/ID, or api/v1/recordings/FILE.
enum { OA_SEGMENT_WORLD = 3, OA_SEGMENT_ITEM = 5, OA_SEGMENT_FILE = 3 };

// worlds.c
// The room of the world that the path names, which `may_start` it. With NULL, the request has been refused, or is on
// its way to the world's thread.
oa_room *oa_api_room(oa_http *http, bool may_start);
void oa_serve_worlds(oa_http *http);
void oa_serve_world(oa_http *http);
void oa_serve_component(oa_http *http);
void oa_serve_profile(oa_http *http);

// placement.c
// Whether the request's world is this node's or nobody's. If not, the request has been answered, or waits.
bool oa_api_place(oa_http *http, oa_room *room, bool may_start);

// commands.c
void oa_take_commands(oa_http *http);
void oa_take_profile(oa_http *http);

// reasons.c: why a signal got its result, in plain words. `name` may be NULL.
void oa_explain(char *text, size_t size, const oa__entry *entry, const char *name);

// metrics.c
void oa_serve_metrics(oa_http *http);

// recordings.c
void oa_serve_recordings(oa_http *http);
void oa_serve_recording(oa_http *http);

#endif
