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
from nakmuay.task.ring import RingEnvironment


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


def joined(parts: list[Experience]) -> Experience:
    """Their worlds side by side. Each figure is the mean over the parts that have it."""
    columns = [part.rollout.columns() for part in parts]
    rollout = {name: np.concatenate([each[name] for each in columns], axis=1) for name in columns[0]}
    names = dict.fromkeys(name for part in parts for name in part.figures)
    return Experience(
        dataclasses.replace(parts[0].rollout, **rollout),
        {
            name: float(np.mean([part.figures[name] for part in parts if name in part.figures]))
            for name in names
        },
        [wreck for part in parts for wreck in part.wrecks][:MOST_WRECKS],
    )


def gather(
    environment: Environment | RingEnvironment,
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
    task = _MotorTask(environment, policy, hindsight)
    labels: list[Floats] = []

    def act(inputs: Floats) -> Floats:
        if label:
            labels.append(label(task.observation))
        return labels[-1] if labels_act else actor(inputs)

    rollout = collect(task, act, noise, ticks, environment.random)
    if hindsight:
        rollout = dataclasses.replace(rollout, labels=hindsight.labels(rollout.outputs))
    elif label:
        rollout = dataclasses.replace(rollout, labels=np.array(labels))
    if isinstance(environment, RingEnvironment):
        figures = {"ring_falls_a_minute": float(rollout.terminated.mean()) * 60 / TICK_SECONDS}
    else:
        terms = zip(environment.term_names, np.mean(task.term_means, axis=0), strict=True)
        figures = {f"terms/{name}": float(mean) for name, mean in terms} | environment.coach.figures()
    return Experience(rollout, figures, task.wrecks[:MOST_WRECKS])


class _MotorTask:
    def __init__(
        self, environment: Environment | RingEnvironment, policy: Policy, hindsight: Hindsight | None
    ) -> None:
        self._environment, self._policy, self._hindsight = environment, policy, hindsight
        self.term_means: list[Floats] = []
        self.wrecks: list[Wreck] = []

    def observe(self) -> Observation:
        self.observation = self._environment.observation()
        states = [controller.state for controller in self._environment.controllers]
        # The clip that he is following, counted from 1, or 0 in survive mode.
        situations = np.concatenate([(s.clip + 1) * (s.in_technique | ~s.surviving) for s in states])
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
