"""Infers a capture's unit and floor, and the frames at its start that are not performance.

Every threshold is in leg lengths (thigh plus shin), so that no answer depends on the unit.
"""

import numpy as np

from nakmuay.arrays import Floats, Mask
from nakmuay.geometry import length
from nakmuay.motion.mocap.roles import SIDES

Landmarks = dict[str, Floats]
"""Name -> (frames, 3)."""

UNITS_M = {"m": 1.0, "cm": 0.01, "mm": 0.001, "inch": 0.0254, "cmu": 0.0254 / 0.45}
"""`cmu` is the unit of the CMU motion capture database."""

HUMAN_LEG_M = (0.55, 1.15)
"""Narrow enough that no leg is human in two of the units above."""
USUAL_LEG_M = 0.86

ABOVE_SOLE_LEGS = {"ankle": 0.08, "ball": 0.02}

_STILL_LEGS_PER_SECOND = 0.5
_FADE_LEGS_PER_SECOND = 1.0
_JUMP_LEGS_PER_SECOND = 4.0
_LONGEST_FADE_SECONDS = 0.3


def known_unit(leg_length: float) -> str | None:
    """The unit in which a leg of this many units is a human's."""
    low, high = HUMAN_LEG_M
    return next((unit for unit, metres in UNITS_M.items() if low <= leg_length * metres <= high), None)


def floor_height(landmarks: Landmarks, leg_length: float, fps: float) -> float:
    """The height at which the lowest part of a sole usually rests; z is up.

    Balls count as well as heels, so tiptoe does not raise it. Moving feet do not count, so neither do jumps,
    and nor does the time that he spends lying or sitting.
    """
    points = np.stack([landmarks[f"{side}_{part}"] for side in SIDES for part in ABOVE_SOLE_LEGS], axis=1)
    soles = points[..., 2] - leg_length * np.tile(list(ABOVE_SOLE_LEGS.values()), len(SIDES))
    lowest = soles.min(axis=1)
    # Speed over a twentieth of a second, which marker noise at a high frame rate does not swamp.
    lag = max(1, round(fps / 20))
    speeds = length(points[lag:] - points[:-lag]) * fps / lag
    speeds = speeds[np.arange(len(speeds)), soles[:-lag].argmin(axis=1)]
    on_feet = (middle(landmarks, "hip")[:, 2] - lowest > leg_length / 2)[:-lag]
    resting = lowest[:-lag][on_feet & (speeds < _STILL_LEGS_PER_SECOND * leg_length)]
    return float(np.median(resting) if len(resting) else lowest.min())


def calibration_frames(landmarks: Landmarks, leg_length: float, fps: float) -> int:
    """How many frames at the start hold a T-pose, or another pose that is cut away from, or fade from one."""
    steps = np.mean([length(np.diff(track, axis=0)) for track in landmarks.values()], axis=0)
    speeds = steps * fps / leg_length
    second = max(2, round(fps))

    def fast_steps(held: int, least_speed: float) -> int:
        """The steps after `held` frames that are far faster than the motion they lead into, if brief."""
        after = speeds[held - 1 : held - 1 + second]
        count = _leading(after > max(least_speed, 3 * np.quantile(after, 0.4))) if len(after) else 0
        return count if count <= max(1, _LONGEST_FADE_SECONDS * fps) else 0

    if held := _t_pose_frames(landmarks, second):
        frames = held + max(fast_steps(held, _FADE_LEGS_PER_SECOND) - 1, 0)
    else:
        # Any other pose is told from a real stance only by the jump that ends it.
        held = _leading(speeds < 1e-3) + 1
        jump = fast_steps(held, _JUMP_LEGS_PER_SECOND) if held <= _LONGEST_FADE_SECONDS * fps + 1 else 0
        frames = held + jump - 1 if jump else 0
    return min(frames, len(speeds) - 1)


def _t_pose_frames(landmarks: Landmarks, second: int) -> int:
    """The frames at the start with straight legs and arms out, if both arms come in within a second."""
    across = unit_vectors(landmarks["left_shoulder"] - landmarks["right_shoulder"])
    down = unit_vectors(middle(landmarks, "hip") - middle(landmarks, "shoulder"))

    def points(start: str, end: str, direction: Floats) -> Floats:
        return (unit_vectors(landmarks[end] - landmarks[start]) * direction).sum(axis=1) > 0.9

    out, straight = [], []
    for side, outward in zip(SIDES, (across, -across), strict=True):
        upper_arm = points(f"{side}_shoulder", f"{side}_elbow", outward)
        out.append(upper_arm & points(f"{side}_elbow", f"{side}_wrist", outward))
        straight.append(points(f"{side}_hip", f"{side}_ankle", down))
    held = _leading(np.all(out + straight, axis=0))
    return held if (~out[0] & ~out[1])[held : held + second].any() else 0


def _leading(mask: Mask) -> int:
    """How many entries are true before the first false one."""
    return len(mask) if mask.all() else int(mask.argmin())


def middle(landmarks: Landmarks, part: str) -> Floats:
    """Halfway between the left one and the right."""
    return (landmarks[f"left_{part}"] + landmarks[f"right_{part}"]) / 2


def unit_vectors(vectors: Floats) -> Floats:
    return vectors / (length(vectors)[..., None] + 1e-30)
