"""Where the feet go: pinned while they are down, from our stance and back to it."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from nakmuay.arrays import Floats, Mask
from nakmuay.body.scene import TICK_SECONDS
from nakmuay.body.skeleton import SIDES
from nakmuay.geometry import length, smoothstep
from nakmuay.motion.tracks import guard

_DOWN_HEIGHT_M, _DOWN_SPEED_M_S = 0.09, 0.6
# Anything less is a shuffle, a pivot or the capture's own slip, and the foot stays pinned through it.
_LEAST_STEP_M, _LEAST_LIFT_M = 0.18, 0.15
# A kick at the shin may come down where it left, and hardly rises.
_LEAST_SWEEP_M = 0.3
_SHORTEST_PLANT_TICKS, _SHORTEST_SWING_TICKS = 5, 12
_CLEARANCE_M = 0.06
# From any wider, he could not get his weight on to the front foot for the closing step.
_WIDEST_LANDING_M = 0.5
_PASSING_M = 0.25
# He has both feet down for this long at each end, whatever the window cuts through.
_SETTLED_TICKS = 12
_WEIGHT_SHIFT_TICKS = 5


@dataclass(frozen=True)
class Footing:
    soles: dict[str, Floats]
    """Side -> the ball of the foot (frames, 3)."""
    swings: dict[str, list[range]]
    """Side -> the runs of frames from each lift to its landing."""
    body_shift: Floats
    """How far (frames, 2) the body moves to stand over these feet as it did over the capture's."""
    travel: Floats
    """From the stance that he starts in to the one that he ends in (2,)."""


def plan_footing(
    captured: dict[str, Floats],
    com: Floats,
    closing_step: range | None = None,
    opening_step: range | None = None,
) -> Footing:
    """From each side's sole (frames, 3) and the centre of mass, as retargeted."""
    last = closing_step.start - _SHORTEST_PLANT_TICKS if closing_step else len(com) - _SETTLED_TICKS
    first = opening_step.stop + _SHORTEST_PLANT_TICKS if opening_step else _SETTLED_TICKS
    swings = {side: _swings(captured[side], first, last) for side in SIDES}
    homes = {side: guard()[f"{side}_foot"] for side in SIDES}
    spots = {side: [homes[side]] for side in SIDES}
    leaving, staying = sorted(SIDES, key=lambda side: swings[side][0].start if swings[side] else last)
    if opening_step:
        spots[leaving].append(homes[staying] + _stride(captured[leaving][0] - captured[staying][0]))
    for side in SIDES:
        for swing in swings[side]:
            step = (captured[side][swing[-1]] - captured[side][swing[0]]) * [1, 1, 0]
            spots[side].append(spots[side][-1] + step)
    if opening_step:
        swings[leaving].insert(0, opening_step)
    settled, landing = sorted(SIDES, key=lambda side: swings[side][-1].stop if swings[side] else 0)
    if closing_step and swings[landing]:
        spots[landing][-1] = spots[settled][-1] + _stride(captured[landing][-1] - captured[settled][-1])
    anchor = landing if closing_step else settled
    travel = spots[anchor][-1] - homes[anchor]
    # The foot that lands last comes down wherever makes our stance again.
    spots[landing][-1] = homes[landing] + travel
    soles = {side: _path(captured[side], swings[side], spots[side]) for side in SIDES}
    shift = _body_shift(captured, soles, swings, com)
    if closing_step:
        swings[settled].append(closing_step)
        spots[settled].append(homes[settled] + travel)
        soles[settled] = _path(captured[settled], swings[settled], spots[settled])
        _go_round(
            soles[settled][closing_step.start : closing_step.stop], spots[landing][-1], homes[settled][1]
        )
    return Footing(soles, swings, shift, travel[:2])


def _go_round(step: Floats, standing: Floats, own_side: float) -> None:
    """Bend a step away from the standing foot, or to its own side where it heads straight for it."""
    away = (step - standing)[:, :2]
    nearest = away[length(away).argmin()]
    outwards = (
        nearest / length(nearest) if length(nearest) > _PASSING_M / 3 else np.array([0, np.sign(own_side)])
    )
    step[:, :2] += np.outer(
        np.sin(np.linspace(0, np.pi, len(step))) ** 2, outwards * max(0, _PASSING_M - nearest @ outwards)
    )


def _stride(between_feet: Floats) -> Floats:
    level = between_feet * [1, 1, 0]
    return level / max(1, length(level) / _WIDEST_LANDING_M)


def _body_shift(
    captured: dict[str, Floats], soles: dict[str, Floats], swings: dict[str, list[range]], com: Floats
) -> Floats:
    """The mean of how far each foot was moved, weighted by its share of his weight."""
    weights, shifts = [], []
    for side in SIDES:
        down = np.ones(len(com))
        for swing in swings[side]:
            down[swing] = 0
        support = gaussian_filter1d(down, _WEIGHT_SHIFT_TICKS, mode="nearest") ** 2 + 1e-4
        weights.append(support / (length(captured[side][:, :2] - com[:, :2]) + 0.02))
        shifts.append((soles[side] - captured[side])[:, :2])
    shift = (np.array(weights)[..., None] * shifts).sum(axis=0) / np.sum(weights, axis=0)[:, None]
    return gaussian_filter1d(shift, 3, axis=0, mode="nearest")


def _swings(sole: Floats, first: int, last: int) -> list[range]:
    speed = length(np.gradient(sole, TICK_SECONDS, axis=0))
    moving = (sole[:, 2] > _DOWN_HEIGHT_M) | (speed > _DOWN_SPEED_M_S)
    for plant in _runs(~moving):
        moving[plant] = len(plant) < _SHORTEST_PLANT_TICKS
    swings: list[range] = []
    for run in _runs(moving):
        away, lift = length(sole[run, :2] - sole[run[0], :2]), sole[run, 2].max()
        if away[-1] > _LEAST_STEP_M or lift > (
            _CLEARANCE_M if away.max() > _LEAST_SWEEP_M else _LEAST_LIFT_M
        ):
            grow = max(1, (_SHORTEST_SWING_TICKS - len(run)) // 2)
            start = max(run.start - grow, swings[-1].stop if swings else first)
            swings.append(range(start, min(run.stop + grow, last)))
    return [swing for swing in swings if len(swing) > 2]


def _runs(mask: Mask) -> list[range]:
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return [range(start, stop) for start, stop in edges.reshape(-1, 2)]


def _path(captured: Floats, swings: list[range], spots: list[Floats]) -> Floats:
    path = np.tile(spots[0], (len(captured), 1))
    for swing, leaves, lands in zip(swings, spots, spots[1:], strict=False):
        progress = np.linspace(0, 1, len(swing))
        share = smoothstep(progress)[:, None]
        arc = (
            captured[swing]
            + (1 - share) * (leaves - captured[swing[0]])
            + share * (lands - captured[swing[-1]])
        )
        arc[:, 2] = np.maximum(arc[:, 2], _CLEARANCE_M * np.sin(np.pi * progress))
        path[swing], path[swing.stop :] = arc, lands
    return path
