"""One training run's state, and the iteration that advances it."""

import dataclasses
import functools
import threading
from typing import Any

import jax
import numpy as np

from nakmuay.arrays import Floats
from nakmuay.body.scene import TICK_SECONDS
from nakmuay.learn.algorithms import ppo
from nakmuay.learn.algorithms.networks import predict
from nakmuay.learn.algorithms.rollout import Rollout
from nakmuay.learn.parallel.cluster import Cluster
from nakmuay.learn.parallel.workers import Workers
from nakmuay.learn.recipe import Recipe
from nakmuay.learn.run.best import BestKeeper
from nakmuay.learn.run.gatherer import Gatherer, Orders
from nakmuay.measure.balance import shove_trials
from nakmuay.policy.policy import Policy
from nakmuay.task.black_box import Wreck
from nakmuay.task.curriculum import Curriculum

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
        self.learner = ppo.Learner.starting_from(start, recipe.ppo)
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
        recipe, policy = self.recipe, self.policy
        noise = recipe.schedule(recipe.ppo.noise, self.steps)
        spread = noise * ppo.noise_shape(recipe.ppo, self._start)
        orders = Orders(self.curriculum, spread, tutored=self.steps < recipe.tutor.fade_steps)
        if self._workers:
            rollout, coached = self._workers.gather(policy.actor, orders, stop)
        else:
            rollout, coached = self._gatherer.gather(functools.partial(predict, self.learner.actor), orders)
        self.wrecks = rollout.wrecks

        ticks, falls = rollout.fell.size, int(rollout.fell.sum())
        reward = float(rollout.rewards.mean())
        difficulty = [self.curriculum.stage, self.curriculum.strength, coached.get("speed_bar", 1.0)]
        self.keeper.note(policy, difficulty, reward, falls / ticks)
        losses = self._learn(rollout, spread)
        self.steps += ticks
        self.curriculum.update(ticks, falls, falls + int(rollout.timed_out.sum()))

        figures = {"reward": reward, "falls": self.curriculum.fall_share}
        figures["falls_a_minute"] = falls / ticks * 60 / TICK_SECONDS
        figures |= {"shove_strength": self.curriculum.strength, "diverged": int(rollout.diverged.sum())}
        figures |= {f"ppo/{name}": value for name, value in (losses | {"noise": noise}).items()}
        figures |= {
            f"terms/{name}": float(mean)
            for name, mean in zip(self.environment.term_names, rollout.term_means, strict=True)
        }
        return figures | coached

    def _learn(self, rollout: Rollout, spread: Floats) -> dict[str, float]:
        config, sound, lesson = self.recipe.ppo, rollout.sound(), None
        if sound is None:
            return ppo.NO_UPDATE
        if self.tutor and sound.labels is not None:
            lesson = ppo.Lesson(sound.labels, self.tutor.weights(self.steps))
        warming_up = self.steps < config.critic_warm_up * rollout.fell.size
        target_kl = 0.0 if warming_up else self.recipe.schedule(config.kl, self.steps)
        self.learner, losses = ppo.update(
            self.learner, sound, config, spread, target_kl, self.environment.random, lesson
        )
        return losses

    def snapshot(self) -> tuple[dict[str, Floats], dict[str, Any]]:
        """Arrays, and facts that JSON can hold, from which `restore` carries on exactly."""
        arrays = {
            f"learner.{index}": np.asarray(leaf) for index, leaf in enumerate(jax.tree.leaves(self.learner))
        }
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
        leaves, structure = jax.tree.flatten(self.learner)
        saved = [
            jax.numpy.asarray(arrays[f"learner.{i}"].reshape(leaf.shape)) for i, leaf in enumerate(leaves)
        ]
        self.learner = jax.tree.unflatten(structure, saved)
        self._gatherer.restore(arrays, facts["random"])
        if self._workers:
            self._workers.restore(arrays, facts["workers"])
        self.steps, self.curriculum = facts["steps"], Curriculum(**facts["curriculum"])
        if "keeper" in facts:
            self.keeper.restore(arrays, facts["keeper"], self._start)
