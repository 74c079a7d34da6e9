"""The fighter's task, as the learner sees any environment."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nakmuay.arrays import Floats
from nakmuay.body.scene import TICK_SECONDS
from nakmuay.learn.algorithms.distributions import Gaussian
from nakmuay.learn.algorithms.hindsight import Hindsight
from nakmuay.learn.algorithms.rollout import Observation, Outcome, Rollout, collect
from nakmuay.policy.policy import Policy
from nakmuay.task.black_box import Wreck
from nakmuay.task.curriculum import Curriculum
from nakmuay.task.environment import MOST_WRECKS, Environment


@dataclass(frozen=True)
class Experience:
    rollout: Rollout
    figures: dict[str, float]
    """The mean of each reward term, and the coach's averages."""
    wrecks: list[Wreck]

    def tallied(self, curriculum: Curriculum) -> dict[str, float]:
        """Tell `curriculum` how he did, and return every figure to log."""
        rollout, falls = self.rollout, int(self.rollout.terminated.sum())
        steps, worlds = rollout.rewards.size, rollout.rewards.shape[1]
        curriculum.update(steps, falls, falls + int(rollout.truncated.sum()), worlds)
        return {
            "reward": float(rollout.rewards.mean()),
            "falls": curriculum.fall_share,
            "falls_a_minute": falls / steps * 60 / TICK_SECONDS,
            "diverged": int(rollout.diverged.sum()),
        } | self.figures


def gather(
    environment: Environment,
    policy: Policy,
    actor: Callable[[Floats], Floats],
    noise: Gaussian,
    ticks: int,
    label: Callable[[Floats], Floats] | None = None,
    labels_act: bool = False,
    hindsight: Hindsight | None = None,
) -> Experience:
    """`actor` is given observations that `policy` has normalised.

    `label` is given them as they are, once a tick, and returns what a teacher would do. With `labels_act`,
    that is done in place of what `actor` would. With `hindsight`, that gives the labels instead.
    """
    task, labels = _MotorTask(environment, policy, hindsight), []

    def act(inputs: Floats) -> Floats:
        if label:
            labels.append(label(task.observation))
        return labels[-1] if labels_act else actor(inputs)

    rollout = collect(task, act, noise, ticks, environment.random)
    if hindsight:
        labels = hindsight.labels(rollout.outputs)
    terms = zip(environment.term_names, np.mean(task.term_means, axis=0), strict=True)
    return Experience(
        dataclasses.replace(rollout, labels=np.array(labels)) if label or hindsight else rollout,
        {f"terms/{name}": float(mean) for name, mean in terms} | environment.coach.figures(),
        task.wrecks[:MOST_WRECKS],
    )


class _MotorTask:
    def __init__(self, environment: Environment, policy: Policy, hindsight: Hindsight | None) -> None:
        self._environment, self._policy, self._hindsight = environment, policy, hindsight
        self.term_means: list[Floats] = []
        self.wrecks: list[Wreck] = []

    def observe(self) -> Observation:
        self.observation, state = self._environment.observation(), self._environment.controller.state
        # The clip that he is following, counted from 1, or 0 in survive mode.
        situations = (state.clip + 1) * (state.in_technique | ~state.surviving)
        inputs = self._policy.normalise(self.observation)
        return Observation(inputs, hints=self._environment.hints(), situations=situations)

    def step(self, actions: Floats) -> Outcome:
        if self._hindsight:
            self._hindsight.before_step()
        outcome = self._environment.step(actions)
        if self._hindsight:
            self._hindsight.after_step()
        self.term_means.append(outcome.term_means)
        self.wrecks += outcome.wrecks
        return Outcome(outcome.reward, outcome.fell, outcome.timed_out, outcome.surprised, outcome.diverged)
