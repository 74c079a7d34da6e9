"""Keyframes to tracks: the value of every channel at every frame."""

import functools

import numpy as np
from scipy.interpolate import PchipInterpolator

from nakmuay.arrays import Floats
from nakmuay.motion.technique import CHANNELS, TURNING_CHANNELS, Technique, load_technique

Tracks = dict[str, Floats]
"""Channel name -> (frames, the channel's size)."""


@functools.cache
def guard() -> dict[str, Floats]:
    """The stance's first keyframe, where every technique starts and ends."""
    first = load_technique("stance").key[0]
    return {name: np.resize(np.array(first.get(name, 0), float), size) for name, size in CHANNELS.items()}


def guard_after(travel: Floats, turns: int) -> dict[str, Floats]:
    """The guard, moved over the floor by `travel` (2,) and turned right round `turns` times to the left."""
    ended = {name: value.copy() for name, value in guard().items()}
    for name, value in ended.items():
        if name.endswith(("com", "foot", "fist")):
            value[:2] += travel
        elif name.endswith(TURNING_CHANNELS):
            value[0] += 360 * turns
    return ended


def keyframed_tracks(technique: Technique, times: Floats) -> Tracks:
    """Ease each channel through the keys that name it, without overshoot."""
    tracks, ended = {}, guard_after(np.array(technique.travel), technique.turns)
    for name, resting in guard().items():
        named = {
            float(key["time"]): resting if key[name] == "stance" else np.atleast_1d(key[name])
            for key in technique.key
            if name in key
        }
        tracks[name] = eased(named, resting, ended[name], technique.seconds, times)
    return tracks


def eased(named: dict[float, Floats], first: Floats, last: Floats, seconds: float, times: Floats) -> Floats:
    """One channel, from `first` through the values `named` at rising times to `last`."""
    # A repeated value beyond each end makes the motion start and stop at rest.
    knots = {-1.0: first, 0.0: first, **named, seconds: last, 1e3: last}
    return PchipInterpolator(list(knots), np.array(list(knots.values()), float))(times)
