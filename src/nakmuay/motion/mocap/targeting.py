"""Chooses an imported strike's target: the last point on the way out where the limb is still fast."""

import dataclasses

import numpy as np
from scipy.interpolate import CubicSpline

from nakmuay.arrays import Floats
from nakmuay.body.scene import TICK_SECONDS
from nakmuay.errors import InputError
from nakmuay.geometry import length
from nakmuay.motion.solve import site_path
from nakmuay.motion.technique import Strike

HIT_SPEED_M_S = 3.5
_WAY_OUT_SECONDS = 0.5
_SHORT_OF_FULL_M = 0.12
# The simulated limb is a little slower than its reference, and must still pass at the hit speed.
_SPEED_MARGIN, _KEPT_OF_PEAK = 1.35, (0.8, 0.93)
_LEAST_MARGIN = 1.08
_KEPT_A_TICK_LATER, _SLOW_HIT_SHARE = 0.8, 0.7
_LOWEST_TARGET_M, _HEIGHT_STEP_M = 0.06, 0.1
_THRUST_SHARE, _ROUND_SHARE = 0.7, 0.5
_HIGHEST_SHIN_M = 1.3
"""The height of his armpits. A round kick that goes above it is at the head, and needs the instep's reach."""
# How far each can be aimed without a step, as in the shipped techniques: sideways, and short and beyond.
_LEEWAYS_M = {
    "fist": (0.12, (0.12, 0.04)), "elbow": (0.08, (0.06, 0.04)), "knee": (0.08, (0.06, 0.03)),
    "shin": (0.1, (0.06, 0.03)), "instep": (0.1, (0.06, 0.03)), "sole": (0.1, (0.08, 0.03)),
}  # fmt: skip


def striking_site(poses: Floats, side: str, part: str, furthest: float) -> str:
    """A push lands with the sole, a round kick below the head with the shin, any other with the instep."""
    if part != "foot":
        return f"{side}_{part}"
    foot, shin, knee = (site_path(poses, f"{side}_{site}") for site in ("instep", "shin", "knee"))
    frame = round(strike_along(foot, f"{side}_instep", furthest).time / TICK_SECONDS)
    velocity, lower_leg = np.gradient(foot, axis=0)[frame], (foot - knee)[frame]
    if velocity @ lower_leg > _THRUST_SHARE * length(velocity) * length(lower_leg):
        return f"{side}_sole"
    # A right leg leads with its shin when it sweeps round to his left. The other way, it leads with the heel.
    ahead, left = (foot[frame] - poses[frame, :3])[:2]
    inwards = np.array([-left, ahead]) * (1 if side == "right" else -1)
    is_round = velocity[:2] @ inwards > _ROUND_SHARE * length(velocity) * length(inwards)
    return f"{side}_{'shin' if is_round and shin[frame, 2] < _HIGHEST_SHIN_M else 'instep'}"


def strike_along(path: Floats, striker: str, furthest: float) -> Strike:
    """For a site that follows `path` (ticks, 3), and is furthest out at the time `furthest`."""
    curve = CubicSpline(np.arange(len(path)) * TICK_SECONDS, path)
    times = np.arange(max(0.08, furthest - _WAY_OUT_SECONDS), furthest, 0.001)
    velocity = (curve(times + TICK_SECONDS / 2) - curve(times - TICK_SECONDS / 2)) / TICK_SECONDS
    speed, points = length(velocity), curve(times)
    peak = float(speed.max())
    slow = peak < HIT_SPEED_M_S
    wanted = (
        0.85 * peak if slow else np.clip(_SPEED_MARGIN * HIT_SPEED_M_S, *np.multiply(_KEPT_OF_PEAK, peak))
    )
    wanted = wanted if slow else max(wanted, min(peak, _LEAST_MARGIN * HIT_SPEED_M_S))
    # A fist can lose half its speed in a tick, and a hit is judged over a whole one.
    stays_fast = np.interp(times + TICK_SECONDS, times, speed) >= _KEPT_A_TICK_LATER * wanted
    fast = np.flatnonzero((speed >= wanted) & stays_fast | (speed == peak))
    short = fast[length(points[fast] - points[-1]) >= _SHORT_OF_FULL_M]
    at = short[-1] if short.size else fast[0]

    forward, left, height = np.round(points[at], 3).tolist()
    if height <= _LOWEST_TARGET_M:
        raise InputError(f"The {striker} strikes at the level of the floor. Check --floor and --up.")
    step = min(_HEIGHT_STEP_M, height / 4)
    approach = velocity[at] / speed[at]
    approach[0] = approach[0] if length(approach[:2]) > 0.05 else 0.05
    sideways, depth = _LEEWAYS_M[striker.partition("_")[2]]
    strike = Strike(
        striker,
        time=round(float(times[at]), 3),
        target=(forward, left),
        heights=(round(height - step, 3), height, round(height + step, 3)),
        radius=0.05 if striker.endswith("fist") else 0.1,
        speed=round(_SLOW_HIT_SHARE * peak, 2) if slow else HIT_SPEED_M_S,
        peak_speed=round(peak, 2),
        sideways=sideways,
        depth=depth,
    )
    return dataclasses.replace(strike, approach=tuple(np.round(approach, 2).tolist()))
