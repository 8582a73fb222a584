#include "common/secrets.h"

#include "base/name.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <string.h>

enum { FILE_BYTES_MAX = OA_KEYS_MAX * OA_KEY_BYTES_MAX };

static bool is_text(const char *text, size_t size) {
    for (size_t at = 0, length; at < size; at += length) {
        unsigned char c = (unsigned char)text[at];
        length = oa__utf8_length(text + at);
        if (length == 0 || (iscntrl(c) && !isspace(c))) {
            return false;
        }
    }
    return true;
}

// PowerShell's `>` saves text as UTF-16, which would otherwise pass for one secret of raw bytes. Returns the new size.
static size_t narrow_utf16(char *text, size_t size) {
    if (strncmp(text, "\xff\xfe", 2) != 0 && strncmp(text, "\xfe\xff", 2) != 0) {
        return size;
    }
    char ascii[FILE_BYTES_MAX], *from = text, *end = ascii;
    iconv_t converter = iconv_open("ASCII", "UTF-16");
    if ((intptr_t)converter != -1) {
        if (iconv(converter, &from, &(size_t){size}, &end, &(size_t){sizeof ascii}) == 0) {
            size = (size_t)(end - ascii);
            *(char *)mempcpy(text, ascii, size) = '\0';
        }
        iconv_close(converter);
    }
    explicit_bzero(ascii, sizeof ascii);
    return size;
}

static bool add(oa_keys *secrets, const char *bytes, size_t size, char *cause, size_t cause_size) {
    if (size < OA_SECRET_BYTES_MIN || size > OA_KEY_BYTES_MAX) {
        snprintf(cause, cause_size, "has a secret of %zu bytes, and each needs %d to %d; try `openssl rand -hex 32`",
                 size, OA_SECRET_BYTES_MIN, OA_KEY_BYTES_MAX);
        return false;
    }
    if (secrets->count == OA_KEYS_MAX) {
        snprintf(cause, cause_size, "has more than %d secrets", OA_KEYS_MAX);
        return false;
    }
    oa_key *key = &secrets->items[secrets->count++];
    memcpy(key->bytes, bytes, size);
    key->size = size;
    return true;
}

static bool add_lines(oa_keys *secrets, char *text, char *cause, size_t cause_size) {
    text += strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    for (char *rest, *line = strtok_r(text, "\r\n", &rest); line != NULL; line = strtok_r(NULL, "\r\n", &rest)) {
        line += strspn(line, " \t");
        size_t size = strlen(line);
        while (size > 0 && isblank((unsigned char)line[size - 1])) {
            size--;
        }
        if (size > 0 && line[0] != '#' && !add(secrets, line, size, cause, cause_size)) {
            return false;
        }
    }
    snprintf(cause, cause_size, "has no secret; a line that starts with # is a comment");
    return secrets->count > 0;
}

bool oa_secrets_read(const char *path, oa_keys *secrets, char *cause, size_t cause_size) {
    char text[FILE_BYTES_MAX + 2] = "";
    FILE *file = fopen(path, "rbe");
    size_t size = file != NULL ? fread(text, 1, FILE_BYTES_MAX + 1, file) : 0;
    bool is_sound = false;
    secrets->count = 0;
    if (file == NULL || ferror(file)) {
        snprintf(cause, cause_size, "cannot be read: %s", strerror(errno));
    } else if (size > FILE_BYTES_MAX) {
        snprintf(cause, cause_size, "has more than %d bytes", FILE_BYTES_MAX);
    } else {
        size = narrow_utf16(text, size);
        is_sound = is_text(text, size) ? add_lines(secrets, text, cause, cause_size)
                                       : add(secrets, text, size, cause, cause_size);
    }
    if (file != NULL) {
        fclose(file);
    }
    explicit_bzero(text, sizeof text);
    return is_sound;
}
