"""Skeleton, drive and props, assembled into a MuJoCo model."""

from dataclasses import dataclass, field

import mujoco

from nakmuay.body import collision, props, sensors
from nakmuay.body.muscles import MUSCLE_BODIES, add_muscles, require_strength
from nakmuay.body.ropes import add_ropes
from nakmuay.body.servo import add_joint_inertia, add_servos
from nakmuay.body.skeleton import SEGMENTS, SOLE_RADIUS, Segment
from nakmuay.errors import InputError, require_choice

TICK_SECONDS = 0.02
PLAY_HZ = 500
FLOOR_FRICTION = 0.9
SLOWEST_MUSCLE_HZ = 250
"""Activation is stepped explicitly, and overshoots on longer steps."""

BODIES = ("servo", *MUSCLE_BODIES)


@dataclass(frozen=True)
class Scene:
    """What to simulate. The defaults are the scene of `Fighter`, `evaluate` and the page."""

    body: str = "servo"
    physics_hz: int = PLAY_HZ
    complete: bool = True
    """False gives the cheaper scene for training: fewer collisions, no cube, a rougher solver."""
    hanging_props: bool = True
    elliptic: bool = True
    """Whether friction cones are round. Pyramids make pivoting easier, which moves a kick by 10 cm."""
    strengths: dict[str, float] = field(default_factory=dict)
    """Muscle name -> its strength, as a multiple of the usual."""
    long_bag: bool = True
    ropes: bool = False
    """Without them the floor has no end."""
    refitted_fibres: bool = True
    """False leaves the muscles with their sources' fibres, which are too short for the range of a kick."""

    def __post_init__(self) -> None:
        require_choice("body", self.body, BODIES)
        if self.physics_hz < 100 or self.physics_hz % 50:
            raise InputError(f"physics_hz must be a multiple of 50 from 100 up, not {self.physics_hz}.")
        if self.body in MUSCLE_BODIES and self.physics_hz < SLOWEST_MUSCLE_HZ:
            raise InputError(
                f"Muscles need physics_hz of {SLOWEST_MUSCLE_HZ} or more, not {self.physics_hz}."
            )
        for name, strength in self.strengths.items():
            require_strength(self.body, name, strength)

    @property
    def hanging(self) -> tuple[props.HangingProp, props.HangingProp]:
        """The bag and the ball."""
        return props.BAG if self.long_bag else props.SHORT_BAG, props.BALL

    def spec(self) -> mujoco.MjSpec:
        spec = self.empty_spec()
        self.add_fighter(spec)
        sensors.add_balance_sensors(spec)
        if self.ropes:
            add_ropes(spec)
        if self.hanging_props:
            props.add_hanging_props(spec, self.hanging)
        if self.complete:
            props.add_cube(spec)
        if self.complete and self.hanging_props:
            sensors.add_strike_sensors(spec)
        return spec

    def empty_spec(self) -> mujoco.MjSpec:
        """The floor, and the settings of the physics."""
        spec = mujoco.MjSpec()
        spec.modelname = "nakmuay"
        self._set_options(spec)
        spec.worldbody.add_geom(
            name="floor",
            type=mujoco.mjtGeom.mjGEOM_PLANE,
            size=[0, 0, 1],
            contype=collision.FLOOR,
            conaffinity=0,
            friction=[FLOOR_FRICTION, 0.005, 0.0001],
        )
        return spec

    def add_fighter(self, spec: mujoco.MjSpec) -> None:
        add_skeleton(spec, self.complete)
        add_joint_inertia(spec)
        if self.body in MUSCLE_BODIES:
            add_muscles(spec, self.body, self.strengths, self.refitted_fibres)
        else:
            add_servos(spec)

    def compile(self) -> mujoco.MjModel:
        return self.spec().compile()

    def _set_options(self, spec: mujoco.MjSpec) -> None:
        option = spec.option
        option.timestep = 1 / self.physics_hz
        option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
        if self.elliptic:
            # Soft contacts let a loaded foot creep. Elliptic cones, stiffer along the floor, stop it.
            option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
            option.impratio = 20
        if self.complete:
            option.jacobian = mujoco.mjtJacobian.mjJAC_SPARSE
            option.tolerance = 1e-6
        else:
            use_the_quick_solver(spec)
            option.jacobian = mujoco.mjtJacobian.mjJAC_DENSE
            option.disableflags |= mujoco.mjtDisableBit.mjDSBL_ISLAND


def use_the_quick_solver(spec: mujoco.MjSpec) -> None:
    """For training. Measured at 10 ms: 100 µs a tick, against 130 to 220 with Newton."""
    spec.option.solver, spec.option.iterations, spec.option.tolerance = mujoco.mjtSolver.mjSOL_PGS, 20, 1e-5


def add_skeleton(spec: mujoco.MjSpec, complete: bool = True) -> None:
    """Add the bare skeleton, with no drive, damping or springs."""
    for segment in SEGMENTS:
        parent = spec.body(segment.parent) if segment.parent else spec.worldbody
        body = parent.add_body(name=segment.name, pos=segment.offset)
        if segment.parent is None:
            body.add_freejoint(name="root")
        for hinge in segment.hinges:
            body.add_joint(name=hinge.name, axis=hinge.axis, pos=segment.pivot, range=hinge.range_deg)
        for name, position in segment.sites:
            body.add_site(name=name, pos=position)
        _add_geoms(body, segment, *collision.segment_bits(segment, complete))


def _add_geoms(body: mujoco.MjsBody, segment: Segment, contype: int, conaffinity: int) -> None:
    shape, friction = segment.shape, [FLOOR_FRICTION, 0.005, 0.0001]
    geom = body.add_geom(name=segment.name, mass=segment.mass_kg, size=[shape.radius, 0, 0])
    geom.contype, geom.conaffinity, geom.friction = contype, conaffinity, friction
    if shape.end is None:
        geom.pos = shape.start
    else:
        geom.type, geom.fromto = mujoco.mjtGeom.mjGEOM_CAPSULE, [*shape.start, *shape.end]
    for index, position in enumerate(segment.soles):
        sole = body.add_geom(
            name=f"{segment.name}_pad{index}", pos=position, size=[SOLE_RADIUS, 0, 0], mass=0
        )
        sole.contype, sole.conaffinity, sole.friction = 0, collision.FLOOR | collision.PROP, friction
