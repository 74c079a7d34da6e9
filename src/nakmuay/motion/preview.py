"""A strip of a technique's poses, closest together where the motion is fastest."""

import numpy as np
from PIL import Image

from nakmuay.arrays import Floats, Ints
from nakmuay.body.scene import TICK_SECONDS
from nakmuay.body.skeleton import HINGE_ANGLES, POSE
from nakmuay.motion.ik import kinematic_model
from nakmuay.motion.solve import site_path
from nakmuay.motion.technique import Strike
from nakmuay.render.sketch import pose_strip

COMPARED_VIEWS = ("right", "front")


def technique_strip(
    poses: Floats, strike: Strike | None = None, target: Floats | None = None, columns: int = 9
) -> Image.Image:
    """Draw poses, one a tick from the press on, from the right, the front and above."""
    return strip_at(
        poses, telling_frames(poses, strike, columns), "", strike, target, ("right", "front", "above")
    )


def strip_at(
    poses: Floats,
    frames: Ints,
    caption: str,
    strike: Strike | None,
    target: Floats | None = None,
    views: tuple[str, ...] = COMPARED_VIEWS,
) -> Image.Image:
    """The same at chosen frames, to lay beside another strip."""
    trail = site_path(poses, strike.striker) if strike else None
    if strike and target is None:
        target = np.array([*strike.target, strike.heights[1]])
    labels = [f"{frame * TICK_SECONDS:.2f} s  {caption}" for frame in frames]
    return pose_strip(kinematic_model(), poses[frames, POSE], labels, views, target, trail)


def telling_frames(poses: Floats, strike: Strike | None, count: int = 9) -> Ints:
    """Evenly spread over the motion, not over time, and with one at the target."""
    change = np.linalg.norm(np.diff(poses[:, HINGE_ANGLES], axis=0), axis=1)
    progress = np.append(0, np.cumsum(change + change.mean() + 1e-9))
    frames = np.round(np.interp(np.linspace(0, progress[-1], count), progress, np.arange(len(poses)))).astype(
        int
    )
    if strike:
        strike_frame = round(strike.time / TICK_SECONDS)
        frames[np.abs(frames - strike_frame).argmin()] = strike_frame
    return frames
