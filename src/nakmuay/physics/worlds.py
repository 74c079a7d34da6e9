"""What the controller needs from physics, whichever engine steps it."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import mujoco
import numpy as np

from nakmuay.arrays import Floats, Ints, Mask
from nakmuay.body import props
from nakmuay.body.scene import TICK_SECONDS
from nakmuay.body.skeleton import HINGE_SPEEDS, SIDES, SITE_NAMES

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
        self.hinge_torque_nm = field("qfrc_actuator")[:, HINGE_SPEEDS]
        self.site_ids = np.array([model.site(name).id for name in SITE_NAMES])
        """Of the skeleton's own sites, which muscles' paths put their points in between."""
        self.count = len(self.qpos)
        self.everyone = np.arange(self.count)
        self.foot_load_n = np.zeros((self.count, 2))
        """The floor's upward push on each foot during the tick's last physics step."""
        self._foot_load_columns = [self.sensor_columns(f"{side}_foot_force").stop - 1 for side in SIDES]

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
        """Worlds whose state has blown up since their reset. MuJoCo restarts those without raising."""

    @abstractmethod
    def set_cube_mass(self, ids: Ints, kg: Floats) -> None: ...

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

    def hang(self, world: int, prop: props.HangingProp, centre: Floats | None) -> None:
        """Hang a prop at rest around `centre`, or with None put it away. Call `forward` afterwards."""
        position, velocity = self.body_state(prop.name)
        mocap = self.model.body(f"{prop.name}_rest").mocapid[0]
        self.mocap_pos[world, mocap] = prop.parked_at if centre is None else centre
        self.qpos[world, position] = self.model.qpos0[position]
        self.qvel[world, velocity] = 0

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


def cube_inertia(kg: Any) -> Any:
    return kg * (2 * props.CUBE_HALF_SIZE) ** 2 / 6
