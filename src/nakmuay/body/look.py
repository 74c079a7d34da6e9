"""The robot's look, as data. It has no part in the physics.

There is one shape, the loft: a stack of rings along z, each joined to the next by quads. Lengths are in
metres, in the frame of the segment that a part is fixed to (x forward, y left, z up).
"""

import itertools
import math
from dataclasses import dataclass, replace

import numpy as np

from nakmuay.body.skeleton import SEGMENTS, Vector


@dataclass(frozen=True)
class Material:
    """Metallic-roughness, as in glTF. Colours are sRGB."""

    name: str
    colour: str
    metalness: float
    roughness: float
    clearcoat: float = 0.0
    emission: float = 0.0


MATERIALS = (
    Material("chrome", "#eef0f4", 1.0, 0.11),
    Material("graphite", "#17191e", 0.7, 0.42),
    Material("gold", "#f0b850", 0.9, 0.3),
    Material("glass", "#030407", 0.0, 0.1, clearcoat=1.0),
    Material("light", "#10b8ff", 0.0, 0.5, emission=1.8),
    Material("leather", "#b50a18", 0.0, 0.42, clearcoat=0.5),
    Material("satin", "#a80a1c", 0.45, 0.4),
    Material("cotton", "#dedad2", 0.0, 0.75),
)
BLUE_COLOURS = {"leather": "#0f46c8", "satin": "#0e3fb8"}
"""Those materials are the red corner's. The blue corner changes these."""
GLOW_COLOUR = "#ffd23c"


@dataclass(frozen=True)
class Loft:
    """At angle a, a ring's point is (x + depth * f(cos a), y + width * f(sin a), z).

    f(t) = sign(t) * |t| ** (2 / squareness), so 2 gives an ellipse and more gives a rounded box.
    """

    rings: tuple[tuple[float, ...], ...]
    """(z, depth, width, x, y), with z rising. A ring of no size closes an end."""
    squareness: float = 2.0
    arc_deg: tuple[float, float] = (-180, 180)
    """Less than a full turn leaves an open sheet, to be drawn from both sides."""

    def band(
        self, low: float, high: float, lift: float, arc_deg: tuple[float, float] = (-180, 180)
    ) -> "Loft":
        """A strip that lies `lift` above this surface, with its upper and lower edges tucked into it."""
        table = np.array(self.rings)
        inner = [z for z in table[:, 0] if low + lift < z < high - lift]
        heights = [low, low + lift / 2, low + lift, *inner, high - lift, high - lift / 2, high]
        rings = np.column_stack([np.interp(heights, table[:, 0], column) for column in table.T])
        rings[1:-1, 1:3] += lift
        return Loft(_rounded(rings), self.squareness, arc_deg)


@dataclass(frozen=True)
class Part:
    segment: str
    material: str
    shape: Loft
    position: Vector = (0, 0, 0)
    rotation_deg: Vector = (0, 0, 0)
    """About the segment's x, then its y, then its z."""


@dataclass(frozen=True)
class Glow:
    """Where a joint shows its effort, which is the greatest among its hinges."""

    segment: str
    position: Vector
    radius: float
    hinges: tuple[str, ...]


def _rounded(rings: np.ndarray) -> tuple[tuple[float, ...], ...]:
    return tuple(map(tuple, rings.round(5).tolist()))


def _loft(*outline: tuple[float, ...], squareness: float = 2.0) -> Loft:
    """A smooth loft inside an outline, by cutting its corners twice. Rings may leave out x and y."""
    rings = np.array([(*ring, 0, 0)[:5] for ring in outline], float)
    for _ in range(2):
        cut = [a + share * (b - a) for a, b in itertools.pairwise(rings) for share in (0.25, 0.75)]
        rings = np.array([rings[0], *cut[1:-1], rings[-1]])
    return Loft(_rounded(rings), squareness)


def _pebble(depth: float, width: float, height: float, squareness: float = 2.0) -> Loft:
    """An ellipsoid with these half sizes or, when squarer, a rounded box."""
    angles = np.linspace(-math.pi / 2, math.pi / 2, 15)
    z, size = (np.sign(t) * np.abs(t) ** (2 / squareness) for t in (np.sin(angles), np.cos(angles)))
    return Loft(_rounded(np.column_stack([z * height, size * depth, size * width, 0 * z, 0 * z])), squareness)


def _ball(radius: float) -> Loft:
    return _pebble(radius, radius, radius)


