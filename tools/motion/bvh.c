#include "motion/bvh.h"

#include "base/compiler.h"
#include "base/name.h"
#include "common/words.h"
#include "maths/vector.h"
#include "shared/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define VALUE_MAX 1e12
#define FRAMES_MAX 10000000

typedef struct word {
    const char *text;
    size_t length; // 0 at the end of the file.
} word;

typedef struct parser {
    const char *at, *end;
    uint32_t line;
    uint32_t word_line; // Of the last word read, which is where an error is.
    oa_bvh *bvh;
    oa_file_error *error;
} parser;

OA__PRINTF(2) static bool fail(parser *p, const char *format, ...) {
    char cause[sizeof p->error->cause];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return oa_file_fail(p->error, (oa_place){.line = p->word_line}, "", "%s", cause);
}

static bool fail_at(parser *p, word found, const char *expected) {
    if (found.length == 0) {
        return fail(p, "the file ends where %s should be", expected);
    }
    char text[80] = {0};
    memcpy(text, found.text, OA__MIN(found.length, sizeof text - 1));
    return fail(p, "expected %s, but found `%s`", expected, OA_EXCERPT(text));
}

static bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\f' || c == '\v' || c == '\x1a'; // DOS tools end a file with the last.
}

static bool line_has_more(parser *p) {
    while (p->at < p->end && is_blank(*p->at)) {
        p->at++;
    }
    return p->at < p->end && *p->at != '\n';
}

static bool file_has_more(parser *p) {
    while (!line_has_more(p) && p->at < p->end) {
        p->line++;
        p->at++;
    }
    return p->at < p->end;
}

static bool is_mark(char c) {
    return c == '{' || c == '}' || c == ':';
}

static word next_word(parser *p) {
    if (!file_has_more(p)) {
        return (word){p->at, 0};
    }
    p->word_line = p->line;
    const char *start = p->at++;
    while (!is_mark(*start) && p->at < p->end && !is_mark(*p->at) && !is_blank(*p->at) && *p->at != '\n') {
        p->at++;
    }
    return (word){start, (size_t)(p->at - start)};
}

static bool is(word found, const char *keyword) {
    return found.length == strlen(keyword) && strncasecmp(found.text, keyword, found.length) == 0;
}

static bool expect(parser *p, const char *keyword) {
    word found = next_word(p);
    return is(found, keyword) || fail_at(p, found, keyword);
}

static bool accept(parser *p, const char *keyword) {
    parser before = *p;
    if (is(next_word(p), keyword)) {
        return true;
    }
    *p = before;
    return false;
}

static bool read_number(parser *p, const char *what, double *number) {
    word found = next_word(p);
    char text[64] = {0};
    memcpy(text, found.text, OA__MIN(found.length, sizeof text - 1));
    char *comma = strchr(text, ','); // Exporters follow their machine's locale, and only spaces part numbers.
    if (comma != NULL) {
        *comma = '.';
    }
    char *end;
    *number = strtod(text, &end);
    return (found.length > 0 && (size_t)(end - text) == found.length && fabs(*number) <= VALUE_MAX) ||
           fail_at(p, found, what);
}

static bool read_count(parser *p, const char *what, uint32_t low, uint32_t high, uint32_t *count) {
    double number;
    if (!read_number(p, what, &number)) {
        return false;
    }
    if (number < low || number > high || number != floor(number)) {
        return fail(p, "%s must be a whole number from %u to %u", what, (unsigned)low, (unsigned)high);
    }
    *count = (uint32_t)number;
    return true;
}

static bool read_offset(parser *p, double offset[3]) {
    for (int axis = 0; axis < 3; axis++) {
        if (!read_number(p, "a number of the OFFSET", &offset[axis])) {
            return false;
        }
    }
    return true;
}

static bool read_channel(parser *p, oa_bvh_joint *joint, uint32_t index) {
    static const char *const names[] = {"Xposition", "Yposition", "Zposition", "Xrotation", "Yrotation",
                                        "Zrotation", "Xscale",    "Yscale",    "Zscale"};
    word found = next_word(p);
    for (int i = 0; i < (int)OA__COUNT_OF(names); i++) {
        if (is(found, names[i])) {
            joint->channels[index].kind = (oa_bvh_channel_kind)(i / 3);
            joint->channels[index].axis = i % 3;
            return true;
        }
    }
    return fail_at(p, found, "a channel such as Xposition or Zrotation");
}

