"""Many worlds that MuJoCo Warp steps on its device, while the host keeps their state."""

import logging

import mujoco
import numpy as np
from mujoco_warp import OverflowType  # pyright: ignore[reportMissingModuleSource]

from nakmuay.arrays import Floats, Ints, Mask
from nakmuay.errors import InputError
from nakmuay.physics.cpu import CpuWorlds
from nakmuay.physics.warp_device import CUBE_FIELDS, Device, Room
from nakmuay.physics.worlds import Control, Watcher, report_failure

_log = logging.getLogger(__name__)

_INTEGRATED = ("qpos", "qvel", "act", "qacc_warmstart")
_STATE = (*_INTEGRATED, "ctrl", "qfrc_applied", "xfrc_applied", "mocap_pos", "mocap_quat")

_NO_ROOM_FOR_CONTACTS = int(OverflowType.BROADPHASE | OverflowType.NARROWPHASE | OverflowType.CCD)
_NO_ROOM_FOR_CONSTRAINTS = int(OverflowType.NEFC | OverflowType.NJMAX_NNZ)
# A solver that runs out of iterations has dropped nothing, and MuJoCo on the CPU carries on too.
_NOT_OVERFLOW = int(OverflowType.ITERATIONS | OverflowType.LS_ITERATIONS | OverflowType.BADQACC)
FIRST_ROOM, MOST_ROOM = Room(contacts=48, constraints=128), Room(contacts=1024, constraints=2048)


class WarpWorlds(CpuWorlds):
    """Only stepping happens on the device. Resets and `forward` stay on the host, and so copy nothing.

    Each launch starts from the host's state, so any launch can be repeated. With fixed controls a whole tick
    is one launch, and a watcher is shown its steps afterwards: he may read the worlds, but not change them.
    """

    def __init__(self, model: mujoco.MjModel, count: int, threads: int = 0) -> None:
        self.device = Device(model, count, FIRST_ROOM)
        self._results: dict[str, Floats] = {}
        """The live arrays that a step changes. Only fields that someone has asked for are fetched."""
        self._mirrors: dict[str, Floats] = {}
        """Writable copies of the batch's read-only outputs."""
        self._cube_released = np.zeros(count, bool)
        super().__init__(model, count, threads)
        self._state = {name: self._bind(name) for name in _STATE}
        self.forward(self.everyone)

    def step(self, control: Control, watcher: Watcher | None = None) -> None:
        if callable(control):
            for _ in range(self.substeps):
                self.ctrl[:] = control()
                self._advance(1, watcher)
        else:
            self.ctrl[:] = control
            self._advance(self.substeps, watcher)
        self._read_foot_load()
        self.forward(self.everyone)

    def reset(self, ids: Ints) -> None:
        super().reset(ids)
        if self._cube_released[ids].any():
            self._send_cube(ids, released=False)

    def forward(self, ids: Ints) -> None:
        super().forward(ids)
        for name, mirror in self._mirrors.items():
            mirror[ids] = self.batch.bind(name)[ids]

    def saved_state(self) -> Floats:
        """All but the time, which Warp's steps do not advance."""
        return self.batch.state[:, 1:]

    def release_cube(self, ids: Ints, kg: Floats) -> None:
        super().release_cube(ids, kg)
        self._send_cube(ids, released=True)

    def _send_cube(self, ids: Ints, released: bool) -> None:
        self._cube_released[ids] = released
        self.device.change_model({name: self.batch.expand(name) for name in CUBE_FIELDS})

    def _bind(self, name: str) -> Floats:
        live = super()._bind(name)
        if not live.flags.writeable:
            live = self._mirrors.setdefault(name, live.copy())
        if name in _INTEGRATED or name not in _STATE:
            self._results[name] = live
        return live

    def _advance(self, steps: int, watcher: Watcher | None) -> None:
        self._restart(_out_of_range(self.batch.state))
        while True:
            flags, moments = self.device.step(self._state, list(self._results), steps, watcher is not None)
            lost = (flags & int(OverflowType.BADQACC)) != 0
            for name in _INTEGRATED:
                lost |= _out_of_range(moments[-1][name])
            # A world of NaNs touches everything, and is about to be thrown away.
            overflows = np.where(lost, 0, flags & ~_NOT_OVERFLOW)
            if not (overflows.any() and self._made_room(overflows)):
                break
        lost |= overflows != 0
        self._restart(lost)
        sound = np.flatnonzero(~lost) if lost.any() else slice(None)
        for moment in moments:
            for name, values in moment.items():
                self._results[name][sound] = values.reshape(self._results[name].shape)[sound]
            if watcher:
                watcher()

    def _restart(self, lost: Mask) -> None:
        """MuJoCo does this itself. Warp would carry the NaNs on, into the controller."""
        if (ids := np.flatnonzero(lost)).size:
            self.batch.restart(ids)
            self.forward(ids)

    def _made_room(self, overflows: Ints) -> bool:
        """Double the buffers that were too small, if they can grow. `overflows` has each world's flags."""
        room, flags = self.device.room, int(np.bitwise_or.reduce(overflows))
        more = Room(
            min(room.contacts * (2 if flags & _NO_ROOM_FOR_CONTACTS else 1), MOST_ROOM.contacts),
            min(room.constraints * (2 if flags & _NO_ROOM_FOR_CONSTRAINTS else 1), MOST_ROOM.constraints),
        )
        problem = f"MuJoCo Warp overflowed ({OverflowType(flags).name}) with room for {room}"
        if more != room:
            _log.warning("%s. Repeating the step with room for %s.", problem, more)
            self.device.allocate(more)
        elif overflows.all():
            raise InputError(f"{problem}, and cannot be given more. Use --physics cpu.")
        else:
            report_failure(f"{problem}.")
        return more != room


def _out_of_range(values: Floats) -> Mask:
    """Rows that hold a NaN, or a number that MuJoCo takes for a blow-up."""
    return ~(np.abs(values) <= mujoco.mjMAXVAL).all(axis=1)
