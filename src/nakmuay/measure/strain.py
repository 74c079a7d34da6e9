"""How hard the muscles are pushed: saturation, co-contraction and their fibres' range. See docs/energy.md."""

from dataclasses import dataclass

import numpy as np

from nakmuay.arrays import Mask
from nakmuay.body.muscles import musculature
from nakmuay.body.skeleton import HINGE_NAMES
from nakmuay.control.muscles import Muscles
from nakmuay.measure.muscles import co_contraction

SATURATED = 0.95


@dataclass(frozen=True)
class Fibre:
    muscle: str
    length: float
    """In optimal lengths."""


@dataclass(frozen=True)
class Strain:
    saturated_muscles: float
    """How many pass an activation of `SATURATED` in a trial, as the mean over the trials."""
    co_contraction: float
    shortest_fibre: Fibre
    longest_fibre: Fibre


class StrainGauge:
    """Call `read` after every physics step."""

    def __init__(self, muscles: Muscles, body: str) -> None:
        self._muscles, self._names, shape = muscles, musculature(body).names, muscles.activation.shape
        self._saturated = np.zeros(shape, bool)
        self._shortest, self._longest = np.full(shape, np.inf), np.full(shape, -np.inf)
        self._torques_nm = np.zeros((shape[0], len(HINGE_NAMES), 2))
        """Summed over time: the weaker way's torque at each moment, and the stronger way's."""

    def read(self, watched: Mask) -> None:
        muscles, rows = self._muscles, watched[:, None]
        self._saturated |= rows & (muscles.activation > SATURATED)
        lengths = muscles.fibre_lengths()
        np.minimum(self._shortest, lengths, out=self._shortest, where=rows)
        np.maximum(self._longest, lengths, out=self._longest, where=rows)
        self._torques_nm[watched] += np.sort(muscles.opposing_torques_nm()[watched], axis=-1)

    def strain(self, among: Mask) -> Strain:
        shortest, longest = self._shortest[among].min(axis=0), self._longest[among].max(axis=0)
        return Strain(
            float(self._saturated[among].sum(axis=1).mean()),
            co_contraction(self._torques_nm[among]),
            Fibre(self._names[shortest.argmin()], float(shortest.min())),
            Fibre(self._names[longest.argmax()], float(longest.max())),
        )
