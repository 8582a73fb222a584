"""`overanim analyze`, on a made-up clip."""
import json
import re
from xml.etree import ElementTree

import pytest
from clips import SKELETON, prefixed, punch_bvh, turned

EXAMPLE = "examples/clips/punch.bvh"
CYCLE = ["anticipation", "action", "overshoot", "recoil", "settle", "stable"]


@pytest.fixture
def analyze(overanim, tmp_path):
    def run(text, *arguments, status=0):
        (tmp_path / "clip.bvh").write_bytes(text if isinstance(text, bytes) else text.encode())
        return overanim("analyze", tmp_path / "clip.bvh", "--json", *arguments, status=status)

    return run


def changes(done):
    return [(line["time"], line["region"], line["phase"]) for line in map(json.loads, done.stdout.splitlines())]


def test_the_example_is_one_punch_in_six_stages(overanim, root):
    assert (root / EXAMPLE).read_text() == punch_bvh()
    found = changes(overanim("analyze", EXAMPLE, "--json"))
    assert [change[1:] for change in found] == [("right_arm", phase) for phase in CYCLE]
    assert 0.7 < found[1][0] < 0.85


def test_the_timeline_shows_the_stages_and_lists_the_action(overanim):
    text = overanim("analyze", EXAMPLE).stdout
    assert re.search(r"^right_arm +\.+a+#+o+r+s+\.+$", text, re.M)
    assert re.search(r"^left_leg +\.+$", text, re.M)
    assert text.endswith("1 Action stage\n")


def test_times_count_from_the_first_frame_whatever_the_start(analyze):
    assert changes(analyze(punch_bvh(), "--start", 0.1)) == changes(analyze(punch_bvh()))
    assert "past the last frame" in analyze(punch_bvh(), "--start", 9, status=2).stderr


@pytest.mark.parametrize("form, said", [
    ({"order": "XYZ"}, "centimetres"), ({"order": "YZX", "up": "z"}, "Z up (guessed"), ({"unit": 100}, "metres"),
    ({"unit": 2.54}, "inches"), ({"unit": 0.1}, "millimetres"), ({"unit": 17}, "no usual unit"),
    ({"positions": "absolute"}, "175 cm tall"), ({"positions": "relative"}, "175 cm tall"),
])
def test_other_conventions_give_the_same_stages_and_the_guess_is_said(analyze, form, said):
    done = analyze(punch_bvh(**form))
    assert changes(done) == changes(analyze(punch_bvh()))
    assert said in done.stderr


@pytest.mark.parametrize("up", ["X", "Y", "Z", "-X", "-Y", "-Z"])
@pytest.mark.parametrize("height", [0, -92, 500])
def test_up_may_be_any_of_six_directions(analyze, up, height):
    clip, upright = turned(punch_bvh(), up, height), analyze(punch_bvh())
    guessed = analyze(clip)
    assert f"; {up} up (guessed" in guessed.stderr and changes(guessed) == changes(upright)
    assert analyze(clip, "--up", up.lower()).stdout == guessed.stdout


@pytest.mark.parametrize("turn", ["0 90 0", "0 -90 0", "90 90 0"])
def test_a_figure_that_lies_on_the_floor_is_not_stood_up(analyze, turn):
    clip = punch_bvh(order="YXZ").replace("\n0 92 0 0 0 0", f"\n0 {12 if '-' in turn else 40} 0 {turn}")
    assert "; Y up (guessed" in analyze(clip).stderr


@pytest.mark.parametrize("region", ["name: '{number}', part: {part}", "name: {part}"])
def test_the_guesses_use_the_bones_that_a_profile_lists(analyze, tmp_path, region):
    def names(joint):
        return [joint[0], *(name for child in joint[2] for name in names(child))]

    bones = {name: f"b{number}" for number, name in enumerate(names(SKELETON))}
    parts = {"right_arm": ["RightArm", "RightHand"], "head": ["Neck", "Head"],
             "left_leg": ["LeftUpLeg", "LeftFoot"], "right_leg": ["RightUpLeg", "RightFoot"]}
    (tmp_path / "p.yaml").write_text("name: p\nregions:\n" + "".join(
        f"- {{{region.format(number=number, part=part)}, bones: {[bones[name] for name in chain]}}}\n"
        for number, (part, chain) in enumerate(parts.items())))
    clip = re.sub(r"(ROOT|JOINT) (\w+)", lambda joint: f"{joint[1]} {bones[joint[2]]}", punch_bvh(up="z", unit=2.54))
    said = analyze(clip, "--profile", tmp_path / "p.yaml").stderr
    assert "inches" in said and "175 cm tall; Z up" in said


@pytest.mark.parametrize("retype, note", [
    (lambda text: text.replace("Frames: 72", "Frames: 71"), "says 71, but the file has 72\n"),
    (lambda text: text.replace("Frames: 72", "Frames: 73"), "says 73, but the file has 72\n"),
    (lambda text: text.replace("Frames: 72", "Frames: 0"), "says 0, but the file has 72\n"),
    (lambda text: text + "0 92 -", "says 72, but the file has 72 and part of another, which is left out\n"),
])
def test_the_whole_frames_that_are_there_count_and_a_miscount_is_noted(analyze, retype, note):
    done, clean = analyze(retype(punch_bvh())), analyze(punch_bvh())
    assert done.stdout == clean.stdout and note in done.stderr and "note" not in clean.stderr


