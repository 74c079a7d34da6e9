"""One world, on a plain `MjModel` and `MjData`."""

from collections.abc import Callable
from typing import Any

import mujoco
import numpy as np

from nakmuay.arrays import Floats, Ints, Mask
from nakmuay.body.props import CUBE_KG, CUBE_PARKED_AT, CUBE_PARKED_DAMPING
from nakmuay.physics.worlds import DIVERGENCE_WARNINGS, Control, Watcher, Worlds, cube_inertia, report_failure


class SingleWorld(Worlds):
    def __init__(self, model: mujoco.MjModel, like: mujoco.MjData | None = None) -> None:
        """It starts as a copy of `like`, if that is given."""
        self.data = mujoco.MjData(model)
        if like is not None:
            mujoco.mj_copyData(self.data, model, like)
        super().__init__(model, lambda name: getattr(self.data, name)[None])
        self._has_cube = mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_BODY, "cube") >= 0
        if self._has_cube and like is None:
            # The compiler's inertia differs from ours in the last bit, and a reset must repeat exactly.
            self._set_cube_mass(CUBE_KG)

    def __reduce__(self) -> tuple[Any, ...]:
        return SingleWorld, (self.model, self.data)

    def step(self, control: Control, watcher: Watcher | None = None) -> None:
        if not callable(control):
            self.ctrl[:] = control
        for _ in range(self.substeps):
            if callable(control):
                self.ctrl[:] = control()
            self._run(mujoco.mj_step)
            if watcher:
                watcher()
        self._read_foot_load()
        self._run(mujoco.mj_forward)

    def reset(self, ids: Ints) -> None:
        if self._has_cube:
            self.model.joint("cube").damping[:] = CUBE_PARKED_DAMPING
            if self.model.body("cube").mass[0] != CUBE_KG:
                self._set_cube_mass(CUBE_KG)
        mujoco.mj_resetData(self.model, self.data)

    def forward(self, ids: Ints) -> None:
        # A program may have put the cube somewhere itself.
        if self._has_cube and not np.allclose(self.data.joint("cube").qpos[:3], CUBE_PARKED_AT, atol=0.01):
            self.model.joint("cube").damping[:] = 0
        self._run(mujoco.mj_forward)

    def diverged(self) -> Mask:
        return np.array([self.data.warning.number[DIVERGENCE_WARNINGS].any()])

    def release_cube(self, ids: Ints, kg: Floats) -> None:
        self.model.joint("cube").damping[:] = 0
        self._set_cube_mass(kg[0])

    def _run(self, stage: Callable[[mujoco.MjModel, mujoco.MjData], None]) -> None:
        try:
            stage(self.model, self.data)
        except mujoco.FatalError as error:
            report_failure(error)
            # This is what MuJoCo itself does with a state that blows up.
            mujoco.mj_resetData(self.model, self.data)
            self.data.warning.number[DIVERGENCE_WARNINGS[0]] += 1

    def _set_cube_mass(self, kg: float) -> None:
        cube = self.model.body("cube")
        cube.mass[:], cube.inertia[:] = kg, cube_inertia(kg)
        # mj_setConst overwrites the state it is given, so it gets one of its own.
        mujoco.mj_setConst(self.model, mujoco.MjData(self.model))
