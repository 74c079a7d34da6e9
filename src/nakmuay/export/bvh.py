"""Frames as BVH, in centimetres and degrees."""

from collections.abc import Sequence

import numpy as np

from nakmuay.arrays import Floats
from nakmuay.export.rig import BONES, ROOT, Y_UP, Bone, bone_tracks, children
from nakmuay.render.staging import Frame, Stage

_CM_PER_M = 100
# The order of his own hinges. In the commoner ZXY, a hip or an elbow bent to 90° is in gimbal lock.
_ORDER = "XZY"
# By the last word of a bone's name, in the simulation's axes. A hand ends at its `fist` site.
_END_M = {"head": (0.01, 0, 0.18), "hand": (0, 0, -0.085), "toes": (0.065, 0, 0)}


def encode_bvh(frames: Sequence[Frame], fps: float) -> bytes:
    stage = Stage()
    root_m, turns = bone_tracks([stage.places(frame) for frame in frames])
    angles_rad = np.unwrap(np.hstack([turn.as_euler(_ORDER) for turn in turns.values()]), axis=0)
    lines = [
        "HIERARCHY",
        *_joint(BONES[ROOT]),
        "MOTION",
        f"Frames: {len(frames)}",
        f"Frame Time: {1 / fps:.8f}",
        *map(_numbers, np.hstack([_CM_PER_M * root_m, np.degrees(angles_rad)])),
    ]
    return "".join(f"{line}\n" for line in lines).encode()


def _joint(bone: Bone) -> list[str]:
    channels = [f"{axis}rotation" for axis in _ORDER]
    if bone.parent is None:
        # Some readers add the root's offset to its position and some do not, so it is zero.
        kind, offset_m, channels = "ROOT", np.zeros(3), ["Xposition", "Yposition", "Zposition", *channels]
    else:
        kind, offset_m = "JOINT", bone.offset_m
    inside = [line for child in children(bone.name) for line in _joint(child)]
    if not inside:
        inside = _block("End Site", [_offset(Y_UP @ _END_M[bone.name.split("_")[-1]])])
    own = [_offset(offset_m), f"CHANNELS {len(channels)} {' '.join(channels)}"]
    return _block(f"{kind} {bone.name}", own + inside)


def _block(title: str, lines: Sequence[str]) -> list[str]:
    return [title, "{", *(f"\t{line}" for line in lines), "}"]


def _offset(metres: Floats) -> str:
    return f"OFFSET {_numbers(_CM_PER_M * metres)}"


def _numbers(values: Floats) -> str:
    return " ".join(f"{value:z.4f}" for value in values.tolist())
