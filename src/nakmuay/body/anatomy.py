"""MyoSuite's leg muscles as paths over our bones. `scripts/derive_anatomy.py` writes the data files.

A file holds the left leg, each point in its segment's frame. The right leg is its mirror image.
"""

import functools
import json
import math
from dataclasses import dataclass, replace
from importlib import resources
from typing import Any

import mujoco

from nakmuay.body.skeleton import SIDES, Vector
from nakmuay.errors import InputError, require_choice

ANATOMIES = ("myoleg26", "myoleg80")
FORMAT = 1
ACTIVATION_SECONDS = 0.01
DEACTIVATION_SECONDS = 0.04
HIDDEN_GROUP = 3
FIBRE_RANGE = (0.5, 1.4)
"""In optimal lengths. Refitted fibres stay within this on a grid of all the poses that the joints allow."""
_UNSTRAINED_LENGTH = 1.2


@dataclass(frozen=True)
class PathPoint:
    segment: str
    """The pelvis, or a leg segment without its side."""
    position_m: Vector


@dataclass(frozen=True)
class PathWrap:
    """A cylinder along its segment's y axis, which the path passes on the side of `side_m`.

    Where that is None, a sphere, which the path passes the short way round.
    """

    segment: str
    position_m: Vector
    radius_m: float
    side_m: Vector | None = None


@dataclass(frozen=True)
class LegMuscle:
    name: str
    max_force_n: float
    optimal_length_m: float
    tendon_length_m: float
    """The path's length less the fibres'. MuJoCo's tendons do not stretch."""
    fibre_range: tuple[float, float]
    """MuJoCo's `range`, in optimal lengths. It fixes the scale of the curves and limits nothing."""
    lmin: float
    lmax: float
    vmax: float
    fpmax: float
    fvmax: float
    """These five shape the force's curves, and have the names and meanings of MuJoCo's muscle."""
    path: tuple[PathPoint | PathWrap, ...]
    path_range_m: tuple[float, float] = (0.0, 0.0)
    """The shortest and the longest that the path gets, over the joints' whole ranges."""

    def refitted(self) -> "LegMuscle":
        """With the least change to its fibres and its tendon that keeps the fibres within `FIBRE_RANGE`."""
        short, long = (
            (metres - self.tendon_length_m) / self.optimal_length_m for metres in self.path_range_m
        )
        shortest = max(short, FIBRE_RANGE[0])
        # A shorter tendon alone will do, until it leaves the fibres stretched and pulling by themselves.
        longest = min(max(long, min(long + shortest - short, _UNSTRAINED_LENGTH)), FIBRE_RANGE[1])
        optimal_m = self.optimal_length_m * (long - short) / (longest - shortest)
        tendon_m = self.path_range_m[0] - shortest * optimal_m
        return replace(self, optimal_length_m=optimal_m, tendon_length_m=tendon_m)


@dataclass(frozen=True)
class LegAnatomy:
    muscles: tuple[LegMuscle, ...]
    axes: tuple[str, ...]
    """The leg hinges, without a side, that the muscles turn both ways."""
    lacking: tuple[str, ...]
    """The other leg hinges, which need a drive of their own."""

    def refitted(self) -> "LegAnatomy":
        return replace(self, muscles=tuple(muscle.refitted() for muscle in self.muscles))


@functools.cache
def load_anatomy(body: str) -> LegAnatomy:
    require_choice("leg anatomy", body, ANATOMIES)
    file = resources.files("nakmuay") / "assets" / "anatomy" / f"{body}.json"
    return parse_anatomy(json.loads(file.read_text(encoding="utf-8")))


def parse_anatomy(table: dict[str, Any]) -> LegAnatomy:
    if table.get("format") != FORMAT:
        raise InputError(f"The leg anatomy has format {table.get('format')!r}; this version reads {FORMAT}.")
    muscles = []
    for muscle in table["muscles"]:
        path = [(PathWrap if "radius_m" in step else PathPoint)(**_frozen(step)) for step in muscle["path"]]
        muscles.append(LegMuscle(**_frozen(muscle | {"path": path})))
    return LegAnatomy(tuple(muscles), tuple(table["axes"]), tuple(table["lacking"]))


def _frozen(table: dict[str, Any]) -> dict[str, Any]:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in table.items()}


def add_leg_muscles(spec: mujoco.MjSpec, anatomy: LegAnatomy) -> None:
    """Add a tendon and an actuator named `{side}_{muscle}` for each muscle, the left leg's first."""
    for side in SIDES:
        for muscle in anatomy.muscles:
            name = f"{side}_{muscle.name}"
            _add_tendon(spec, name, side, muscle.path)
            _add_actuator(spec, name, muscle)


def _add_tendon(spec: mujoco.MjSpec, name: str, side: str, path: tuple[PathPoint | PathWrap, ...]) -> None:
    def sided(point: Vector) -> list[float]:
        return [point[0], point[1] if side == "left" else -point[1], point[2]]

    tendon = spec.add_tendon(name=name)
    for index, step in enumerate(path):
        body = spec.body(step.segment if step.segment == "pelvis" else f"{side}_{step.segment}")
        label = f"{name}_path{index}"
        if isinstance(step, PathPoint):
            body.add_site(name=label, pos=sided(step.position_m), group=HIDDEN_GROUP)
            tendon.wrap_site(label)
            continue
        geom = body.add_geom(name=label, pos=sided(step.position_m), size=[step.radius_m, 0, 0], mass=0)
        geom.contype, geom.conaffinity, geom.group = 0, 0, HIDDEN_GROUP
        if step.side_m is None:
            tendon.wrap_geom(label, "")
            continue
        geom.type, geom.quat = mujoco.mjtGeom.mjGEOM_CYLINDER, [math.sqrt(0.5), math.sqrt(0.5), 0, 0]
        # The height is only for drawing: a tendon wraps as if the cylinder had no ends.
        geom.size[1] = 0.03
        body.add_site(name=f"{label}_side", pos=sided(step.side_m), group=HIDDEN_GROUP)
        tendon.wrap_geom(label, f"{label}_side")


def _add_actuator(spec: mujoco.MjSpec, name: str, muscle: LegMuscle) -> None:
    unused_scale = 1
    curves = [muscle.lmin, muscle.lmax, muscle.vmax, muscle.fpmax, muscle.fvmax]
    parameters = [*muscle.fibre_range, muscle.max_force_n, unused_scale, *curves]
    actuator = spec.add_actuator(
        name=name,
        target=name,
        trntype=mujoco.mjtTrn.mjTRN_TENDON,
        dyntype=mujoco.mjtDyn.mjDYN_MUSCLE,
        gaintype=mujoco.mjtGain.mjGAIN_MUSCLE,
        biastype=mujoco.mjtBias.mjBIAS_MUSCLE,
        ctrllimited=True,
        ctrlrange=[0, 1],
        lengthrange=[muscle.tendon_length_m + end * muscle.optimal_length_m for end in muscle.fibre_range],
    )
    actuator.dynprm[:3] = ACTIVATION_SECONDS, DEACTIVATION_SECONDS, 0
    actuator.gainprm[:9] = actuator.biasprm[:9] = parameters
