"""Gathers experience, and works out how much better than expected each action turned out."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nakmuay.arrays import Floats, Ints, Mask
from nakmuay.policy.policy import Policy
from nakmuay.task.black_box import Wreck
from nakmuay.task.environment import MOST_WRECKS, Environment


@dataclass(frozen=True)
class Rollout:
    """Arrays are (ticks, worlds, ...)."""

    inputs: Floats
    """Normalised observations, with one more tick than the rest."""
    hints: Floats
    means: Floats
    actions: Floats
    situations: Ints
    """The clip that he was following, counted from 1, or 0 in survive mode."""
    rewards: Floats
    fell: Mask
    timed_out: Mask
    surprised: Mask
    diverged: Mask
    term_means: Floats
    """(terms,)"""
    wrecks: list[Wreck]
    labels: Floats | None = None
    """What a tutor or a teacher would have done."""

    def columns(self) -> dict[str, Floats]:
        """The arrays that have a column for each world."""
        return {name: value for name, value in vars(self).items() if getattr(value, "ndim", 0) > 1}

    def sound(self) -> "Rollout | None":
        """What may be learnt from: nothing of a world that diverged. None if they all did.

        Its earlier ticks go too, since it may have been blowing up for some. Copies of sound worlds take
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
    environment: Environment, policy: Policy, act: Callable[[Floats, Floats], Floats], noise: Floats
) -> Rollout:
    """Run one tick for each row of `noise` (ticks, worlds, 48), adding it to what `act` returns.

    `act` is given the observations, and the same normalised.
    """
    inputs, hints, means, situations, outcomes = [], [], [], [], []
    state = environment.controller.state
    for tick_noise in noise:
        observation = environment.observation()
        inputs.append(policy.normalise(observation))
        means.append(np.asarray(act(observation, inputs[-1])))
        hints.append(environment.hints())
        situations.append((state.clip + 1) * (state.in_technique | ~state.surviving))
        outcomes.append(environment.step(means[-1] + tick_noise))
    inputs.append(policy.normalise(environment.observation()))
    return Rollout(
        inputs=np.array(inputs),
        hints=np.array([*hints, environment.hints()]),
        means=np.array(means),
        actions=np.array(means) + noise,
        situations=np.array(situations),
        rewards=np.array([outcome.reward for outcome in outcomes]),
        fell=np.array([outcome.fell for outcome in outcomes]),
        timed_out=np.array([outcome.timed_out for outcome in outcomes]),
        surprised=np.array([outcome.surprised for outcome in outcomes]),
        diverged=np.array([outcome.diverged for outcome in outcomes]),
        term_means=np.mean([outcome.term_means for outcome in outcomes], axis=0),
        wrecks=[wreck for outcome in outcomes for wreck in outcome.wrecks][:MOST_WRECKS],
    )


def advantages(
    rewards: Floats, values: Floats, fell: Mask, cut: Mask, gamma: float, gae_lambda: float
) -> Floats:
    """Generalised advantage estimates (ticks, worlds), from `values` with one more tick.

    Rewards are scaled by 1 - gamma, so a value reads as the average reward a tick. After a fall nothing
    more is earned. Where the record is `cut` he would have gone on, and the last value stands for the rest.
    """
    estimates, running = np.zeros_like(values[1:]), 0.0
    for tick in reversed(range(len(rewards))):
        following = np.where(cut[tick], values[tick], values[tick + 1]) * ~fell[tick]
        surprise = (1 - gamma) * rewards[tick] + gamma * following - values[tick]
        running = surprise + gamma * gae_lambda * running * ~(fell[tick] | cut[tick])
        estimates[tick] = running
    return estimates


def standardise(estimates: Floats, situations: Ints) -> Floats:
    """Unit spread overall, with half of the difference in spread between situations evened out.

    Left alone, the wide swings of survive mode would drown the fine ones of quiet stance.
    """
    flat, centred = situations.ravel(), estimates - estimates.mean()
    prior = 20  # samples' worth of the overall variance, to steady a situation that was rare in this batch
    variance = (np.bincount(flat, centred.ravel() ** 2) + prior * centred.var()) / (np.bincount(flat) + prior)
    evened = centred / (variance[situations] + 1e-16) ** 0.25
    return (evened / (evened.std() + 1e-8)).astype(np.float32)