static bool read_channels(parser *p, oa_bvh_joint *joint) {
    if (joint->channel_count > 0) {
        return fail(p, "this joint has CHANNELS already");
    }
    if (!read_count(p, "the number of channels", 0, OA_BVH_CHANNELS_MAX, &joint->channel_count)) {
        return false;
    }
    joint->first_channel = p->bvh->channel_count;
    p->bvh->channel_count += joint->channel_count;
    for (uint32_t i = 0; i < joint->channel_count; i++) {
        if (!read_channel(p, joint, i)) {
            return false;
        }
    }
    return true;
}

// A name runs to the end of its line or to a brace, and may have spaces: `Bip01 L Hand`.
static word rest_of_line(parser *p) {
    line_has_more(p);
    word name = {p->at, 0};
    for (; p->at < p->end && *p->at != '\n' && *p->at != '{'; p->at++) {
        name.length = is_blank(*p->at) ? name.length : (size_t)(p->at + 1 - name.text);
    }
    return name;
}

static bool is_taken(const oa_bvh *bvh, const char *name) {
    for (uint32_t i = 0; i < bvh->joint_count; i++) {
        if (oa_bone_id(bvh->names[i]) == oa_bone_id(name)) {
            return true;
        }
    }
    return oa__name_is_none(name);
}

// A skeleton needs names that differ, which BVH does not, so some get a number.
static bool read_name(parser *p, char name[OA_NAME_MAX + 1]) {
    const size_t longest = OA_NAME_MAX - sizeof "#512";
    word found = rest_of_line(p);
    if (found.length > longest) {
        return fail(p, "this joint's name is longer than %zu bytes", longest);
    }
    memcpy(name, found.text, found.length);
    for (unsigned number = 2; is_taken(p->bvh, name); number++) {
        snprintf(name + found.length, OA_NAME_MAX + 1 - found.length, "#%u", number);
    }
    return true;
}

static bool read_end_site(parser *p) {
    double unused[3];
    rest_of_line(p);
    return expect(p, "{") && expect(p, "OFFSET") && read_offset(p, unused) && expect(p, "}");
}

static bool read_joint(parser *p, int32_t parent) {
    oa_bvh *bvh = p->bvh;
    if (bvh->joint_count == OA_BONES_MAX) {
        return fail(p, "the skeleton has more than %d joints", OA_BONES_MAX);
    }
    uint32_t index = bvh->joint_count;
    oa_bvh_joint *joint = &bvh->joints[index];
    bool is_sound = read_name(p, joint->name) && expect(p, "{");
    bvh->names[index] = joint->name;
    bvh->parents[index] = parent;
    bvh->joint_count++;
    bool has_offset = false;
    while (is_sound && !accept(p, "}")) {
        word found = next_word(p);
        if (is(found, "OFFSET")) {
            is_sound = has_offset ? fail(p, "this joint has an OFFSET already") : read_offset(p, joint->offset);
            has_offset = true;
        } else if (is(found, "CHANNELS")) {
            is_sound = read_channels(p, joint);
        } else if (is(found, "JOINT")) {
            is_sound = read_joint(p, (int32_t)index);
        } else if (is(found, "End") || is(found, "EndSite")) {
            is_sound = read_end_site(p);
        } else {
            is_sound = fail_at(p, found, "OFFSET, CHANNELS, JOINT, End Site or }");
        }
    }
    return is_sound && (has_offset || parent < 0 || fail(p, "the joint that ends here has no OFFSET"));
}

static bool read_header(parser *p) {
    if (!expect(p, "HIERARCHY") || !expect(p, "ROOT")) {
        return false;
    }
    do {
        if (!read_joint(p, -1)) {
            return false;
        }
    } while (accept(p, "ROOT"));
    oa_bvh *bvh = p->bvh;
    if (bvh->channel_count == 0) {
        return fail(p, "no joint has any CHANNELS");
    }
    if (!expect(p, "MOTION") || !expect(p, "Frames") || !expect(p, ":") ||
        !read_count(p, "the number of frames", 0, FRAMES_MAX, &bvh->stated_frame_count) || !expect(p, "Frame") ||
        !expect(p, "Time") || !expect(p, ":") || !read_number(p, "the frame time", &bvh->frame_time_s)) {
        return false;
    }
    return (bvh->frame_time_s >= 1e-4 && bvh->frame_time_s <= 0.5) ||
           fail(p, "the frame time must be in seconds, from 0.0001 to 0.5");
}

