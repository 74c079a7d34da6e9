"""Some worlds and their tutor: everything of a run that is stepped. It does not import JAX."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from nakmuay.arrays import Floats
from nakmuay.errors import InputError
from nakmuay.learn.algorithms.distributions import Gaussian
from nakmuay.learn.algorithms.hindsight import Hindsight
from nakmuay.learn.algorithms.motor_task import Experience, gather, joined
from nakmuay.learn.algorithms.tutor import Tutor
from nakmuay.learn.recipe import Recipe
from nakmuay.policy.file import load_policy
from nakmuay.policy.policy import Policy
from nakmuay.task.curriculum import Curriculum
from nakmuay.task.environment import Environment
from nakmuay.task.ring import RingEnvironment


@dataclass(frozen=True)
class Orders:
    """What the learner asks of one batch."""

    curriculum: Curriculum
    noise: Gaussian
    tutored: bool


class Gatherer:
    def __init__(self, recipe: Recipe, start: Policy, worlds: int, seed: int, threads: int) -> None:
        self._start, self._horizon = start, recipe.ppo.horizon
        self.environment = Environment(start, recipe.task, worlds, seed, threads, recipe.physics)
        self.tutor = None
        if recipe.tutor.policy:
            self.tutor = Tutor(load_policy(recipe.tutor.policy), recipe.tutor, start, self.environment)
        self._hindsight = Hindsight(self.environment) if recipe.ppo.hindsight_cost else None
        if self.tutor and recipe.ppo.rings:
            raise InputError("A run with a tutor cannot have ppo.rings.")
        rings, random = recipe.ppo.rings, self.environment.random
        self._ring = RingEnvironment(start, recipe.task, rings, random, threads) if rings else None

    def gather(self, actor: Callable[[Floats], Floats], orders: Orders) -> Experience:
        """One batch. `actor` is given normalised observations."""
        orders.curriculum.apply(self.environment)
        tutor = self.tutor if orders.tutored else None
        label = (lambda _: tutor.label()) if tutor else None
        alone = gather(
            self.environment,
            self._start,
            actor,
            orders.noise,
            self._horizon,
            label,
            hindsight=self._hindsight,
        )
        if not self._ring:
            return alone
        sparred = gather(self._ring, self._start, actor, orders.noise, self._horizon)
        # There is nothing to correct in a ring, so there his own actions stand as the labels.
        labels = None if alone.rollout.labels is None else sparred.rollout.outputs
        return joined([alone, replace(sparred, rollout=replace(sparred.rollout, labels=labels))])

    def arrays(self) -> dict[str, Floats]:
        """The live arrays that, with the random state, say everything about these worlds."""
        arrays = self.environment.arrays() | (self._ring.arrays() if self._ring else {})
        return arrays | ({"tutor": self.tutor.correction} if self.tutor else {})

    @property
    def random_state(self) -> dict:
        return dict(self.environment.random.bit_generator.state)

    def restore(self, arrays: dict[str, Floats], random_state: dict) -> None:
        for name, live in self.arrays().items():
            # What an older checkpoint lacks is something that its run had no use for.
            live[...] = arrays.get(name, live)
        self.environment.restored()
        if self._ring:
            self._ring.restored()
        self.environment.random.bit_generator.state = random_state
