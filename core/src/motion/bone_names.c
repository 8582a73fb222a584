// A name is split into words at punctuation, digits and changes of case, and each known word adds what it tells.
// Unknown words tell nothing, so the prefixes that tools add (`mixamorig:`, `Bip01`, `DEF-`) need no list.
#include "motion/bone_names.h"

#include "base/memory.h"
#include "base/name.h"

#include <string.h>

enum {
    LEFT = 1 << 0,
    RIGHT = 1 << 1,
    ARM = 1 << 2,
    LEG = 1 << 3,
    TORSO = 1 << 4,
    HEAD = 1 << 5,
    BASE = 1 << 6,
    TIP = 1 << 7,
    UPPER = 1 << 8,
    MINOR = 1 << 9, // Neither the base nor the tip, whatever else the name says: `ForeArm`, `HandIndex1`.
    TWIST = 1 << 10,
    HELPER = 1 << 11, // No part of the body.
    MIDDLE = 1 << 12, // With a limb: its lower half.
    DIGIT = 1 << 13,
    WRIST = 1 << 14,
    HIPS = 1 << 15,
    CHEST = 1 << 16,
};

// Each list has a space on both sides of every word.
static const struct {
    unsigned meaning;
    const char *words;
} vocabulary[] = {
    {LEFT, " l left lf lft "},
    {RIGHT, " r right rt rgt "},
    {ARM | BASE, " arm upperarm uparm shldr humerus "},
    {ARM | TIP, " hand "},
    {ARM | TIP | WRIST, " wrist "},
    {ARM, " shoulder clavicle collar scapula "},
    {ARM | MINOR | MIDDLE, " forearm lowerarm lowarm elbow radius "},
    {ARM | MINOR | DIGIT, " palm finger fingers thumb index pinky carpal metacarpal mid middle ring little "},
    {LEG | BASE, " thigh upleg upperleg femur "},
    {LEG | TIP, " foot ankle "},
    {LEG, " leg "},
    {LEG | HIPS, " hip hipjoint buttock "},
    {LEG | MINOR | MIDDLE, " lowerleg lowleg calf shin knee tibia "},
    {LEG | MINOR | DIGIT, " toe toes toebase ball heel metatarsals "},
    {HIPS, " hips pelvis "},
    {TORSO, " spine abdomen torso waist back lowerback upperback "},
    {TORSO | CHEST, " chest thorax upperchest "},
    {HEAD | BASE, " neck lowerneck upperneck "},
    {HEAD | TIP, " head "},
    {HEAD | MINOR, " jaw eye "},
    {UPPER, " up upper "},
    {MINOR | MIDDLE, " fore low lower "},
    {MINOR | DIGIT, " end top nub "},
    {TWIST, " twist roll "},
    {HELPER, " ik pole target ctrl mch vb socket weapon "},
};

#define WORD_MAX 24

static unsigned look_up(const char *word, size_t length) {
    char spaced[WORD_MAX + 3] = " ";
    for (size_t i = 0; i < length; i++) {
        spaced[i + 1] = oa__ascii_lower(word[i]);
    }
    spaced[length + 1] = ' ';
    for (size_t i = 0; i < OA__COUNT_OF(vocabulary); i++) {
        if (strstr(vocabulary[i].words, spaced) != NULL) {
            return vocabulary[i].meaning;
        }
    }
    return 0;
}

// A side may be joined to its word with no change of case: `lfemur`, `LEFTHAND`.
static unsigned meaning_of_word(const char *word, size_t length) {
    if (length > WORD_MAX) {
        return 0;
    }
    unsigned meaning = look_up(word, length);
    char first = oa__ascii_lower(word[0]);
    for (size_t split = 1; meaning == 0 && (first == 'l' || first == 'r') && split < length; split++) {
        unsigned side = look_up(word, split) & (LEFT | RIGHT);
        unsigned rest = side != 0 ? look_up(word + split, length - split) : 0;
        meaning = (rest & (ARM | LEG)) != 0 ? side | rest : 0;
    }
    return meaning;
}

static bool is_upper(char c) {
    return c >= 'A' && c <= 'Z';
}

static bool is_lower(char c) {
    return c >= 'a' && c <= 'z';
}

// `LHipJoint` is L, Hip and Joint.
static size_t word_length(const char *text) {
    size_t length = 0;
    while (is_upper(text[length]) && (length == 0 || !is_lower(text[length + 1]))) {
        length++;
    }
    for (bool is_capitals = length > 1; !is_capitals && is_lower(text[length]);) {
        length++;
    }
    return length;
}

static unsigned meaning_of_name(const char *name) {
    unsigned meaning = 0;
    while (name != NULL && *name != '\0') {
        size_t length = word_length(name);
        if (length > 0) {
            meaning |= meaning_of_word(name, length);
        } else if (*name == ':' || *name == '|') { // What came before is a namespace or a path.
            meaning = 0;
        }
        name += OA__MAX(length, 1);
    }
    return meaning;
}

