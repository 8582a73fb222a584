#include "support/skeletons.h"

#include "base/hash.h"
#include "base/memory.h"

#include <stdlib.h>

// clang-format off
// Lines of descent, of `name=x y z` in centimetres. One that starts with a bare name hangs from that bone. A line that
// has % is made for the left side, and then mirrored for the right.
static const struct {
    const char *left, *right;
    const char *lines[16];
} families[FAMILIES] = {
    // NOLINTBEGIN(bugprone-suspicious-missing-comma)
    [MIXAMO] = {"Left", "Right", {
        "mixamorig:Hips=0 0 100,mixamorig:Spine=-1 0 110,mixamorig:Spine1=-2 0 122,mixamorig:Spine2=-3 0 135,"
        "mixamorig:Neck=-4 0 151,mixamorig:Head=-1 0 160,mixamorig:HeadTop_End=5 0 180",
        "mixamorig:Spine2,mixamorig:%Shoulder=-3 6 145,mixamorig:%Arm=-5 18 144,mixamorig:%ForeArm=-5 46 144,mixamorig:%Hand=-5 73 144",
        "mixamorig:%Hand,mixamorig:%HandThumb1=-2 76 142,mixamorig:%HandThumb2=0 79 140,mixamorig:%HandThumb3=2 82 139,mixamorig:%HandThumb4=3 85 138",
        "mixamorig:%Hand,mixamorig:%HandIndex1=-2 84 144,mixamorig:%HandIndex2=-2 88 144,mixamorig:%HandIndex3=-2 91 144,mixamorig:%HandIndex4=-2 94 144",
        "mixamorig:%Hand,mixamorig:%HandMiddle1=-5 85 144,mixamorig:%HandMiddle2=-5 89 144,mixamorig:%HandMiddle3=-5 92 144,mixamorig:%HandMiddle4=-5 95 144",
        "mixamorig:%Hand,mixamorig:%HandRing1=-7 84 144,mixamorig:%HandRing2=-7 88 144,mixamorig:%HandRing3=-7 91 144,mixamorig:%HandRing4=-7 93 144",
        "mixamorig:%Hand,mixamorig:%HandPinky1=-9 83 144,mixamorig:%HandPinky2=-9 86 144,mixamorig:%HandPinky3=-9 88 144,mixamorig:%HandPinky4=-9 90 144",
        "mixamorig:Hips,mixamorig:%UpLeg=0 9 94,mixamorig:%Leg=0.5 9 53,mixamorig:%Foot=-2 9 10,mixamorig:%ToeBase=10 9 0,mixamorig:%Toe_End=20 9 0"}},
    [UNREAL] = {"l", "r", {
        "root=0 0 0,pelvis=2 0 96,spine_01=2 0 100,spine_02=3 0 106,spine_03=4 0 113,spine_04=3 0 122,spine_05=0 0 141,"
        "neck_01=-1 0 153,neck_02=0 0 158,head=1 0 163",
        "spine_05,clavicle_%=-1 1.5 146,upperarm_%=-2 19 144,lowerarm_%=-1 35 121,hand_%=15 48 104,"
        "index_metacarpal_%=19 49 102,index_01_%=23 51 98",
        "hand_%,thumb_01_%=18 46 102", "hand_%,weapon_%=60 48 100", "upperarm_%,upperarm_twist_01_%=-2 24 136",
        "lowerarm_%,lowerarm_twist_01_%=10 44 110",
        "pelvis,thigh_%=2 10 94,calf_%=1.5 12 50,foot_%=-1 14 8,ball_%=14 16 1", "thigh_%,thigh_twist_01_%=2 11 79",
        "root,ik_foot_root=0 0 0,ik_foot_%=-1 14 8", "root,ik_hand_root=0 0 0,ik_hand_gun=15 -48 104,ik_hand_%=15 48 104"}},
    [VRM] = {"L", "R", {
        "Root=0 0 0,J_Bip_C_Hips=0 0 90,J_Bip_C_Spine=1 0 95,J_Bip_C_Chest=1 0 106,J_Bip_C_UpperChest=0 0 117,"
        "J_Bip_C_Neck=-3 0 130,J_Bip_C_Head=-2 0 138",
        "J_Bip_C_Head,J_Adj_%_FaceEye=0 2 144", "J_Bip_C_Head,J_Sec_%_Hair1=-8 7 152,J_Sec_%_Hair2=-14 9 136,J_Sec_%_Hair3=-16 9 120",
        "J_Bip_C_UpperChest,J_Sec_%_Bust1=6 6 118,J_Sec_%_Bust2=9 7 118",
        "J_Bip_C_UpperChest,J_Bip_%_Shoulder=-2 2 127,J_Bip_%_UpperArm=-2 11 126,J_Bip_%_LowerArm=-2 33 126,"
        "J_Bip_%_Hand=-2 54 126,J_Bip_%_Index1=0 60 126",
        "J_Bip_C_Hips,J_Bip_%_UpperLeg=0 8 86,J_Bip_%_LowerLeg=-1 8 50,J_Bip_%_Foot=-2 8 10,J_Bip_%_ToeBase=8 8 4",
        "J_Bip_%_UpperLeg,J_Sec_%_SkirtBack0=-9 8 88,J_Sec_%_SkirtBack1=-13 9 76,J_Sec_%_SkirtBack2=-16 10 64"}},
    [BIPED] = {"L", "R", {
        "Bip001=0 0 95,Bip001 Pelvis=0 0 95,Bip001 Spine=0 0 105,Bip001 Spine1=0 0 119,Bip001 Spine2=0 0 133,"
        "Bip001 Neck=0 0 150,Bip001 Head=1 0 158,Bip001 HeadNub=1 0 180",
        "Bip001,Bip001 Footsteps=0 0 0",
        "Bip001 Neck,Bip001 % Clavicle=0 4 147,Bip001 % UpperArm=-1 19 146,Bip001 % Forearm=-3 38 125,"
        "Bip001 % Hand=3 55 106,Bip001 % Finger0=7 58 101",
        "Bip001 Spine,Bip001 % Thigh=0 10 95,Bip001 % Calf=2 10 52,Bip001 % Foot=-1 10 10,Bip001 % Toe0=12 10 0"}},
    [RIGIFY] = {"L", "R", {
        "DEF-spine=0 0 101,DEF-spine.001=0 0 116,DEF-spine.002=0 0 129,DEF-spine.003=0 0 146,DEF-spine.004=-1 0 166,"
        "DEF-spine.005=1 0 172,DEF-spine.006=2 0 178",
        "DEF-spine.003,DEF-shoulder.%=6 2 161,DEF-upper_arm.%=-2 20 158,DEF-forearm.%=-9 44 145,DEF-hand.%=-5 66 131",
        "DEF-spine,DEF-pelvis.%=0 0 101", "DEF-spine,DEF-thigh.%=-1 10 107,DEF-shin.%=3 10 54,DEF-foot.%=-2 10 9,DEF-toe.%=9 10 2"}},
    [DAZ] = {"l", "r", {
        "hip=0 0 105,abdomenLower=0 0 107,abdomenUpper=1 0 115,chestLower=0 0 123,chestUpper=-2 0 136,"
        "neckLower=-3 0 155,neckUpper=-2 0 158,head=-2 0 163,%Eye=6 3 170",
        "chestUpper,%Collar=-2 4 149,%ShldrBend=-4 16 147,%ShldrTwist=-4 28 147,%ForearmBend=-5 43 147,"
        "%ForearmTwist=-4 55 147,%Hand=-2 69 147",
        "hip,pelvis=0 0 106,%ThighBend=0 8 96,%ThighTwist=0 9 77,%Shin=1 10 52,%Foot=-3 12 6,%Toe=9 14 2"}},
    [CARTOON] = {"l", "r", {
        "root=0 0 0,hips=0 0 40,spine=0 0 58,chest=0 0 92,head=0 0 120",
        "chest,upperarm.%=0 22 108,lowerarm.%=-1 46 108,hand.%=0 70 108,handslot.%=0 80 103",
        "hips,upperleg.%=0 16 48,lowerleg.%=1 16 28,foot.%=-2 16 12,toes.%=10 16 2", "root,kneeIK.%=60 16 28",
        "root,roll.%=25 16 2,heel.%=-10 16 2,pivot.%=10 16 2"}},
    [WOLF] = {"Left", "Right", {
        "Root=0 0 0,Hip=-35 0 62,Spine01=-12 0 65,Spine02=14 0 64,Neck=38 0 68,Head=55 0 80,Jaw=66 0 74",
        "Spine02,%UpperArm=32 9 54,%ForeArm=26 9 32,%Hand=29 9 7",
        "Hip,%Leg01=-40 9 56,%Leg02=-30 9 35,%Foot01=-46 9 18,%Foot02=-42 9 2",
        "Hip,Tail01=-50 0 64,Tail02=-66 0 60,Tail03=-82 0 54,Tail04=-96 0 50"}},
    [SPIDER] = {"a", "b", {
        "body=0 0 20,rear=-12 0 22,tip=-34 0 25", "body,%1=8 6 20,%2=26 22 34,%3=44 38 14,%4=48 42 0",
        "body,%5=3 7 20,%6=9 32 34,%7=15 54 14,%8=16 60 0", "body,%9=-3 7 20,%10=-9 32 34,%11=-15 54 14,%12=-16 60 0",
        "body,%13=-8 6 20,%14=-26 22 34,%15=-44 38 14,%16=-48 42 0"}},
    [SNAKE] = {"", "", {"s0=-90 0 4,s1=-60 0 4,s2=-30 0 4,s3=0 0 4,s4=30 0 4,s5=55 0 10,s6=70 0 30,s7=85 0 34"}},
    // NOLINTEND(bugprone-suspicious-missing-comma)
};

