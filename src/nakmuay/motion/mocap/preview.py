"""The capture's own skeleton, kept beside an imported technique so that it can be drawn with it."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from nakmuay import schema
from nakmuay.arrays import Floats, Ints
from nakmuay.body.skeleton import SIDES
from nakmuay.errors import InputError
from nakmuay.geometry import length
from nakmuay.motion.mocap.capture import Capture
from nakmuay.motion.mocap.importing import Imported
from nakmuay.motion.preview import COMPARED_VIEWS, strip_at, telling_frames
from nakmuay.render.sketch import interleaved, skeleton_strip

FORMAT = 1


@dataclass(frozen=True)
class Original:
    """It is turned, mirrored and scaled as the technique is, and is otherwise as in the file."""

    file_times: Floats
    joints: Floats
    """(the technique's ticks, joints, 3)."""
    parents: Ints
    sides: list[str]

    @staticmethod
    def of(capture: Capture, imported: Imported) -> "Original":
        framing = imported.framing
        frames = np.interp(framing.file_times, capture.times, np.arange(len(capture.times)))
        nearest = np.round(frames).astype(int)
        joints = framing.place(capture.joints[nearest]) * imported.scale
        return Original(
            capture.times[nearest], joints, capture.parents, list(map(framing.sided, _sides(capture)))
        )

    def strip(self, frames: Ints) -> Image.Image:
        labels = [f"{seconds:.2f} s  in the file" for seconds in self.file_times[frames]]
        return skeleton_strip(self.joints[frames], self.parents, self.sides, labels, COMPARED_VIEWS)

    def encoded(self) -> bytes:
        table = {"format": FORMAT, "parents": self.parents.tolist(), "sides": self.sides}
        table |= {name: np.round(getattr(self, name), 3).tolist() for name in ("file_times", "joints")}
        return json.dumps(table, separators=(",", ":")).encode()


def original_path(technique_file: Path) -> Path:
    return technique_file.with_suffix(".capture.json")


def read_original(technique_file: Path, ticks: int) -> Original | None:
    """None if the technique was not imported, or has since been given another length."""
    if not (path := original_path(technique_file)).is_file():
        return None
    try:
        table = json.loads(path.read_text(encoding="utf-8"))
        schema.check_format("capture", table["format"], FORMAT)
        times, parents = np.array(table["file_times"], float), np.array(table["parents"], int)
        joints = np.array(table["joints"], float).reshape(len(times), len(parents), 3)
        if (
            len(table["sides"]) != len(parents)
            or parents.max() >= len(parents)
            or not np.isfinite(joints).all()
        ):
            raise InputError("its parts do not fit together")
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{path} is damaged ({error}). It is only for drawing, and may be deleted."
        ) from error
    return Original(times, joints, parents, table["sides"]) if len(times) == ticks else None


def import_strip(original: Original, imported: Imported) -> Image.Image:
    poses, strike = imported.solution.middle, imported.technique.strike
    frames = telling_frames(poses, strike)
    return interleaved([original.strip(frames), strip_at(poses, frames, "on his body", strike)])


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