static bool read_frame(parser *p) {
    oa_bvh *bvh = p->bvh;
    uint32_t count = 0;
    for (double value; line_has_more(p); count++) {
        if (!read_number(p, "a number", &value)) {
            return false;
        }
        if (!OA__PUSH(&oa_heap, bvh->values, value)) {
            return fail(p, "there is no memory left for the clip");
        }
    }
    if (++bvh->frame_count > FRAMES_MAX) {
        return fail(p, "the clip has more than %d frames", FRAMES_MAX);
    }
    return count == bvh->channel_count || fail(p, "this frame has %u values, but the joints have %u channels",
                                               (unsigned)count, (unsigned)bvh->channel_count);
}

static bool ends_in_this_frame(parser rest) {
    uint32_t count = 0;
    for (; line_has_more(&rest); count++) {
        next_word(&rest);
    }
    return count < rest.bvh->channel_count && !file_has_more(&rest);
}

// Exporters miscount, and captures are cut short, so the lines count rather than `Frames:`.
static bool read_frames(parser *p) {
    while (file_has_more(p) && !ends_in_this_frame(*p)) {
        if (!read_frame(p)) {
            return false;
        }
    }
    p->bvh->ends_in_a_frame = file_has_more(p);
    return p->bvh->frame_count > 0 ||
           (p->bvh->ends_in_a_frame ? read_frame(p) : fail(p, "the file ends before its first frame"));
}

// Bones keep their length, so position channels that are nearer to zero than to the offset are displacements.
static void judge_position_channels(oa_bvh *bvh) {
    for (uint32_t i = 0; i < bvh->joint_count; i++) {
        oa_bvh_joint *joint = &bvh->joints[i];
        double from_zero = 0;
        double from_offset = 0;
        for (uint32_t k = 0; k < joint->channel_count; k++) {
            if (joint->channels[k].kind == OA_BVH_POSITION) {
                double value = bvh->values.items[joint->first_channel + k];
                from_zero += fabs(value);
                from_offset += fabs(value - joint->offset[joint->channels[k].axis]);
            }
        }
        joint->adds_to_offset = 4 * from_zero < from_offset;
    }
}

oa_bvh *oa_bvh_parse(const char *text, size_t size, oa_file_error *error) {
    parser p = {.at = text, .end = text + size, .line = 1, .word_line = 1, .error = error};
    p.bvh = calloc(1, sizeof *p.bvh);
    if (p.bvh == NULL) {
        fail(&p, "there is no memory left for the clip");
        return NULL;
    }
    if (!read_header(&p) || !read_frames(&p)) {
        oa_bvh_destroy(p.bvh);
        return NULL;
    }
    judge_position_channels(p.bvh);
    return p.bvh;
}

void oa_bvh_destroy(oa_bvh *bvh) {
    if (bvh != NULL) {
        OA__RELEASE(&oa_heap, bvh->values);
        free(bvh);
    }
}

static oa_transform local_transform(const oa_bvh_joint *joint, const double *values) {
    double position[3] = {joint->offset[0], joint->offset[1], joint->offset[2]};
    oa_quat rotation = OA__NO_ROTATION;
    for (uint32_t i = 0; i < joint->channel_count; i++) {
        double value = values[joint->first_channel + i];
        int axis = joint->channels[i].axis;
        if (joint->channels[i].kind == OA_BVH_POSITION) {
            position[axis] = value + (joint->adds_to_offset ? joint->offset[axis] : 0);
        } else if (joint->channels[i].kind == OA_BVH_ROTATION) {
            float turn[3] = {0};
            turn[axis] = (float)sin(value * OA__PI / 360);
            rotation =
                oa__quat_multiply(rotation, (oa_quat){turn[0], turn[1], turn[2], (float)cos(value * OA__PI / 360)});
        }
    }
    return (oa_transform){{position[0], position[1], position[2]}, rotation};
}

void oa_bvh_pose(const oa_bvh *bvh, uint32_t frame, oa_transform *joints) {
    const double *values = &bvh->values.items[(size_t)frame * bvh->channel_count];
    for (uint32_t i = 0; i < bvh->joint_count; i++) {
        oa_transform local = local_transform(&bvh->joints[i], values);
        joints[i] = local;
        if (bvh->parents[i] >= 0) {
            const oa_transform *parent = &joints[bvh->parents[i]];
            oa_vec3 offset = {(float)local.position.x, (float)local.position.y, (float)local.position.z};
            joints[i] =
                (oa_transform){oa__to_world(parent, offset), oa__quat_multiply(parent->rotation, local.rotation)};
        }
    }
}
