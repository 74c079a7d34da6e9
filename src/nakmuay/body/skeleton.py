"""The skeleton as a table: 1.75 m, 77 kg, 48 hinges. Frames are x forward, y left, z up; lengths in metres.

Segment masses are de Leva's (1996) fractions of 77 kg. In the zero pose he stands straight with his arms
hanging and palms inward. A positive angle means the same movement on both sides of the body.
"""

from dataclasses import dataclass
from typing import Literal

Vector = tuple[float, float, float]
Region = Literal["legs", "lower_back", "upper_back", "neck", "girdles", "arms", "wrists"]
LOWER_BODY: tuple[Region, ...] = ("legs", "lower_back")

SIDES = ("left", "right")
SOLE_RADIUS = 0.015
GLOVE_RADIUS = 0.058


@dataclass(frozen=True)
class Hinge:
    name: str
    axis: Vector
    range_deg: tuple[float, float]
    max_torque_nm: float
    region: Region


@dataclass(frozen=True)
class Shape:
    """A capsule from `start` to `end` in its segment's frame, or a sphere where `end` is None."""

    radius: float
    start: Vector
    end: Vector | None = None


@dataclass(frozen=True)
class Segment:
    name: str
    parent: str | None
    offset: Vector
    """Its origin in the parent's frame."""
    mass_kg: float
    shape: Shape
    hinges: tuple[Hinge, ...] = ()
    pivot: Vector = (0, 0, 0)
    """Where its hinges cross, in its own frame."""
    sites: tuple[tuple[str, Vector], ...] = ()
    soles: tuple[Vector, ...] = ()
    """Centres of the small massless spheres that he stands on."""


def _vertebra(name: str, torque_nm: float, region: Region) -> tuple[Hinge, ...]:
    return (
        Hinge(f"{name}_lean", (0, 1, 0), (-20, 30), torque_nm, region),
        Hinge(f"{name}_side", (1, 0, 0), (-20, 20), torque_nm, region),
        Hinge(f"{name}_twist", (0, 0, 1), (-22, 22), 0.7 * torque_nm, region),
    )


# fmt: off
_TRUNK = (
    Segment("pelvis", None, (0, 0, 0.98), 8.6, Shape(0.095, (0, -0.06, -0.02), (0, 0.06, -0.02))),
    Segment("lumbar", "pelvis", (0, 0, 0.06), 6.3, Shape(0.09, (0, -0.04, 0.06), (0, 0.04, 0.06)),
            _vertebra("lumbar", 200, "lower_back")),
    Segment("ribs", "lumbar", (0, 0, 0.12), 6.3, Shape(0.095, (0, -0.05, 0.05), (0, 0.05, 0.05)),
            _vertebra("ribs", 180, "upper_back")),
    Segment("chest", "ribs", (0, 0, 0.20), 10.28, Shape(0.105, (0, -0.06, 0), (0, 0.06, 0)),
            _vertebra("chest", 160, "upper_back"), pivot=(0, 0, -0.08)),
    Segment("neck", "chest", (0, 0, 0.13), 1.0, Shape(0.045, (0, 0, 0), (0, 0, 0.06)), (
        Hinge("neck_lean", (0, 1, 0), (-35, 40), 40, "neck"),
        Hinge("neck_side", (1, 0, 0), (-35, 35), 40, "neck"),
        Hinge("neck_twist", (0, 0, 1), (-45, 45), 25, "neck"),
    )),
    Segment("head", "neck", (0.01, 0, 0.16), 4.34, Shape(0.1, (0, 0, 0)), (
        Hinge("head_nod", (0, 1, 0), (-25, 25), 25, "neck"),
        Hinge("head_turn", (0, 0, 1), (-35, 35), 20, "neck"),
    ), pivot=(-0.01, 0, -0.08)),
)


