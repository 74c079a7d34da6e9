"""Where a strike can be aimed, and where on the opponent it goes."""

import numpy as np

from nakmuay.arrays import Floats, Ints
from nakmuay.control.controller import Controller
from nakmuay.geometry import clipped, yawed

BODY_RADIUS_M = 0.1
"""From the middle of the head, the trunk or a thigh to its surface, roughly."""
_AIMED_AT = ("head", "chest", "lumbar", "left_shin")
"""The origin of the shin is the knee."""


def reach(controller: Controller, clip: Ints) -> tuple[Floats, Floats]:
    """The least and the most (n, 3) that a target can be ahead of him, to his left and above the floor."""
    library = controller.library
    leeway = np.column_stack([library.radius[clip], np.full(len(clip), controller.settings.widest_aim_m)])
    usual, (low, _, high) = library.target[clip], library.heights[clip].T
    return np.column_stack([usual - leeway, low]), np.column_stack([usual + leeway, high])


def aim_at_opponent(own: Controller, other: Controller, ids: Ints) -> Floats:
    """For strikes that have just begun: the point in reach (n, 3) nearest to his body at their height."""
    state = own.state
    parts = own.worlds.xpos[ids][:, [other.view.body_id(name) for name in _AIMED_AT]]
    height = state.target[ids, 2]
    part = parts[np.arange(len(ids)), np.abs(parts[..., 2] - height[:, None]).argmin(axis=1)]
    wanted = yawed(part[:, :2] - state.anchor[ids], -state.heading[ids]) - [BODY_RADIUS_M, 0]
    least, most = reach(own, state.clip[ids])
    nearest = clipped(wanted, least[:, :2], most[:, :2])
    return np.column_stack([state.anchor[ids] + yawed(nearest, state.heading[ids]), height])
