"""BVH for the tests: a reader that shares nothing with the product's, and a made-up clip.

Run this file to write examples/clips/punch.bvh again.
"""
import math
from pathlib import Path


def multiply(a, b):
    ax, ay, az, aw = a
    bx, by, bz, bw = b
    return (aw * bx + ax * bw + ay * bz - az * by, aw * by - ax * bz + ay * bw + az * bx,
            aw * bz + ax * by - ay * bx + az * bw, aw * bw - ax * bx - ay * by - az * bz)


def rotate(q, v):
    return multiply(multiply(q, (*v, 0)), (-q[0], -q[1], -q[2], q[3]))[:3]


def turn(axis, degrees):
    half = math.radians(degrees) / 2
    return (*(math.sin(half) * (i == axis) for i in range(3)), math.cos(half))


class Clip:
    """`frames` has, for each frame, each joint's position in cm with Z up, and its rotation."""

    def __init__(self, path, cm_per_unit, up):
        self.names, self.parents, self.offsets, self.channels = [], [], [], []
        words = iter(Path(path).read_text().split())
        self.read_hierarchy(words)
        self.frame_time = float([next(words) for _ in range(5)][-1])
        values = [float(word) for word in words]
        width = sum(map(len, self.channels))
        root = ((0, 0, 0), turn(0, 90 if up == "y" else 0))
        self.frames = [self.pose(iter(values[i:i + width]), root, cm_per_unit) for i in range(0, len(values), width)]

    def read_hierarchy(self, words):
        path = [-1]
        for word in iter(words.__next__, "MOTION"):
            if word in ("ROOT", "JOINT"):
                self.parents.append(path[-1])
                path.append(len(self.names))
                self.names.append(next(words))
            elif word == "End":
                list(iter(words.__next__, "}"))
            elif word == "}":
                path.pop()
            elif word == "OFFSET":
                self.offsets.append([float(next(words)) for _ in range(3)])
            elif word == "CHANNELS":
                self.channels.append([next(words) for _ in range(int(next(words)))])

    def pose(self, values, root, cm_per_unit):
        joints = []
        for parent, offset, channels in zip(self.parents, self.offsets, self.channels):
            base, facing = joints[parent] if parent >= 0 else root
            offset, rotation = list(offset), facing
            for channel in channels:
                if channel.endswith("position"):
                    offset["XYZ".index(channel[0])] = next(values)
                else:
                    rotation = multiply(rotation, turn("XYZ".index(channel[0]), next(values)))
            joints.append(([a + b * cm_per_unit for a, b in zip(base, rotate(facing, offset))], rotation))
        return joints


def wire_bones(joints, scale=1, shift=0):
    origin = joints[0][0]
    return {"origin": [origin[0] * scale + shift, origin[1] * scale, origin[2] * scale],
            "positions": [round((x - o) * scale * 64) for at, _ in joints for x, o in zip(at, origin)],
            "rotations": [round(x * 8191) for _, rotation in joints for x in rotation]}


def limb(side, names, offsets):
    joint = None
    for name, offset in reversed(list(zip(names, offsets))):
        joint = (side + name, offset, [joint] if joint else [])
    return joint


# In cm, with Y up, facing along Z.
SKELETON = ("Hips", (0, 0, 0), [
    ("Spine", (0, 20, 0), [
        ("Neck", (0, 35, 0), [("Head", (0, 13, 0), [])]),
        *(limb(side, ("Arm", "ForeArm", "Hand"), ((18 * x, 30, 0), (0, -30, 0), (0, -28, 0)))
          for side, x in (("Left", 1), ("Right", -1)))]),
    *(limb(side, ("UpLeg", "Leg", "Foot"), ((9 * x, 0, 0), (0, -43, 0), (0, -43, 0)))
      for side, x in (("Left", 1), ("Right", -1)))])

# Keys of time and degrees, for a joint and an axis.
PUNCH = {
    ("RightArm", "X"): [(0.3, -25), (0.65, 30), (0.7, 30), (0.95, -85), (1.05, -85), (1.5, -25)],
    ("RightForeArm", "X"): [(0.3, -95), (0.65, -125), (0.7, -125), (0.95, -10), (1.05, -10), (1.5, -95)],
    ("Spine", "Y"): [(0.3, 0), (0.65, -8), (0.95, 12), (1.5, 0)],
    ("LeftArm", "X"): [(0, -25), (1, -25)],
    ("LeftForeArm", "X"): [(0, -95), (1, -95)],
}


def angle_at(keys, time):
    (start, a), (end, b) = next((pair for pair in zip(keys, keys[1:]) if time <= pair[1][0]), keys[-2:])
    share = min(max((time - start) / (end - start), 0), 1)
    return a + (b - a) * share * share * (3 - 2 * share)


def punch_bvh(order="ZXY", unit=1, up="y", positions=None):
    """One punch. `positions` gives every joint position channels, which are "absolute" or "relative"."""
    def convert(vector):
        x, y, z = (value / unit for value in vector)
        return [x, y, z] if up == "y" else [x, -z, y]

    lines, frames = ["HIERARCHY"], [[] for _ in range(72)]

    def write(joint, depth):
        name, offset, children = joint
        tab = "\t" * depth
        moves = depth == 0 or positions is not None
        channels = [f"{axis}position" for axis in "XYZ" if moves] + [f"{axis}rotation" for axis in order]
        lines.extend([f"{tab}{'JOINT' if depth else 'ROOT'} {name}", tab + "{",
                      f"{tab}\tOFFSET " + " ".join(f"{x:g}" for x in convert(offset)),
                      f"{tab}\tCHANNELS {len(channels)} " + " ".join(channels)])
        for number, frame in enumerate(frames):
            place = (0, 92, 0) if depth == 0 else offset if positions == "absolute" else (0, 0, 0)
            frame += convert(place) if moves else []
            for axis in order:
                keys = PUNCH.get((name, axis if up == "y" else {"X": "X", "Z": "Y"}.get(axis)))
                frame.append(round(angle_at(keys, number / 30), 1) if keys else 0)
        for child in children:
            write(child, depth + 1)
        if not children:
            lines.extend([f"{tab}\tEnd Site", tab + "\t{", f"{tab}\t\tOFFSET 0 0 0", tab + "\t}"])
        lines.append(tab + "}")

    write(SKELETON, 0)
    lines += ["MOTION", f"Frames: {len(frames)}", "Frame Time: 0.0333333"]
    return "\n".join(lines + [" ".join(f"{x:g}" for x in frame) for frame in frames]) + "\n"


def prefixed(clip):
    """Each joint's name begins with words that could be part of it."""
    return clip.replace("ROOT ", "ROOT LowPoly_").replace("JOINT ", "JOINT LowPoly_")


def turned(clip, up, height):
    """A clip that had Y up, under a new root that turns Y to `up` and raises it by `height`."""
    turn = {"X": "-90 0", "Y": "0 0", "Z": "0 90", "-X": "90 0", "-Y": "180 0", "-Z": "0 -90"}[up]
    offset = " ".join(str((-height if "-" in up else height) * (axis in up)) for axis in "XYZ")
    root = f"ROOT Scene {{\nOFFSET {offset}\nCHANNELS 2 Zrotation Xrotation\nJOINT"
    return clip.replace("ROOT", root).replace("MOTION", "}\nMOTION").replace("\n0 92 0", f"\n{turn} 0 92 0")


if __name__ == "__main__":
    (Path(__file__).parents[2] / "examples/clips/punch.bvh").write_text(punch_bvh())