def _arm(side: str, y: int) -> tuple[Segment, ...]:
    return (
        Segment(f"{side}_girdle", "chest", (0, 0.03 * y, 0.08), 1.0,
                Shape(0.045, (0, 0.03 * y, 0), (0, 0.14 * y, 0)), (
            Hinge(f"{side}_girdle_forward", (0, 0, -y), (-20, 30), 80, "girdles"),
            Hinge(f"{side}_girdle_raise", (y, 0, 0), (-10, 35), 80, "girdles"),
        )),
        Segment(f"{side}_upper_arm", f"{side}_girdle", (0, 0.16 * y, 0), 2.09,
                Shape(0.045, (0, 0, -0.03), (0, 0, -0.275)), (
            Hinge(f"{side}_shoulder_flex", (0, -1, 0), (-60, 180), 100, "arms"),
            # Stops short of 90 degrees, where the other two shoulder axes would line up.
            Hinge(f"{side}_shoulder_abduct", (y, 0, 0), (-50, 80), 100, "arms"),
            Hinge(f"{side}_shoulder_inward", (0, 0, -y), (-80, 110), 60, "arms"),
        ), sites=((f"{side}_elbow", (0, 0, -0.305)),)),
        Segment(f"{side}_forearm", f"{side}_upper_arm", (0, 0, -0.29), 1.25,
                Shape(0.037, (0, 0, -0.02), (0, 0, -0.23)), (
            Hinge(f"{side}_elbow", (0, -1, 0), (0, 150), 90, "arms"),
            Hinge(f"{side}_forearm_pronate", (0, 0, -y), (-85, 85), 15, "wrists"),
        )),
        Segment(f"{side}_hand", f"{side}_forearm", (0, 0, -0.26), 0.47,
                Shape(GLOVE_RADIUS, (0, 0, -0.055)), (
            Hinge(f"{side}_wrist_flex", (-y, 0, 0), (-60, 60), 20, "wrists"),
            Hinge(f"{side}_wrist_deviate", (0, -1, 0), (-25, 25), 20, "wrists"),
        ), sites=((f"{side}_fist", (0, 0, -0.085)),)),
    )


def _leg(side: str, y: int) -> tuple[Segment, ...]:
    return (
        # The hip's axes come in the order that gait models use (flexion, abduction, rotation), so that
        # muscle paths taken from them keep their lever arms.
        Segment(f"{side}_thigh", "pelvis", (0, 0.09 * y, -0.05), 10.9,
                Shape(0.065, (0, 0, -0.07), (0, 0, -0.39)), (
            Hinge(f"{side}_hip_flex", (0, -1, 0), (-35, 135), 220, "legs"),
            Hinge(f"{side}_hip_abduct", (y, 0, 0), (-30, 75), 180, "legs"),
            Hinge(f"{side}_hip_outward", (0, 0, y), (-50, 60), 100, "legs"),
        ), sites=((f"{side}_knee", (0.01, 0, -0.44)),)),
        Segment(f"{side}_shin", f"{side}_thigh", (0, 0, -0.43), 3.33,
                Shape(0.048, (0, 0, -0.03), (0, 0, -0.37)), (
            Hinge(f"{side}_knee", (0, 1, 0), (0, 150), 220, "legs"),
        ), sites=((f"{side}_shin", (0.04, 0, -0.32)),)),
        Segment(f"{side}_foot", f"{side}_shin", (0, 0, -0.43), 0.88,
                Shape(0.032, (-0.03, 0, -0.028), (0.1, 0, -0.028)), (
            Hinge(f"{side}_ankle_flex", (0, -1, 0), (-55, 35), 160, "legs"),
            Hinge(f"{side}_ankle_roll", (y, 0, 0), (-30, 30), 60, "legs"),
            Hinge(f"{side}_ankle_outward", (0, 0, y), (-25, 25), 50, "legs"),
        ), sites=((f"{side}_instep", (0.04, 0, -0.005)),),
            soles=((-0.05, -0.028, -0.055), (-0.05, 0.028, -0.055))),
        # The ball's two spheres lie on the toe hinge, so raising the heel neither rolls nor slides them.
        Segment(f"{side}_toes", f"{side}_foot", (0.135, 0, -0.055), 0.18,
                Shape(0.012, (0.03, -0.03, 0.004), (0.03, 0.03, 0.004)), (
            Hinge(f"{side}_toes", (0, -1, 0), (-30, 70), 30, "legs"),
        ), sites=((f"{side}_sole", (0, 0, -SOLE_RADIUS)),),
            soles=((0, -0.034, 0), (0, 0.034, 0), (0.05, 0, 0))),
    )
# fmt: on


SEGMENTS = (*_TRUNK, *_arm("left", 1), *_arm("right", -1), *_leg("left", 1), *_leg("right", -1))
"""Depth first, which is MuJoCo's own order: segment `i` is body `i + 1`."""
SEGMENT_NAMES = tuple(segment.name for segment in SEGMENTS)
HINGES = tuple(hinge for segment in SEGMENTS for hinge in segment.hinges)
HINGE_NAMES = tuple(hinge.name for hinge in HINGES)
SITE_NAMES = tuple(name for segment in SEGMENTS for name, _ in segment.sites)
MASS_KG = sum(segment.mass_kg for segment in SEGMENTS)

# In one fighter's part of the state: a free joint, then the hinges.
POSE = slice(0, 7 + len(HINGES))
VELOCITY = slice(0, 6 + len(HINGES))
HINGE_ANGLES = slice(7, POSE.stop)
HINGE_SPEEDS = slice(6, VELOCITY.stop)
