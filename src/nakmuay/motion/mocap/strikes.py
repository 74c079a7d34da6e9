"""Finds the strikes in a capture: a limb that goes out fast and comes back."""

import dataclasses
from dataclasses import dataclass

import numpy as np
from scipy.signal import find_peaks, peak_widths

from nakmuay.arrays import Floats
from nakmuay.body.skeleton import SIDES
from nakmuay.geometry import length
from nakmuay.motion.mocap.sampling import RATE_HZ, SHORTEST_SECONDS, Landmarks, Smoothed, middle

_SLOWEST_M_S = 1.5
_LONGEST_SECONDS, _NARROWING_SECONDS = 2.4, 0.05
_LEAST_EXTENSION_M = {"arm": 0.12, "leg": 0.3}
_MARGIN_SECONDS = {"arm": 0.15, "leg": 0.25}
_JOINTS = {"arm": ("shoulder", "elbow", "wrist"), "leg": ("hip", "knee", "ankle")}
_FOLDED_DEG = {"arm": 100, "leg": 75}


@dataclass(frozen=True)
class Found:
    """Times are on the file's clock. Speed and height are on its own skeleton."""

    side: str
    part: str
    """Fist, elbow, foot or knee."""
    start: float
    leaves: float
    furthest: float
    end: float
    peak_speed: float
    """Of the wrist, elbow, ankle or knee, on the way out."""
    height: float

    @property
    def by_leg(self) -> bool:
        return self.part in ("foot", "knee")

    @property
    def landmark(self) -> str:
        return f"{self.side}_{ {'fist': 'wrist', 'foot': 'ankle'}.get(self.part, self.part) }"


def find_strikes(motion: Smoothed) -> list[Found]:
    """In order of time. An arm that swings with a kick, or beside a faster arm, is left out."""
    kept: list[Found] = []
    seconds_taken = np.zeros(len(motion.times), bool)
    for found in sorted(_outings(motion, motion.times[0], motion.times[-1]), key=_rank, reverse=True):
        if not seconds_taken[np.searchsorted(motion.times, found.furthest)]:
            kept.append(found)
            span = (
                (found.start, found.end) if found.by_leg else (found.furthest - 0.15, found.furthest + 0.15)
            )
            seconds_taken[slice(*np.searchsorted(motion.times, span))] = True
    alone = (_set_apart(motion, found) for found in kept)
    return sorted((found for found in alone if found), key=lambda found: found.furthest)


def main_strike(motion: Smoothed, start: float, end: float) -> Found | None:
    """The fastest kick or knee between two times or, without one, the fastest arm.

    One that is still on its way out at the end counts only if there is no other.
    """
    return max(
        _outings(motion, start, end),
        key=lambda found: (found.furthest < found.end, _rank(found)),
        default=None,
    )


def uncut(motion: Smoothed, found: Found) -> Found:
    """The same strike as the file has it, where `found` came from a window that may hold only a part."""
    around = _outings(motion, found.furthest - _LONGEST_SECONDS, found.furthest + _LONGEST_SECONDS)
    same_limb = [other for other in around if (other.side, other.by_leg) == (found.side, found.by_leg)]
    return min(same_limb, key=lambda other: abs(other.furthest - found.furthest), default=found)


def _set_apart(motion: Smoothed, found: Found) -> Found | None:
    """With a window in which it is the main strike, as a combination's faster blows would otherwise be."""
    start, end = round(found.start, 2), round(found.end, 2)
    while start < found.furthest < end and end - start >= SHORTEST_SECONDS:
        other = main_strike(motion, start, end)
        if other is None:
            break
        if other.landmark == found.landmark and abs(other.furthest - found.furthest) < _NARROWING_SECONDS:
            return dataclasses.replace(found, start=start, end=end)
        if other.furthest > found.furthest:
            end = round(min(end, other.furthest) - _NARROWING_SECONDS, 2)
        else:
            start = round(max(start + _NARROWING_SECONDS, other.furthest), 2)
    return None


def _rank(found: Found) -> tuple[bool, float]:
    return found.by_leg, found.peak_speed


def _outings(motion: Smoothed, start: float, end: float) -> list[Found]:
    inside = slice(*np.searchsorted(motion.times, [start - 1e-9, end + 1e-9]))
    landmarks = {name: path[inside] for name, path in motion.landmarks.items()}
    return [
        found
        for side in SIDES
        for limb in _JOINTS
        for found in _limb_outings(landmarks, motion.times[inside], side, limb)
        if found.peak_speed >= _SLOWEST_M_S
    ]


def _limb_outings(landmarks: Landmarks, times: Floats, side: str, limb: str) -> list[Found]:
    root, bend, tip = (landmarks[f"{side}_{joint}"] for joint in _JOINTS[limb])
    hips = middle(landmarks, "hip")
    out = length(bend[:, :2] - hips[:, :2]) + length(tip[:, :2] - hips[:, :2])
    up = bend[:, 2] + tip[:, 2]
    extension = (out + 0.4 * (up - 2 * hips[:, 2]) if limb == "arm" else 0.4 * out + up) / 2
    # A window may end while the limb is still out, so it is taken to come back afterwards.
    padded = np.append(extension, extension.min())
    peaks, facts = find_peaks(
        padded, prominence=_LEAST_EXTENSION_M[limb], wlen=round(_LONGEST_SECONDS * RATE_HZ)
    )
    bases = (facts["prominences"], facts["left_bases"], facts["right_bases"])
    _, _, begins, ends = peak_widths(padded, peaks, 0.88, bases)

    found = []
    for peak, begin, end in zip(
        peaks, begins.astype(int), np.minimum(ends.astype(int), len(times) - 1), strict=True
    ):
        upper, lower = bend[peak] - root[peak], tip[peak] - bend[peak]
        folded = upper @ lower < np.cos(np.radians(_FOLDED_DEG[limb])) * length(upper) * length(lower)
        leads = length(bend[peak, :2] - hips[peak, :2]) > length(tip[peak, :2] - hips[peak, :2])
        part = {"arm": ("fist", "elbow"), "leg": ("foot", "knee")}[limb][int(folded and leads)]
        path = (bend if folded and leads else tip)[begin : peak + 1]
        found.append(
            Found(
                side,
                part,
                start=float(max(times[0], times[begin] - _MARGIN_SECONDS[limb])),
                leaves=float(times[begin]),
                furthest=float(times[peak]),
                end=float(min(times[-1], times[end] + _MARGIN_SECONDS[limb])),
                peak_speed=float(length(np.diff(path, axis=0)).max(initial=0) * RATE_HZ),
                height=float(path[-1, 2]),
            )
        )
    return found
