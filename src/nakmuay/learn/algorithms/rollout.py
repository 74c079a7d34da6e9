"""What the learner asks of an environment, the experience that it gathers there, and the advantages."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from nakmuay.arrays import Floats, Ints, Mask
from nakmuay.errors import InputError
from nakmuay.learn.algorithms.distributions import Distribution, masked


@dataclass(frozen=True)
class Observation:
    """Arrays have one row a world. Only `inputs` is needed."""

    inputs: Floats
    """(worlds, size), each of the order of 1."""
    allowed: Mask | None = None
    """(worlds, actions): the discrete actions that may be taken now."""
    hints: Floats | None = None
    """(worlds, size): more inputs, for the critic alone."""
    situations: Ints | None = None
    """Numbers from 0 for kinds of moment whose advantages differ in size, so that those can be evened out."""


@dataclass(frozen=True)
class Outcome:
    """Arrays are (worlds,). The last two may be left out."""

    rewards: Floats
    terminated: Mask
    """The episode is over, and nothing more could have been earned."""
    truncated: Mask
    """The episode was cut short, by a time limit for instance."""
    surprised: Mask | None = None
    """Something begins with the next step that was no doing of the actor's, so advantages stop here."""
    diverged: Mask | None = None
    """The simulation broke down, so nothing is learnt from this world's part of the batch."""


class Environment(Protocol):
    """Any number of worlds, which step together."""

    def observe(self) -> Observation: ...

    def step(self, actions: Any) -> Outcome:
        """Take an action in each world, and reset those whose episodes end."""
        ...


@dataclass(frozen=True)
class Rollout:
    """Observations and outcomes, stacked: arrays are (steps, worlds, ...)."""

    inputs: Floats
    """With one more step than the rest, as `hints` has."""
    hints: Floats
    allowed: Mask | None
    situations: Ints
    outputs: Floats
    """The actor's."""
    actions: Floats
    rewards: Floats
    terminated: Mask
    truncated: Mask
    surprised: Mask
    diverged: Mask
    labels: Floats | None = None
    """What a teacher would have done."""

    def columns(self) -> dict[str, Floats]:
        return {name: value for name, value in vars(self).items() if value is not None}

    def sound(self) -> "Rollout | None":
        """What may be learnt from: nothing of a world that diverged. None if they all did.

        Its earlier steps go too, since it may have been blowing up for some. Copies of sound worlds take
        its place, because a batch of another size would have to be compiled for.
        """
        spoilt = self.diverged.any(axis=0)
        if spoilt.all():
            return None
        if not spoilt.any():
            return self
        worlds = np.arange(spoilt.size)
        worlds[spoilt] = np.resize(worlds[~spoilt], spoilt.sum())
        return dataclasses.replace(self, **{name: value[:, worlds] for name, value in self.columns().items()})


def collect(
    environment: Environment,
    actor: Callable[[Floats], Any],
    distribution: Distribution,
    steps: int,
    random: np.random.Generator,
) -> Rollout:
    """Take `steps` steps in every world. `actor` turns inputs into the outputs that `distribution` needs."""
    seen, outputs, actions, outcomes = [_copied(environment.observe())], [], [], []
    worlds = len(seen[0]["inputs"])
    for _ in range(steps):
        inputs, allowed = seen[-1]["inputs"].astype(np.float32, copy=False), seen[-1].get("allowed")
        if allowed is not None and not allowed.any(axis=1).all():
            raise InputError("Every world needs at least one allowed action, at every step.")
        outputs.append(masked(np.asarray(actor(inputs)), allowed).astype(np.float32, copy=False))
        actions.append(distribution.sample(outputs[-1], random))
        outcomes.append(_copied(environment.step(actions[-1].copy())))
        seen.append(_copied(environment.observe()))

    def stacked(records: list[dict[str, Any]], name: str, kind: type, *absent: int) -> Any:
        return np.array([record.get(name, np.zeros((worlds, *absent))) for record in records], kind)

    flags = ("terminated", "truncated", "surprised", "diverged")
    return Rollout(
        inputs=stacked(seen, "inputs", np.float32),
        hints=stacked(seen, "hints", np.float32, 0),
        allowed=stacked(seen[:-1], "allowed", bool) if "allowed" in seen[0] else None,
        situations=stacked(seen[:-1], "situations", int),
        outputs=np.array(outputs),
        actions=np.array(actions),
        rewards=stacked(outcomes, "rewards", float),
        labels=None,
        **{name: stacked(outcomes, name, bool) for name in flags},
    )


def _copied(record: Observation | Outcome) -> dict[str, Any]:
    """An environment may well hand over arrays that its next step changes."""
    return {
        name: np.array(value, bool if name == "allowed" else None)
        for name, value in vars(record).items()
        if value is not None
    }


def advantages(
    rewards: Floats, values: Floats, terminated: Mask, cut: Mask, gamma: float, gae_lambda: float
) -> Floats:
    """Generalised advantage estimates (steps, worlds), from `values` with one more step.

    Rewards are scaled by 1 - gamma, so a value reads as the average reward a step. Where the record is
    `cut` the episode would have gone on, and the last value stands for the rest.
    """
    estimates, running = np.zeros_like(values[1:]), 0.0
    for step in reversed(range(len(rewards))):
        following = np.where(cut[step], values[step], values[step + 1]) * ~terminated[step]
        surprise = (1 - gamma) * rewards[step] + gamma * following - values[step]
        running = surprise + gamma * gae_lambda * running * ~(terminated[step] | cut[step])
        estimates[step] = running
    return estimates


def standardise(estimates: Floats, situations: Ints) -> Floats:
    """Unit spread overall, with half of the difference in spread between situations evened out.

    Left alone, the wide swings of a stagger would drown the fine ones of quiet stance.
    """
    flat, centred = situations.ravel(), estimates - estimates.mean()
    prior = 20  # samples' worth of the overall variance, to steady a situation that was rare in this batch
    variance = (np.bincount(flat, centred.ravel() ** 2) + prior * centred.var()) / (np.bincount(flat) + prior)
    evened = centred / (variance[situations] + 1e-16) ** 0.25
    return (evened / (evened.std() + 1e-8)).astype(np.float32)