@pytest.mark.parametrize("shares", [[0], [0, 0.3, 0.7]])
def test_a_t_pose_that_an_exporter_put_first_is_no_action(analyze, shares):
    head, *frames = punch_bvh().split("\n0 92 0 ")
    t_pose = [0.0] * 48
    t_pose[12], t_pose[21] = 90, -90  # Each upper arm, about Z.
    for i, share in enumerate(shares):
        frames[i] = " ".join(str(a + (float(b) - a) * share) for a, b in zip(t_pose, frames[i].split()))
    done = analyze("\n0 92 0 ".join([head, *frames]))
    assert changes(done) == changes(analyze(punch_bvh())) and "opens with a T-pose" in done.stderr


def as_rigify_names_it(clip):
    names = {"Hips": "spine", "Spine": "spine.001", "Neck": "spine.004", "Head": "spine.006"}
    limbs = {"Arm": "upper_arm", "ForeArm": "forearm", "Hand": "hand", "UpLeg": "thigh", "Leg": "shin", "Foot": "foot"}
    names |= {side + old: f"{new}.{side[0]}" for side in ("Left", "Right") for old, new in limbs.items()}
    return re.sub(r"(ROOT|JOINT) (\w+)", lambda joint: f"{joint[1]} DEF-{names[joint[2]]}", clip)


@pytest.mark.parametrize("rename", [prefixed, as_rigify_names_it])
def test_a_shared_prefix_or_a_numbered_spine_changes_nothing(analyze, rename):
    done, usual = analyze(rename(punch_bvh())), analyze(punch_bvh())
    assert (done.stdout, done.stderr) == (usual.stdout, usual.stderr) and "175 cm tall" in done.stderr


def test_what_is_given_is_not_guessed(analyze):
    assert "2 cm per unit, so about 350 cm tall; Z up\n" in analyze(punch_bvh(), "--cm-per-unit", 2, "--up", "z").stderr


@pytest.mark.parametrize("retype", [
    lambda text: text.replace("\n", "\r\n", 50).replace("}\n", "}\r"),
    lambda text: text.replace(" ", " \t ").replace("\n", "  \n\n"),
    lambda text: re.sub(r"\n\s*\{", "{", text).rstrip(),
    lambda text: text.lower().replace("frames: ", "frames :"),
    lambda text: re.sub(r"(Left|Right)", lambda side: f"Bip01 {side[0][0]} ", text),
    lambda text: text.replace("JOINT Neck", "JOINT Spine"),
    lambda text: text.encode("utf-16"),
    lambda text: text.replace(".", ","),
    lambda text: text.replace(" ", "\xa0"),
    lambda text: "\ufeff" + text + "\x1a",
])
def test_the_way_a_file_is_typed_does_not_matter(analyze, retype):
    assert changes(analyze(retype(punch_bvh()))) == changes(analyze(punch_bvh()))


@pytest.mark.parametrize("damage, line, cause", [
    (lambda text: "", 1, "ends where HIERARCHY should be"),
    (lambda text: text[:text.index("CHANNELS 3")], 8, "ends where OFFSET, CHANNELS"),
    (lambda text: text[:text.index("\n0 92 0")], 104, "ends before its first frame"),
    (lambda text: text[:text.index("\n0 92 0") + 5], 105, "has 2 values, but the joints have 51 channels"),
    (lambda text: text.replace("\n0 92 0", "\n0 92", 1), 105, "has 50 values, but the joints have 51 channels"),
    (lambda text: text.replace("\n0 92 0", "\n0 nan 0", 1), 105, "expected a number, but found `nan`"),
    (lambda text: text.replace("\n0 92 0", "\n0 " + "9" * 99 + " 0", 1), 105, "expected a number, but found `99"),
    (lambda text: text.replace("0.0333333", "1/30"), 104, "expected the frame time"),
    (lambda text: text.replace("0.0333333", "0"), 104, "frame time must be"),
    (lambda text: text.replace("Xrotation", "\x1b[2J", 1), 5, "expected a channel"),
    (lambda text: text.replace("}\nMOTION", "MOTION"), 101, "found `MOTION`"),
    (lambda text: "HIERARCHY\nROOT a {\n" + "JOINT b {\n" * 600, 514, "more than 512 joints"),
])
def test_a_bad_file_gets_its_line_and_cause(analyze, damage, line, cause):
    done = analyze(damage(punch_bvh()), status=2)
    assert f"clip.bvh:{line}: " in done.stderr and cause in done.stderr
    assert done.stdout == "" and "\x1b" not in done.stderr


def test_regions_that_are_not_found_are_named_and_a_profile_can_list_them(analyze, tmp_path):
    clip = punch_bvh().replace("RightHand", "Claw")
    assert "no bones found for right_arm" in analyze(clip).stderr
    profile = tmp_path / "crab.yaml"
    profile.write_text("name: crab\nregions: [{name: '<claw&>', bones: [RightArm, RightForeArm, Claw]}]\n")
    done = analyze(clip, "--profile", profile, "--svg", tmp_path / "plot.svg")
    assert [change[1:] for change in changes(done)] == [("<claw&>", phase) for phase in CYCLE]
    texts = list(ElementTree.parse(tmp_path / "plot.svg").getroot().itertext())
    assert "<claw&>" in texts and sum(text.startswith("action at") for text in texts) == 1


def test_a_plot_that_cannot_be_written_is_an_error(analyze, tmp_path):
    assert "cannot write" in analyze(punch_bvh(), "--svg", tmp_path / "missing/plot.svg", status=2).stderr
