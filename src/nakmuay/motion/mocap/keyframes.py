"""Dense tracks to the few keys that give them back, so that the file can be edited."""

from collections import defaultdict
from typing import Any

import numpy as np

from nakmuay.arrays import Floats
from nakmuay.motion.technique import unit_of
from nakmuay.motion.tracks import Tracks, eased, guard

_TOLERANCE = {"metres": 0.003, "degrees": 1.5, "shares of the whole": 0.02}
_DECIMALS = {"metres": 4, "degrees": 2, "shares of the whole": 3}
# A small error in angle is a large one in speed, and the strike's speed must survive.
_STRIKE_TIGHTENING, _STRIKE_SECONDS = 0.12, (0.3, 0.06)
_FOOT_CHANNELS, _LEG_CHANNELS = ("foot", "foot_yaw", "heel"), ("hip", "knee", "ankle")


def keys_of(tracks: Tracks, times: Floats, ended: Tracks, furthest: float) -> tuple[dict[str, Any], ...]:
    """`ended` is the guard that he ends in, and `furthest` is when the striking limb is furthest out."""
    striking = (times > furthest - _STRIKE_SECONDS[0]) & (times < furthest + _STRIKE_SECONDS[1])
    keys: dict[float, dict[str, Any]] = defaultdict(dict)
    for name, track in tracks.items():
        unit = unit_of(name)
        weight = np.where(striking, 1 / _STRIKE_TIGHTENING, 1) * _influence(name, tracks) / _TOLERANCE[unit]
        values, named = np.round(track, _DECIMALS[unit]) + 0.0, {}
        for _ in times[1:-1]:
            curve = eased(named, guard()[name], ended[name], times[-1], times)
            worst = 1 + (error := (weight * np.abs(curve - values).max(axis=1))[1:-1]).argmax()
            if error.max() <= 1:
                break
            named = dict(sorted((named | {round(float(times[worst]), 2): values[worst]}).items()))
        for time, value in named.items():
            keys[time][name] = value.tolist() if len(value) > 1 else value.item()
    return tuple({"time": time, **keys[time]} for time in sorted(keys))


def _influence(name: str, tracks: Tracks) -> Floats | float:
    """A planted leg follows its foot and a free one its angles, so the other need only be roughly right."""
    side, _, channel = name.partition("_")
    if channel not in (*_FOOT_CHANNELS, *_LEG_CHANNELS):
        return 1.0
    free = tracks[f"{side}_free"][:, 0]
    if channel == "foot":
        return np.where(tracks[name][:, 2] > 0, 1 - free, 5)
    return 1 - free if channel in _FOOT_CHANNELS else np.maximum(free, 0.03)
