"""A routine as a motion laboratory would record it: markers, and the floor's action on each foot."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

import numpy as np

from nakmuay.arrays import Floats
from nakmuay.body.scene import PLAY_HZ
from nakmuay.export.markers import marker_reader
from nakmuay.export.routine import play
from nakmuay.fighter import Fighter
from nakmuay.measure.reactions import GroundReaction, Reactions

MM_PER_M = 1000


@dataclass(frozen=True)
class Measurement:
    """In the world's axes, with one row for each physics step."""

    markers_m: Floats
    """(steps, markers, 3)."""
    ground: GroundReaction

    @property
    def seconds(self) -> Floats:
        return np.arange(len(self.markers_m)) / PLAY_HZ


def measure(fighter: Fighter, moves: Sequence[str], on: str) -> Measurement:
    markers, reactions = marker_reader(fighter.model, fighter.data), Reactions(fighter.model, fighter.data)
    rows = []
    play(fighter, moves, on, lambda _: rows.append((markers(), *astuple(reactions.on_feet()))))
    # These describe the moment at which their step began, and the other exports' clock starts as it ends.
    markers_m, *ground = map(np.array, zip(*rows[1:], strict=True))
    return Measurement(markers_m, GroundReaction(*ground))
