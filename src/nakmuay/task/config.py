"""What happens to him in training."""

from dataclasses import dataclass, field, replace

from nakmuay.body.muscles import MUSCLE_BODIES
from nakmuay.body.scene import SLOWEST_MUSCLE_HZ, Scene
from nakmuay.errors import InputError, require_choice, require_number
from nakmuay.policy.settings import FlowSettings
from nakmuay.task.rewards import WEIGHTS
from nakmuay.task.user_rewards import split_source

_SERVO_HZ = 100


@dataclass(frozen=True)
class TaskConfig:
    physics_hz: int | None = None
    """Without it: 100 for servos, and 250 for muscles."""
    complete_scene: bool = False
    """Train with every collision and the solver that `Fighter` uses, at about twice the cost."""
    elliptic: bool = True
    """Round friction cones, as in `Fighter`. With pyramids a pivot is easier to find."""
    episode_seconds: float = 10.0
    shove_newtons: tuple[float, float] = (200.0, 330.0)
    """Each shove's force is drawn evenly from this range."""
    shove_every_seconds: tuple[float, float] = (3.0, 3.0)
    moving_shove_share: float = 0.3
    """The share of its force that a shove keeps if it comes during a technique or a walk."""
    critic_hints: bool = True
    """Tell the critic what remains of a shove. He learns faster, but a critic that guesses warns sooner."""
    technique_share: float = 0.0
    """Of the things he is asked to do. What this and `walk_share` leave is quiet stance."""
    practised: tuple[str, ...] = ()
    """The buttons that get pressed, if not all of them."""
    walk_share: float = 0.0
    prop_share: float = 0.0
    """The share of strikes that land on the bag or ball."""
    midway_share: float = 0.5
    """The share of episodes that begin in the middle of a technique or a walk."""
    first_speed_bar: float = 1.0
    """The share of each strike's speed that the reward asks for at first. It rises as he clears it."""
    rewards: dict[str, float] = field(default_factory=dict)
    """Weights that replace the standard ones, by the term's name."""
    extra_rewards: dict[str, str] = field(default_factory=dict)
    """Terms of your own: a name -> FILE.py:FUNCTION. Training runs that file."""
    favoured: str | None = None
    """A button that gets a third of the presses."""
    leg_share: float = 0.0
    """Above 0, the share of presses that lift a foot. Kicks are few, and the slowest to learn."""
    flow: bool = False
    """Strike out of a recovery or a walk, and step to a target. A policy that has learnt to always does."""
    lead_ins: tuple[str, ...] = ()
    """Buttons that are pressed only so that the practised ones are met out of their recovery."""
    combination_share: float = 0.35
    """The share of techniques during which the next is pressed."""
    aimed_share: float = 0.0
    """The share of strikes in the air that are aimed at a point drawn from his reach. It needs `flow`."""
    stepping_in_share: float = 0.22
    """The share of those points that may lie anywhere in his reach. To the rest he need not step."""
    blocked_share: float = 0.0
    """The share of strikes in the air that the bag stops early, as a body would. It needs `flow`."""
    blow_share: float = 0.0
    """The share of shoves that are short blows to the head, the trunk or a leg instead."""
    walk_seconds: tuple[float, float] = (0.8, 3.4)
    roaming_share: float = 0.0
    """The share of walks that go any way and often turn too, as a player's do. Some presses lead into one."""
    rise_share: float = 0.0
    """The share of episodes that begin on the floor. It needs `flow` and `complete_scene`."""
    knockdown_share: float = 0.0
    """The share of those lying starts that a felling shove replaces. A real fall leaves him less tidy."""
    drill: tuple[str, ...] = ()
    """A combination that he is often asked for. Left to chance, he meets each pair of buttons too seldom."""
    drill_share: float = 0.5
    """The share of first presses that begin it."""
    hung_share: float = 0.0
    """The share of bags that hang at a random place ahead, and not at a strike's target. It needs `flow`."""
    heavy: tuple[str, ...] = ()
    """The strikes that earn `power`. It needs `complete_scene`."""
    spares_limits: bool = False
    """Keep his servos from pushing the spine or a twisted leg into a limit. It needs `flow`, and it stays."""
    dashes: bool = True
    """False takes the dash away, for legs that cannot swing so fast. It needs `flow`, and it stays."""
    striking_speed: float = FlowSettings.striking_speed
    """He slows to this, in m/s, before a technique of the hands or head. It needs `flow`, and it stays."""
    gets_up: bool = True
    """False takes getting up away, for a body that cannot do it."""

    def __post_init__(self) -> None:
        require_number("task.episode_seconds", self.episode_seconds, 0.5, 600)
        for name, least in (("shove_newtons", 0), ("shove_every_seconds", 0.2), ("walk_seconds", 0.1)):
            low, high = getattr(self, name)
            require_number(f"task.{name}", low, least, high)
        for name in (name for name in vars(self) if name.endswith("_share")):
            require_number(f"task.{name}", getattr(self, name), 0, 1)
        if self.rise_share and not self.complete_scene:
            raise InputError("task.rise_share needs task.complete_scene, or he would sink through the floor.")
        if self.rise_share and not self.gets_up:
            raise InputError("task.rise_share must be 0 if task.gets_up is false.")
        require_number("task.striking_speed", self.striking_speed, 0.05, 3)
        require_number("task.first_speed_bar", self.first_speed_bar, 0.05, 1)
        if self.technique_share + self.walk_share > 1:
            raise InputError("task.technique_share and task.walk_share add up to more than 1.")
        for name in self.rewards:
            require_choice("reward term", name, WEIGHTS)
        for name, source in self.extra_rewards.items():
            split_source(source)
            if name in WEIGHTS:
                raise InputError(f"There is already a reward term {name!r}. Give yours another name.")
        # Spelt out in full, so that a flag can set any of them and a saved recipe records them all.
        object.__setattr__(self, "rewards", WEIGHTS | self.rewards)

    def scene(self, played: Scene) -> Scene:
        """The scene in which he trains to play in `played`."""
        usual_hz = SLOWEST_MUSCLE_HZ if played.body in MUSCLE_BODIES else _SERVO_HZ
        return replace(
            played,
            physics_hz=usual_hz if self.physics_hz is None else self.physics_hz,
            complete=self.complete_scene,
            hanging_props=self.prop_share + self.blocked_share > 0,
            elliptic=self.elliptic,
        )
