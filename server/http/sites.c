#include "http/sites.h"

#include "base/name.h"

#include <arpa/inet.h>
#include <string.h>

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

enum { NAME_BYTES = 256 };

// Takes the name, or the address without its brackets, out of HOST[:PORT].
static bool read_host(const char *text, char name[NAME_BYTES]) {
    bool is_bracketed = text[0] == '[';
    text += is_bracketed;
    size_t length = strspn(text, is_bracketed ? DIGITS "abcdefABCDEF:." : DIGITS LETTERS "-._");
    if (length == 0 || length >= NAME_BYTES || (is_bracketed && text[length] != ']')) {
        return false;
    }
    memcpy(name, text, length);
    name[length] = '\0';
    const char *port = text + length + is_bracketed;
    return port[0] == '\0' || (port[0] == ':' && port[1] != '\0' && port[1 + strspn(port + 1, DIGITS)] == '\0');
}

static bool read_origin(const char *text, char name[NAME_BYTES]) {
    size_t scheme = strspn(text, DIGITS LETTERS "+-.");
    return scheme > 0 && strncmp(text + scheme, "://", 3) == 0 && read_host(text + scheme + 3, name);
}

bool oad_is_origin(const char *text) {
    return read_origin(text, (char[NAME_BYTES]){0});
}

bool oad_host_is_allowed(const oad_settings *settings, const char *host) {
    char name[NAME_BYTES];
    char allowed[NAME_BYTES];
    struct in6_addr address;
    if (!read_host(host, name)) {
        return false;
    }
    if (host[0] == '[') {
        return inet_pton(AF_INET6, name, &address) == 1;
    }
    bool is_allowed = inet_pton(AF_INET, name, &address) == 1 || oa__name_equal(name, "localhost") ||
                      (settings->http != NULL && read_host(settings->http, allowed) && oa__name_equal(name, allowed));
    for (size_t i = 0; !is_allowed && i < settings->origin_count; i++) {
        is_allowed = read_origin(settings->origins[i], allowed) && oa__name_equal(name, allowed);
    }
    return is_allowed;
}

bool oad_origin_is_allowed(const oad_settings *settings, const char *origin, const char *host) {
    const char *scheme = settings->access.certificate_file != NULL ? "https://" : "http://";
    bool is_allowed = strncmp(origin, scheme, strlen(scheme)) == 0 && oa__name_equal(origin + strlen(scheme), host);
    for (size_t i = 0; !is_allowed && i < settings->origin_count; i++) {
        is_allowed = oa__name_equal(origin, settings->origins[i]);
    }
    return is_allowed;
}
