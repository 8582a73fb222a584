"""`overanim rig`, `simulate --model` and `check --model`."""
import json
import math
import random
import subprocess

import pytest
from models import PERSON, changed_glb, cross, degrees_between, dot, gltf_of, minus, rotate

PARTS = ["hips", "spine", "chest", "neck", "head",
         *(f"{side}_{part}" for side in ("left", "right") for part in ("upper_arm", "forearm", "hand")),
         *(f"{side}_{part}" for side in ("left", "right") for part in ("thigh", "shin", "foot"))]


@pytest.fixture
def save(tmp_path):
    def write(content, name="model.gltf"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return tmp_path / name

    return write


@pytest.fixture
def rig(overanim):
    return lambda model: json.loads(overanim("rig", model, "--json").stdout)


@pytest.fixture
def poses(overanim):
    """For each tick, the bones by name of a component that takes these hits, and of one that takes none."""
    def simulate(model, hits, *flags, ticks=120):
        commands = [{"tick": 0, "spawn": {"component": each, "profile": "character"}} for each in (1, 2)]
        commands += [{"tick": hit.pop("tick", 0), "hit": {"component": 1, **hit}} for hit in map(dict, hits)]
        printed = overanim("simulate", "-", "--json", "--model", model, "--ticks", ticks, *flags,
                           stdin="".join(json.dumps(each) + "\n" for each in commands)).stdout
        frames = [{bone["name"]: bone for bone in line["bones"]}
                  for line in map(json.loads, printed.splitlines()) if "bones" in line]
        return list(zip(frames[::2], frames[1::2]))

    return simulate


def test_it_says_what_it_found_and_what_it_did_not(overanim, rig, save):
    model = save(gltf_of({name: bone for name, bone in PERSON.items() if "Right" not in name or "Arm" not in name
                          and "Hand" not in name}))
    found = rig(model)
    assert found["missing"] == ["right_upper_arm", "right_forearm", "right_hand"]
    assert found["parts"]["left_shin"] == "LeftLeg" and set(found["parts"]) | set(found["missing"]) == set(PARTS)
    assert found["height_cm"] == pytest.approx(178, abs=2) and (found["up"], found["forward"]) == ("+Y", "+Z")
    assert "right_hand       not found\n" in overanim("rig", model).stdout


@pytest.mark.parametrize("names", ["numbered", "alike", "absent"])
def test_a_skeleton_whose_names_say_nothing_is_read_by_its_shape(rig, poses, save, names):
    gltf = gltf_of(PERSON)
    for i, node in enumerate(gltf["nodes"][:len(PERSON)]):
        del node["name"]
        node.update({"numbered": {"name": f"Bone.{i:03}"}, "alike": {"name": "Bone"}, "absent": {}}[names])
    found = rig(save(gltf))
    assert found["evidence"] == dict.fromkeys(PARTS, "shape") and found["bone_count"] == len(PERSON)
    if names == "alike":
        return
    (hit, still), = poses(save(gltf), [{"contact_bone": "head", "direction": [-1, 0, 0]}], ticks=1)
    assert len(still) == len(PERSON)
    assert still[found["parts"]["left_hand"]]["position"] == pytest.approx([0, 72, 144], abs=0.01)
    assert degrees_between(hit[found["parts"]["head"]], still[found["parts"]["head"]]) > 25


@pytest.mark.parametrize("form", ["armature of 0.01", "facing backward", "lying down", "fbx", "vrm"])
def test_the_same_body_saved_another_way_has_the_same_poses(poses, rig, save, form):
    gltf = gltf_of(PERSON, 0.01 if form == "armature of 0.01" else 1)
    gltf["nodes"][len(PERSON)]["rotation"] = {"facing backward": [0, 1, 0, 0],
                                              "lying down": [0.7071068, 0, 0, 0.7071068]}.get(form, [0, 0, 0, 1])
    if form == "fbx":  # This exporter keeps the numbers, and calls them centimetres.
        gltf = gltf_of({name: (parent, [100 * each for each in place]) for name, (parent, place) in PERSON.items()})
    model = save(gltf)
    if form in ("fbx", "vrm"):
        subprocess.run(["assimp", "export", model, model.with_suffix(f".{form}"),
                        "-ffbxa" if form == "fbx" else "-fglb2"],
                       check=True, stdout=subprocess.DEVNULL)
        model = model.with_suffix(f".{form}")
    hits = [{"contact_point": [10, 8, 135], "direction": [-1, 0.4, 0]}]
    assert rig(model)["height_cm"] == pytest.approx(178, abs=2)
    for (hit, _), (expected, _) in zip(poses(model, hits, ticks=9), poses(save(gltf_of(PERSON), "a.gltf"), hits)):
        assert [bone["parent"] for bone in hit.values()] == [bone["parent"] for bone in expected.values()]
        assert max(math.dist(hit[name]["position"], expected[name]["position"]) for name in PERSON) < 0.1


def without_skin():
    gltf = gltf_of(PERSON)
    del gltf["skins"], gltf["nodes"][-1]["skin"]
    return gltf


def with_a_loop():
    gltf = gltf_of(PERSON)
    gltf["nodes"][4]["children"] = [0]
    return gltf


def with_a_bad_count():
    gltf = gltf_of(PERSON)
    gltf["accessors"][3]["count"] = 1
    gltf["accessors"][1]["count"] = 1 << 24
    return gltf


def with_bones(count):
    return gltf_of({f"b{i}": (f"b{(i - 1) // 2}" if i else None, (i % 3, 1, 0)) for i in range(count)})


@pytest.mark.parametrize("make, cause", [
    (without_skin, "it has no skeleton"), (with_a_loop, "it is damaged"), (with_a_bad_count, "it is damaged"),
    (lambda: json.dumps(gltf_of(PERSON)).encode()[:900], "it is damaged"), (lambda: b"", "it is empty"),
    (lambda: b"glTF\2\0\0\0\xff\xff\xff\x7f\xff\xff\xff\x7fJSON", "it is damaged: it ends before its last chunk"),
    (lambda: with_bones(5000), "its skeleton has 5000 bones, and the limit is 4096")])
def test_a_model_that_cannot_be_used_gets_one_line_with_the_cause(overanim, save, make, cause):
    model = save(make())
    for verb in (["rig"], ["simulate", "-", "--model"], ["check", "examples/profiles/fighter.yaml", "--model"]):
        done = overanim(*verb, model, status=2)
        assert done.stderr.startswith(f"{model}: {cause}") and done.stderr.count("\n") == 1 and done.stdout == ""


def test_a_large_skeleton_is_read_whole(rig, save):
    assert rig(save(with_bones(4000)))["bone_count"] == 4000


def test_check_names_each_bone_that_the_model_lacks_with_the_nearest(overanim, save):
    model = save(gltf_of({"mixamorig:" + name: (parent and "mixamorig:" + parent, place)
                          for name, (parent, place) in PERSON.items()}))
    profile = {"name": "p", "regions": [{"name": "r", "bones": ["mixamorigHead", "left_hand", "Spine"]}]}
    assert ": ok: " in overanim("check", save(profile, "p.json"), "--model", model).stdout
    profile["regions"][0]["bones"] += ["mixamorig:Hed", "RightToes"]
    path = save(profile, "p.json")
    assert overanim("check", path, "--model", model, status=1).stderr.splitlines() == [
        f"{path}: regions[0].bones[3]: the model has no bone `mixamorig:Hed`; the nearest is `mixamorig:Head`",
        f"{path}: regions[0].bones[4]: the model has no bone `RightToes`; the nearest is `mixamorig:RightToe`"]
    line = json.loads(overanim("check", path, "--model", model, "--json", status=1).stdout)
    assert not line["ok"] and [each["bone"] for each in line["missing_bones"]] == ["mixamorig:Hed", "RightToes"]


def test_simulate_says_how_far_parts_turn_and_warns_of_a_bone_or_a_clip_that_is_not_there(overanim, save):
    model = save(gltf_of(PERSON))
    scenario = '{"spawn": {"component": 1}, "tick": 0}\n{"hit": {"component": 1, "contact_bone": "Chst"}, "tick": 0}\n'
    done = overanim("simulate", "-", "--profile", "character", "--model", model, stdin=scenario)
    assert "turned: " in done.stdout and "the model has no bone `Chst`; the nearest is `Chest`" in done.stderr
    assert "it has no clip `idle`" in overanim("simulate", "-", "--model", model, "--clip", "idle", status=2).stderr


# ---- Real characters, at rest and while they idle.

REAL = pytest.mark.parametrize("name, clip", [("mannequin", None), ("mannequin", "Idle_Loop"), ("knight", None),
                                              ("knight", "Idle")])


@pytest.fixture
def character(shared, rig, poses, name, clip):
    model = shared / f"data/characters/{name}.glb"
    found = rig(model)

    def play(hits, **options):
        return poses(model, hits, *(["--clip", clip] if clip else []), **options)

    return found["parts"], found["height_cm"], play


@pytest.mark.parametrize("name", ["mannequin", "knight"])
def test_a_real_character_has_the_same_parts_without_its_names(shared, rig, save, name):
    model = shared / f"data/characters/{name}.glb"
    named = rig(model)
    assert named["missing"] == (["neck"] if name == "knight" else [])
    old_names = {}

    def rename(gltf):
        for i, node in enumerate(gltf["nodes"]):
            old_names[f"n{i}"], node["name"] = node["name"], f"n{i}"

    nameless = rig(save(changed_glb(model, rename), "nameless.glb"))
    by_shape = {part: old_names[bone].replace("wrist", "hand") for part, bone in nameless["parts"].items()}
    assert by_shape == named["parts"]


@REAL
def test_a_blow_from_the_front_turns_a_real_character_as_far_as_its_animator_did(character):
    parts, _, play = character
    for struck, low, high in ("head", 25, 55), ("chest", 15, 40):
        frames = play([{"contact_bone": struck, "direction": [-1, 0, 0], "magnitude": 1}])
        turns, chest = ([degrees_between(hit[parts[part]], still[parts[part]]) for hit, still in frames]
                        for part in (struck, "chest"))
        print(f"{struck}: {max(turns):.1f}°, first frame {turns[0] / max(turns):.0%}, at 0.25 s "
              f"{turns[15] / max(turns):.0%}; chest {max(chest):.1f}°")
        assert low < max(turns) < high and (struck == "chest" or max(chest) < max(turns))
        assert turns[0] >= max(turns) / 2 and turns[15] >= max(turns) / 10
        assert frames[0][0][parts["head"]]["position"][0] < frames[0][1][parts["head"]]["position"][0] - 2
        assert frames[-1][0] == frames[-1][1]


@REAL
def test_a_thousand_blows_leave_a_real_characters_bones_hinges_and_feet_as_they_should_be(character):
    parts, height, play = character
    draw = random.Random(1)
    targets = [part for part in parts if part not in ("left_thigh", "left_shin", "left_foot")]
    hits = [{"tick": i // 4, "contact_bone": draw.choice(targets), "magnitude": draw.choice([0.2, 1, 1, 5]),
             "direction": [draw.uniform(-1, 1) for _ in range(3)]} for i in range(1000)]
    slip = 0
    for hit, still in play(hits, ticks=300):
        slip = max(slip, math.dist(hit[parts["left_foot"]]["position"], still[parts["left_foot"]]["position"]))
        for name, bone in hit.items():
            if bone["parent"] and name != parts["hips"]:
                assert math.dist(bone["position"], hit[bone["parent"]]["position"]) == pytest.approx(
                    math.dist(still[name]["position"], still[bone["parent"]]["position"]), abs=0.01)
        for first in range(5, 17, 3):
            limb = [parts[part] for part in PARTS[first:first + 3]]

            def bend(pose, limb=limb):
                a, b, c = (pose[bone]["position"] for bone in limb)
                return rotate(pose[limb[0]]["rotation"], cross(minus(b, a), minus(c, b)), sign=-1)

            assert dot(bend(hit), bend(still)) > 0
    print(f"the foot that was not struck moved {slip / height:.4%} of the height")
    assert slip < 0.005 * height
