"""The skeleton as animation tools expect it, for BVH and glTF.

There y is up, he faces +z and x is to his left. A bone starts where its segment's hinges cross, and every
bone's axes are the world's in the zero pose.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from nakmuay.arrays import Floats
from nakmuay.body.skeleton import SEGMENTS

Y_UP = np.array([[0.0, 1, 0], [0, 0, 1], [1, 0, 0]])
"""Turns a vector from the simulation's axes into the rig's."""


@dataclass(frozen=True)
class Bone:
    """Vectors are in the rig's axes, in the zero pose."""

    name: str
    parent: str | None
    offset_m: Floats
    """From the parent's start, or for the root from the world's origin."""
    start_m: Floats
    segment_origin_m: Floats


def _bones() -> dict[str, Bone]:
    bones: dict[str, Bone] = {}
    for segment in SEGMENTS:
        parent = bones[segment.parent] if segment.parent else None
        origin = Y_UP @ segment.offset + (parent.segment_origin_m if parent else 0)
        start = origin + Y_UP @ segment.pivot
        offset = start - (parent.start_m if parent else 0)
        bones[segment.name] = Bone(segment.name, segment.parent, offset, start, origin)
    return bones


BONES = _bones()
"""Depth first, from the pelvis."""
ROOT = SEGMENTS[0].name


def children(name: str) -> list[Bone]:
    return [bone for bone in BONES.values() if bone.parent == name]


def world_track(transforms: Sequence[Floats]) -> tuple[Floats, Rotation]:
    """The simulation's 4 × 4 transforms, as positions and rotations in the rig's axes."""
    stacked = np.array(transforms)
    return stacked[:, :3, 3] @ Y_UP.T, Rotation.from_matrix(Y_UP @ stacked[:, :3, :3] @ Y_UP.T)


def bone_tracks(places: Sequence[Mapping[str, Floats]]) -> tuple[Floats, dict[str, Rotation]]:
    """From `Stage.places` for each frame: the root's positions, and each bone's turns from its parent."""
    world = {name: world_track([row[name] for row in places]) for name in BONES}
    turns = {
        name: world[bone.parent][1].inv() * world[name][1] if bone.parent else world[name][1]
        for name, bone in BONES.items()
    }
    return world[ROOT][0], turns
