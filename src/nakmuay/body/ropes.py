"""The ropes of the ring, which is square, and centred on the origin."""

import itertools

import mujoco
import numpy as np

from nakmuay.arrays import Floats
from nakmuay.body import collision

HALF_WIDTH_M = 3.05
"""From the middle of the ring to the inside of the ropes."""
HEIGHTS_M = (0.46, 0.76, 1.07, 1.37)
RADIUS_M = 0.025
_GIVE_SECONDS, _FRICTION = 0.05, 0.3
_CORNERS = ((1, -1), (1, 1), (-1, 1), (-1, -1), (1, -1))


def add_ropes(spec: mujoco.MjSpec) -> None:
    """They do not move. A soft contact stands for the way that they give."""
    out = HALF_WIDTH_M + RADIUS_M
    for side, ends in enumerate(itertools.pairwise(_CORNERS)):
        for level, height in enumerate(HEIGHTS_M):
            spec.worldbody.add_geom(
                name=f"rope_{side}_{level}",
                type=mujoco.mjtGeom.mjGEOM_CAPSULE,
                size=[RADIUS_M, 0, 0],
                fromto=[value for x, y in ends for value in (out * x, out * y, height)],
                contype=collision.PROP,
                conaffinity=0,
                priority=1,
                solref=[_GIVE_SECONDS, 1],
                friction=[_FRICTION, 0.005, 0.0001],
            )


def room_towards(place: Floats, bearing: Floats, margin_m: float = 0.0) -> Floats:
    """How far one can go from `place` (..., 2) along `bearing` (...), and stay `margin_m` from the ropes."""
    way = np.stack([np.cos(bearing), np.sin(bearing)], axis=-1)
    return ((HALF_WIDTH_M - margin_m - np.sign(way) * place) / np.maximum(np.abs(way), 1e-6)).min(axis=-1)


def has_ropes(model: mujoco.MjModel) -> bool:
    return mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_GEOM, "rope_0_0") >= 0
