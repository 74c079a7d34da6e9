"""A recipe's choices about muscles. Reading them does not import JAX."""

from dataclasses import dataclass, field, replace

from nakmuay.body.muscles import JOINT_MUSCLES, MUSCLE_BODIES
from nakmuay.body.skeleton import Region
from nakmuay.errors import require_count, require_number
from nakmuay.policy.drive import DriveKind, DriveSettings

UPPER_LIMB: tuple[Region, ...] = ("girdles", "arms", "wrists")
_REFLEX_GAIN = 3.0


@dataclass(frozen=True)
class DriveConfig:
    kind: DriveKind = "allocated"
    """On a muscle body. Allocated: the policy gives joint targets. Direct: one excitation a muscle."""
    filter_seconds: float | None = None
    """The action filter's lag. Without it: that of the policy he starts from, or 20 ms, or
    none under direct drive."""
    strengths: dict[str, float] = field(default_factory=dict)
    """Muscle name -> its strength, as a multiple of the usual."""
    tone: float = 0.02
    """Allocated: the activation that a muscle rests at."""
    effort_cost: float = 0.03
    """What a real leg muscle's squared activation costs the solver. With more, the legs go soft."""
    strain_cost: float = 6.0
    """That cost is this much greater again at full activation. Without it, small muscles saturate."""
    resting: float = 0.2
    """Direct: the excitation at an action of zero."""
    arms_resting: float = 0.1
    """Direct: the same for the girdles, arms and wrists. Tense arms brake their own punches."""
    hold_stance: bool = True
    """Direct: move the resting excitations as little as will hold the still stance."""
    reflex_gain: float | None = None
    """Direct: excitation for each optimal length that a muscle is stretched beyond the reference. Without it:
    that of the policy he starts from, or 3."""
    reflex_seconds: float = 0.08
    """Direct: the reflex answers the stretch as it will be this much later, at its present speed."""

    def __post_init__(self) -> None:
        for name in ("filter_seconds", "resting", "arms_resting"):
            require_number(f"drive.{name}", getattr(self, name) or 0, 0, 1)
        self.settings(JOINT_MUSCLES)

    def settings(
        self, body: str, resting: tuple[float, ...] = (), reflex_gain: float = _REFLEX_GAIN
    ) -> DriveSettings:
        """`reflex_gain` is for when the recipe gives none."""
        gain = reflex_gain if self.reflex_gain is None else self.reflex_gain
        drive = DriveSettings(self.kind, self.tone, resting, gain, self.reflex_seconds, self.strengths)
        if body not in MUSCLE_BODIES:
            # Teachers must have the same drive, whichever release trained them.
            return drive
        return replace(
            drive,
            refitted_fibres=True,
            glides=True,
            effort_cost=self.effort_cost,
            strain_cost=self.strain_cost,
        )


@dataclass(frozen=True)
class TutorConfig:
    """A policy that gives joint targets, who shows a directly driven one which muscles to use."""

    policy: str | None = None
    """A shipped name, a file or a run folder."""
    weight: float = 0.02
    """Of each action's squared distance from the tutor's, at the start."""
    fade_steps: int = 1_000_000
    """Where that weight has fallen to zero."""
    regions: tuple[Region, ...] = ("legs", "lower_back", "upper_back", "neck", *UPPER_LIMB)
    """The muscles that he teaches."""

    def __post_init__(self) -> None:
        require_number("tutor.weight", self.weight, 0)
        require_count("tutor.fade_steps", self.fade_steps, 1)