def _disc(radius: float, half_thickness: float) -> Loft:
    h = half_thickness
    return _loft((-h, 0, 0), (-h, radius, radius), (h, radius, radius), (h, 0, 0))


def _ribbed(low: float, high: float, depth: float, width: float, ribs: int, squareness: float = 2.0) -> Loft:
    """A closed column with grooves round it."""
    steps = np.linspace(low, high, 4 * ribs + 1)
    grooves = 0.004 * (1 - np.abs(np.sin(np.arange(len(steps)) * math.pi / 4)))
    rings = [(z, depth - groove, width - groove, 0, 0) for z, groove in zip(steps, grooves, strict=True)]
    return Loft(_rounded(np.array([(low, 0, 0, 0, 0), *rings, (high, 0, 0, 0, 0)])), squareness)


def _mirrored(part: Part) -> Part:
    """The same part on his right side."""
    shape, (x, y, z), (roll, pitch, yaw) = part.shape, part.position, part.rotation_deg
    rings = tuple((*ring[:4], -ring[4]) for ring in shape.rings)
    shape = replace(shape, rings=rings, arc_deg=(-shape.arc_deg[1], -shape.arc_deg[0]))
    return Part(
        part.segment.replace("left_", "right_"), part.material, shape, (x, -y, z), (-roll, pitch, -yaw)
    )


_SIDEWAYS, _FORWARDS = (90, 0, 0), (0, 90, 0)

# fmt: off
_SKULL = _loft(
    (-0.112, 0, 0, 0.048), (-0.112, 0.034, 0.028, 0.046), (-0.075, 0.07, 0.058, 0.026),
    (-0.02, 0.1, 0.076, 0.004), (0.045, 0.106, 0.083, -0.002), (0.088, 0.08, 0.066, -0.006),
    (0.106, 0.04, 0.033, -0.008), (0.106, 0, 0, -0.008), squareness=2.15)
_CHEST = _loft(
    (-0.115, 0, 0, -0.008), (-0.115, 0.088, 0.125, -0.008), (-0.06, 0.108, 0.158, -0.004),
    (0.02, 0.116, 0.178, -0.006), (0.085, 0.098, 0.165, -0.012), (0.118, 0.066, 0.105, -0.018),
    (0.155, 0.042, 0.05, -0.02), (0.155, 0, 0, -0.02), squareness=2.35)
_RIBS = _loft(
    (-0.012, 0.082, 0.108, -0.006), (0.0, 0.088, 0.116, -0.006), (0.06, 0.094, 0.128, -0.008),
    (0.12, 0.1, 0.145, -0.008), (0.135, 0.085, 0.125, -0.008), squareness=2.3)
_SEAT = _loft(
    (-0.17, 0, 0), (-0.17, 0.05, 0.06), (-0.11, 0.104, 0.16, -0.012), (-0.04, 0.122, 0.18, -0.012),
    (0.01, 0.108, 0.15, -0.002), (0.035, 0.098, 0.132), squareness=2.3)
_WAISTBAND = _ribbed(0.018, 0.088, 0.104, 0.138, 5, 2.3)
_UPPER_ARM = _loft(
    (-0.268, 0, 0), (-0.268, 0.034, 0.034), (-0.23, 0.041, 0.038), (-0.155, 0.059, 0.047, 0.003),
    (-0.08, 0.048, 0.043), (-0.04, 0.036, 0.036), (-0.04, 0, 0))
_FOREARM = _loft(
    (-0.23, 0.026, 0.024), (-0.17, 0.032, 0.029), (-0.085, 0.049, 0.044), (-0.035, 0.042, 0.04),
    (-0.018, 0.032, 0.034), (-0.018, 0, 0))
_GLOVE = _loft(
    (-0.124, 0, 0, 0, -0.008), (-0.124, 0.046, 0.04, 0, -0.008), (-0.085, 0.064, 0.063, 0, -0.002),
    (-0.03, 0.059, 0.053, 0, 0.004), (0.004, 0.044, 0.04), (0.015, 0.036, 0.034), squareness=2.35)
_CUFF = _loft(
    (0.0, 0.036, 0.034), (0.002, 0.045, 0.042), (0.04, 0.045, 0.042), (0.078, 0.047, 0.044),
    (0.08, 0.028, 0.026))
_SHORTS_LEG = _loft(
    (-0.215, 0.108, 0.102, 0.004, 0.006), (-0.14, 0.108, 0.1, 0.002, 0.004), (-0.03, 0.11, 0.098),
    (0.04, 0.08, 0.07), (0.07, 0.035, 0.03), (0.07, 0, 0))
