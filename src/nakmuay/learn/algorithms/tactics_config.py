"""PPO's settings for a tactician. Reading them does not import JAX."""

from dataclasses import dataclass

from nakmuay.errors import require_count, require_number
from nakmuay.learn.algorithms.ppo_config import PpoConfig


@dataclass(frozen=True)
class TacticsPpoConfig:
    rings: int = 64
    horizon: int = 64
    """Decisions in each ring between updates."""
    epochs: int = 2
    minibatches: int = 8
    gamma: float = 0.97
    gae_lambda: float = 0.94
    kl: tuple[float, float] = (0.012, 0.004)
    """The divergence for each update that the learning rate is steered to: first and last."""
    entropy: tuple[float, float] = (0.02, 0.008)
    """The bonus for keeping his choices open: first and last."""

    def __post_init__(self) -> None:
        require_count("ppo.rings", self.rings, 1, 1 << 20)
        for value in self.entropy:
            require_number("ppo.entropy", value, 0, 1)
        self.for_learner()

    def for_learner(self) -> PpoConfig:
        return PpoConfig(
            self.rings, self.horizon, self.epochs, self.minibatches, self.gamma, self.gae_lambda, kl=self.kl,
            critic_rate=5e-4,
        )  # fmt: skip
