"""What the arena needs from physics, whichever engine steps it."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import mujoco
import numpy as np

from nakmuay.arrays import Floats, Ints, Mask
from nakmuay.body import props
from nakmuay.body.scene import TICK_SECONDS

Watcher = Callable[[], None]
"""Called after every physics step, when derived fields describe the moment that step began."""
Control = Floats | Callable[[], Floats]
"""The actuators' controls (count, actuators) for a whole tick, or what gives them before every step."""


class Worlds(ABC):
    """Copies of one scene. Arrays are live, named as in `MjData`, and have one row a world.

    Between ticks, positions, velocities and their sensors are current.
    """

    def __init__(self, model: mujoco.MjModel, field: Callable[[str], Floats]) -> None:
        self.model, self.field = model, field
        self.substeps = round(TICK_SECONDS / model.opt.timestep)
        self.qpos, self.qvel, self.ctrl = field("qpos"), field("qvel"), field("ctrl")
        self.mocap_pos, self.xfrc_applied = field("mocap_pos"), field("xfrc_applied")
        self.xpos, self.site_xpos, self.sensordata = field("xpos"), field("site_xpos"), field("sensordata")
        self.activation = field("act")
        self.count = len(self.qpos)
        self.everyone = np.arange(self.count)
        sensors = (model.sensor(index).name for index in range(model.nsensor))
        self.foot_sensors = [name for name in sensors if name.endswith("_foot_force")]
        self.foot_load_n = np.zeros((self.count, len(self.foot_sensors)))
        """The floor's upward push on each foot during the tick's last physics step."""
        self._foot_load_columns = [self.sensor_columns(name).stop - 1 for name in self.foot_sensors]

    @abstractmethod
    def step(self, control: Control, watcher: Watcher | None = None) -> None:
        """Advance one tick."""

    @abstractmethod
    def reset(self, ids: Ints) -> None:
        """Return worlds to the model's defaults. Write the wanted state, then call `forward`."""

    @abstractmethod
    def forward(self, ids: Ints) -> None:
        """Bring derived fields up to date after a write to the state."""

    @abstractmethod
    def diverged(self) -> Mask:
        """Worlds that have blown up, or made the engine fail, since their reset. They were restarted."""

    @abstractmethod
    def release_cube(self, ids: Ints, kg: Floats) -> None:
        """Give the cube a mass, and let go of it. A reset parks it again."""

    def saved_state(self) -> Floats:
        """What a checkpoint holds (count, numbers). It is live: write to it, then call `forward`."""
        raise NotImplementedError(f"{type(self).__name__} is not for training.")

    def sensor_columns(self, name: str) -> slice:
        sensor = self.model.sensor(name)
        return slice(int(sensor.adr[0]), int(sensor.adr[0] + sensor.dim[0]))

    def body_state(self, name: str) -> tuple[slice, slice]:
        """Where a prop's joints lie in `qpos` and in `qvel`."""
        model, body = self.model, self.model.body(name)
        first_dof, dofs = int(body.dofadr[0]), int(body.dofnum[0])
        first = int(model.jnt_qposadr[body.jntadr[0]])
        # Every prop has one quaternion, which takes one more position than it has speeds.
        return slice(first, first + dofs + 1), slice(first_dof, first_dof + dofs)

    def _read_foot_load(self) -> None:
        self.foot_load_n[:] = np.abs(self.sensordata[:, self._foot_load_columns])


DIVERGENCE_WARNINGS = [
    int(warning)
    for warning in (
        mujoco.mjtWarning.mjWARN_BADQPOS,
        mujoco.mjtWarning.mjWARN_BADQVEL,
        mujoco.mjtWarning.mjWARN_BADQACC,
        mujoco.mjtWarning.mjWARN_BADCTRL,
    )
]


def report_failure(error: object) -> None:
    logging.getLogger(__name__).warning("The physics failed, which counts as a divergence. %s", error)


def cube_inertia(kg: Any) -> Any:
    return kg * (2 * props.CUBE_HALF_SIZE) ** 2 / 6
