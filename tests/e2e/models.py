"""Small glTF files, changed copies of real ones, and the poses that `overanim simulate` prints."""
import base64
import json
import math
import struct

# Metres, with Y up. Each has its parent and its place.
PERSON = {"Hips": (None, (0, 0.95, 0)), "Spine": ("Hips", (0, 0.12, 0)), "Chest": ("Spine", (0, 0.2, 0)),
          "Neck": ("Chest", (0, 0.22, 0)), "Head": ("Neck", (0, 0.08, 0))}
for side, x in ("Left", 1), ("Right", -1):
    for name, parent, place in [("Arm", "Chest", (0.18, 0.17, 0)), ("ForeArm", "Arm", (0.28, 0, 0)),
                                ("Hand", "ForeArm", (0.26, 0, 0)), ("UpLeg", "Hips", (0.09, -0.04, 0)),
                                ("Leg", "UpLeg", (0, -0.42, 0)), ("Foot", "Leg", (0, -0.41, 0)),
                                ("Toe", "Foot", (0, -0.07, 0.13))]:
        PERSON[side + name] = (parent if parent in ("Chest", "Hips") else side + parent, (x * place[0], *place[1:]))


def gltf_of(bones, scale=1.0):
    """A skin of these bones on one triangle, under an armature of this scale."""
    names = list(bones)
    nodes = [{"name": name, "translation": [each / scale for each in place]} for name, (_, place) in bones.items()]
    nodes += [{"name": "Armature", "scale": [scale] * 3}, {"name": "Body", "mesh": 0, "skin": 0}]
    indices = {name: i for i, name in enumerate(names)}
    for name, (parent, _) in bones.items():
        nodes[indices.get(parent, len(names))].setdefault("children", []).append(indices[name])
    arrays = [("VEC3", 5126, struct.pack("<9f", 0, 0, 0, 0.1, 0, 0, 0, 0.1, 0)), ("VEC4", 5123, bytes(24)),
              ("VEC4", 5126, struct.pack("<4f", 1, 0, 0, 0) * 3),
              ("MAT4", 5126, struct.pack("<16f", *(i % 5 == 0 for i in range(16))) * len(names))]
    return {
        "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [len(names), len(names) + 1]}], "nodes": nodes,
        "skins": [{"joints": list(range(len(names))), "inverseBindMatrices": 3}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2}}]}],
        "buffers": [{"byteLength": len(data),
                     "uri": "data:application/octet-stream;base64," + base64.b64encode(data).decode()}
                    for _, _, data in arrays],
        "bufferViews": [{"buffer": i, "byteLength": len(data)} for i, (_, _, data) in enumerate(arrays)],
        "accessors": [{"bufferView": i, "type": kind, "componentType": number, "count": len(names) if i == 3 else 3}
                      for i, (kind, number, _) in enumerate(arrays)]}


def changed_glb(path, change):
    data = path.read_bytes()
    end = 20 + struct.unpack_from("<I", data, 12)[0]
    gltf = json.loads(data[20:end])
    change(gltf)
    text = json.dumps(gltf).encode()
    text += b" " * (-len(text) % 4)
    return data[:8] + struct.pack("<II", 20 + len(text) + len(data) - end, len(text)) + b"JSON" + text + data[end:]


def minus(a, b):
    return [x - y for x, y in zip(a, b)]


def dot(a, b):
    return sum(x * y for x, y in zip(a, b))


def cross(a, b):
    return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]


def rotate(q, v, sign=1):
    axis = [sign * each for each in q[:3]]
    twice = [2 * each for each in cross(axis, v)]
    return [a + q[3] * b + c for a, b, c in zip(v, twice, cross(axis, twice))]


def degrees_between(a, b):
    return math.degrees(2 * math.acos(min(abs(dot(a["rotation"], b["rotation"])), 1)))
