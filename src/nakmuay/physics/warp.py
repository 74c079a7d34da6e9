"""Many worlds on MuJoCo Warp, mirrored in NumPy arrays for the controller."""

import logging

import mujoco
import numpy as np
from mujoco_warp import OverflowType  # pyright: ignore[reportMissingModuleSource]

from nakmuay.arrays import Floats, Ints, Mask
from nakmuay.body.props import CUBE_PARKED_DAMPING
from nakmuay.errors import InputError
from nakmuay.physics.warp_device import Device, Room
from nakmuay.physics.worlds import Control, Watcher, Worlds, cube_inertia

_log = logging.getLogger(__name__)

_INTEGRATED = ("qpos", "qvel", "act", "qacc_warmstart")
_APPLIED = ("ctrl", "qfrc_applied", "xfrc_applied", "mocap_pos", "mocap_quat")
_FORCES = ("qfrc_actuator", "actuator_force")

_NO_ROOM_FOR_CONTACTS = int(OverflowType.BROADPHASE | OverflowType.NARROWPHASE | OverflowType.CCD)
_NO_ROOM_FOR_CONSTRAINTS = int(OverflowType.NEFC | OverflowType.NJMAX_NNZ)
# A solver that runs out of iterations has dropped nothing, and MuJoCo on the CPU carries on too.
_NOT_OVERFLOW = int(OverflowType.ITERATIONS | OverflowType.LS_ITERATIONS | OverflowType.BADQACC)
_MOST_ROOM = Room(contacts=1024, constraints=2048)


class WarpWorlds(Worlds):
    """The host's arrays are the state. Each launch starts from them, so any launch can be repeated."""

    def __init__(self, model: mujoco.MjModel, count: int, room: Room | None = None) -> None:
        self.device = Device(model, count, room or Room())
        self.overflows = 0
        """How often a buffer has been too small."""
        self._defaults = mujoco.MjData(model)
        parts = {name: getattr(self._defaults, name) for name in (*_INTEGRATED, *_APPLIED)}
        self._first_state = np.concatenate([part.ravel() for part in parts.values()])
        self._state = np.tile(self._first_state, (count, 1))
        columns = np.split(self._state, np.cumsum([part.size for part in parts.values()])[:-1], axis=1)
        self._inputs = {
            name: view.reshape(count, *parts[name].shape) for name, view in zip(parts, columns, strict=True)
        }
        self._outputs: dict[str, Floats] = {}
        self._diverged, self._cube_released = np.zeros((2, count), bool)
        self._force_sensors = np.repeat(
            model.sensor_needstage == mujoco.mjtStage.mjSTAGE_ACC, model.sensor_dim
        )
        super().__init__(model, self._bind)
        self.forward(self.everyone)

    def step(self, control: Control, watcher: Watcher | None = None) -> None:
        if watcher is None and not callable(control):
            self.ctrl[:] = control
            self._advance(self.substeps, refresh=True)
            self._read_foot_load()
            return
        for _ in range(self.substeps):
            self.ctrl[:] = control() if callable(control) else control
            self._advance(1, refresh=False)
            if watcher:
                watcher()
        self._read_foot_load()
        self.forward(self.everyone)

    def reset(self, ids: Ints) -> None:
        self._state[ids], self._diverged[ids] = self._first_state, False
        if self._cube_released[ids].any():
            self.device.set_damping(ids, self.body_state("cube")[1], CUBE_PARKED_DAMPING)
            self._cube_released[ids] = False
        for mirror in self._outputs.values():
            mirror[ids] = 0

    def forward(self, ids: Ints) -> None:
        self.device.write(self._inputs)
        self.device.refresh()
        forces = self.sensordata[:, self._force_sensors]
        for name, mirror in self._outputs.items():
            if name not in _FORCES:
                mirror[ids] = self.device.read(name).reshape(mirror.shape)[ids]
        # The device's forces may be those of an episode that has since been reset.
        self.sensordata[:, self._force_sensors] = forces

    def diverged(self) -> Mask:
        return self._diverged.copy()

    def saved_state(self) -> Floats:
        return self._state

    def release_cube(self, ids: Ints, kg: Floats) -> None:
        self.device.set_damping(ids, self.body_state("cube")[1], 0.0)
        self._cube_released[ids] = True
        self.device.set_mass(ids, self.model.body("cube").id, kg, cube_inertia(np.asarray(kg))[:, None])

    def _bind(self, name: str) -> Floats:
        """Only fields that someone has asked for are copied back from the device."""
        if name in self._inputs:
            return self._inputs[name]
        if name not in self._outputs:
            shape = (len(self._state), *getattr(self._defaults, name).shape)
            self._outputs[name] = self.device.read(name).reshape(shape).astype(float)
        return self._outputs[name]

    def _advance(self, steps: int, refresh: bool) -> None:
        self._restart(_out_of_range(self._state))
        while True:
            self.device.write(self._inputs)
            flags = self.device.step(steps)
            stepped = {name: self.device.read(name) for name in _INTEGRATED}
            blown_up = (flags & int(OverflowType.BADQACC)) != 0
            for values in stepped.values():
                blown_up |= _out_of_range(values)
            # A world of NaNs touches everything, and is about to be thrown away.
            overflow = int(np.bitwise_or.reduce(flags[~blown_up])) & ~_NOT_OVERFLOW
            if not overflow:
                break
            self._make_room(overflow)
        for name, values in stepped.items():
            self._inputs[name][:] = values
        if refresh:
            self.device.refresh()
        for name, mirror in self._outputs.items():
            mirror[:] = self.device.read(name).reshape(mirror.shape)
        self._restart(blown_up)

    def _restart(self, blown_up: Mask) -> None:
        """MuJoCo does this itself. Warp would carry the NaNs on, into the controller."""
        if (ids := np.flatnonzero(blown_up)).size:
            self.reset(ids)
            self._diverged[ids] = True
            self.forward(ids)

    def _make_room(self, overflow: int) -> None:
        self.overflows += 1
        room, names = self.device.room, OverflowType(overflow).name
        more = Room(
            min(room.contacts * (2 if overflow & _NO_ROOM_FOR_CONTACTS else 1), _MOST_ROOM.contacts),
            min(room.constraints * (2 if overflow & _NO_ROOM_FOR_CONSTRAINTS else 1), _MOST_ROOM.constraints),
        )
        if more == room:
            raise InputError(
                f"MuJoCo Warp overflowed ({names}) with room for {room.contacts} contacts and "
                f"{room.constraints} constraints a world, and cannot be given more. Use --physics cpu."
            )
        _log.warning(
            "MuJoCo Warp overflowed (%s). Repeating the step with room for %d contacts and %d constraints "
            "a world.",
            names,
            more.contacts,
            more.constraints,
        )
        self.device.allocate(more)


def _out_of_range(values: Floats) -> Mask:
    """Rows that hold a NaN, or a number that MuJoCo takes for a blow-up."""
    return ~(np.abs(values) <= mujoco.mjMAXVAL).all(axis=1)
