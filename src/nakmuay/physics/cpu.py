"""Many worlds on MuJoCo's own thread pool."""

import mujoco
import numpy as np
from mujoco.batch import Batch

from nakmuay.arrays import Floats, Ints, Mask
from nakmuay.physics.worlds import DIVERGENCE_WARNINGS, Control, Watcher, Worlds, cube_inertia

# Stopping at this stage makes positions current, and leaves forces as the last physics step had them.
_VELOCITY_STAGE = int(mujoco.mjtStage.mjSTAGE_VEL)
_NO_STAGE = int(mujoco.mjtStage.mjSTAGE_NONE)
_NO_CONSTRAINTS = int(mujoco.mjtDisableBit.mjDSBL_CONSTRAINT)


class CpuWorlds(Worlds):
    def __init__(self, model: mujoco.MjModel, count: int, threads: int = 0) -> None:
        """`threads=0` uses every core."""
        self.batch = Batch(model, count, threads)
        self._bound: set[str] = set()
        super().__init__(model, self._bind)
        self._usual_fields = len(self._bound)
        self._disabled = self.batch.expand("opt.disableflags")
        # A pass that stops short of forces leaves another world's in the batch, so these are copies.
        self._sensed, self._torque_nm = self.sensordata, self.hinge_torque_nm
        self.sensordata, self.hinge_torque_nm = self._sensed.copy(), self._torque_nm.copy()
        self._senses_motion = np.repeat(model.sensor_needstage <= _VELOCITY_STAGE, model.sensor_dim)

    def _bind(self, name: str) -> Floats:
        self._bound.add(name)
        return self.batch.bind(name)

    def step(self, control: Control, watcher: Watcher | None = None) -> None:
        if watcher is None and not callable(control):
            self.ctrl[:] = control
            # Any other field may be a force, which only the batch's own, dearer, pass would keep.
            stage = _VELOCITY_STAGE if len(self._bound) > self._usual_fields else _NO_STAGE
            self._advance(self.substeps, stage)
        else:
            stage = _NO_STAGE
            for _ in range(self.substeps):
                self.ctrl[:] = control() if callable(control) else control
                self._advance(1, stage)
                if watcher:
                    watcher()
        self._read_foot_load()
        if stage == _NO_STAGE:
            self.forward(self.everyone)

    def _advance(self, steps: int, stage: int) -> None:
        self.batch.step(nstep=steps, stage=stage)
        self.sensordata[:], self.hinge_torque_nm[:] = self._sensed, self._torque_nm

    def reset(self, ids: Ints) -> None:
        self.batch.reset(ids, stage=_NO_STAGE)
        self.sensordata[ids], self.hinge_torque_nm[ids] = 0, 0

    def forward(self, ids: Ints) -> None:
        # Finding contacts would be half the cost, and the next step finds them again.
        usually = self._disabled.copy()
        self._disabled[:] = usually | _NO_CONSTRAINTS
        try:
            self.batch.forward(ids, stage=_VELOCITY_STAGE)
        finally:
            self._disabled[:] = usually
        np.copyto(self.sensordata, self._sensed, where=self._senses_motion)

    def diverged(self) -> Mask:
        return self.batch.warning[:, DIVERGENCE_WARNINGS, 1].any(axis=1)

    def saved_state(self) -> Floats:
        return self.batch.state

    def set_cube_mass(self, ids: Ints, kg: Floats) -> None:
        cube = self.model.body("cube").id
        self.batch.expand("body_mass")[ids, cube] = kg
        self.batch.expand("body_inertia")[ids, cube] = cube_inertia(np.asarray(kg))[:, None]
        self.batch.set_const()
