"""MuJoCo Warp's side of the worlds: the model and data on its device, and the graph that steps them."""

import copy
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import mujoco
import mujoco_warp as mjw  # pyright: ignore[reportMissingModuleSource]
import numpy as np
import warp as wp  # pyright: ignore[reportMissingModuleSource]

from nakmuay.arrays import Floats, Ints

_log = logging.getLogger(__name__)

CUBE_FIELDS = (
    "body_mass", "body_inertia", "body_subtreemass", "body_invweight0", "dof_invweight0", "dof_damping",
)  # fmt: skip
"""What throwing the cube changes. The model's other fields are shared by all the worlds."""


@dataclass(frozen=True)
class Room:
    """The sizes of Warp's buffers. It drops whatever does not fit, and only sets a flag."""

    contacts: int
    """For each world, on average: all draw on one pool, which also holds the pairs that come near."""
    constraints: int
    """Rows for each world: one for a joint at its limit, three or four for a contact."""

    def __str__(self) -> str:
        return f"{self.contacts} contacts and {self.constraints} constraints a world"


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
            self.model = mjw.put_model(self._source, dict.fromkeys(CUBE_FIELDS if has_cube else (), count))
        # A GPU would otherwise list contacts and add up forces in no fixed order, and no seed would repeat.
        self.model.opt.deterministic = mjw.DeterminismType.ALL
        # The flags are read after every launch. Warp's own report is a line for each world and step.
        self.model.opt.warn_overflow = 0
        self.allocate(room)

    def allocate(self, room: Room) -> None:
        self.room = room
        # A graph holds the addresses of the arrays that it was recorded with.
        self._graph = None
        with wp.ScopedDevice(self._device):
            self._data = mjw.make_data(
                self._source, self._count, nconmax=room.contacts, njmax=room.constraints
            )

    def change_model(self, fields: Mapping[str, Floats]) -> None:
        for name, values in fields.items():
            getattr(self.model, name).assign(values.astype(np.float32))

    def step(
        self, state: Mapping[str, Floats], wanted: Sequence[str], steps: int, every_step: bool
    ) -> tuple[Ints, list[dict[str, Floats]]]:
        """Take `steps` from `state`, with one copy to the device and one back.

        Returns each world's `OverflowType` flags, and the `wanted` fields (count, numbers) as they were
        after every step, or only after the last.
        """
        with wp.ScopedDevice(self._device):
            sent = wp.array(np.concatenate([values.ravel() for values in state.values()], dtype=np.float32))
            fields, starts = self._laid_end_to_end(list(state))
            for field, start in zip(fields, starts, strict=False):
                if field.size:
                    wp.copy(field, sent, src_offset=start, count=field.size)
            self._data.overflow.zero_()

            fields, starts = self._laid_end_to_end([*wanted, "overflow"])
            fetched = wp.empty((steps if every_step else 1, starts[-1]), dtype=wp.float32)
            for row in range(len(fetched)):
                for _ in range(steps // len(fetched)):
                    self._launch()
                for field, start in zip(fields, starts, strict=False):
                    wp.copy(fetched, field, dest_offset=row * starts[-1] + start)
            *columns, flags = np.split(fetched.numpy(), starts[1:-1], axis=1)
        moments = [
            {name: values.reshape(self._count, -1) for name, values in zip(wanted, row, strict=True)}
            for row in zip(*columns, strict=True)
        ]
        return flags[-1].view(np.int32), moments

    def _laid_end_to_end(self, names: Sequence[str]) -> tuple[list[Any], list[int]]:
        """Fields of the data as plain 32-bit numbers, and where each would start, then where all end."""
        fields = [getattr(self._data, name).view(wp.float32) for name in names]
        return fields, np.cumsum([0, *(field.size for field in fields)]).tolist()

    def _launch(self) -> None:
        # A step is hundreds of small kernels, and launching each from Python costs more than running it.
        if self._graph is None:
            with wp.ScopedCapture() as capture:
                mjw.step(self.model, self._data)
            self._graph = capture.graph
        wp.capture_launch(self._graph)


def _supported(model: mujoco.MjModel) -> mujoco.MjModel:
    """Warp has no PGS solver, and no dense Jacobian for as many joints as he and the props have."""
    model = copy.copy(model)
    model.opt.solver = mujoco.mjtSolver.mjSOL_NEWTON
    model.opt.jacobian = mujoco.mjtJacobian.mjJAC_SPARSE
    return model
