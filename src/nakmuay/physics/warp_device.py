"""MuJoCo Warp's side of the worlds: the model and data on its device, and the graphs that step them."""

import copy
import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import mujoco
import mujoco_warp as mjw  # pyright: ignore[reportMissingModuleSource]
import numpy as np
import warp as wp  # pyright: ignore[reportMissingModuleSource]

from nakmuay.arrays import Floats, Ints

_log = logging.getLogger(__name__)

# What throwing the cube changes. Other model fields are shared by all the worlds.
_CUBE_FIELDS = (
    "body_mass",
    "body_inertia",
    "body_subtreemass",
    "body_invweight0",
    "dof_invweight0",
    "dof_damping",
)


@dataclass(frozen=True)
class Room:
    """The sizes of Warp's buffers. It drops whatever does not fit, and only sets a flag."""

    contacts: int = 48
    """For each world, on average: all draw on one pool, which also holds the pairs that come near."""
    constraints: int = 128
    """Rows for each world: one for a joint at its limit, three or four for a contact."""


class Device:
    """A CUDA GPU if Warp finds one, and otherwise Warp's CPU device."""

    def __init__(self, model: mujoco.MjModel, count: int, room: Room) -> None:
        # Warp would otherwise print a line for each of the modules that it loads.
        wp.config.log_level = max(wp.config.log_level, wp.LOG_WARNING)
        self._device = wp.get_device()
        if not self._device.is_cuda:
            _log.warning("Warp found no GPU. Its CPU device is for checks: --physics cpu is far faster.")
        self._source, self._count = _supported(model), count
        has_cube = mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_BODY, "cube") >= 0
        with wp.ScopedDevice(self._device):
            self._model = mjw.put_model(self._source, dict.fromkeys(_CUBE_FIELDS if has_cube else (), count))
        # The flags are read after every launch. Warp's own report is a line for each world and step.
        self._model.opt.warn_overflow = 0
        self.allocate(room)

    def allocate(self, room: Room) -> None:
        """Make new data, which holds no state until the next `write`."""
        self.room = room
        # A graph holds the addresses of the arrays that it was recorded with.
        self._graphs: dict[Callable[[Any, Any], None], Any] = {}
        with wp.ScopedDevice(self._device):
            self._data = mjw.make_data(
                self._source, self._count, nconmax=room.contacts, njmax=room.constraints
            )

    def write(self, fields: Mapping[str, Floats]) -> None:
        for name, values in fields.items():
            if values.size:
                getattr(self._data, name).assign(np.ascontiguousarray(values, np.float32))

    def read(self, name: str) -> Floats:
        """A field of the data (count, ...), which the next launch may overwrite."""
        return getattr(self._data, name).numpy()

    def step(self, steps: int) -> Ints:
        """Returns each world's `OverflowType` flags for these steps."""
        self._data.overflow.zero_()
        for _ in range(steps):
            self._launch(mjw.step)
        return self.read("overflow").copy()

    def refresh(self) -> None:
        """Make positions, velocities and their sensors current, and leave forces as they are."""
        self._launch(_refresh)

    def set_damping(self, ids: Ints, dofs: slice, damping: float) -> None:
        changed = self._model.dof_damping.numpy().copy()
        changed[ids, dofs] = damping
        self._model.dof_damping.assign(changed)

    def set_mass(self, ids: Ints, body: int, kg: Floats, inertia: Floats) -> None:
        for array, values in ((self._model.body_mass, kg), (self._model.body_inertia, inertia)):
            changed = array.numpy().copy()
            changed[ids, body] = values
            array.assign(changed)
        with wp.ScopedDevice(self._device):
            mjw.set_const(self._model, self._data, restore=False)

    def _launch(self, stage: Callable[[Any, Any], None]) -> None:
        # A step is hundreds of small kernels, and launching each from Python costs more than running it.
        with wp.ScopedDevice(self._device):
            if stage not in self._graphs:
                with wp.ScopedCapture() as capture:
                    stage(self._model, self._data)
                self._graphs[stage] = capture.graph
            wp.capture_launch(self._graphs[stage])


def _refresh(model: Any, data: Any) -> None:
    mjw.fwd_kinematics(model, data)
    mjw.transmission(model, data)
    mjw.sensor_pos(model, data)
    mjw.fwd_velocity(model, data)
    mjw.sensor_vel(model, data)


def _supported(model: mujoco.MjModel) -> mujoco.MjModel:
    """Warp has no PGS solver, and no dense Jacobian for as many joints as he and the props have."""
    model = copy.copy(model)
    model.opt.solver = mujoco.mjtSolver.mjSOL_NEWTON
    model.opt.jacobian = mujoco.mjtJacobian.mjJAC_SPARSE
    return model
