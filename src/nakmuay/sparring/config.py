"""Whom a tactician meets in training, and what he is paid for."""

from dataclasses import dataclass, field

from nakmuay.errors import InputError, require_choice, require_count, require_number
from nakmuay.sparring.rewards import WEIGHTS
from nakmuay.sparring.scripts import SCRIPTS


@dataclass(frozen=True)
class LeagueConfig:
    physics_hz: int = 150
    episode_seconds: float = 30.0
    dummy_steps: int = 40_000
    """For this many decisions he meets only the dummy, who never strikes back."""
    scripts: tuple[str, ...] = ("basic", "pressure", "kicker")
    mirror_share: float = 0.5
    """The share of rings in which he meets himself as he is now, and learns from both sides."""
    past_share: float = 0.3
    """The share of the other episodes in which he meets a past self, and not a script or a rival."""
    past_every_steps: int = 125_000
    rewards: dict[str, float] = field(default_factory=dict)
    """Weights that replace the standard ones, by the term's name."""

    def __post_init__(self) -> None:
        require_number("league.episode_seconds", self.episode_seconds, 1, 600)
        require_count("league.dummy_steps", self.dummy_steps)
        require_count("league.past_every_steps", self.past_every_steps, 1)
        require_number("league.mirror_share", self.mirror_share, 0, 1)
        require_number("league.past_share", self.past_share, 0, 1)
        if self.physics_hz < 100 or self.physics_hz % 50:
            raise InputError(
                f"league.physics_hz must be a multiple of 50 from 100 up, not {self.physics_hz}."
            )
        for name in self.scripts:
            require_choice("script", name, SCRIPTS)
        for name in self.rewards:
            require_choice("reward term", name, WEIGHTS)
        object.__setattr__(self, "rewards", WEIGHTS | self.rewards)
