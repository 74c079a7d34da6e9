"""How the page draws muscles. It has no part in the physics.

A real muscle is drawn along its tendon's path. A pair has only a lever, so its path is made up here: on the
side of the bone that it pulls towards, or slanting round the bone where the hinge twists it.
"""

import dataclasses
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from nakmuay.arrays import Floats
from nakmuay.body.anatomy import LegMuscle
from nakmuay.body.muscles import Musculature
from nakmuay.body.pairs import PULLS
from nakmuay.body.skeleton import SEGMENTS, SIDES, Hinge, Segment, Vector
from nakmuay.brain.legend import ACTIVATION_POWER, COLOURS

TENDON_COLOUR = "#b9b4b8"
TENDON_RADIUS_M = 0.003
NEWTONS_PER_SQUARE_M = 1.6e6
"""Peak force over the drawn cross-section, chosen so that 40 muscles can be told apart in a leg."""

_PLUMPEST = 0.2
"""The greatest radius of a belly, as a share of its length."""
_TWIST_AT_RAD, _TWIST_BY_RAD = math.radians(48), math.radians(16)
_BELLY_ANCHORS = 7


@dataclass(frozen=True)
class Anchor:
    segment: str
    position: Vector


@dataclass(frozen=True)
class Belly:
    anchors: tuple[Anchor, ...]
    """With none, it follows the tendon that has the muscle's name."""
    share: float
    """Of the path, from its start. The rest is drawn as tendon."""
    widest_m: float
    """The greatest radius that strength can give it."""


@dataclass(frozen=True)
class _Seat:
    """Distances along the bone from the hinge, negative towards the pelvis, and then out from the bone."""

    start_m: float
    end_m: float
    out_m: float
    tendon_end_m: float | None = None


# The first entry that a hinge's name contains applies.
_SEAT_BY_NAME = {
    "head": _Seat(-0.055, 0.02, 0.05), "neck": _Seat(-0.04, 0.06, 0.036),
    "_lean": _Seat(-0.075, 0.075, 0.062), "_side": _Seat(-0.075, 0.075, 0.092),
    "_twist": _Seat(-0.075, 0.075, 0.08),
    "girdle_forward": _Seat(-0.025, 0.15, 0.062), "girdle_raise": _Seat(-0.01, 0.14, 0.036),
    "shoulder_inward": _Seat(0.15, 0.03, 0.028, -0.01), "shoulder": _Seat(0.12, -0.035, 0.04),
    "elbow": _Seat(-0.21, -0.02, 0.028, 0.035), "pronate": _Seat(0.13, 0.01, 0.022, -0.01),
    "wrist": _Seat(-0.23, -0.07, 0.024, 0.01),
    "hip_outward": _Seat(0.09, -0.04, 0.06), "hip": _Seat(0.22, -0.04, 0.058),
    "knee": _Seat(-0.3, -0.03, 0.044, 0.05),
    "ankle_flex": _Seat(-0.39, -0.13, 0.034, 0.02), "ankle_roll": _Seat(-0.33, -0.11, 0.026, 0.02),
    "ankle_outward": _Seat(-0.17, -0.04, 0.02, 0.01), "toes": _Seat(-0.09, -0.01, 0.018, 0.02),
}  # fmt: skip
_SEGMENT_OF = {hinge.name: segment for segment in SEGMENTS for hinge in segment.hinges}


def muscle_look(muscles: Musculature) -> dict[str, Any]:
    """Bellies are in the model's order."""
    bellies = [pair_belly(hinge, pull) for hinge in muscles.paired for pull in PULLS.values()]
    legs = muscles.anatomy.muscles if muscles.anatomy else ()
    bellies += [_leg_belly(leg) for _ in SIDES for leg in legs]
    return {
        "bellies": [
            {"name": name} | dataclasses.asdict(belly)
            for name, belly in zip(muscles.names, bellies, strict=True)
        ],
        "colours": COLOURS["activation"],
        "colour_power": ACTIVATION_POWER,
        "tendon_colour": TENDON_COLOUR,
        "tendon_radius_m": TENDON_RADIUS_M,
        "newtons_per_square_m": NEWTONS_PER_SQUARE_M,
    }


def _leg_belly(muscle: LegMuscle) -> Belly:
    length_m = muscle.optimal_length_m + muscle.tendon_length_m
    # Fibres slant along their tendon, so a belly is a good deal longer than they are.
    share = float(np.clip(0.45 + 1.2 * muscle.optimal_length_m / length_m, 0.5, 1))
    return Belly((), round(share, 3), round(_PLUMPEST * share * length_m, 4))


def pair_belly(hinge: Hinge, pull: int) -> Belly:
    """Of the muscle that turns `hinge` the positive way (1) or the negative (-1)."""
    seat = next(seat for part, seat in _SEAT_BY_NAME.items() if part in hinge.name)
    segment, axis = _SEGMENT_OF[hinge.name], np.array(hinge.axis, float)
    bone = _bone_direction(segment)
    distal = math.copysign(1, seat.end_m - seat.start_m)

    def outwards(along: float) -> Floats:
        """`along` runs from -1 at the belly's start to 1 at its end."""
        if not axis @ bone:
            return pull * np.cross(axis, bone)
        angle = pull * (_TWIST_AT_RAD - _TWIST_BY_RAD * along * distal)
        return math.cos(angle) * np.eye(3)[0] + math.sin(angle) * np.cross(axis, np.eye(3)[0])

    stations = [
        (np.interp(along, (-1, 1), (seat.start_m, seat.end_m)), (1 - 0.25 * along**2) * outwards(along))
        for along in np.linspace(-1, 1, _BELLY_ANCHORS)
    ]
    if seat.tendon_end_m is not None:
        stations.append((seat.tendon_end_m, 0.6 * outwards(2)))
    anchors = tuple(_anchor(segment, at_m * bone + seat.out_m * out, at_m > 0) for at_m, out in stations)
    length_m = abs(seat.end_m - seat.start_m)
    share = length_m / abs(stations[-1][0] - seat.start_m)
    return Belly(anchors, round(float(share), 3), round(0.8 * _PLUMPEST * length_m, 4))


def _bone_direction(segment: Segment) -> Floats:
    """Away from the pelvis, in the zero pose."""
    if segment.name.endswith("girdle"):
        return np.sign(segment.offset) * [0.0, 1, 0]
    if segment.name.endswith("toes"):
        return np.array([1.0, 0, 0])
    return np.array([0, 0, -1.0 if segment.name.startswith(SIDES) else 1.0])


def _anchor(segment: Segment, from_hinge: Floats, on_child: bool) -> Anchor:
    """In the zero pose every segment's frame is turned the same way."""
    x, y, z = (from_hinge + segment.pivot + (0 if on_child else np.array(segment.offset))).round(4).tolist()
    return Anchor(segment.name if on_child or not segment.parent else segment.parent, (x, y, z))
