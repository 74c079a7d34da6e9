"""How the actor's outputs become actions. Acting with one does not import JAX."""

from typing import Any, NamedTuple

import numpy as np

from nakmuay.arrays import Floats, Ints, Mask

Traced = Any
"""An array of NumPy's or of JAX's, with a row for each sample."""

# Finite, so that a forbidden action's probability of zero times its logarithm is zero.
_FORBIDDEN_LOGIT = -1e9


class Gaussian(NamedTuple):
    """Continuous actions: the actor's outputs, plus noise."""

    spread: Floats
    """The noise's standard deviation, for each action. An action with none does not learn."""
    action_cost: float = 0.0
    """Of each output's square."""
    smoothness_cost: float = 0.0
    """Of the square of its change by the next step."""
    label_cost: Floats | float = 0.0
    """Of its squared distance from the rollout's labels."""

    @property
    def size(self) -> int:
        return len(self.spread)

    @property
    def sensitivity(self) -> Traced:
        """How far a change in each output moves the distribution."""
        return (self.spread > 0) / (self.spread + 1e-12)

    def sample(self, means: Floats, random: np.random.Generator) -> Floats:
        return means + random.standard_normal(means.shape, np.float32) * np.float32(self.spread)

    def log_probability(self, means: Traced, actions: Traced) -> Traced:
        """Less a constant."""
        return -self.divergence(means, actions)

    def divergence(self, before: Traced, after: Traced) -> Traced:
        return 0.5 * (((after - before) * self.sensitivity) ** 2).sum(axis=1)

    def cost(self, means: Traced, next_means: Traced, labels: Traced) -> Traced:
        costs = self.action_cost * means**2 + self.smoothness_cost * (means - next_means) ** 2
        return ((costs + self.label_cost * (means - labels) ** 2) * (self.spread > 0)).sum(axis=1)


class Categorical(NamedTuple):
    """One of `size` actions, numbered from 0. The actor's outputs are their logits."""

    size: int
    entropy_bonus: float = 0.01
    """Keeps him from settling on one action too soon."""

    @property
    def sensitivity(self) -> float:
        return 1.0

    def sample(self, logits: Floats, random: np.random.Generator) -> Ints:
        return np.argmax(logits + random.gumbel(size=logits.shape), axis=1)

    def log_probability(self, logits: Traced, actions: Traced) -> Traced:
        return _log_softmax(logits)[np.arange(len(logits)), actions]

    def divergence(self, before: Traced, after: Traced) -> Traced:
        before, after = _log_softmax(before), _log_softmax(after)
        return (np.e**before * (before - after)).sum(axis=1)

    def cost(self, logits: Traced, next_logits: Traced, labels: Traced) -> Traced:
        logs = _log_softmax(logits)
        return self.entropy_bonus * (np.e**logs * logs).sum(axis=1)


Distribution = Gaussian | Categorical


def masked(logits: Traced, allowed: Mask | None) -> Traced:
    """The same logits, with no chance left for an action that is not `allowed`."""
    return logits if allowed is None else logits * allowed + _FORBIDDEN_LOGIT * ~allowed


def _log_softmax(logits: Traced) -> Traced:
    numbers, shifted = logits.__array_namespace__(), logits - logits.max(axis=1, keepdims=True)
    return shifted - numbers.log(numbers.exp(shifted).sum(axis=1, keepdims=True))
