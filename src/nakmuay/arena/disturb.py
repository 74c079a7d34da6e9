"""Shoves and thrown cubes. Bearings are in the world, in radians, and say where the blow comes from."""

import numpy as np

from nakmuay.arrays import Floats, Ints
from nakmuay.body.props import CUBE_HALF_SIZE
from nakmuay.body.ropes import has_ropes, room_towards
from nakmuay.body.skeleton import SEGMENT_NAMES
from nakmuay.errors import InputError
from nakmuay.physics.worlds import Worlds

SHOVE_SECONDS = 0.16
CHEST = SEGMENT_NAMES.index("chest")

CUBE_FLIGHT_SECONDS = 0.4
CUBE_DESCENT_RAD = 0.14
CUBE_STANDOFF_M = 0.11 + CUBE_HALF_SIZE
"""From the chest's centre to the cube's, as they meet."""
LOWEST_LAUNCH_M = 0.3


def towards_him(bearing: Floats) -> Floats:
    """Level unit vectors (n, 3) pointing the way that blows from `bearing` (n,) travel."""
    return np.stack([-np.cos(bearing), -np.sin(bearing), np.zeros_like(bearing)], axis=-1)


def throw_cubes(worlds: Worlds, ids: Ints, kg: Floats, speed: Floats, bearing: Floats) -> None:
    """Launch each world's cube on the arc that reaches the chest, as it is now, at `speed`.

    Where there are ropes, it starts inside them.
    """
    gravity, inwards = worlds.model.opt.gravity, towards_him(bearing)
    arrival = worlds.xpos[ids, worlds.model.body("chest").id] - CUBE_STANDOFF_M * inwards
    arrival_velocity = speed[:, None] * (
        np.cos(CUBE_DESCENT_RAD) * inwards - [0, 0, np.sin(CUBE_DESCENT_RAD)]
    )
    seconds = np.full((len(ids), 1), CUBE_FLIGHT_SECONDS)
    if has_ropes(worlds.model):
        room = room_towards(arrival[:, :2], bearing, 2 * CUBE_HALF_SIZE)
        if (room <= 0).any():
            raise InputError("On that side there is no room for a cube between him and the ropes.")
        seconds = np.minimum(seconds, (room / speed)[:, None])
    launch_velocity = arrival_velocity - gravity * seconds
    launch = arrival - (launch_velocity + arrival_velocity) / 2 * seconds
    launch[:, 2] = np.maximum(launch[:, 2], LOWEST_LAUNCH_M)

    position, velocity = worlds.body_state("cube")
    zero = np.zeros(len(ids))
    facing_him = np.column_stack([np.cos(bearing / 2), zero, zero, np.sin(bearing / 2)])
    worlds.release_cube(ids, kg)
    worlds.qpos[ids, position] = np.column_stack([launch, facing_him])
    worlds.qvel[ids, velocity] = np.column_stack([launch_velocity, zero, zero, zero])
    worlds.forward(ids)
