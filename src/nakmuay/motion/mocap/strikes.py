"""Finds the strikes in a capture: a limb that goes out fast and, at once or after a hold, comes back."""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.signal import find_peaks

from nakmuay.arrays import Floats
from nakmuay.body.skeleton import SIDES
from nakmuay.geometry import dot, length
from nakmuay.motion.mocap.placing import Landmarks, middle, unit_vectors
from nakmuay.motion.mocap.sampling import RATE_HZ, SHORTEST_SECONDS, Smoothed
from nakmuay.motion.mocap.upright import standing

_SLOWEST_M_S = 1.5
_LONGEST_SECONDS, _NARROWING_SECONDS = 2.4, 0.05
_LEAST_EXTENSION_M = {"arm": 0.12, "leg": 0.07}
# A leg that goes less far than this may only be stepping.
_PLAIN_KICK_M = 0.3
_AT_REST_SHARE, _HELD_SHARE = 0.12, 0.8
_HELD_SECONDS, _LONGEST_HOLD_SECONDS = 0.25, 20
_HELD_SPEED_M_S, _HELD_DRIFT_M = 0.1, 0.03
# What is kept of a hold, so that the window is one that can be imported.
_LATEST_END_SECONDS = 6
_LOWEST_HIPS_M = 0.4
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
    hips, ankles, on_feet = middle(landmarks, "hip"), middle(landmarks, "ankle"), standing(landmarks)
    out = length(bend[:, :2] - hips[:, :2]) + length(tip[:, :2] - hips[:, :2])
    up = bend[:, 2] + tip[:, 2]
    extension = (out + 0.4 * (up - 2 * hips[:, 2]) if limb == "arm" else 0.4 * out + up) / 2
    found = []
    for begin, peak, end, prominence in _reaches(extension, _LEAST_EXTENSION_M[limb]):
        bend_deg = _bend_deg(root[begin : peak + 1], bend[begin : peak + 1], tip[begin : peak + 1])
        leads = length(bend[peak, :2] - hips[peak, :2]) > length(tip[peak, :2] - hips[peak, :2])
        folded = bool(leads and bend_deg[-1] > _FOLDED_DEG[limb])
        if limb == "arm":
            strikes = _is_blow(landmarks, side, begin, peak, bend_deg)
        else:
            strikes = prominence >= _PLAIN_KICK_M or _is_low_kick(landmarks, side, begin, peak, end)
        # Limbs also go out fast when he falls or gets up.
        if not (strikes and on_feet[begin] and hips[peak, 2] > _LOWEST_HIPS_M + min(0, ankles[begin, 2])):
            continue
        path = (bend if folded else tip)[begin : peak + 1]
        found.append(
            Found(
                side,
                {"arm": ("fist", "elbow"), "leg": ("foot", "knee")}[limb][folded],
                start=float(max(times[0], times[begin] - _MARGIN_SECONDS[limb])),
                leaves=float(times[begin]),
                furthest=float(times[peak]),
                end=float(
                    min(times[-1], times[end] + _MARGIN_SECONDS[limb], times[peak] + _LATEST_END_SECONDS)
                ),
                peak_speed=float(length(np.diff(path, axis=0)).max(initial=0) * RATE_HZ),
                height=float(path[-1, 2]),
            )
        )
    return found


