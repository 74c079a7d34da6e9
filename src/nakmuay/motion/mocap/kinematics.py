"""Where a BVH file's joints are in each frame, in the file's own units and axes."""

from collections.abc import Iterator

import numpy as np

from nakmuay.arrays import Floats
from nakmuay.geometry import length
from nakmuay.motion.mocap.bvh import Bvh, Joint

_JOINT_FRAMES_AT_ONCE = 500_000
_SAME_PLACE_SHARE = 0.02

_Axes = list[Floats]
"""A joint's x, y and z axes in the world, each (3, frames)."""


def joint_positions(bvh: Bvh, frames: slice = slice(None)) -> Floats:
    """Every joint and End Site: (frames, joints, 3)."""
    positions = np.empty((len(bvh.values[frames]), len(bvh.joints), 3))
    for block, origins, _ in _poses(bvh, frames):
        positions[block] = np.array(origins).transpose(2, 0, 1)
    return positions


def joint_orientations(bvh: Bvh, joint: int, frames: slice = slice(None)) -> Floats:
    """The matrices (frames, 3, 3) that take vectors from one joint's frame to the world."""
    return np.concatenate([np.array(axes[joint]).T for _, _, axes in _poses(bvh, frames)])


def _poses(bvh: Bvh, frames: slice) -> Iterator[tuple[slice, list[Floats], list[_Axes]]]:
    """Each joint's origin (3, frames) and axes, a block of frames at a time to bound the memory."""
    values = bvh.values[frames]
    fixed = [_fixed_offset(joint, bvh.values) for joint in bvh.joints]
    step = _JOINT_FRAMES_AT_ONCE // len(bvh.joints)
    for start in range(0, len(values), step):
        block = slice(start, start + step)
        columns = values[block].T.copy()
        world_origin = np.zeros((3, columns.shape[1]))
        world_axes = [world_origin + axis[:, None] for axis in np.eye(3)]
        origins: list[Floats] = []
        orientations: list[_Axes] = []
        for joint, offset in zip(bvh.joints, fixed, strict=True):
            origin = origins[joint.parent] if joint.parent >= 0 else world_origin
            axes = parent_axes = orientations[joint.parent] if joint.parent >= 0 else world_axes
            shift = list(offset)
            for channel, column in joint.columns:
                axis = "xyz".index(channel[0])
                if channel.endswith("position"):
                    shift[axis] = shift[axis] + columns[column]
                elif channel.endswith("rotation"):
                    axes = _turned(axes, axis, np.radians(columns[column]))
            origins.append(origin + sum(along * by for along, by in zip(parent_axes, shift, strict=True)))
            orientations.append(axes)
        yield block, origins, orientations


def _turned(axes: _Axes, about: int, radians: Floats) -> _Axes:
    first, second = (about + 1) % 3, (about + 2) % 3
    cos, sin = np.cos(radians), np.sin(radians)
    turned = list(axes)
    turned[first] = cos * axes[first] + sin * axes[second]
    turned[second] = cos * axes[second] - sin * axes[first]
    return turned


def _fixed_offset(joint: Joint, values: Floats) -> Floats:
    """The part of a joint's OFFSET that its position channels do not already hold.

    Most exporters write the whole translation in the channels, and some only the change from the OFFSET.
    The values tell which: they either start at the OFFSET, or lie nearer to it than to zero. That is judged
    axis by axis, since a root may wander far over the floor, but keeps its height.
    """
    columns = {"xyz".index(name[0]): column for name, column in joint.columns if name.endswith("position")}
    offset = joint.offset.copy()
    if columns:
        axes, moves = list(columns), list(columns.values())
        usual, given = np.median(values[:: len(values) // 256 + 1, moves], axis=0), offset[axes]
        starts_there = length(values[:2, moves] - given).min() < _SAME_PLACE_SHARE * length(given)
        offset[axes] = np.where(starts_there | (np.abs(usual - given) < np.abs(usual)), 0, given)
    return offset