_THIGH = _loft(
    (-0.405, 0, 0), (-0.405, 0.044, 0.046), (-0.365, 0.056, 0.054, 0.004), (-0.28, 0.08, 0.071, 0.008),
    (-0.18, 0.091, 0.082, 0.006), (-0.08, 0.082, 0.076), (-0.08, 0, 0))
_SHIN = _loft(
    (-0.405, 0, 0), (-0.405, 0.032, 0.03), (-0.33, 0.032, 0.029), (-0.24, 0.047, 0.041, -0.006),
    (-0.135, 0.07, 0.058, -0.016), (-0.06, 0.052, 0.049, -0.002), (-0.028, 0.042, 0.044), (-0.028, 0, 0))
# The feet's lofts are turned to run forwards, which makes their x point at the floor.
_FOOT = _loft(
    (-0.074, 0, 0, 0.044), (-0.074, 0.026, 0.028, 0.044), (-0.035, 0.039, 0.037, 0.031),
    (0.025, 0.042, 0.039, 0.028), (0.085, 0.025, 0.047, 0.045), (0.13, 0.018, 0.049, 0.052),
    (0.13, 0, 0, 0.052), squareness=2.7)
_TOES = _loft(
    (0.004, 0, 0), (0.004, 0.016, 0.049, -0.001), (0.04, 0.014, 0.047, 0.001),
    (0.072, 0.009, 0.03, 0.005, -0.006), (0.072, 0, 0, 0.005, -0.006), squareness=2.7)

