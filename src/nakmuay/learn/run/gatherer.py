"""Some worlds and their tutor: everything of a run that is stepped. It does not import JAX."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nakmuay.arrays import Floats
from nakmuay.learn.algorithms.rollout import Rollout, collect
from nakmuay.learn.algorithms.tutor import Tutor
from nakmuay.learn.recipe import Recipe
from nakmuay.policy.policy import Policy
from nakmuay.task.curriculum import Curriculum
from nakmuay.task.environment import Environment


@dataclass(frozen=True)
class Orders:
    """What the learner asks of one batch."""

    curriculum: Curriculum
    spread: Floats
    """Each action's exploration noise."""
    tutored: bool


class Gatherer:
    def __init__(self, recipe: Recipe, start: Policy, worlds: int, seed: int, threads: int) -> None:
        self._start, self._horizon = start, recipe.ppo.horizon
        self.environment = Environment(start, recipe.task, worlds, seed, threads, recipe.physics)
        self.tutor = Tutor(recipe.tutor, start, self.environment) if recipe.tutor.policy else None

    def gather(self, actor: Callable[[Floats], Floats], orders: Orders) -> tuple[Rollout, dict[str, float]]:
        """One batch, and the coach's figures after it. `actor` is given normalised observations."""
        environment, tutor = self.environment, self.tutor if orders.tutored else None
        orders.curriculum.apply(environment)
        shape = (self._horizon, environment.worlds.count, len(orders.spread))
        draws = environment.random.standard_normal(shape, np.float32) * orders.spread
        labels = []

        def act(_: Floats, inputs: Floats) -> Floats:
            if tutor:
                labels.append(tutor.label())
            return actor(inputs)

        rollout = collect(environment, self._start, act, draws)
        rollout = dataclasses.replace(rollout, labels=np.array(labels) if tutor else None)
        return rollout, environment.coach.figures()

    def arrays(self) -> dict[str, Floats]:
        """The live arrays that, with the random state, say everything about these worlds."""
        return self.environment.arrays() | ({"tutor": self.tutor.correction} if self.tutor else {})

    @property
    def random_state(self) -> dict:
        return dict(self.environment.random.bit_generator.state)

    def restore(self, arrays: dict[str, Floats], random_state: dict) -> None:
        for name, live in self.arrays().items():
            live[...] = arrays[name]
        self.environment.restored()
        self.environment.random.bit_generator.state = random_state
