"""The three muscle bodies: pairs on hinges and, in two of them, real muscles in the legs."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass

import mujoco

from nakmuay.body.anatomy import LegAnatomy, add_leg_muscles, load_anatomy
from nakmuay.body.muscle_names import common_names
from nakmuay.body.pairs import PULLS, add_pair, pair_shape
from nakmuay.body.skeleton import HINGES, SIDES, Hinge, Region
from nakmuay.errors import InputError, require_choice, require_number

JOINT_MUSCLES = "joint-muscles"
MUSCLE_BODIES = (JOINT_MUSCLES, "myoleg26", "myoleg80")
MAX_STRENGTH = 10.0
FORCE_PARAMETER = 2
"""Where a muscle's peak force lies among its gain and its bias parameters."""

# MyoLeg26's hip can rotate, but it has no rotator muscle: alone, that axis gets about 11 N·m. Neither model
# has the foot's own muscles or its fascia: the toes get 2 to 7 N·m, and fold up under him.
_AXES_WITHOUT_A_MOVER = {"myoleg26": ("hip_outward", "toes"), "myoleg80": ("toes",)}


@dataclass(frozen=True)
class Musculature:
    """A body's muscles in the model's order: the pairs, then the left leg's, then the right's."""

    paired: tuple[Hinge, ...]
    anatomy: LegAnatomy | None

    @property
    def names(self) -> tuple[str, ...]:
        pairs = [f"{hinge.name}_{word}" for hinge in self.paired for word in PULLS]
        legs = self.anatomy.muscles if self.anatomy else ()
        return (*pairs, *(f"{side}_{muscle.name}" for side in SIDES for muscle in legs))

    @property
    def regions(self) -> tuple[Region, ...]:
        pairs: list[Region] = [hinge.region for hinge in self.paired for _ in PULLS]
        legs: list[Region] = ["legs"]
        return (*pairs, *legs * (len(self.names) - len(pairs)))

    def peak_force_n(self, name: str) -> float:
        """Of the healthy muscle."""
        pairs = [hinge.max_torque_nm / pair_shape(hinge).lever_m for hinge in self.paired for _ in PULLS]
        legs = [muscle.max_force_n for muscle in self.anatomy.muscles] if self.anatomy else []
        return (pairs + legs * len(SIDES))[self.names.index(name)]


@functools.cache
def musculature(body: str) -> Musculature:
    if require_choice("muscle body", body, MUSCLE_BODIES) == JOINT_MUSCLES:
        return Musculature(HINGES, None)
    anatomy = load_anatomy(body)
    axes = set(anatomy.axes).difference(_AXES_WITHOUT_A_MOVER.get(body, ()))
    covered = {f"{side}_{axis}" for side in SIDES for axis in axes}
    return Musculature(tuple(hinge for hinge in HINGES if hinge.name not in covered), anatomy)


def add_muscles(spec: mujoco.MjSpec, body: str, strengths: Mapping[str, float], refitted: bool) -> None:
    """Give a bare skeleton its muscles. `strengths` scales some of them, by name."""
    muscles = musculature(body)
    for hinge in muscles.paired:
        add_pair(spec, hinge, refitted)
    if muscles.anatomy:
        add_leg_muscles(spec, muscles.anatomy.refitted() if refitted else muscles.anatomy)
    for name, strength in strengths.items():
        for muscle in map(spec.actuator, muscles_named(body, name)):
            muscle.gainprm[FORCE_PARAMETER] *= strength
            muscle.biasprm[FORCE_PARAMETER] *= strength


def muscles_named(body: str, name: str) -> tuple[str, ...]:
    """The body's muscle of that name, or all those that a common name such as `left_calf` means."""
    if body not in MUSCLE_BODIES:
        raise InputError(f"The {body} body has no muscles. Choose one of: {', '.join(MUSCLE_BODIES)}.")
    own = musculature(body).names
    meant = common_names(own) | {muscle: (muscle,) for muscle in own}
    return meant[require_choice(f"muscle of {body}", name, meant)]


def require_strength(body: str, name: str, strength: object) -> float:
    """Return `strength` if the body has the muscle `name`, and can have it that many times as strong."""
    muscles_named(body, name)
    return require_number(f"The strength of {name}", strength, 0, MAX_STRENGTH)
