"""Distillation: the student acts, the teachers say what they would have done, and he learns that."""

import dataclasses
import threading
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from nakmuay.arrays import Floats
from nakmuay.body.scene import TICK_SECONDS
from nakmuay.learn.algorithms import ppo
from nakmuay.learn.algorithms.distill_config import DistillConfig
from nakmuay.learn.algorithms.faculty import Faculty
from nakmuay.learn.algorithms.memory import Memory
from nakmuay.learn.algorithms.networks import Params, descend, forward, predict
from nakmuay.learn.algorithms.ppo_config import PpoConfig
from nakmuay.learn.algorithms.rollout import Rollout, collect
from nakmuay.policy.policy import Policy
from nakmuay.task.black_box import Wreck
from nakmuay.task.curriculum import Curriculum
from nakmuay.task.environment import Environment

# Errors beyond this, in units of action, count linearly: the teachers' flailing in a hopeless fall must
# not crowd out the fine corrections of quiet stance.
_ROBUST_ERROR = 0.05
_CRITIC = PpoConfig(epochs=2)


@jax.jit
def _imitate(
    actor: Params, state: Any, inputs: jax.Array, labels: jax.Array, rate: float
) -> tuple[Params, Any, jax.Array]:
    def loss(params: Params) -> jax.Array:
        return jnp.sqrt(jnp.square(forward(params, inputs) - labels).mean(axis=1) + _ROBUST_ERROR**2).mean()

    value, gradient = jax.value_and_grad(loss)(actor)
    return *descend(actor, state, gradient, rate), value


class Distiller:
    stage, fallback = "distilling", None

    def __init__(self, student: Policy, faculty: Faculty, config: DistillConfig, threads: int = 0) -> None:
        self._student, self._faculty, self._config = student, faculty, config
        task = (
            config.task
            if student.buttons
            else dataclasses.replace(config.task, technique_share=0, prop_share=0)
        )
        self._environment = Environment(self._student, task, config.worlds, config.seed, threads)
        self._learner, self._recent = ppo.Learner.starting_from(student, _CRITIC), Curriculum()
        self._memory = Memory(config.memory, len(student.mean), student.actions)
        self.steps = 0
        self.wrecks: list[Wreck] = []
        """From the last iteration."""

    @property
    def policy(self) -> Policy:
        actor, critic = self._learner.networks()
        return dataclasses.replace(self._student, actor=actor, critic=critic, steps=self.steps)

    def solved(self) -> bool:
        return False

    def iterate(self, stop: threading.Event | None = None) -> dict[str, float]:
        config, random = self._config, self._environment.random
        done = min(1.0, self.steps / config.total_steps)
        noise, rate = (first + (last - first) * done for first, last in (config.noise, config.rate))
        shape = (config.horizon, config.worlds, self._student.actions)
        draws = random.standard_normal(shape, np.float32) * np.float32(noise)
        rollout = self._gather(draws)
        self.wrecks = rollout.wrecks
        losses = dict.fromkeys(("imitation_loss", "critic_loss"), float("nan"))
        if sound := rollout.sound():
            losses = self._learn(sound, rate)

        falls = int(rollout.fell.sum())
        self._recent.update(rollout.fell.size, falls, falls + int(rollout.timed_out.sum()))
        figures = {"reward": float(rollout.rewards.mean()), "falls": self._recent.fall_share}
        figures["falls_a_minute"] = float(rollout.fell.mean()) * 60 / TICK_SECONDS
        figures |= losses | {"diverged": int(rollout.diverged.sum())}
        return figures | self._environment.coach.figures()

    def _gather(self, draws: Floats) -> Rollout:
        labels = []

        def act(observation: Floats, inputs: Floats) -> Floats:
            labels.append(self._faculty.label(self._student, observation, self._environment.controller.state))
            self.steps += len(inputs)
            if self.steps <= self._config.teachers_act_for:
                return labels[-1]
            return np.asarray(predict(self._learner.actor, inputs))

        rollout = collect(self._environment, self._student, act, draws)
        return dataclasses.replace(rollout, labels=np.array(labels))

    def _learn(self, rollout: Rollout, rate: float) -> dict[str, float]:
        config, random = self._config, self._environment.random
        assert rollout.labels is not None
        self._memory.add(rollout.inputs[:-1], rollout.labels)
        spread = np.zeros(self._student.actions, np.float32)
        self._learner, critic = ppo.update(self._learner, rollout, _CRITIC, spread, 0.0, random)

        actor, state, loss = self._learner.actor, self._learner.actor_optimiser, 0.0
        for _ in range(config.updates):
            actor, state, loss = _imitate(actor, state, *self._memory.sample(config.batch, random), rate)
        self._learner = self._learner._replace(actor=actor, actor_optimiser=state)
        return {"imitation_loss": float(loss), "critic_loss": critic["critic_loss"]}

    def snapshot(self) -> tuple[dict[str, Floats], dict[str, Any]]:
        """Arrays, and facts that JSON can hold, from which `restore` carries on exactly."""
        leaves = jax.tree.leaves(self._learner)
        arrays = {f"learner.{index}": np.asarray(leaf) for index, leaf in enumerate(leaves)}
        # The memory is hundreds of megabytes, and of no more use once he has finished.
        arrays |= self._memory.pieces() if self.steps < self._config.total_steps else {}
        facts = {"steps": self.steps, "remembered": self._memory.added, "recent": self._recent.history}
        facts["random"] = dict(self._environment.random.bit_generator.state)
        return arrays | self._environment.arrays(), facts

    def restore(self, arrays: dict[str, Floats], facts: dict[str, Any]) -> None:
        leaves, structure = jax.tree.flatten(self._learner)
        saved = [jnp.asarray(arrays[f"learner.{i}"].reshape(leaf.shape)) for i, leaf in enumerate(leaves)]
        self._learner = jax.tree.unflatten(structure, saved)
        self.steps, self._recent.history = facts["steps"], facts["recent"]
        self._memory.added = facts["remembered"] * (self.steps < self._config.total_steps)
        for name, live in (self._environment.arrays() | self._memory.pieces()).items():
            live[...] = arrays[name]
        self._environment.restored()
        self._environment.random.bit_generator.state = facts["random"]