_MIDDLE = (
    Part("head", "chrome", _SKULL),
    Part("head", "glass", _SKULL.band(-0.026, 0.032, 0.004, (-104, 104))),
    Part("head", "light", _SKULL.band(-0.004, 0.011, 0.0055, (-76, 76))),
    Part("head", "graphite", _SKULL.band(-0.1, -0.052, 0.0015, (-2.5, 2.5))),
    Part("neck", "graphite", _ribbed(-0.01, 0.11, 0.043, 0.043, 7)),
    Part("chest", "chrome", _CHEST),
    Part("chest", "graphite", _CHEST.band(-0.11, 0.15, 0.002, (174, 186))),
    Part("chest", "graphite", _CHEST.band(-0.11, 0.15, 0.002, (-4, 4))),
    Part("chest", "light", _pebble(0.006, 0.007, 0.022), (0.11, 0, 0.01)),
    Part("ribs", "graphite", _ribbed(-0.03, 0.15, 0.088, 0.108, 9, 2.3)),
    Part("lumbar", "graphite", _ribbed(-0.01, 0.13, 0.086, 0.11, 7, 2.3)),
    Part("pelvis", "satin", _SEAT),
    Part("pelvis", "gold", _WAISTBAND),
    Part("pelvis", "graphite", _pebble(0.006, 0.046, 0.025, 6), (0.101, 0, 0.053)),
    Part("pelvis", "gold", _pebble(0.003, 0.011, 0.011, 6), (0.106, 0, 0.053), (45, 0, 0)),
)
_LEFT = (
    Part("head", "graphite", _disc(0.036, 0.009), (-0.016, 0.075, 0.003), _SIDEWAYS),
    Part("head", "light", _disc(0.025, 0.004), (-0.016, 0.082, 0.003), _SIDEWAYS),
    Part("head", "chrome", _disc(0.02, 0.006), (-0.016, 0.084, 0.003), _SIDEWAYS),
    Part("head", "graphite", _SKULL.band(-0.094, -0.056, 0.0015, (11, 15))),
    Part("chest", "chrome", _pebble(0.036, 0.074, 0.06, 2.8), (0.082, 0.079, 0.018), (6, -9, 15)),
    Part("chest", "chrome", _pebble(0.028, 0.062, 0.078, 2.5), (-0.094, 0.08, 0.016), (-12, 6, -16)),
    Part("ribs", "chrome", _RIBS.band(-0.01, 0.13, 0.004, (42, 172))),
    Part("ribs", "chrome", _pebble(0.015, 0.037, 0.029, 4), (0.083, 0.038, 0.068), (5, 3, 12)),
    Part("ribs", "chrome", _pebble(0.015, 0.035, 0.027, 4), (0.08, 0.036, 0.01), (3, 0, 12)),
    Part("lumbar", "chrome", _pebble(0.015, 0.033, 0.028, 4), (0.078, 0.034, 0.072), (0, 0, 12)),
    Part("lumbar", "chrome", _pebble(0.062, 0.024, 0.046, 2.6), (-0.006, 0.095, 0.058)),
    Part("left_girdle", "graphite", _ball(0.052), (0, 0.155, 0)),
    Part("left_girdle", "chrome", _pebble(0.05, 0.085, 0.032), (-0.014, 0.06, 0.028), (-17, 0, 0)),
    Part("left_upper_arm", "chrome", _loft(
        (-0.125, 0, 0, 0, 0.026), (-0.115, 0.028, 0.024, 0, 0.024), (-0.055, 0.063, 0.055, 0, 0.011),
        (0.012, 0.07, 0.064, 0, 0.008), (0.06, 0.044, 0.04, 0, 0.004), (0.06, 0, 0, 0, 0.004))),
    Part("left_upper_arm", "chrome", _UPPER_ARM),
    Part("left_upper_arm", "leather", _UPPER_ARM.band(-0.137, -0.123, 0.005)),
    Part("left_upper_arm", "cotton", _UPPER_ARM.band(-0.149, -0.137, 0.004)),
    Part("left_upper_arm", "graphite", _ball(0.037), (0, 0, -0.29)),
    Part("left_upper_arm", "chrome", _disc(0.021, 0.04), (0, 0, -0.29), _SIDEWAYS),
    Part("left_forearm", "chrome", _FOREARM),
    Part("left_hand", "leather", _GLOVE),
    Part("left_hand", "leather", _pebble(0.053, 0.03, 0.036, 2.5), (-0.002, -0.038, -0.082)),
    Part("left_hand", "leather", _pebble(0.022, 0.024, 0.047), (0.05, -0.028, -0.048), (-16, -8, 0)),
    Part("left_hand", "leather", _CUFF),
    Part("left_hand", "cotton", _CUFF.band(0.018, 0.062, 0.003)),
    Part("left_hand", "gold", _CUFF.band(0.028, 0.052, 0.0045, (55, 125))),
    Part("left_thigh", "satin", _SHORTS_LEG),
    Part("left_thigh", "gold", _SHORTS_LEG.band(-0.217, -0.195, 0.003)),
    Part("left_thigh", "gold", _SHORTS_LEG.band(-0.2, 0.0, 0.002, (82, 98))),
    Part("left_thigh", "chrome", _THIGH),
    Part("left_thigh", "chrome", _pebble(0.036, 0.03, 0.075), (0.028, -0.026, -0.318), (0, 9, 0)),
    Part("left_thigh", "graphite", _ball(0.049), (0, 0, -0.43)),
    Part("left_thigh", "chrome", _disc(0.028, 0.052), (0, 0, -0.43), _SIDEWAYS),
    Part("left_shin", "chrome", _pebble(0.018, 0.032, 0.042, 2.4), (0.04, 0, -0.008)),
    Part("left_shin", "chrome", _SHIN),
    Part("left_shin", "leather", _SHIN.band(-0.4, -0.335, 0.003)),
    Part("left_shin", "cotton", _SHIN.band(-0.337, -0.325, 0.004)),
    Part("left_foot", "graphite", _ball(0.034)),
    Part("left_foot", "chrome", _FOOT, rotation_deg=_FORWARDS),
    Part("left_toes", "graphite", _disc(0.015, 0.044), rotation_deg=_SIDEWAYS),
    Part("left_toes", "chrome", _TOES, rotation_deg=_FORWARDS),
)
# fmt: on

PARTS = (*_MIDDLE, *_LEFT, *map(_mirrored, _LEFT))


def _bone(low: float, high: float, radius: float) -> Loft:
    """A rod along z that flares at its ends."""
    knob, neck = 1.5 * radius, 0.22 * (high - low)
    return _loft(
        (low, 0, 0), (low, knob, knob), (low + neck, radius, radius),
        (high - neck, radius, radius), (high, knob, knob), (high, 0, 0),
    )  # fmt: skip


