#include "common/json.h"

#include "base/name.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>

static void put_separator(const oa_json *json, char separator) {
    putc_unlocked(separator, json->out);
    if (!json->is_compact) {
        putc_unlocked(' ', json->out);
    }
}

// Writes what goes before a value. False if there is no stream.
static bool begin_value(oa_json *json, const char *key) {
    if (json->out == NULL) {
        return false;
    }
    if (json->needs_comma) {
        put_separator(json, ',');
    }
    json->needs_comma = true;
    if (key != NULL) {
        putc_unlocked('"', json->out);
        fputs_unlocked(key, json->out);
        putc_unlocked('"', json->out);
        put_separator(json, ':');
    }
    return true;
}

static oa_json *begin_children(oa_json *json, const char *key, char opener, char closer) {
    assert(json->depth < OA_JSON_DEPTH_MAX);
    if (begin_value(json, key)) {
        putc_unlocked(opener, json->out);
        json->closers[json->depth++] = closer;
        json->needs_comma = false;
    }
    return json;
}

oa_json *oa_json_object(oa_json *json, const char *key) {
    return begin_children(json, key, '{', '}');
}

oa_json *oa_json_list(oa_json *json, const char *key) {
    return begin_children(json, key, '[', ']');
}

void oa_json_end(oa_json *json) {
    if (json->depth > 0) {
        putc_unlocked(json->closers[--json->depth], json->out);
        json->needs_comma = true;
    }
}

void oa_json_end_line(oa_json *json) {
    while (json->depth > 0) {
        oa_json_end(json);
    }
    if (json->out != NULL) {
        putc_unlocked('\n', json->out);
    }
}

void oa_json_printf(oa_json *json, const char *key, const char *format, ...) {
    if (begin_value(json, key)) {
        va_list arguments;
        va_start(arguments, format);
        vfprintf(json->out, format, arguments);
        va_end(arguments);
    }
}

void oa_json_flag(oa_json *json, const char *key, bool value) {
    if (begin_value(json, key)) {
        fputs_unlocked(value ? "true" : "false", json->out);
    }
}

// Writes digits / 10^decimals.
static void put_decimal(FILE *out, uint64_t digits, int decimals) {
    char text[32];
    char *at = text + sizeof text;
    *--at = '\0';
    do {
        *--at = (char)('0' + digits % 10);
        digits /= 10;
        if (--decimals == 0) {
            *--at = '.';
        }
    } while (digits > 0 || decimals >= 0);
    fputs_unlocked(at, out);
}

void oa_json_whole(oa_json *json, const char *key, uint64_t value) {
    if (value > UINT64_C(1) << 53) {
        oa_json_printf(json, key, "\"%" PRIu64 "\"", value);
    } else if (begin_value(json, key)) {
        put_decimal(json->out, value, 0);
    }
}

void oa_json_whole_unless_zero(oa_json *json, const char *key, uint64_t value) {
    if (value != 0) {
        oa_json_whole(json, key, value);
    }
}

void oa_json_epoch(oa_json *json, const char *key, uint64_t epoch) {
    oa_json_printf(json, key, "\"%016" PRIx64 "\"", epoch);
}

// Tries one more decimal at a time, which takes a fraction of the time that printf() and strtof() would.
static void put_moderate(FILE *out, float size) {
    double scale = 1;
    for (int decimals = 0;; decimals++) {
        uint64_t digits = (uint64_t)llrint(size * scale);
        if ((float)((double)digits / scale) == size) {
            put_decimal(out, digits, decimals);
            return;
        }
        scale *= 10;
    }
}

void oa_json_float(oa_json *json, const char *key, float value) {
    float size = fabsf(value);
    if (!isfinite(value)) {
        oa_json_string(json, key, isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity");
    } else if (size != 0 && (size < 1e-7f || size >= 0x1p24f)) {
        oa_json_printf(json, key, "%.9g", value);
    } else if (begin_value(json, key)) {
        if (value < 0) {
            putc_unlocked('-', json->out);
        }
        put_moderate(json->out, size);
    }
}

void oa_json_floats(oa_json *json, const char *key, const float *values, size_t count) {
    oa_json_list(json, key);
    for (size_t i = 0; i < count; i++) {
        oa_json_float(json, NULL, values[i]);
    }
    oa_json_end(json);
}

void oa_json_vector(oa_json *json, const char *key, oa_vec3 v) {
    oa_json_floats(json, key, (float[]){v.x, v.y, v.z}, 3);
}

void oa_json_rounded(oa_json *json, const char *key, double value, int decimals) {
    oa_json_printf(json, key, isfinite(value) ? "%.*f" : "null", decimals, value);
}

// Of a character of three bytes.
static unsigned code_of(const char *text) {
    return (unsigned)((text[0] & 0x0f) << 12 | (text[1] & 0x3f) << 6 | (text[2] & 0x3f));
}

// YAML reads these as line ends, or refuses them. With them escaped, a JSON string is a YAML one too.
static bool is_awkward(unsigned code) {
    return code == 0x2028 || code == 0x2029 || code == 0xfeff || code >= 0xfffe;
}

void oa_json_string(oa_json *json, const char *key, const char *text) {
    if (text == NULL || !begin_value(json, key)) {
        return;
    }
    FILE *out = json->out;
    putc_unlocked('"', out);
    while (*text != '\0') {
        size_t length = oa__utf8_length(text);
        unsigned last = (unsigned char)text[length > 0 ? length - 1 : 0];
        if (length == 0) {
            fputs_unlocked("\\ufffd", out);
        } else if (last < 0x20 || last == 0x7f || ((unsigned char)*text == 0xc2 && last < 0xa0)) {
            fprintf(out, "\\u%04x", last);
        } else if (length == 3 && is_awkward(code_of(text))) {
            fprintf(out, "\\u%04x", code_of(text));
        } else {
            if (last == '"' || last == '\\') {
                putc_unlocked('\\', out);
            }
            for (size_t i = 0; i < length; i++) {
                putc_unlocked(text[i], out);
            }
        }
        text += length > 0 ? length : 1;
    }
    putc_unlocked('"', out);
}
