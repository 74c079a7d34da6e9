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
        self._bound: set[str] = set()
        super().__init__(model, self._bind)
        self._usual_fields = len(self._bound)
        self._disabled = self.batch.expand("opt.disableflags")

    def _bind(self, name: str) -> Floats:
        self._bound.add(name)
        return self.batch.kept[name] if name in self.batch.kept else self.batch.bind(name)

    def step(self, control: Control, watcher: Watcher | None = None) -> None:
        if watcher is None and not callable(control):
            self.ctrl[:] = control
            # Any other field may be a force, which only the batch's own, dearer, pass would keep.
            stage = VELOCITY_STAGE if len(self._bound) > self._usual_fields else NO_STAGE
            self.batch.step(nstep=self.substeps, stage=stage)
        else:
            stage = NO_STAGE
            for _ in range(self.substeps):
                self.ctrl[:] = control() if callable(control) else control
                self.batch.step()
                if watcher:
                    watcher()
        self._read_foot_load()
        if stage == NO_STAGE:
            self.forward(self.everyone)

    def reset(self, ids: Ints) -> None:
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
        return self.batch.warning[:, DIVERGENCE_WARNINGS, 1].any(axis=1)

    def saved_state(self) -> Floats:
        return self.batch.state

    def set_cube_mass(self, ids: Ints, kg: Floats) -> None:
        cube = self.model.body("cube").id
        self.batch.expand("body_mass")[ids, cube] = kg
        self.batch.expand("body_inertia")[ids, cube] = cube_inertia(np.asarray(kg))[:, None]
        self.batch.set_const()
