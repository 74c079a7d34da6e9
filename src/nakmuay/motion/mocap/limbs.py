"""Finds the two legs and two arms of a skeleton: the four chains of bones that best fit a human's build."""

import itertools
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nakmuay.arrays import Floats, Ints, Mask
from nakmuay.errors import InputError
from nakmuay.geometry import length

LEG = ("hip", "knee", "ankle")
ARM = ("shoulder", "elbow", "wrist")

# A human's proportions, each with the spread of its logarithm among rigs.
_SHIN_TO_THIGH = (1.03, 0.15)
_FOREARM_TO_UPPER_ARM = (0.8, 0.18)
_HIP_WIDTH_TO_LEG = (0.23, 0.35)
_SHOULDER_WIDTH_TO_ARM = (0.68, 0.3)
_ARM_TO_LEG = (0.64, 0.18)
_TRUNK_TO_LEG = (0.6, 0.25)
_LEFT_TO_RIGHT = (1.0, 0.07)

_WORST_MISFIT = 60.0
_BONES_IN_A_SEGMENT = 3
"""Some rigs split a thigh or a forearm with twist joints."""
_EVEN_SPLIT_MISFIT = 0.25
_UNEVEN_SPLIT_MISFIT = 3.0
"""A twist joint lies near the middle. A short bone at the end is more likely a finger held straight."""
_END_SITE_MISFIT = 2.0
"""A hand or a foot nearly always has a joint of its own."""
_SHORTLIST = 100
"""Chains, and then pairs of them, that are compared each with each. A human rig has a few dozen."""


class Limb(NamedTuple):
    """The joints at the hip, knee and ankle, or at the shoulder, elbow and wrist."""

    root: int
    middle: int
    end: int


@dataclass(frozen=True)
class Skeleton:
    """A tree of joints, seen in a few frames."""

    names: list[str]
    parents: Ints
    is_end_site: Mask
    positions: Floats
    """(frames, joints, 3)"""
    below: Mask
    """`below[a, b]` is whether `b` is `a` or descends from it."""

    def distance(self, a: int, b: int) -> float:
        return float(np.median(length(self.positions[:, a] - self.positions[:, b])))

    def reach(self, limb: Limb) -> float:
        return self.distance(limb.root, limb.middle) + self.distance(limb.middle, limb.end)

    def common_ancestor(self, a: int, b: int) -> int:
        """The nearest one, or -1 for joints under different roots."""
        return int(np.flatnonzero(self.below[:, a] & self.below[:, b]).max(initial=-1))


class _Segment(NamedTuple):
    """A straight run of bones, from the joint `start` downwards."""

    start: int
    bones: list[float]

    @property
    def misfit(self) -> float:
        even = min(self.bones) > 0.6 * sum(self.bones) / len(self.bones)
        return (len(self.bones) - 1) * (_EVEN_SPLIT_MISFIT if even else _UNEVEN_SPLIT_MISFIT)


@dataclass(frozen=True)
class _Chain:
    limb: Limb
    upper: float
    lower: float
    bones: int
    misfit: float


@dataclass(frozen=True)
class _Pair:
    limbs: tuple[Limb, Limb]
    fork: int
    reach: float
    centre: Floats
    misfit_as: dict[tuple[str, ...], float]


Hints = dict[tuple[int, str], float]
"""How much misfit is forgiven for taking a joint as a part, such as "knee"."""


def find_limbs(skeleton: Skeleton, hints: Hints) -> tuple[tuple[Limb, Limb], tuple[Limb, Limb]]:
    """The legs and the arms, each pair in no particular order."""
    pairs = [_pair(skeleton, a, b, hints) for a, b in itertools.combinations(_chains(skeleton), 2)]
    pairs = sorted((pair for pair in pairs if pair), key=lambda pair: min(pair.misfit_as.values()))
    pairs = pairs[:_SHORTLIST]
    bodies = [(_body_misfit(skeleton, *body), body) for body in itertools.permutations(pairs, 2)]
    misfit, body = min(bodies, key=lambda scored: scored[0], default=(math.inf, None))
    if body is None or misfit > _WORST_MISFIT:
        raise InputError(_what_is_missing(skeleton, pairs))
    return body[0].limbs, body[1].limbs


