"""Many worlds on MuJoCo's own thread pool."""

import mujoco
import numpy as np

from nakmuay.arrays import Floats, Ints, Mask
from nakmuay.physics.batch import NO_STAGE, VELOCITY_STAGE, ForceKeepingBatch
from nakmuay.physics.worlds import DIVERGENCE_WARNINGS, Control, Watcher, Worlds, cube_inertia

_NO_CONSTRAINTS = int(mujoco.mjtDisableBit.mjDSBL_CONSTRAINT)


class CpuWorlds(Worlds):
    def __init__(self, model: mujoco.MjModel, count: int, threads: int = 0) -> None:
        """`threads=0` uses every core."""
        self.batch = ForceKeepingBatch(model, count, threads)
        super().__init__(model, self._bind)
        self._disabled = self.batch.expand("opt.disableflags")

    def step(self, control: Control, watcher: Watcher | None = None) -> None:
        if watcher is None and not callable(control):
            self.ctrl[:] = control
            self.batch.step(nstep=self.substeps)
        else:
            for _ in range(self.substeps):
                self.ctrl[:] = control() if callable(control) else control
                self.batch.step()
                if watcher:
                    watcher()
        self._read_foot_load()
        self.forward(self.everyone)

    def reset(self, ids: Ints) -> None:
        if self.batch.expanded("dof_damping") is not None:
            self.batch.expand("dof_damping")[ids] = self.model.dof_damping
        self.batch.reset(ids, stage=NO_STAGE)

    def forward(self, ids: Ints) -> None:
        # Finding contacts would be half the cost, and the next step finds them again.
        usually = self._disabled.copy()
        self._disabled[:] = usually | _NO_CONSTRAINTS
        try:
            self.batch.forward(ids, stage=VELOCITY_STAGE)
        finally:
            self._disabled[:] = usually

    def diverged(self) -> Mask:
        return self.batch.restarted | self.batch.warning[:, DIVERGENCE_WARNINGS, 1].any(axis=1)

    def saved_state(self) -> Floats:
        return self.batch.state

    def release_cube(self, ids: Ints, kg: Floats) -> None:
        cube = self.model.body("cube").id
        self.batch.expand("dof_damping")[ids, self.body_state("cube")[1]] = 0
        self.batch.expand("body_mass")[ids, cube] = kg
        self.batch.expand("body_inertia")[ids, cube] = cube_inertia(np.asarray(kg))[:, None]
        self.batch.set_const()

    def _bind(self, name: str) -> Floats:
        return self.batch.live(name)
