"""The settings of a distillation. Reading them does not import JAX."""

from dataclasses import dataclass, field, replace

from nakmuay.errors import InputError, require_count, require_number
from nakmuay.task.config import TaskConfig

# Some shoves are too hard to hold, so that the critic sees falls as well as recoveries.
_EVERYTHING = TaskConfig(
    shove_newtons=(50.0, 950.0),
    shove_every_seconds=(2.0, 5.0),
    moving_shove_share=0.12,
    technique_share=0.6,
    walk_share=0.2,
    prop_share=0.35,
    midway_share=0.3,
)


@dataclass(frozen=True)
class DistillConfig:
    seed: int = 0
    start_from: str | None = None
    """A student to carry on from, with his own hidden sizes. Without one he starts from nothing."""
    hidden: tuple[int, int] = (512, 512)
    critic_hidden: tuple[int, int] = (256, 128)
    total_steps: int = 2_000_000
    worlds: int = 256
    horizon: int = 16
    memory: int = 600_000
    """How many of the latest labelled moments he keeps learning from."""
    updates: int = 6
    """For each batch of experience."""
    batch: int = 2048
    rate: tuple[float, float] = (3e-3, 2e-5)
    """First and last."""
    noise: tuple[float, float] = (0.25, 0.05)
    """Added to his actions, so that he meets and learns to mend small mistakes: first and last."""
    teachers_act_for: int = 40_000
    """Steps at the very start, before the student can stand."""
    task: TaskConfig = field(default=_EVERYTHING)
    rings: int = 0
    """Beside the worlds. In each, two of him trade strikes. It needs teachers who have learnt `task.flow`."""
    recovery_teacher: int = 1
    """Which teacher, counted from 1, answers when he is off balance or stepping back into the stance."""
    direct: bool = False
    """He gives one excitation a muscle, and learns those that the solver finds for his one teacher."""

    def __post_init__(self) -> None:
        require_count("seed", self.seed, 0, 2**32 - 1)
        for name in ("total_steps", "worlds", "horizon", "updates", "batch"):
            require_count(name, getattr(self, name), 1)
        require_count("rings", self.rings)
        if self.direct and self.rings:
            raise InputError("A student with direct drive cannot have rings.")
        require_count("memory", self.memory, (self.worlds + 2 * self.rings) * self.horizon)
        for width in (*self.hidden, *self.critic_hidden):
            require_count("hidden", width, 1, 4096)
        for value in (*self.rate, *self.noise):
            require_number("rate and noise", value, 0, 5)


REFRESHING = DistillConfig(
    total_steps=500_000,
    memory=500_000,
    rate=(6e-4, 1e-5),
    noise=(0.12, 0.04),
    teachers_act_for=20_000,
    task=replace(
        _EVERYTHING,
        physics_hz=150,
        shove_newtons=(50.0, 1300.0),
        moving_shove_share=0.08,
        critic_hints=False,
        technique_share=0.75,
        walk_share=0.12,
        prop_share=0.45,
        midway_share=0.15,
    ),
)
"""A student who learns one more button, and goes over the rest with his old self as the teacher."""
