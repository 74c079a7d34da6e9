"""One training run's state, and the iteration that advances it."""

import dataclasses
from typing import Any

import jax
import numpy as np

from nakmuay.arrays import Floats
from nakmuay.learn import ppo
from nakmuay.learn.best import BestKeeper
from nakmuay.learn.networks import predict
from nakmuay.learn.recipe import Recipe
from nakmuay.learn.rollout import Rollout, collect
from nakmuay.learn.tutor import Tutor
from nakmuay.policy.policy import Policy
from nakmuay.task.black_box import Wreck
from nakmuay.task.curriculum import Curriculum
from nakmuay.task.environment import Environment
from nakmuay.task.rewards import WEIGHTS


class Trainer:
    def __init__(self, recipe: Recipe, start: Policy, threads: int = 0) -> None:
        self.recipe, self._start = recipe, start
        self.environment = Environment(
            start, recipe.task, recipe.ppo.worlds, recipe.seed, threads, recipe.physics
        )
        self.curriculum = Curriculum.from_nothing() if recipe.curriculum else Curriculum()
        self.tutor = Tutor(recipe.tutor, start, self.environment) if recipe.tutor.policy else None
        self.learner = ppo.Learner.starting_from(start, recipe.ppo)
        self.keeper = BestKeeper(recipe)
        self.steps = 0
        self.wrecks: list[Wreck] = []
        """From the last iteration."""

    @property
    def policy(self) -> Policy:
        actor, critic = self.learner.networks()
        return dataclasses.replace(self._start, actor=actor, critic=critic, steps=self.steps)

    def iterate(self) -> dict[str, float]:
        """Gather one batch, learn from it, and return the figures to log."""
        recipe, config, environment = self.recipe, self.recipe.ppo, self.environment
        random, shape = environment.random, ppo.noise_shape(config, self._start)
        self.curriculum.apply(environment)
        noise = recipe.schedule(config.noise, self.steps)
        draws = random.standard_normal((config.horizon, config.worlds, len(shape)), np.float32) * (
            noise * shape
        )
        tutor = self.tutor if self.steps < recipe.tutor.fade_steps else None
        labels = []

        def act(_: Floats, inputs: Floats) -> Floats:
            if tutor:
                labels.append(tutor.label())
            return predict(self.learner.actor, inputs)

        rollout = collect(environment, self._start, act, draws)
        rollout = dataclasses.replace(rollout, labels=np.array(labels) if tutor else None)
        self.wrecks = rollout.wrecks

        ticks, falls = rollout.fell.size, int(rollout.fell.sum())
        reward = float(rollout.rewards.mean())
        difficulty = [self.curriculum.stage, self.curriculum.strength, float(environment.coach.speed_bar[0])]
        self.keeper.note(self.policy, difficulty, reward, falls / ticks)
        losses = self._learn(rollout, noise * shape)
        self.steps += ticks
        self.curriculum.update(ticks, falls, falls + int(rollout.timed_out.sum()))

        figures = {"reward": reward, "falls": self.curriculum.fall_share}
        figures |= {"shove_strength": self.curriculum.strength, "diverged": int(rollout.diverged.sum())}
        figures |= {f"ppo/{name}": value for name, value in (losses | {"noise": noise}).items()}
        figures |= {
            f"terms/{name}": float(mean) for name, mean in zip(WEIGHTS, rollout.term_means, strict=True)
        }
        return figures | environment.coach.figures()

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
            "random": self.environment.random.bit_generator.state,
        }
        kept, facts["keeper"] = self.keeper.snapshot()
        return arrays | kept | self._live_arrays(), facts

    def _live_arrays(self) -> dict[str, Floats]:
        return self.environment.arrays() | ({"tutor": self.tutor.correction} if self.tutor else {})

    def restore(self, arrays: dict[str, Floats], facts: dict[str, Any]) -> None:
        leaves, structure = jax.tree.flatten(self.learner)
        saved = [
            jax.numpy.asarray(arrays[f"learner.{i}"].reshape(leaf.shape)) for i, leaf in enumerate(leaves)
        ]
        self.learner = jax.tree.unflatten(structure, saved)
        for name, live in self._live_arrays().items():
            live[...] = arrays[name]
        self.environment.restored()
        self.environment.random.bit_generator.state = facts["random"]
        self.steps, self.curriculum = facts["steps"], Curriculum(**facts["curriculum"])
        if "keeper" in facts:
            self.keeper.restore(arrays, facts["keeper"], self._start)