def _reaches(extension: Floats, least: float) -> Iterator[tuple[int, int, int, float]]:
    """Whenever a limb is out: the frames at which it leaves, arrives and is back, and how far it goes."""
    # A window may end while the limb is still out, so it is taken to come back afterwards.
    padded = np.append(extension, extension.min())
    ends_at_rest = np.ptp(extension[-RATE_HZ // 10 :]) < _HELD_DRIFT_M
    way, held = round(_LONGEST_SECONDS / 2 * RATE_HZ), round(_HELD_SECONDS * RATE_HZ)
    peaks, facts = find_peaks(padded, prominence=least, wlen=2 * _LONGEST_HOLD_SECONDS * RATE_HZ)
    for peak, height, left, right in zip(
        peaks, facts["prominences"], facts["left_bases"], facts["right_bases"], strict=True
    ):
        # The highest point of a hold may be anywhere in it, but the limb has arrived once it stops.
        first, last = _run_above(padded, peak, padded[peak] - (1 - _HELD_SHARE) * height, left, right)
        frames = np.arange(first, max(first, last - held))
        stopped = (padded[frames + 1] - padded[frames] < _HELD_SPEED_M_S / RATE_HZ) & (
            np.abs(padded[frames + held] - padded[frames]) < _HELD_DRIFT_M
        )
        arrives, departs = (min(frames[stopped][0], peak), last) if stopped.any() else (peak, peak)
        left, right = max(left, arrives - way), min(right, departs + way)
        if ends_at_rest and padded[arrives] - extension[-1] >= least:
            right = min(right, len(extension) - 1)
        height = padded[arrives] - max(padded[left : arrives + 1].min(), padded[departs : right + 1].min())
        if height >= least:
            at_rest = padded[arrives] - (1 - _AT_REST_SHARE) * height
            leaves, back = _run_above(padded, arrives, at_rest, left, right)
            yield leaves, int(arrives), min(back - 1, len(extension) - 1), float(height)


def _run_above(values: Floats, inside: int, level: float, left: int, right: int) -> tuple[int, int]:
    """The nearest frames before and after `inside`, from `left` to `right`, that are down to `level`."""
    down = left + np.flatnonzero(values[left : right + 1] <= level)
    return int(down[down < inside].max(initial=left)), int(down[down > inside].min(initial=right))


def _bend_deg(root: Floats, bend: Floats, tip: Floats) -> Floats:
    return np.degrees(np.arccos(np.clip(dot(unit_vectors(bend - root), unit_vectors(tip - bend)), -1, 1)))


def _is_blow(landmarks: Landmarks, side: str, begin: int, peak: int, elbow_deg: Floats) -> bool:
    """Whether an arm that goes out is striking, and not swinging as in a walk or coming up to the guard."""
    hips, shoulders, wrist = (
        path[[begin, peak]]
        for path in (middle(landmarks, "hip"), middle(landmarks, "shoulder"), landmarks[f"{side}_wrist"])
    )
    # From 0 at the hips to 1 at the shoulders.
    before, after = dot(wrist - hips, shoulders - hips) / dot(shoulders - hips, shoulders - hips)
    straightens = elbow_deg.max() - elbow_deg[-1] > 45
    uppercut = after > 1 and 50 < elbow_deg[-1] < elbow_deg[0] + 45
    arm = np.array([landmarks[f"{side}_{joint}"][[begin, peak]] for joint in _JOINTS["arm"]])
    moved_m = length(np.diff(arm[1:] - arm[0], axis=1)).max()
    return bool(moved_m > 0.15 and after > 0 and (before > 0.5 or straightens or uppercut))


def _is_low_kick(landmarks: Landmarks, side: str, begin: int, peak: int, end: int) -> bool:
    """Whether a foot is thrown out clear of the floor and taken back, while the other one stands."""
    (other,) = set(SIDES) - {side}
    foot, planted = landmarks[f"{side}_ankle"], landmarks[f"{other}_ankle"]
    reach = (foot[peak] - middle(landmarks, "hip")[peak])[:2]
    outwards = (foot[begin : end + 1, :2] - foot[peak, :2]) @ unit_vectors(reach)
    return bool(
        length(reach) > 0.3
        and outwards[0] < -0.15
        and outwards.max() < 0.1
        and (outwards[-1] < -0.1 or end == len(foot) - 1)
        and foot[peak, 2] > planted[begin : peak + 1, 2].min() + 0.04
        and length(planted[peak] - planted[peak - 1]) * RATE_HZ < 1
    )