# A muscle body keeps his head, gloves and feet. Elsewhere he is thin bones, inside a see-through shell.
_KEPT = ("head", "left_hand", "left_foot", "left_toes")
# fmt: off
_BARE_MIDDLE = (
    *(part for part in _MIDDLE if part.segment in _KEPT),
    Part("neck", "graphite", _ribbed(-0.01, 0.11, 0.022, 0.022, 7)),
    Part("chest", "chrome", _ribbed(-0.08, 0.13, 0.024, 0.026, 9)),
    Part("chest", "chrome", _pebble(0.055, 0.1, 0.085, 2.4), (-0.004, 0, 0.022)),
    Part("chest", "light", _pebble(0.006, 0.007, 0.022), (0.052, 0, 0.02)),
    Part("ribs", "chrome", _ribbed(0, 0.12, 0.026, 0.028, 5)),
    Part("lumbar", "chrome", _ribbed(0, 0.12, 0.028, 0.03, 5)),
    Part("pelvis", "chrome", _loft(
        (-0.095, 0, 0), (-0.095, 0.025, 0.04), (-0.04, 0.04, 0.075, -0.005), (0.04, 0.05, 0.115, -0.008),
        (0.06, 0.03, 0.06, -0.005), (0.06, 0, 0), squareness=2.3)),
    Part("pelvis", "gold", _SEAT.band(0.02, 0.034, 0.003)),
)
_BARE_LEFT = (
    *(part for part in _LEFT if part.segment in _KEPT),
    Part("left_girdle", "chrome", _bone(0, 0.15, 0.011), rotation_deg=(-90, 0, 0)),
    Part("left_girdle", "graphite", _ball(0.03), (0, 0.16, 0)),
    Part("left_upper_arm", "chrome", _bone(-0.28, -0.01, 0.012)),
    Part("left_upper_arm", "graphite", _ball(0.024), (0, 0, -0.29)),
    Part("left_upper_arm", "chrome", _disc(0.014, 0.027), (0, 0, -0.29), _SIDEWAYS),
    Part("left_forearm", "chrome", _bone(-0.24, -0.01, 0.011)),
    Part("left_thigh", "graphite", _ball(0.03)),
    Part("left_thigh", "chrome", _bone(-0.42, -0.01, 0.014)),
    Part("left_thigh", "gold", _SHORTS_LEG.band(-0.217, -0.205, 0.003)),
    Part("left_thigh", "graphite", _ball(0.033), (0, 0, -0.43)),
    Part("left_thigh", "chrome", _disc(0.02, 0.037), (0, 0, -0.43), _SIDEWAYS),
    Part("left_shin", "chrome", _bone(-0.42, -0.01, 0.013)),
)
_SHELL_MIDDLE = (
    Part("chest", "chrome", _CHEST),
    Part("ribs", "chrome", _RIBS),
    Part("lumbar", "chrome", _loft(
        (-0.03, 0.098, 0.132), (0.05, 0.086, 0.11, -0.003), (0.115, 0.084, 0.11, -0.006), squareness=2.3)),
    Part("pelvis", "satin", _SEAT),
)
_SHELL_LEFT = (
    Part("left_upper_arm", "chrome", _loft(
        (-0.29, 0.034, 0.034), (-0.23, 0.041, 0.038), (-0.155, 0.059, 0.047, 0.003), (-0.08, 0.054, 0.05),
        (0.012, 0.07, 0.064, 0, 0.004), (0.06, 0.044, 0.04), (0.06, 0, 0))),
    Part("left_forearm", "chrome", _FOREARM),
    Part("left_thigh", "satin", _SHORTS_LEG),
    Part("left_thigh", "chrome", replace(_THIGH, rings=tuple(r for r in _THIGH.rings if r[0] < -0.19))),
    Part("left_shin", "chrome", _SHIN),
)
# fmt: on

BARE_PARTS = (*_BARE_MIDDLE, *_BARE_LEFT, *map(_mirrored, _BARE_LEFT))
SHELL_PARTS = (*_SHELL_MIDDLE, *_SHELL_LEFT, *map(_mirrored, _SHELL_LEFT))

_GLOW_RADIUS = {
    "lumbar": 0.15, "ribs": 0.15, "chest": 0.16, "neck": 0.075, "head": 0.07,
    "girdle": 0.08, "upper_arm": 0.095, "forearm": 0.07, "hand": 0.065,
    "thigh": 0.13, "shin": 0.09, "foot": 0.07, "toes": 0.055,
}  # fmt: skip
GLOWS = tuple(
    Glow(
        segment.name,
        segment.pivot,
        _GLOW_RADIUS[segment.name.removeprefix("left_").removeprefix("right_")],
        tuple(hinge.name for hinge in segment.hinges),
    )
    for segment in SEGMENTS
    if segment.hinges
)
