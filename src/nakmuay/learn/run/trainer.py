"""One training run's state, and the iteration that advances it."""

import dataclasses
import functools
import threading
from typing import Any

from nakmuay.arrays import Floats
from nakmuay.learn.algorithms import ppo
from nakmuay.learn.algorithms.distributions import Gaussian
from nakmuay.learn.algorithms.networks import predict
from nakmuay.learn.parallel.cluster import Cluster
from nakmuay.learn.parallel.workers import Workers
from nakmuay.learn.recipe import Recipe
from nakmuay.learn.run.best import BestKeeper
from nakmuay.learn.run.gatherer import Gatherer, Orders
from nakmuay.measure.balance import shove_trials
from nakmuay.policy.policy import Policy
from nakmuay.task.black_box import Wreck
from nakmuay.task.curriculum import Curriculum
from nakmuay.task.environment import HINTS

SOLVED_SHOVE_NEWTONS = 260


class Trainer:
    def __init__(
        self,
        recipe: Recipe,
        start: Policy,
        threads: int = 0,
        workers: int = 0,
        cluster: Cluster | None = None,
    ) -> None:
        """With `workers`, the worlds are theirs, and `environment` has one that is never stepped."""
        self.recipe, self._start, self._threads = recipe, start, threads
        self._workers = Workers(recipe, start, workers, cluster, threads) if workers else None
        self._gatherer = Gatherer(recipe, start, 1 if workers else recipe.ppo.worlds, recipe.seed, threads)
        self.environment, self.tutor = self._gatherer.environment, self._gatherer.tutor
        self.curriculum = Curriculum.from_nothing() if recipe.curriculum else Curriculum()
        self.learner = ppo.Learner.of(start.actor, start.critic, HINTS, recipe.ppo.first_actor_rate)
        self.keeper = BestKeeper(recipe)
        self.steps = 0
        self.wrecks: list[Wreck] = []
        """From the last iteration."""

    @property
    def policy(self) -> Policy:
        actor, critic = self.learner.networks()
        return dataclasses.replace(self._start, actor=actor, critic=critic, steps=self.steps)

    @property
    def stage(self) -> str:
        return self.curriculum.stage

    @property
    def fallback(self) -> Policy | None:
        return self.keeper.fallback

    def solved(self) -> bool:
        """Few enough falls in training, then none from 16 shoves at 500 Hz. A failure restarts the count."""
        if not (self.recipe.stop_when_solved and self.curriculum.solved):
            return False
        policy = self.policy
        rounded = dataclasses.replace(policy, actor=policy.actor.at_half_precision())
        if shove_trials(rounded, SOLVED_SHOVE_NEWTONS, 16, threads=self._threads).falls:
            self.curriculum.history = []
        return self.curriculum.solved

    def iterate(self, stop: threading.Event | None = None) -> dict[str, float]:
        """Gather one batch, learn from it, and return the figures to log.

        Once `stop` is set, workers that do not answer are given up on.
        """
        recipe, config, policy = self.recipe, self.recipe.ppo, self.policy
        # A curriculum's last stage is a test, and he takes it with the schedules at their ends.
        scheduled = recipe.total_steps if recipe.curriculum and self.stage == "full" else self.steps
        noise = recipe.schedule(config.noise_for(policy.drive.direct), scheduled)
        label_cost = self.tutor.weights(self.steps) if self.tutor else config.hindsight_cost
        spread = noise * config.noise_shares(policy, bool(recipe.task.technique_share))
        distribution = Gaussian(spread, config.action_cost, config.smoothness_cost, label_cost)
        orders = Orders(self.curriculum, distribution, tutored=self.steps < recipe.tutor.fade_steps)
        if self._workers:
            experience = self._workers.gather(policy.actor, orders, stop)
        else:
            experience = self._gatherer.gather(functools.partial(predict, self.learner.actor.params), orders)
        rollout, self.wrecks = experience.rollout, experience.wrecks

        difficulty = [self.stage, self.curriculum.strength, experience.figures.get("speed_bar", 1.0)]
        self.keeper.note(policy, difficulty, float(rollout.rewards.mean()), float(rollout.terminated.mean()))
        warming_up = self.steps < config.critic_warm_up * rollout.rewards.size
        target_kl = 0.0 if warming_up else recipe.schedule(config.kl, scheduled)
        self.learner, losses = ppo.update(
            self.learner, rollout, config, distribution, target_kl, self.environment.random
        )
        self.steps += rollout.rewards.size
        figures = experience.tallied(self.curriculum) | {"shove_strength": self.curriculum.strength}
        return figures | {f"ppo/{name}": value for name, value in (losses | {"noise": noise}).items()}

    def snapshot(self) -> tuple[dict[str, Floats], dict[str, Any]]:
        """Arrays, and facts that JSON can hold, from which `restore` carries on exactly."""
        arrays = self.learner.arrays()
        facts = {
            "steps": self.steps,
            "curriculum": dataclasses.asdict(self.curriculum),
            "random": self._gatherer.random_state,
        }
        kept, facts["keeper"] = self.keeper.snapshot()
        if self._workers:
            shared_out, facts["workers"] = self._workers.snapshot()
            arrays |= shared_out
        return arrays | kept | self._gatherer.arrays(), facts

    def restore(self, arrays: dict[str, Floats], facts: dict[str, Any]) -> None:
        self.learner = self.learner.restored(arrays)
        self._gatherer.restore(arrays, facts["random"])
        if self._workers:
            self._workers.restore(arrays, facts["workers"])
        self.steps, self.curriculum = facts["steps"], Curriculum(**facts["curriculum"])
        if "keeper" in facts:
            self.keeper.restore(arrays, facts["keeper"], self._start)
