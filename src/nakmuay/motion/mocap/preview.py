"""An imported technique, drawn under the skeleton that it came from."""

import numpy as np
from PIL import Image

from nakmuay.body.skeleton import SIDES
from nakmuay.geometry import length
from nakmuay.motion.mocap.capture import Capture
from nakmuay.motion.mocap.importing import Imported
from nakmuay.motion.preview import COMPARED_VIEWS, strip_at, telling_frames
from nakmuay.render.sketch import interleaved, skeleton_strip


def import_strip(capture: Capture, imported: Imported) -> Image.Image:
    """The original is turned, mirrored and scaled as the technique is, and is otherwise as in the file."""
    poses, strike, framing = imported.solution.middle, imported.technique.strike, imported.framing
    frames = telling_frames(poses, strike)
    nearest = np.abs(capture.times[:, None] - framing.file_times[frames]).argmin(axis=0)
    original = skeleton_strip(
        framing.place(capture.joints[nearest]) * imported.scale,
        capture.parents,
        [framing.sided(side) for side in _sides(capture)],
        [f"{seconds:.2f} s  in the file" for seconds in capture.times[nearest]],
        COMPARED_VIEWS,
    )
    return interleaved([original, strip_at(poses, frames, "on his body", strike)])


def _sides(capture: Capture) -> list[str]:
    """For each joint, the side of the limb that it is in, if it is in one."""
    sides = [""] * len(capture.parents)
    for side in SIDES:
        for part in ("elbow", "knee"):
            apart = length(capture.joints[0] - capture.landmarks[f"{side}_{part}"][0])
            sides[apart.argmin()] = side
    for joint, parent in enumerate(capture.parents):
        if parent >= 0 and not sides[joint]:
            sides[joint] = sides[parent]
    return sides
