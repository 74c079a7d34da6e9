"""Shoves on the chest from every side, and blows from in front, on a timer."""

import numpy as np

from nakmuay.arena.disturb import CHEST, SHOVE_SECONDS, towards_him
from nakmuay.arrays import Floats, Ints, Mask
from nakmuay.body.scene import TICK_SECONDS
from nakmuay.body.skeleton import SEGMENT_NAMES
from nakmuay.control.modes import WALK_MODE
from nakmuay.control.state import ControlState
from nakmuay.task.config import TaskConfig

_SHOVE_TICKS = round(SHOVE_SECONDS / TICK_SECONDS)
_FELLING_NEWTONS = (1000.0, 1700.0)
_BLOW_TICKS, _BLOW_ARC_RAD = 3, 1.6
# The most that a blow gives each segment, in N·s: a hook to the head, a teep to the trunk, a low kick.
_BLOWS_N_S = {
    "head": 25.0,
    "chest": 55.0,
    "lumbar": 65.0,
    "left_thigh": 35.0,
    "right_thigh": 25.0,
    "left_shin": 20.0,
}
_BLOW_SEGMENTS = np.array([SEGMENT_NAMES.index(name) for name in _BLOWS_N_S])


class Shoves:
    def __init__(self, config: TaskConfig, count: int, random: np.random.Generator) -> None:
        self._config, self._random = config, random
        self.strength = 1.0
        """The curriculum's share of the full force."""
        self.frequency = 1
        """How many times more often than configured the curriculum wants them."""
        self.ticks_until = np.zeros(count, int)
        """Counts down to the next shove, and on below zero while it lasts."""
        self.force = np.zeros((count, 3))
        self.segment = np.full(count, CHEST)
        self.lasts_ticks = np.full(count, _SHOVE_TICKS)

    def restart(self, ids: Ints) -> None:
        self.ticks_until[ids] = 2 + self._intervals(len(ids)) * self._random.uniform(0.05, 1, len(ids))

    def knock_down(self, ids: Ints, control: ControlState) -> None:
        """Bring forward the next shove of those who begin an episode waiting to be felled."""
        self.ticks_until[ids[self._to_be_felled(ids, control)]] = 1

    def advance(self, control: ControlState) -> Mask:
        """Move on to the coming tick, and return where a shove begins with it."""
        self.ticks_until -= 1
        if (over := np.flatnonzero(self.ticks_until <= -_SHOVE_TICKS)).size:
            self.ticks_until[over] = np.maximum(self._intervals(len(over)) - _SHOVE_TICKS, 1)
        if (due := np.flatnonzero(self.ticks_until == 0)).size:
            newtons = self.strength * self._random.uniform(*self._config.shove_newtons, len(due))
            moving = control.in_technique[due] | control.rising[due] | (control.mode[due] == WALK_MODE)
            newtons *= np.where(moving, self._config.moving_shove_share, 1)
            if (felled := self._to_be_felled(due, control)).any():
                newtons[felled] = self._random.uniform(*_FELLING_NEWTONS, felled.sum())
            self.force[due] = newtons[:, None] * towards_him(self._random.uniform(0, 2 * np.pi, len(due)))
            self.segment[due], self.lasts_ticks[due] = CHEST, _SHOVE_TICKS
            if self._config.blow_share:
                struck = self._random.random(len(due)) < self._config.blow_share
                self._make_blows(due[struck & ~felled], control)
        return self.ticks_until == 0

    def _to_be_felled(self, ids: Ints, control: ControlState) -> Mask:
        """He has been told to get up, and has not yet gone down."""
        return (control.gets_up & ~control.down & ~control.rising)[ids] & bool(self._config.knockdown_share)

    def _make_blows(self, ids: Ints, control: ControlState) -> None:
        """They come from in front, and are as hard in the middle of a technique as in the stance."""
        random, count = self._random, len(ids)
        kind = random.integers(len(_BLOWS_N_S), size=count)
        impulse = np.take(list(_BLOWS_N_S.values()), kind) * random.uniform(0.15, 1, count) * self.strength
        bearing = control.heading[ids] + random.triangular(-_BLOW_ARC_RAD, 0, _BLOW_ARC_RAD, count)
        self.force[ids] = (impulse / (_BLOW_TICKS * TICK_SECONDS))[:, None] * towards_him(bearing)
        self.segment[ids], self.lasts_ticks[ids] = _BLOW_SEGMENTS[kind], _BLOW_TICKS

    def forces(self) -> Floats:
        """The force (n, 3) on each one's `segment` for the coming tick."""
        return self.force * ((self.ticks_until <= 0) & (self.ticks_until > -self.lasts_ticks))[:, None]

    def impulse_to_come(self) -> Floats:
        """What is left (n, 3) of shoves that have begun, in N·s."""
        return self.forces() * (self.ticks_until + self.lasts_ticks)[:, None] * TICK_SECONDS

    def _intervals(self, count: int) -> Ints:
        seconds = self._random.uniform(*self._config.shove_every_seconds, count) / self.frequency
        return np.round(seconds / TICK_SECONDS).astype(int)
