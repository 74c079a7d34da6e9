"""The frame that he senses a spin in.

Elsewhere his inputs have x towards where he means to face. With his back turned, each correction that he
has learnt would then push the wrong way, so through a spin the frame goes round with him.
"""

import numpy as np

from nakmuay.arrays import Floats
from nakmuay.control.library import Library
from nakmuay.control.state import ControlState
from nakmuay.geometry import smoothstep
from nakmuay.motion.clip import COLUMNS

FAMILIAR_TURN_RAD = 1.75
"""A round kick turns his hips this far. By twice that, the frame has caught up with them."""
LEVEL_VECTORS = {
    "tilt": (0,),
    "com_velocity": (0,),
    "com_velocity_error": (0,),
    "capture_point": (0, 2),
    "point_errors": tuple(range(0, 24, 3)),
    "reference_points": (0, 3, 6, 9),
    "reference_soon": (0, 3, 6, 9, 12),
    "target": (0,),
    "striker_error": (0,),
    "drift": (0,),
}
"""Where each block has an x that is followed by its y."""


def frame_turn(state: ControlState, library: Library) -> Floats:
    """How far to the left the frame has gone, in radians. It is zero outside a spin."""
    turn = np.zeros(len(state.clip))
    if (ids := library.spins[state.clip].nonzero()[0]).size:
        now, guard = state.reference[ids, COLUMNS["pelvis_quat"]], library.guard[COLUMNS["pelvis_quat"]]
        hips = 2 * (np.arctan2(now[:, 3], now[:, 0]) - np.arctan2(guard[3], guard[0]))
        turn[ids] = hips * smoothstep(np.abs(hips) / FAMILIAR_TURN_RAD - 1)
    return turn


def in_turned_frame(blocks: dict[str, Floats], turn: Floats) -> dict[str, Floats]:
    if not turn.any():
        return blocks
    cos, sin, turned = np.cos(turn)[:, None], np.sin(turn)[:, None], dict(blocks)
    for name, firsts in LEVEL_VECTORS.items():
        at, turned[name] = np.array(firsts), blocks[name].copy()
        x, y = blocks[name][:, at], blocks[name][:, at + 1]
        turned[name][:, at], turned[name][:, at + 1] = cos * x + sin * y, cos * y - sin * x
    return turned
