"""Shoves on the chest, from every side, on a timer."""

import numpy as np

from nakmuay.arena.disturb import SHOVE_SECONDS, towards_him
from nakmuay.arrays import Floats, Ints, Mask
from nakmuay.body.scene import TICK_SECONDS
from nakmuay.control.modes import WALK_MODE
from nakmuay.control.state import ControlState
from nakmuay.task.config import TaskConfig

_SHOVE_TICKS = round(SHOVE_SECONDS / TICK_SECONDS)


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

    def restart(self, ids: Ints) -> None:
        self.ticks_until[ids] = 2 + self._intervals(len(ids)) * self._random.uniform(0.05, 1, len(ids))

    def advance(self, control: ControlState) -> Mask:
        """Move on to the coming tick, and return where a shove begins with it."""
        self.ticks_until -= 1
        if (over := np.flatnonzero(self.ticks_until <= -_SHOVE_TICKS)).size:
            self.ticks_until[over] = np.maximum(self._intervals(len(over)) - _SHOVE_TICKS, 1)
        if (due := np.flatnonzero(self.ticks_until == 0)).size:
            newtons = self.strength * self._random.uniform(*self._config.shove_newtons, len(due))
            moving = control.in_technique[due] | (control.mode[due] == WALK_MODE)
            newtons *= np.where(moving, self._config.moving_shove_share, 1)
            self.force[due] = newtons[:, None] * towards_him(self._random.uniform(0, 2 * np.pi, len(due)))
        return self.ticks_until == 0

    def forces(self) -> Floats:
        """The force (n, 3) on each chest for the coming tick."""
        return self.force * (self.ticks_until <= 0)[:, None]

    def impulse_to_come(self) -> Floats:
        """What is left (n, 3) of shoves that have begun, in N·s."""
        return self.forces() * (self.ticks_until + _SHOVE_TICKS)[:, None] * TICK_SECONDS

    def _intervals(self, count: int) -> Ints:
        seconds = self._random.uniform(*self._config.shove_every_seconds, count) / self.frequency
        return np.round(seconds / TICK_SECONDS).astype(int)
