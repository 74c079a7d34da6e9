"""PPO's settings. Reading them does not import JAX."""

import typing
from dataclasses import dataclass

import numpy as np

from nakmuay.arrays import Floats
from nakmuay.body.skeleton import LOWER_BODY, Region
from nakmuay.errors import InputError, require_count, require_number
from nakmuay.policy.policy import Policy


@dataclass(frozen=True)
class PpoConfig:
    worlds: int = 256
    horizon: int = 16
    """Ticks that each world runs between updates."""
    epochs: int = 4
    """How many times the actor goes over each batch. The critic goes over it once."""
    minibatches: int = 3
    gamma: float = 0.98
    gae_lambda: float = 0.9
    clip: float = 0.25
    kl: tuple[float, float] = (0.1, 0.02)
    """The divergence for each update that the actor's learning rate is steered to: first and last."""
    noise: tuple[float, float] | None = None
    """Exploration, in units of action: first and last. Without it: 0.8 to 0.15, or under direct drive, where
    an action is worth far less torque, 1.2 to 0.7."""
    upper_body_noise: float = 0.5
    """The share of that noise which joints above the lower back get."""
    regions: tuple[Region, ...] | None = None
    """The joints that learn; the others follow the reference. With fewer, each update is less noisy. Without
    it: all of them if he throws techniques, and otherwise the legs and the lower back."""
    first_actor_rate: float = 2e-4
    """The learning rate before any steering. A policy that is already good wants a tenth of this."""
    critic_rate: float = 1e-3
    action_cost: float = 1e-4
    """Pulls actions towards zero, where he follows the reference."""
    smoothness_cost: float = 0.0
    """Charges the actor for changing its mind from one tick to the next."""
    hindsight_cost: float = 0.0
    """Pulls the actions before a strike towards those that would have made up for its miss."""
    critic_warm_up: int = 0
    """Iterations at the start in which only the critic learns."""
    rings: int = 0
    """Beside the worlds. In each, two of him trade strikes and both learn. It needs `task.flow`."""

    def __post_init__(self) -> None:
        for name, most in (("worlds", 1 << 20), ("horizon", 4096), ("epochs", 100)):
            require_count(f"ppo.{name}", getattr(self, name), 1, most)
        require_count("ppo.minibatches", self.minibatches, 1, self.worlds * self.horizon)
        require_count("ppo.rings", self.rings, 0, 1 << 20)
        require_count("ppo.critic_warm_up", self.critic_warm_up)
        for name in ("gamma", "gae_lambda", "clip", "upper_body_noise", "first_actor_rate", "critic_rate"):
            require_number(f"ppo.{name}", getattr(self, name), 1e-6, 0.9999 if name == "gamma" else 1)
        for name in ("kl", "noise"):
            for value in getattr(self, name) or ():
                require_number(f"ppo.{name}", value, 1e-4, 5)
        for name in ("action_cost", "smoothness_cost", "hindsight_cost"):
            require_number(f"ppo.{name}", getattr(self, name), 0)
        if self.regions is not None and not self.regions:
            raise InputError(f"ppo.regions needs at least one of: {', '.join(typing.get_args(Region))}.")

    def noise_for(self, direct_drive: bool) -> tuple[float, float]:
        return self.noise or ((1.2, 0.7) if direct_drive else (0.8, 0.15))

    def learning_regions(self, throwing: bool) -> tuple[Region, ...]:
        return self.regions or (typing.get_args(Region) if throwing else LOWER_BODY)

    def noise_shares(self, policy: Policy, throwing: bool) -> Floats:
        """Each action's share of the noise; zero for those that do not learn."""
        regions = policy.drive.action_regions(policy.body)
        shares = np.where(np.isin(regions, LOWER_BODY), 1, self.upper_body_noise)
        return (shares * np.isin(regions, self.learning_regions(throwing))).astype(np.float32)
