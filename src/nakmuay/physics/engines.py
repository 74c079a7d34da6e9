"""Chooses the physics that training runs on."""

from typing import Literal, get_args

import mujoco

from nakmuay.errors import InputError, require_choice
from nakmuay.physics.cpu import CpuWorlds
from nakmuay.physics.worlds import Worlds

Engine = Literal["cpu", "warp"]


def make_worlds(engine: Engine, model: mujoco.MjModel, count: int, threads: int = 0) -> Worlds:
    if require_choice("physics", engine, get_args(Engine)) == "cpu":
        return CpuWorlds(model, count, threads)
    try:
        from nakmuay.physics.warp import WarpWorlds
    except ModuleNotFoundError as error:
        if error.name not in ("mujoco_warp", "warp"):
            raise
        raise InputError("--physics warp needs MuJoCo Warp. Install nakmuay with its [gpu] extra.") from error
    return WarpWorlds(model, count, threads)
