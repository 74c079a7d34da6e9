"""PPO's settings. Reading them does not import JAX."""

import typing
from dataclasses import dataclass

from nakmuay.body.skeleton import Region
from nakmuay.errors import InputError, require_count, require_number


@dataclass(frozen=True)
class PpoConfig:
    worlds: int = 256
    horizon: int = 16
    """Ticks that each world runs between updates."""
    epochs: int = 4
    minibatches: int = 3
    gamma: float = 0.98
    gae_lambda: float = 0.9
    clip: float = 0.25
    kl: tuple[float, float] = (0.1, 0.02)
    """The divergence for each update that the actor's learning rate is steered to: first and last."""
    noise: tuple[float, float] = (0.8, 0.15)
    """Exploration, in units of action: first and last."""
    upper_body_noise: float = 0.5
    """The share of that noise which joints above the lower back get."""
    regions: tuple[Region, ...] = ("legs", "lower_back")
    """The joints that learn. With fewer, each update is less noisy; the others follow the reference."""
    first_actor_rate: float = 2e-4
    """The learning rate before any steering. A policy that is already good wants a tenth of this."""
    critic_rate: float = 1e-3
    action_cost: float = 1e-4
    """Pulls actions towards zero, where he follows the reference."""
    smoothness_cost: float = 0.0
    """Charges the actor for changing its mind from one tick to the next."""
    critic_warm_up: int = 0
    """Iterations at the start in which only the critic learns."""

    def __post_init__(self) -> None:
        for name, most in (("worlds", 1 << 20), ("horizon", 4096), ("epochs", 100)):
            require_count(f"ppo.{name}", getattr(self, name), 1, most)
        require_count("ppo.minibatches", self.minibatches, 1, self.worlds * self.horizon)
        require_count("ppo.critic_warm_up", self.critic_warm_up)
        for name in ("gamma", "gae_lambda", "clip", "upper_body_noise", "first_actor_rate", "critic_rate"):
            require_number(f"ppo.{name}", getattr(self, name), 1e-6, 0.9999 if name == "gamma" else 1)
        for name in ("kl", "noise"):
            for value in getattr(self, name):
                require_number(f"ppo.{name}", value, 1e-4, 5)
        for name in ("action_cost", "smoothness_cost"):
            require_number(f"ppo.{name}", getattr(self, name), 0)
        if not self.regions:
            raise InputError(f"ppo.regions needs at least one of: {', '.join(typing.get_args(Region))}.")
