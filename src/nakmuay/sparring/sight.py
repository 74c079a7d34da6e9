"""What a corner knows when it decides, and what it may choose."""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from nakmuay.arrays import Floats, Ints, Mask
from nakmuay.control.library import Library
from nakmuay.geometry import length

STEPS = {
    "stay": (0.0, 0.0), "in": (0.7, 0.0), "back": (-0.7, 0.0), "left": (0.0, 0.7), "right": (0.0, -0.7),
}  # fmt: skip
"""Each one's stick, forward and left."""
STAY, IN, BACK, LEFT, RIGHT = range(len(STEPS))


@dataclass(frozen=True)
class Sight:
    """Arrays have one row a ring. Vectors are forward and left of the fighter who looks."""

    # Of the opponent, as he was a moment ago.
    place: Floats
    velocity: Floats
    turned: Floats
    """How far he is from facing the other way to the one who looks, in radians."""
    limbs: Floats
    """His soles, fists and head (n, 15), from their places in his guard, in his own frame."""
    clip: Ints
    seconds: Floats
    """Into that clip."""
    staggering: Mask

    # Of himself, now.
    own_velocity: Floats
    own_clip: Ints
    own_seconds: Floats
    room: Floats
    """Metres to the ropes: ahead, to the left, behind and to the right."""
    habits: Floats
    """Each clip's share (n, clips) of his latest techniques."""
    work_rate: Floats
    """Strikes a minute, lately."""
    step: Ints
    """The last one that he chose."""
    may_press: Mask
    """(n, clips)"""
    may_step: Mask

    library: Library
    """His own, which `own_clip`, `habits` and `may_press` count in."""
    opponents_library: Library

    @property
    def distance(self) -> Floats:
        return length(self.place)

    @property
    def due_seconds(self) -> Floats:
        """Until the opponent's strike lands, as it looks. It is negative afterwards, and NaN without one."""
        library = self.opponents_library
        return np.where(library.strikes[self.clip], library.strike_time[self.clip] - self.seconds, np.nan)

    def of(self, ids: Ints) -> "Sight":
        return replace(self, **{name: v[ids] for name, v in vars(self).items() if isinstance(v, np.ndarray)})


@dataclass(frozen=True)
class Choice:
    """Arrays are (n,)."""

    button: Ints
    """One of his own clips, or `NO_BUTTON`."""
    zone: Ints
    """0 for low, 1 for middle and 2 for high."""
    step: Ints
    """An index into `STEPS`."""


class Decider(Protocol):
    """A script or a tactician."""

    def choose(self, sight: Sight, random: np.random.Generator) -> Choice: ...


def draw(weights: Floats, random: np.random.Generator) -> Ints:
    """A column for each row, in proportion to its weights. It is 0 where they are all zero."""
    totals = weights.cumsum(axis=1)
    return (totals > random.random((len(weights), 1)) * totals[:, -1:]).argmax(axis=1)
