"""The 39 markers of the full-body Plug-in Gait set, at the matching places on his segments."""

from collections.abc import Callable
from dataclasses import dataclass

import mujoco
import numpy as np

from nakmuay.arrays import Floats
from nakmuay.body.skeleton import Vector


@dataclass(frozen=True)
class Marker:
    name: str
    segment: str
    position_m: Vector
    """In the segment's frame."""


def _side(side: str, y: int) -> tuple[Marker, ...]:
    def marker(name: str, segment: str, forward: float, outward: float, up: float) -> Marker:
        return Marker(side[0].upper() + name, segment, (forward, y * outward, up))

    def height(left: float, right: float) -> float:
        """The set puts a limb's middle markers at different heights, so that software can tell the sides."""
        return left if side == "left" else right

    return (
        marker("FHD", "head", 0.08, 0.06, 0.03),
        marker("BHD", "head", -0.08, 0.06, 0.03),
        marker("SHO", f"{side}_girdle", 0, 0.16, 0.05),
        marker("UPA", f"{side}_upper_arm", 0, 0.052, height(-0.1, -0.19)),
        marker("ELB", f"{side}_upper_arm", 0, 0.05, -0.29),
        marker("FRM", f"{side}_forearm", 0, 0.044, height(-0.17, -0.09)),
        marker("WRA", f"{side}_forearm", 0.04, 0, -0.26),
        marker("WRB", f"{side}_forearm", -0.04, 0, -0.26),
        marker("FIN", f"{side}_hand", 0, 0.062, -0.075),
        marker("ASI", "pelvis", 0.06, 0.125, 0.035),
        marker("PSI", "pelvis", -0.1, 0.045, 0.05),
        # Gait models take a leg's frontal plane from these four, so none lies ahead of the bones.
        marker("THI", f"{side}_thigh", 0, 0.072, height(-0.29, -0.15)),
        marker("KNE", f"{side}_thigh", 0, 0.06, -0.43),
        marker("TIB", f"{side}_shin", 0, 0.055, height(-0.29, -0.15)),
        marker("ANK", f"{side}_shin", 0, 0.042, -0.43),
        # And the sole's slope from these two, so they are level.
        marker("HEE", f"{side}_foot", -0.072, 0, -0.02),
        marker("TOE", f"{side}_foot", 0.135, 0, -0.02),
    )


MARKERS = (
    # All on the chest, since gait models take the thorax to be one rigid body.
    Marker("C7", "chest", (-0.065, 0, 0.14)),
    Marker("T10", "chest", (-0.105, 0, -0.09)),
    Marker("CLAV", "chest", (0.07, 0, 0.09)),
    Marker("STRN", "chest", (0.1, 0, -0.07)),
    Marker("RBAK", "chest", (-0.11, -0.08, 0.02)),
    *_side("left", 1),
    *_side("right", -1),
)
MARKER_NAMES = tuple(marker.name for marker in MARKERS)


def marker_reader(model: mujoco.MjModel, data: mujoco.MjData) -> Callable[[], Floats]:
    """What gives the markers' places (markers, 3) in the world."""
    bodies = [model.body(marker.segment).id for marker in MARKERS]
    local_m = np.array([marker.position_m for marker in MARKERS])
    return lambda: data.xpos[bodies] + np.einsum("mij,mj->mi", data.xmat[bodies].reshape(-1, 3, 3), local_m)
