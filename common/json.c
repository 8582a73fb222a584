#include "common/json.h"

#include "base/name.h"

#include <inttypes.h>
#include <math.h>

void oa_json_raw(FILE *out, const char *text) {
    fputs_unlocked(text, out);
}

void oa_json_flag(FILE *out, const char *before, bool value) {
    oa_json_raw(out, before);
    oa_json_raw(out, value ? "true" : "false");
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
    oa_json_raw(out, at);
}

void oa_json_whole(FILE *out, const char *before, uint64_t value) {
    oa_json_raw(out, before);
    if (value > UINT64_C(1) << 53) {
        fprintf(out, "\"%ju\"", (uintmax_t)value);
    } else {
        put_decimal(out, value, 0);
    }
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

void oa_json_float(FILE *out, const char *before, float value) {
    oa_json_raw(out, before);
    float size = fabsf(value);
    if (size == 0 || (size >= 1e-7f && size < 0x1p24f)) {
        if (value < 0) {
            putc_unlocked('-', out);
        }
        put_moderate(out, size);
    } else if (isfinite(value)) {
        fprintf(out, "%.9g", value);
    } else {
        oa_json_raw(out, isnan(value) ? "\"NaN\"" : value > 0 ? "\"Infinity\"" : "\"-Infinity\"");
    }
}

// Of a character of three bytes.
static unsigned code_of(const char *text) {
    return (unsigned)((text[0] & 0x0f) << 12 | (text[1] & 0x3f) << 6 | (text[2] & 0x3f));
}

// YAML reads these as line ends, or refuses them. With them escaped, a JSON string is a YAML one too.
static bool is_awkward(unsigned code) {
    return code == 0x2028 || code == 0x2029 || code == 0xfeff || code >= 0xfffe;
}

void oa_json_string(FILE *out, const char *before, const char *text) {
    oa_json_raw(out, before);
    putc_unlocked('"', out);
    while (*text != '\0') {
        size_t length = oa__utf8_length(text);
        unsigned last = (unsigned char)text[length > 0 ? length - 1 : 0];
        if (length == 0) {
            oa_json_raw(out, "\\ufffd");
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

void oa_json_epoch(FILE *out, const char *before, uint64_t epoch) {
    fprintf(out, "%s\"%016" PRIx64 "\"", before, epoch);
}
