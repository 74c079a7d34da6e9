"""MuJoCo's batch, with forces that outlast a pass over positions and velocities."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import mujoco
import numpy as np
from mujoco.batch import Batch, SimulationError

from nakmuay.arrays import Floats, Ints
from nakmuay.physics.worlds import report_failure

NO_STAGE = int(mujoco.mjtStage.mjSTAGE_NONE)
VELOCITY_STAGE = int(mujoco.mjtStage.mjSTAGE_VEL)
_FORCE_STAGE = int(mujoco.mjtStage.mjSTAGE_ACC)
_FORCE_FIELDS = (
    "act_dot", "actuator_force", "cacc", "cfrc_ext", "cfrc_int", "qacc", "qacc_smooth",
    "qfrc_actuator", "qfrc_constraint", "qfrc_smooth",
)  # fmt: skip
"""What MuJoCo works out after the velocity stage."""


class ForceKeepingBatch(Batch):
    """A pass that stops short of forces leaves another world's in a plain batch's read-only outputs.

    A plain batch also raises when MuJoCo fails in one world. This one restarts that world and carries on.
    """

    def __init__(self, model: mujoco.MjModel, count: int, threads: int) -> None:
        super().__init__(model, count, threads)
        self._kept = {name: self.bind(name).copy() for name in ("sensordata", "qfrc_actuator")}
        self._senses_motion = np.repeat(model.sensor_needstage <= VELOCITY_STAGE, model.sensor_dim)
        self.restarted = np.zeros(count, bool)
        """The worlds that have been restarted since their last reset."""

    def live(self, name: str) -> Floats:
        """As `bind`, but a field with forces in it is a live copy, in which each world has its own."""
        if name in _FORCE_FIELDS and name not in self._kept:
            self._kept[name] = self.bind(name).copy()
        return self._kept[name] if name in self._kept else self.bind(name)

    def step(self, ids: Any = None, nstep: int = 1, stage: int = NO_STAGE) -> None:
        with self._restarting_failures():
            super().step(ids, nstep, stage)
        self._copy_out(ids, with_forces=True)

    def forward(self, ids: Any = None, stage: int = _FORCE_STAGE) -> None:
        with self._restarting_failures():
            super().forward(ids, stage)
        self._copy_out(ids, with_forces=int(stage) == _FORCE_STAGE)

    def reset(self, ids: Any = None, keyframe: Any = -1, stage: int = _FORCE_STAGE) -> None:
        super().reset(ids, keyframe, stage)
        self.restarted[_rows(ids)] = False
        for values in self._kept.values():
            values[_rows(ids)] = 0
        if int(stage) != NO_STAGE:
            self._copy_out(ids, with_forces=int(stage) == _FORCE_STAGE)

    def restart(self, ids: Ints) -> None:
        """Return worlds to the model's defaults, as MuJoCo does with one that blows up."""
        self.reset(ids, stage=NO_STAGE)
        self.restarted[ids] = True

    @contextmanager
    def _restarting_failures(self) -> Iterator[None]:
        try:
            yield
        except SimulationError as error:
            report_failure(error)
            self.restart(error.ids)

    def _copy_out(self, ids: Any, with_forces: bool) -> None:
        if with_forces:
            for name, values in self._kept.items():
                values[_rows(ids)] = self.bind(name)[_rows(ids)]
        else:
            np.copyto(self._kept["sensordata"], self.bind("sensordata"), where=self._senses_motion)


def _rows(ids: Any) -> Any:
    return slice(None) if ids is None else ids
