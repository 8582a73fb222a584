// Keeps the pages of other sites out. A browser will send requests to a local daemon for any page, but it says truly
// which page that is (Origin) and which name the page asked for (Host).
#ifndef OA_HTTP_SITES_H
#define OA_HTTP_SITES_H

#include "settings.h"

// Whether `text` is SCHEME://HOST[:PORT] and no more, as browsers write it.
bool oad_is_origin(const char *text);

// Whether a Host header is an address, localhost, the host of --http or that of an allowed origin. Any other name
// could be one that a stranger has pointed at this machine, to make their page count as the daemon's own.
bool oad_host_is_allowed(const oad_settings *settings, const char *host);

// Whether the origin is the daemon's own, as reached at `host`, or an allowed one.
bool oad_origin_is_allowed(const oad_settings *settings, const char *origin, const char *host);

#endif
