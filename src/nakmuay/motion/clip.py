"""A solved motion, as the controller and the policy file hold it."""

import itertools
import math
from dataclasses import dataclass

from nakmuay.arrays import Floats
from nakmuay.body.skeleton import HINGES
from nakmuay.errors import require_choice, require_number
from nakmuay.motion.technique import HEIGHT_NAMES, FormCheck, Strike

POINT_SITES = ("left_sole", "right_sole", "left_fist", "right_fist")
POINT_BODIES = ("left_foot", "right_foot", "head", "pelvis")
POINTS = POINT_SITES + POINT_BODIES
SOLES, FISTS, ANKLES, HEAD, PELVIS = slice(0, 2), slice(2, 4), slice(4, 6), 6, 7

# One row a frame. Vectors are in the frame of his facing. Points are measured from the spot on the
# floor under the centre of mass, so a row does not depend on where he is.
_COLUMN_SIZES = {
    "angles": len(HINGES),
    "servo_targets": len(HINGES),  # the angles plus feed-forward, for the tick that follows
    "pelvis_quat": 4,
    "pelvis_spin": 3,  # in the pelvis's own frame
    "com": 3,  # from where the clip starts; in a cycle, less its steady travel
    "com_velocity": 3,
    "points": 3 * len(POINTS),
    "striker": 3,
    "grounded": 2,
    "soon": 19,  # how soles, com velocity and grounding will change over the next 0.1 and 0.3 s
}
_EDGES = [0, *itertools.accumulate(_COLUMN_SIZES.values())]
COLUMNS = {name: slice(_EDGES[i], _EDGES[i + 1]) for i, name in enumerate(_COLUMN_SIZES)}
ROW_WIDTH = _EDGES[-1]

AIMS = ("low", "middle", "high", "left", "right", "near", "far")
"""A strike has a variant for each of these targets. The last four are at the middle height."""
AIM_LEFT_M = 0.08
"""In a policy file of format 1 it has the first four, and the fourth is this far to the left."""

STANCE, FOOTWORK, RISING = "stance", "footwork", "rising"
ROLLING_SECONDS = 1.0
"""Getting up begins with a roll onto his front, which he joins at whichever frame lies most as he does."""
GAITS = ("in_place", "forward", "backward", "left", "right", "turn_left", "turn_right", "dash")


@dataclass(frozen=True)
class ClipInfo:
    name: str
    family: str
    seconds: tuple[float, ...]
    """The length of each variant."""
    strike: Strike | None = None
    form: tuple[FormCheck, ...] = ()
    description: str = ""
    speeds: tuple[float, ...] = ()
    """For footwork, how fast each of `GAITS` goes, in m/s or rad/s."""
    ready: float | None = None
    """From this many seconds on, the next technique may cut it short. None is never."""
    hold: float | None = None
    """When a defence that is held pauses."""

    @property
    def kind(self) -> str:
        """Stance, footwork or technique. No button can have one of the first two names."""
        return self.name if self.name in (STANCE, FOOTWORK) else "technique"

    def height_in_metres(self, height: str | float) -> float:
        """Check the height that a press asks for. A defence takes any, and makes no use of it."""
        heights = self.strike.heights if self.strike else (0.0, 0.0, math.inf)
        if isinstance(height, str):
            metres = heights[HEIGHT_NAMES.index(require_choice("height", height, HEIGHT_NAMES))]
        else:
            metres = require_number(f"The height of {self.name}, in metres,", height, heights[0], heights[2])
        return metres if self.strike else 0.0


@dataclass(frozen=True)
class Clip:
    info: ClipInfo
    rows: Floats
    """(variants, frames, ROW_WIDTH), float32. The frames span `seconds` evenly, both ends included."""
