"""Many worlds on MuJoCo's own thread pool."""

import mujoco
import numpy as np
from mujoco.batch import Batch

from nakmuay.arrays import Floats, Ints, Mask
from nakmuay.physics.worlds import DIVERGENCE_WARNINGS, Control, Watcher, Worlds, cube_inertia

# Stopping at this stage makes positions current, and leaves forces as the last physics step had them.
_VELOCITY_STAGE = int(mujoco.mjtStage.mjSTAGE_VEL)
_NO_STAGE = int(mujoco.mjtStage.mjSTAGE_NONE)


class CpuWorlds(Worlds):
    def __init__(self, model: mujoco.MjModel, count: int, threads: int = 0) -> None:
        """`threads=0` uses every core."""
        self.batch = Batch(model, count, threads)
        super().__init__(model, self.batch.bind)

    def step(self, control: Control, watcher: Watcher | None = None) -> None:
        if watcher is None and not callable(control):
            self.ctrl[:] = control
            self.batch.step(nstep=self.substeps, stage=_VELOCITY_STAGE)
            self._read_foot_load()
            return
        for _ in range(self.substeps):
            self.ctrl[:] = control() if callable(control) else control
            self.batch.step()
            if watcher:
                watcher()
        self._read_foot_load()
        self.forward(self.everyone)

    def reset(self, ids: Ints) -> None:
        self.batch.reset(ids, stage=_NO_STAGE)

    def forward(self, ids: Ints) -> None:
        self.batch.forward(ids, stage=_VELOCITY_STAGE)

    def diverged(self) -> Mask:
        return self.batch.warning[:, DIVERGENCE_WARNINGS, 1].any(axis=1)

    def saved_state(self) -> Floats:
        return self.batch.state

    def set_cube_mass(self, ids: Ints, kg: Floats) -> None:
        cube = self.model.body("cube").id
        self.batch.expand("body_mass")[ids, cube] = kg
        self.batch.expand("body_inertia")[ids, cube] = cube_inertia(np.asarray(kg))[:, None]
        self.batch.set_const()