// clang-format on

int32_t bone_named(const test_skeleton *skeleton, const char *name) {
    for (uint32_t i = 0; i < skeleton->count; i++) {
        if (strcmp(skeleton->texts[i], name) == 0) {
            return (int32_t)i;
        }
    }
    return -1;
}

static oa__affine from_game(oa_convention convention) {
    oa_vec3 axes[3];
    for (int i = 0; i < 3; i++) {
        oa_position p = oa_convention_import_position(convention, (oa_position){i == 0, i == 1, i == 2});
        axes[i] = (oa_vec3){(float)p.x, (float)p.y, (float)p.z};
    }
    return (oa__affine){.x = axes[0], .y = axes[1], .z = axes[2]};
}

void place_skeleton(const test_skeleton *skeleton, const oa_bone_transform *pose, oa__affine *maps) {
    oa__affine root = from_game(skeleton->style.convention);
    for (uint32_t i = 0; i < skeleton->count; i++) {
        maps[i] = oa__affine_child(i > 0 ? &maps[skeleton->parents[i]] : &root, &pose[i]);
    }
}

static void add_bone(test_skeleton *skeleton, int32_t parent, oa_vec3 at, bool is_mirrored) {
    oa__affine maps[SKELETON_BONES_MAX];
    oa__affine to_parent = {0};
    place_skeleton(skeleton, skeleton->rest, maps);
    oa__affine_invert(&maps[parent], &to_parent);
    uint32_t i = skeleton->count++;
    oa_quat turn = oa__quat_is_rotation(skeleton->style.turn) ? oa__quat_unit(skeleton->style.turn) : OA__NO_ROTATION;
    skeleton->parents[i] = parent;
    skeleton->rest[i] =
        (oa_bone_transform){oa__affine_point(&to_parent, oa__rotate(turn, at)),
                            oa__quat_unit((oa_quat){(float)(i % 3), (float)(i % 5) - 2, (float)(i % 7) - 3, 2}),
                            {is_mirrored ? -1.0f : 1.0f, 1, 1}};
}

