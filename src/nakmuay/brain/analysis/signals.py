"""The arithmetic of the analysis, on plain arrays."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from nakmuay.arrays import Floats, Ints, Mask
from nakmuay.body.scene import TICK_SECONDS

SPREAD_FLOOR = 0.05
"""Added to a neuron's spread, so that one that never moves at rest is not lit by a flicker."""

Table = dict[str, Any]
"""A part of results.json."""


@dataclass(frozen=True)
class Rest:
    """Each neuron's mean and standard deviation in the quiet stance."""

    mean: Floats
    spread: Floats

    @staticmethod
    def of(outputs: Floats) -> "Rest":
        flat = outputs.reshape(-1, outputs.shape[-1]).astype(np.float32)
        return Rest(flat.mean(axis=0), flat.std(axis=0))

    def response(self, outputs: Floats) -> Floats:
        return np.abs(outputs.astype(np.float32) - self.mean) / (self.spread + SPREAD_FLOOR)


def strongest(pattern: Floats, count: int) -> Ints:
    """The indices of the greatest values along the last axis, greatest first. Ties go to the lower index."""
    return np.argsort(-pattern, axis=-1, kind="stable")[..., :count]


def _among_strongest(patterns: Floats, count: int) -> Ints:
    member = np.zeros(patterns.shape, int)
    np.put_along_axis(member, strongest(patterns, count), 1, axis=-1)
    return member


def shared_counts(patterns: Floats, count: int) -> Ints:
    """For each pair of patterns (n, width), how many of their `count` strongest neurons are the same."""
    member = _among_strongest(patterns, count)
    return member @ member.T


def core(patterns: Floats, count: int, share: float) -> Ints:
    """The neurons that are among the `count` strongest in at least `share` of the patterns."""
    needed = max(1, math.ceil(share * len(patterns) - 1e-9))
    return np.flatnonzero(_among_strongest(patterns, count).sum(axis=0) >= needed)


def similarity(patterns: Floats) -> Floats:
    """Cosines between patterns (n, width), each scaled to unit length, less their average."""
    units = _unit(patterns.astype(float))
    fingerprints = _unit(units - units.mean(axis=0))
    cosines = np.clip(fingerprints @ fingerprints.T, -1, 1)
    np.fill_diagonal(cosines, 1)
    return cosines


def _unit(rows: Floats) -> Floats:
    """A row of next to nothing has no direction, and stays zero."""
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return np.divide(rows, lengths, out=np.zeros_like(rows), where=lengths > 1e-9)


def peak_order(response: Floats) -> Ints:
    """Neurons in the order in which their response (ticks, width) peaks."""
    return np.argsort(response.argmax(axis=0), kind="stable")


def preference_groups(patterns: Floats) -> list[Ints]:
    """For each pattern, the neurons that answer it more than any other, strongest first."""
    order = strongest(patterns.max(axis=0), patterns.shape[1])
    return [order[patterns.argmax(axis=0)[order] == index] for index in range(len(patterns))]


def first_seconds(happened: Mask) -> float | None:
    """When a row of ticks is first true, from its start."""
    return round(float(happened.argmax()) * TICK_SECONDS, 4) if happened.any() else None


def halving_seconds(forecast: Floats, event_tick: int) -> float | None:
    """When the forecast first drops below half its mean before the event. Only a positive one can halve."""
    before = forecast[:event_tick].mean()
    return first_seconds(forecast[event_tick:] < before / 2) if before > 0 else None


def spans(on: Mask) -> list[tuple[int, int]]:
    """Each run of true rows, as its first row and the row after its last."""
    edges = np.flatnonzero(np.diff(on, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def over_takes(values: Iterable[Any]) -> Table:
    """A figure from each take, with its spread. Takes where it is None (it never happened) are left out."""
    takes = [None if value is None else rounded(value) for value in values]
    known = [value for value in takes if value is not None]
    if not known:
        return dict.fromkeys(("mean", "sd", "min", "max")) | {"takes": takes}
    spread = rounded(np.std(known, ddof=1)) if len(known) > 1 else None
    return {
        "mean": rounded(np.mean(known)),
        "sd": spread,
        "min": min(known),
        "max": max(known),
        "takes": takes,
    }


def rounded(values: Any) -> Any:
    """A number or an array as JSON will take it. Whole-number types stay whole."""
    array = np.asarray(values)
    return (array.astype(float).round(4) if array.dtype.kind == "f" else array).tolist()