def _chains(skeleton: Skeleton) -> list[_Chain]:
    """The longest runs of two straight segments of about equal length."""
    parents, positions = skeleton.parents, skeleton.positions
    bones = np.where(parents >= 0, np.median(length(positions - positions[:, parents]), axis=0), 0)
    # Four limbs have eight long bones, so the eighth gives the scale even beside a few far-flung props.
    longest = np.sort(bones[bones > 1e-9])[-8:]
    if not len(longest):
        return []
    negligible = 0.05 * longest[0]
    # For each joint, the far end of the nearest real bone at or above it; joints in between coincide.
    tips = np.full(len(parents), -1)
    for joint, parent in enumerate(parents):
        tips[joint] = joint if bones[joint] > negligible else tips[parent] if parent >= 0 else -1

    def segments(end: int) -> list[_Segment]:
        found, start, run = [], end, []
        while tips[start] >= 0 and len(run) < _BONES_IN_A_SEGMENT:
            run = [*run, float(bones[tips[start]])]
            start = int(parents[tips[start]])
            if len(run) > 1 and length(positions[:, start] - positions[:, end]).mean() < 0.99 * sum(run):
                break
            found.append(_Segment(start, run))
        return found

    ending_at = [segments(joint) for joint in range(len(parents))]
    chains = [
        _Chain(
            Limb(upper.start, lower.start, end),
            sum(upper.bones),
            sum(lower.bones),
            len(upper.bones + lower.bones),
            upper.misfit + lower.misfit + _END_SITE_MISFIT * bool(skeleton.is_end_site[end]),
        )
        for end in range(len(parents))
        if tips[end] == end
        for lower in ending_at[end]
        for upper in ending_at[lower.start]
        if 0.5 < sum(lower.bones) / sum(upper.bones) < 1.7
    ]
    # The hair, tail or cape of a large rig is many short bones, and must not crowd out the limbs.
    chains.sort(key=lambda chain: -(chain.upper + chain.lower) / chain.bones**0.5)
    return chains[:_SHORTLIST]


def _pair(skeleton: Skeleton, a: _Chain, b: _Chain, hints: Hints) -> _Pair | None:
    """Two chains as a left and a right, if they could be."""
    lopsided = _misfit(a.upper / b.upper, _LEFT_TO_RIGHT) + _misfit(a.lower / b.lower, _LEFT_TO_RIGHT)
    fork = skeleton.common_ancestor(a.limb.root, b.limb.root)
    if lopsided > _WORST_MISFIT / 2 or fork in (-1, a.limb.root, b.limb.root):
        return None
    reach = (a.upper + a.lower + b.upper + b.lower) / 2
    roots = skeleton.positions[:, a.limb.root], skeleton.positions[:, b.limb.root]
    widths = length(roots[0] - roots[1]) / reach
    uneven = abs(skeleton.distance(fork, a.limb.root) - skeleton.distance(fork, b.limb.root)) / reach
    # Hips and shoulders keep their distance, unlike knees and elbows.
    shared = a.misfit + b.misfit + lopsided + (uneven / 0.05) ** 2 + (widths.std() / 0.05) ** 2
    misfit_as = {}
    for parts, taper, width in (
        (LEG, _SHIN_TO_THIGH, _HIP_WIDTH_TO_LEG),
        (ARM, _FOREARM_TO_UPPER_ARM, _SHOULDER_WIDTH_TO_ARM),
    ):
        build = _misfit((a.lower + b.lower) / (a.upper + b.upper), taper) + _misfit(widths.mean(), width)
        hinted = sum(hints.get(key, 0) for chain in (a, b) for key in zip(chain.limb, parts, strict=True))
        misfit_as[parts] = shared + build - hinted
    return _Pair((a.limb, b.limb), fork, reach, (roots[0] + roots[1]) / 2, misfit_as)


def _body_misfit(skeleton: Skeleton, legs: _Pair, arms: _Pair) -> float:
    for leg, arm in itertools.product(legs.limbs, arms.limbs):
        if skeleton.below[leg.root, arm.root] or skeleton.below[arm.root, leg.root]:
            return math.inf
    if skeleton.common_ancestor(legs.fork, arms.fork) < 0:
        return math.inf
    trunk = length(arms.centre - legs.centre).mean()
    build = _misfit(arms.reach / legs.reach, _ARM_TO_LEG) + _misfit(trunk / legs.reach, _TRUNK_TO_LEG)
    return legs.misfit_as[LEG] + arms.misfit_as[ARM] + build


def _misfit(ratio: float, usual: tuple[float, float]) -> float:
    """The square of how many spreads a ratio lies from the usual one."""
    return (math.log(max(ratio, 1e-3) / usual[0]) / usual[1]) ** 2


def _what_is_missing(skeleton: Skeleton, pairs: list[_Pair]) -> str:
    missing, found = "no legs and no arms", ""
    if pairs and min(pairs[0].misfit_as.values()) < _WORST_MISFIT / 2:
        are_arms = pairs[0].misfit_as[ARM] < pairs[0].misfit_as[LEG]
        missing = "no legs" if are_arms else "no arms"
        roots = " and ".join(repr(skeleton.names[limb.root]) for limb in pairs[0].limbs)
        found = f", only {'arms' if are_arms else 'legs'} at {roots}"
    return (
        f"Found {missing} in the skeleton{found}. A technique needs a whole body. If it is one, name the "
        f"left_ and right_ {', '.join(LEG + ARM)} with --joint ROLE=NAME."
    )