static void add_line(test_skeleton *skeleton, const char *line, const char *side, float across) {
    bool has_side = false;
    for (int32_t parent = 0; *line != '\0'; line += *line == ',') {
        char *name = skeleton->texts[skeleton->count];
        bool is_sided = false;
        for (name[0] = '\0'; strchr("=,", *line) == NULL; line++) {
            strncat(name, *line == '%' ? side : line, *line == '%' ? 8 : 1);
            is_sided |= *line == '%';
        }
        float at[3] = {0};
        for (int i = 0; *line != ',' && *line != '\0'; i++) {
            at[i] = strtof(line + 1, (char **)&line);
        }
        if (bone_named(skeleton, name) < 0) {
            bool begins_right = skeleton->style.has_mirrored_side && across < 0 && is_sided && !has_side;
            add_bone(skeleton, parent, (oa_vec3){at[0], is_sided ? at[1] * across : at[1], at[2]}, begins_right);
        }
        has_side |= is_sided;
        parent = bone_named(skeleton, name);
    }
}

void make_skeleton(family kind, skeleton_style style, test_skeleton *skeleton) {
    float scale = style.armature_scale != 0 ? style.armature_scale : 1;
    *skeleton = (test_skeleton){.style = style, .count = 1, .texts = {"Armature"}, .parents = {-1}};
    skeleton->rest[0] =
        (oa_bone_transform){.rotation = oa__quat_unit((oa_quat){1, 0, 0, 1}), .scale = {scale, scale, scale}};
    for (size_t i = 0; i < OA__COUNT_OF(families[kind].lines) && families[kind].lines[i] != NULL; i++) {
        add_line(skeleton, families[kind].lines[i], families[kind].left, 1);
        add_line(skeleton, families[kind].lines[i], families[kind].right, -1);
    }
    for (uint32_t i = 0; i < skeleton->count; i++) {
        skeleton->names[i] = style.is_nameless ? NULL : skeleton->texts[i];
    }
}

oa_rig_def rig_def_of(const test_skeleton *skeleton) {
    oa_rig_def def = oa_rig_def_default();
    def.bone_count = skeleton->count;
    def.names = skeleton->names;
    def.parents = skeleton->parents;
    def.rest = skeleton->rest;
    def.convention = skeleton->style.convention;
    return def;
}

oa_rig *make_usual_rig(test_skeleton *skeleton) {
    make_skeleton(MIXAMO, (skeleton_style){.convention = {OA_AXES_Y_UP_RIGHT_HANDED, 100}, .armature_scale = 0.01f},
                  skeleton);
    oa_rig_def def = rig_def_of(skeleton);
    oa_rig *rig;
    if (oa_rig_create(&def, &rig) != OA_OK) {
        abort();
    }
    return rig;
}

static uint64_t hash_words(uint64_t hash, const void *words, size_t size) {
    for (size_t at = 0; at < size; at += sizeof(uint32_t)) {
        uint32_t word;
        memcpy(&word, (const char *)words + at, sizeof word);
        hash = oa__hash_add(hash, word);
    }
    return hash;
}

uint64_t hash_of_reaction(const reaction *r) {
    return hash_words(hash_words(r->has_changed, r->pose, sizeof r->pose), r->contacts.contacts,
                      r->contacts.contact_count * sizeof r->contacts.contacts[0]);
}
