"""The motion analyzer on real motion capture, whose strikes are model-labelled. `pytest -s` prints the figures."""
import csv
import functools
import json
import random
from collections import Counter

import pytest
from clips import Clip, wire_bones

START_S = 0.15
UNITS = {"cmu_02": (5.6444, "y"), "cmu_06": (5.6444, "y"), "cmu_1": (1, "y"), "fair": (3.8, "z"), "rokoko": (1, "y")}
LIMBS = {"RightHand": "right_arm", "rFoot": "right_leg", "lFoot": "left_leg"}
PUNCH, SWORD, WALK = "cmu_02_05_punch.bvh", "cmu_02_09_sword.bvh", "cmu_02_01_walk.bvh"
STILL, KICKS = "cmu_135_06_still_excerpt.bvh", "cmu_135_04_front_kick.bvh"


@pytest.fixture(scope="module")
def mocap(shared):
    return shared / "data/mocap"


@pytest.fixture(scope="module")
def strikes(mocap):
    """From a clip and a limb to the times of its strikes."""
    found = {}
    with open(mocap / "strikes.csv", newline="") as file:
        for row in csv.DictReader(file):
            found.setdefault((row["clip"], LIMBS[row["joint"]]), []).append(float(row["time_s"]))
    return found


def units_of(path):
    return next(units for prefix, units in UNITS.items() if path.name.startswith(prefix))


@functools.cache
def load(path):
    return Clip(path, *units_of(path))


def analyze(overanim, path):
    done = overanim("analyze", path, "--json")
    assert "warning" not in done.stderr and f"{units_of(path)[1].upper()} up" in done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def simulate(overanim, clip, steps=(2,), scale=1, shift=0, slow=1, teleport=None, is_flagged=False):
    """Plays frames `steps` apart, and gives (time, component line) for each."""
    commands = [(0, "spawn", {"profile": "humanoid"}), (0, "skeleton", {"bones": clip.names, "parents": clip.parents}),
                (0, "dilation", {"scale": 1 / slow})]
    chance = random.Random(1)
    times = {}
    frame = round(START_S / clip.frame_time)
    while frame < len(clip.frames):
        time = frame * clip.frame_time
        tick = len(times) if slow == 1 else round((time - START_S) * 60 * slow)
        if teleport is not None and time >= teleport:
            teleport, shift = None, shift + 100_000
            commands += [(tick, "pose_cut", {})] * is_flagged
        # In slow motion the component's own clock gives the time.
        stamp = {"sample_time": time} if slow == 1 else {}
        commands.append((tick, "pose", {"bones": wire_bones(clip.frames[frame], scale, shift), **stamp}))
        times[tick] = time
        frame += chance.choice(steps)
    scenario = "".join(json.dumps({"tick": tick, kind: {"component": 1, **fields}}) + "\n"
                       for tick, kind, fields in commands)
    output = overanim("simulate", "-", "--json", "--ticks", max(times) + 1, stdin=scenario).stdout
    assert "NaN" not in output and "Infinity" not in output
    lines = [json.loads(line) for line in output.splitlines()]
    assert {line["result"] for line in lines if "result" in line} == {"applied"}
    return [(times[line["tick"]], line) for line in lines if "motion" in line and line["tick"] in times]


def actions_of(played, region):
    """The start and the end of each Action."""
    spans = []
    for time, line in played:
        snapshot = next(entry for entry in line["motion"] if entry["region"] == region)
        if snapshot["phase"] == "action":
            spans += [[time, time]] * snapshot["phase_changed"]
            spans[-1][1] = time
    return spans


def check_strikes(strikes, mocap, spans_of):
    for (name, limb), times in strikes.items():
        spans = spans_of(name, limb)
        clip = load(mocap / name)
        share = sum(end - start for start, end in spans) / (len(clip.frames) * clip.frame_time - START_S)
        found = [time for time in times if any(start - 0.1 <= time <= end + 0.1 for start, end in spans)]
        print(f"{name} {limb}: {len(found)} of {len(times)} strikes, {len(spans)} Actions, {share:.0%} in Action")
        assert found == times and share <= 0.3
        assert name not in (PUNCH, SWORD, KICKS) or len(spans) == len(times)


@pytest.mark.slow
def test_analyze_finds_every_strike_and_little_else(overanim, mocap, strikes):
    check_strikes(strikes, mocap, lambda name, limb: [
        (line["time"], line["time"] + line["duration"]) for line in analyze(overanim, mocap / name)
        if (line["region"], line["phase"]) == (limb, "action")])


@pytest.mark.parametrize("way", [
    {"steps": (4,)}, {"steps": (2,)}, {"steps": (1,)}, {"steps": (1, 2, 3, 4, 5, 6)},
    {"scale": 0.5}, {"scale": 2}, {"shift": 1e7}, {"slow": 4},
], ids=["30 Hz", "60 Hz", "120 Hz", "uneven", "half size", "double size", "100 km away", "slow motion"])
@pytest.mark.slow
def test_the_same_strikes_are_found_however_the_clip_is_played(overanim, mocap, strikes, way):
    check_strikes(strikes, mocap, lambda name, limb: actions_of(simulate(overanim, load(mocap / name), **way), limb))


@pytest.mark.parametrize("name", [STILL, WALK])
def test_standing_and_walking_have_no_stage_and_no_effect(overanim, mocap, name):
    assert analyze(overanim, mocap / name) == []
    assert not any(line["responses"] for _, line in simulate(overanim, load(mocap / name), steps=(4,)))


@pytest.mark.parametrize("name, limb", [
    (PUNCH, "right_arm"), (SWORD, "right_arm"), (KICKS, "left_leg"), (KICKS, "right_leg")])
def test_stages_come_in_an_animators_order(overanim, mocap, name, limb):
    story = " ".join(line["phase"] for line in analyze(overanim, mocap / name) if line["region"] == limb)
    assert story.count("anticipation action overshoot recoil settle") == story.count("action") > 0


def test_the_jump_and_the_dance_of_other_skeletons_are_read(overanim, mocap):
    assert [line["phase"] for line in analyze(overanim, mocap / "fair_jumping.bvh")
            if line["region"] == "body"].count("action") == 1
    assert {"left_leg", "right_leg"} <= {line["region"] for line in analyze(overanim, mocap / "rokoko_dance.bvh")}


@pytest.mark.parametrize("is_flagged", [False, True])
@pytest.mark.parametrize("name, time", [
    (WALK, 1), (WALK, 1.3), (STILL, 1), (PUNCH, 1.05), (SWORD, 1.97), (SWORD, 2.7), (KICKS, 3.02), (KICKS, 3.2)])
@pytest.mark.slow
def test_a_teleport_adds_no_effect(overanim, mocap, name, time, is_flagged):
    def entries(played):
        return Counter((entry["region"], entry["phase"]) for _, line in played for entry in line["motion"]
                       if entry["phase_changed"])

    plain = simulate(overanim, load(mocap / name))
    moved = simulate(overanim, load(mocap / name), teleport=time, is_flagged=is_flagged)
    assert not entries(moved) - entries(plain)
    assert max(abs(x) for _, line in moved for x in line["motion"][0]["linear_velocity"]) < 500
