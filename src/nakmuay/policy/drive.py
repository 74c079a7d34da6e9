"""How a policy's actions reach its body."""

from dataclasses import dataclass, field
from typing import Literal

from nakmuay.body.muscles import MUSCLE_BODIES, musculature, require_strength
from nakmuay.body.skeleton import HINGES, Region
from nakmuay.errors import InputError, require_number

DriveKind = Literal["allocated", "direct"]


@dataclass(frozen=True)
class DriveSettings:
    """On the servo body an action moves the servos' targets, and none of this applies.

    The defaults are what a file means by leaving a setting out. A run takes those of `DriveConfig`.
    """

    kind: DriveKind = "allocated"
    """Allocated: actions move joint targets, and an inner loop excites the muscles. Direct: one action a
    muscle."""
    tone: float = 0.02
    """Allocated: the activation that a muscle rests at."""
    resting: tuple[float, ...] = ()
    """Direct: each muscle's excitation at an action of zero."""
    reflex_gain: float = 0.0
    """Direct: excitation for each optimal length that a muscle is stretched beyond the reference."""
    reflex_seconds: float = 0.0
    """Direct: the reflex answers the stretch as it will be this much later, at its present speed."""
    strengths: dict[str, float] = field(default_factory=dict)
    """Muscle name -> its strength, as a multiple of the usual."""
    refitted_fibres: bool = False
    """As in `Scene`."""
    glides: bool = False
    """Allocated: the joint targets move through a tick, and do not jump at its start."""
    effort_cost: float = 0.05
    """What a real leg muscle's squared activation costs the solver, against a squared unit of error."""
    strain_cost: float = 0.0
    """That cost is this much greater again at full activation, and rises to it as the activation's cube."""

    def __post_init__(self) -> None:
        for value in (self.tone, *self.resting):
            require_number("drive.tone and resting excitations", value, 0, 1)
        require_number("drive.effort_cost", self.effort_cost, 0.01, 10)
        require_number("drive.strain_cost", self.strain_cost, 0, 100)
        require_number("drive.reflex_gain", self.reflex_gain, 0, 100)
        require_number("drive.reflex_seconds", self.reflex_seconds, 0, 1)
        if not self.direct:
            # They have no effect, and must not make two drives look different.
            object.__setattr__(self, "reflex_gain", 0.0)
            object.__setattr__(self, "reflex_seconds", 0.0)

    @property
    def direct(self) -> bool:
        return self.kind == "direct"

    def check_fits(self, body: str) -> None:
        if self.direct and body not in MUSCLE_BODIES:
            raise InputError(f"Direct drive needs a body with muscles: {', '.join(MUSCLE_BODIES)}.")
        for name, strength in self.strengths.items():
            require_strength(body, name, strength)

    def action_regions(self, body: str) -> tuple[Region, ...]:
        """The part of the body that each action works."""
        return musculature(body).regions if self.direct else tuple(hinge.region for hinge in HINGES)
