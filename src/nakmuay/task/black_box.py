"""Remembers every world's last few ticks, so that one which diverges can be looked into."""

import numpy as np

from nakmuay.arrays import Floats, Ints

TICKS_KEPT = 16

Wreck = dict[str, Floats]
"""One world's last ticks, oldest first: (ticks, ...) by name. The last is the tick in which it diverged."""


class BlackBox:
    def __init__(self, count: int) -> None:
        self._rings: dict[str, Floats] = {}
        self._next = 0
        self._held = np.zeros(count, int)

    def record(self, **rows: Floats) -> None:
        """Note arrays that have one row a world."""
        for name, values in rows.items():
            if name not in self._rings:
                self._rings[name] = np.zeros((TICKS_KEPT, *values.shape), values.dtype)
            self._rings[name][self._next] = values
        self._next = (self._next + 1) % TICKS_KEPT
        self._held += 1

    def forget(self, ids: Ints) -> None:
        self._held[ids] = 0

    def wreck(self, world: int) -> Wreck:
        ticks = self._next + np.arange(-min(self._held[world], TICKS_KEPT), 0)
        return {name: ring[ticks, world] for name, ring in self._rings.items()}