static oa_body_part part_of(unsigned meaning) {
    bool is_left = (meaning & LEFT) != 0;
    if ((meaning & HELPER) != 0) {
        return OA_PART_NONE;
    }
    if ((meaning & (LEFT | RIGHT)) != 0 && (meaning & LEG) != 0) { // First, as toes borrow the names of fingers.
        return is_left ? OA_PART_LEFT_LEG : OA_PART_RIGHT_LEG;
    }
    if ((meaning & (LEFT | RIGHT)) != 0 && (meaning & ARM) != 0) {
        return is_left ? OA_PART_LEFT_ARM : OA_PART_RIGHT_ARM;
    }
    return (meaning & HEAD) != 0 ? OA_PART_HEAD : (meaning & TORSO) != 0 ? OA_PART_TORSO : OA_PART_NONE;
}

static oa_rig_part rig_part_of(unsigned meaning, oa_body_part part) {
    switch (part) {
    case OA_PART_NONE: return (meaning & (HIPS | HELPER)) == HIPS ? OA_RIG_HIPS : OA_RIG_NO_PART;
    case OA_PART_TORSO: return (meaning & CHEST) != 0 ? OA_RIG_CHEST : OA_RIG_SPINE;
    case OA_PART_HEAD: return (meaning & BASE) != 0 ? OA_RIG_NECK : OA_RIG_HEAD;
    default: break;
    }
    bool is_plain_leg = (meaning & (LEG | BASE | UPPER | HIPS)) == LEG; // As Mixamo names a shin.
    int step = (meaning & (TIP | DIGIT)) != 0 ? 2 : (meaning & MIDDLE) != 0 || is_plain_leg ? 1 : 0;
    return (oa_rig_part)(oa__limb_base(part) + (unsigned)step);
}

oa__bone_meaning oa__bone_meaning_of(const char *name) {
    unsigned meaning = meaning_of_name(name);
    oa__bone_meaning bone = {.part = part_of(meaning),
                             .rig_part = rig_part_of(meaning, part_of(meaning)),
                             .is_wrist = (meaning & WRIST) != 0,
                             .is_helper = (meaning & HELPER) != 0};
    if ((meaning & TWIST) != 0) {
        bone.joint = OA__JOINT_TWIST;
    } else if ((meaning & (TIP | MINOR)) == TIP) {
        bone.joint = OA__JOINT_TIP;
    } else if ((meaning & MINOR) == 0 && ((meaning & BASE) != 0 || (meaning & (LEG | UPPER)) == (LEG | UPPER))) {
        bone.joint = OA__JOINT_BASE;
    }
    bone.is_rig_part = bone.rig_part != OA_RIG_NO_PART && (meaning & (TWIST | DIGIT)) == 0 &&
                       (bone.joint != OA__JOINT_OTHER || (meaning & (MIDDLE | LEG | TORSO | HIPS)) != 0);
    return bone;
}

oa_body_part oa_bone_part(const char *name) {
    return part_of(meaning_of_name(name));
}

const char *oa_rig_part_name(oa_rig_part part) {
    static const char *const names[OA__RIG_PARTS] = {
        NULL,           "hips",        "spine",           "chest",         "neck",       "head",       "left_upper_arm",
        "left_forearm", "left_hand",   "right_upper_arm", "right_forearm", "right_hand", "left_thigh", "left_shin",
        "left_foot",    "right_thigh", "right_shin",      "right_foot"};
    return (unsigned)part < OA__RIG_PARTS ? names[part] : NULL;
}

uint32_t oa__bone_key(const char *name) {
    if (oa__name_is_none(name)) {
        return 0;
    }
    uint32_t hash = 2166136261U;
    for (; *name != '\0'; name++) {
        unsigned char c = (unsigned char)oa__ascii_lower(*name);
        if (c >= 0x80 || is_lower((char)c) || (c >= '0' && c <= '9')) {
            hash = (hash ^ c) * 16777619U;
        }
    }
    return hash != 0 ? hash : 1;
}

const char *oa__without_namespace(const char *name) {
    for (const char *at = name; at != NULL && *at != '\0'; at++) {
        name = (*at == ':' || *at == '|') && at[1] != '\0' ? at + 1 : name;
    }
    return name;
}

oa__bone_name oa__bone_name_of(const char *name) {
    if (oa__name_is_none(name)) {
        return (oa__bone_name){0};
    }
    oa__bone_meaning meaning = oa__bone_meaning_of(name);
    oa__bone_name read = {oa__bone_key(name), oa__bone_key(oa__without_namespace(name)), (uint8_t)meaning.rig_part,
                          meaning.is_rig_part};
    if (meaning.rig_part == OA_RIG_SPINE) { // There are several, and the first has no number.
        read.is_part = read.short_key == oa__bone_key("spine");
    }
    return read;
}
