"""The things he hits and that hit him: a heavy bag, an uppercut ball and a cube."""

from dataclasses import dataclass

import mujoco
import numpy as np

from nakmuay.arrays import Floats
from nakmuay.body import collision


@dataclass(frozen=True)
class HangingProp:
    name: str
    mass_kg: float
    radius: float
    half_length: float
    """Of the straight part; zero for a ball."""
    chain_length: float
    """From its centre up to the hook."""
    parked_at: tuple[float, float, float]
    """Where its centre waits when it is not wanted: far outside the ring and under the floor."""
    damping: float = 12
    """At the hook, in N·m·s."""
    padded: bool = False

    @property
    def lowest_centre(self) -> float:
        return self.half_length + self.radius + 0.1


BAG = HangingProp("bag", 60.0, 0.17, 0.72, 1.3, (100.0, 0.0, -5.0), damping=60, padded=True)
"""A Thai bag, which reaches from the shins to above the head."""
SHORT_BAG = HangingProp("bag", 35.0, 0.17, 0.45, 1.3, (100.0, 0.0, -5.0))
"""For a policy that cannot step to a target, and so has it hung afresh at each one."""
BALL = HangingProp("ball", 25.0, 0.17, 0.0, 1.0, (100.0, 5.0, -5.0))
HANGING_PROPS = (BAG, BALL)
BY_NAME = {prop.name: prop for prop in HANGING_PROPS}

CUBE_HALF_SIZE = 0.1
CUBE_KG = 5.0
CUBE_PARKED_AT = (100.0, 100.0, 10.0)
CUBE_PARKED_DAMPING = 1e12
"""Holds the cube in the air, where it touches nothing, until it is thrown."""

_BALL_SPRING_N_PER_M = 2000.0
# The padding gives easily at first, and is hard 11 cm in. On a rigid bag, a jab would throw him back.
_PADDING_SOLREF, _PADDING_SOLIMP = [0.03, 1], [0.4, 0.9, 0.11, 0.9, 3]


def hanging_centre(prop: HangingProp, target: Floats, direction: Floats) -> Floats:
    """Where to hang a prop so that a limb travelling along `direction` meets its surface at `target`."""
    if prop.half_length:
        direction = direction * [1, 1, 0]
    centre = target + prop.radius * direction / np.linalg.norm(direction)
    centre[2] = max(centre[2], prop.lowest_centre)
    return centre


def add_hanging_props(spec: mujoco.MjSpec, hanging: tuple[HangingProp, ...]) -> None:
    """Each prop swings from a mocap body, which sits at the prop's centre when it hangs at rest."""
    for prop in hanging:
        rest = spec.worldbody.add_body(name=f"{prop.name}_rest", mocap=True, pos=prop.parked_at)
        body = rest.add_body(name=prop.name)
        if prop is BALL:
            # On a rigid chain the ball could not rise, and an uppercut would meet a wall.
            body.add_joint(
                name="ball_spring",
                type=mujoco.mjtJoint.mjJNT_SLIDE,
                axis=[0, 0, 1],
                stiffness=_BALL_SPRING_N_PER_M,
                springref=prop.mass_kg * -spec.option.gravity[2] / _BALL_SPRING_N_PER_M,
                damping=120,
            )
        hook = [0, 0, prop.chain_length]
        body.add_joint(
            name=f"{prop.name}_hook", type=mujoco.mjtJoint.mjJNT_BALL, pos=hook, damping=prop.damping
        )
        geom = body.add_geom(
            name=prop.name,
            type=mujoco.mjtGeom.mjGEOM_CAPSULE if prop.half_length else mujoco.mjtGeom.mjGEOM_SPHERE,
            size=[prop.radius, prop.half_length, 0],
            mass=prop.mass_kg,
            contype=collision.PROP,
            conaffinity=0,
            # Leather is slicker than canvas; priority makes the prop's friction the one that counts.
            friction=[0.4, 0.005, 0.0001],
            priority=1,
        )
        if prop.padded:
            geom.solref, geom.solimp = _PADDING_SOLREF, _PADDING_SOLIMP


def add_cube(spec: mujoco.MjSpec) -> None:
    body = spec.worldbody.add_body(name="cube", pos=CUBE_PARKED_AT)
    body.add_joint(name="cube", type=mujoco.mjtJoint.mjJNT_FREE, damping=CUBE_PARKED_DAMPING)
    body.add_geom(
        name="cube",
        type=mujoco.mjtGeom.mjGEOM_BOX,
        size=[CUBE_HALF_SIZE] * 3,
        mass=CUBE_KG,
        contype=collision.PROP,
        conaffinity=collision.FLOOR | collision.PROP,
        friction=[0.5, 0.005, 0.0001],
    )
