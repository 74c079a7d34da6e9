"""The controller's constants. A policy is only right with those it learnt under, so its file holds them."""

from dataclasses import dataclass

from nakmuay.body.skeleton import HINGES
from nakmuay.errors import InputError, require_number

_ACTION_RAD = {
    "legs": 0.25, "lower_back": 0.15, "upper_back": 0.1, "neck": 0.08,
    "girdles": 0.1, "arms": 0.2, "wrists": 0.08,
}  # fmt: skip
_SURVIVE_LEG_GAIN = 1.6


@dataclass(frozen=True)
class FlowSettings:
    """For a policy that has learnt to strike out of a recovery or a walk, and to step to its target."""

    blend_ticks: int = 10
    """How long the reference takes to pass into a technique."""
    same_arm_seconds: float = 0.14
    """An arm that has just struck gets this much longer to come back before it strikes again."""
    striking_speed: float = 0.85
    kicking_speed: float = 0.25
    """A technique starts out of steps once the plan has slowed to this, in m/s. One that lifts a foot waits
    for the second, since he falls out of a kick that begins at full stride."""
    slowing_down: float = 1.8
    """In m/s². The gaits do not lean back, and out of a dash he cannot stop faster than this."""
    stopping_seconds: float = 0.2
    """He comes to rest this much of his speed further on."""
    landing_shares: tuple[float, float] = (0.7, 0.86)
    """From how far through a beat a technique may start: one of the hands, and one that lifts a foot."""
    step_in_m: float = 0.72
    step_back_m: float = 0.35
    widest_turn_rad: float = 0.61
    """These three are how far a target may be from the technique's own. He gets there by steps."""
    slack_m: tuple[float, float, float] = (0.02, 0.06, 0.1)
    """How far outside what the clip can aim at he throws anyway: from the stance, steps and a recovery."""
    patience_ticks: int = 125
    """After stepping towards a target for this long he throws wherever he is."""
    lying_ticks: int = 40
    """How long he stays down before he starts to rise."""
    spares_limits: bool = False
    """In a technique, the servos of the hinges that are easily wrenched aim inside their ranges."""
    dashes: bool = True
    """Without it, the stick at its furthest asks for a walk."""


@dataclass(frozen=True)
class ControlSettings:
    action_rad: tuple[float, ...] = tuple(_ACTION_RAD[hinge.region] for hinge in HINGES)
    """How far one unit of action moves each servo's target."""
    survive_action_rad: tuple[float, ...] = tuple(
        _ACTION_RAD[hinge.region] * (_SURVIVE_LEG_GAIN if hinge.region == "legs" else 1) for hinge in HINGES
    )
    action_limit: float = 5.0
    action_filter: float = 0.5
    """The share of the way to the new action that each tick covers: about 20 ms of lag."""
    blend_ticks: int = 12
    """How long the reference takes to pass from one clip to the next."""

    capture_seconds: float = 0.31
    """The capture point lies this much of the centre of mass's velocity ahead of it."""
    stance_margin_m: float = 0.1
    """Survive mode comes on when the capture point is this far from the line between the feet's centres,
    beyond what the reference itself asks for."""
    moving_margin_m: float = 0.17
    """The same, while stepping or in a technique."""
    calm_speed: float = 0.4
    calm_ticks: int = 12
    fallen_height_m: float = 0.55

    settled_spacing_m: float = 0.055
    settled_heading_rad: float = 0.11
    settling_beats: int = 4
    """He steps back into the stance for at most this many beats before he pauses."""
    settling_turn_gain: float = 2.0
    pause_ticks: int = 16

    dead_zone: float = 0.05
    short_step_stick: float = 0.3
    """Below this the stick asks for one pair of steps at a time."""
    dash_stick: float = 0.8
    full_dash_stick: float = 0.88
    dash_gain: float = 1.2
    """How much faster than a walk he dashes backwards and sideways."""
    speeding_up: float = 2.0
    slowing_down: float = 3.0
    """Both in m/s² and, for turning, rad/s²."""

    widest_aim_m: float = 0.16
    """How far to either side a strike with four variants follows its target."""
    strike_window_seconds: float = 0.2
    """A strike must pass its target within this time of when it is due. Sooner, it is still winding up."""
    passing_distance_m: float = 0.2
    """Within this distance, moving away from the target ends the first way out."""

    flow: FlowSettings | None = None
    """Without it, every technique starts from the stance, is played to its end, and has a fixed reach."""

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if isinstance(value, int | float):
                require_number(f"The setting {name}", value, 1e-6)
        if self.full_dash_stick <= self.dash_stick:
            raise InputError("The setting full_dash_stick must be above dash_stick.")
