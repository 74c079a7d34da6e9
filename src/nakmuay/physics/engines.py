"""Chooses the physics that training runs on."""

from typing import Literal

import mujoco

from nakmuay.physics.cpu import CpuWorlds
from nakmuay.physics.worlds import Worlds

Engine = Literal["cpu", "warp"]


def make_worlds(engine: Engine, model: mujoco.MjModel, count: int, threads: int = 0) -> Worlds:
    return CpuWorlds(model, count, threads)
