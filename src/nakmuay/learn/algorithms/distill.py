"""Distillation: the student acts, the teachers say what they would have done, and he learns that."""

import dataclasses
import functools
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from nakmuay.arrays import Floats
from nakmuay.learn.algorithms import ppo
from nakmuay.learn.algorithms.distill_config import DistillConfig
from nakmuay.learn.algorithms.distributions import Gaussian
from nakmuay.learn.algorithms.faculty import Faculty
from nakmuay.learn.algorithms.memory import Memory
from nakmuay.learn.algorithms.motor_task import Experience, gather, joined
from nakmuay.learn.algorithms.networks import Params, forward, predict
from nakmuay.learn.algorithms.optimiser import Fit, descend
from nakmuay.learn.algorithms.ppo_config import PpoConfig
from nakmuay.learn.algorithms.tutor import Tutor
from nakmuay.learn.drive_config import TutorConfig
from nakmuay.policy.policy import Policy
from nakmuay.task.black_box import Wreck
from nakmuay.task.curriculum import Curriculum
from nakmuay.task.environment import HINTS, Environment
from nakmuay.task.ring import RingEnvironment

# Errors beyond this, in units of action, count linearly: the teachers' flailing in a hopeless fall must
# not crowd out the fine corrections of quiet stance.
_ROBUST_ERROR = 0.05
_POWER, _MOMENTUM = 0.75, 0.7
_CRITIC = PpoConfig()


@jax.jit
def _imitate(
    params: Params, momentum: Params, preconditioners: Any, inputs: jax.Array, labels: jax.Array, rate: float
) -> tuple[tuple[Params, Params], jax.Array]:
    def loss(params: Params) -> jax.Array:
        errors = forward(params, inputs.astype(jnp.float32)) - labels
        return jnp.sqrt(jnp.square(errors).mean(axis=1) + _ROBUST_ERROR**2).mean()

    value, gradient = jax.value_and_grad(loss)(params)
    return descend(params, momentum, preconditioners, gradient, rate, _MOMENTUM), value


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
        self._places: list[Environment | RingEnvironment] = [self._environment]
        if config.rings:
            self._places.append(
                RingEnvironment(student, task, config.rings, self._environment.random, threads)
            )
        self._tutor = None
        if config.direct:
            self._tutor = Tutor(faculty.teachers[0], TutorConfig(), student, self._environment)
        self._learner, self._recent = ppo.Learner.of(student.actor, student.critic, HINTS, 0), Curriculum()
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
        config, environment, learner = self._config, self._environment, self._learner
        done = min(1.0, self.steps / config.total_steps)
        spread, rate = (first + (last - first) * done for first, last in (config.noise, config.rate))
        noise = Gaussian(np.full(self._student.actions, spread, np.float32))
        experience = joined([self._gathered(place, noise) for place in self._places])
        rollout, self.wrecks = experience.rollout, experience.wrecks
        self.steps += rollout.rewards.size

        actor, loss = learner.actor, float("nan")
        with ThreadPoolExecutor(1) as beside:
            own_random = np.random.default_rng(environment.random.integers(2**63))
            fitting = beside.submit(ppo.update, learner, rollout, _CRITIC, noise, 0.0, own_random)
            if (sound := rollout.sound()) and sound.labels is not None:
                self._memory.add(sound.inputs[:-1], sound.labels)
                actor, loss = self._imitated(actor, rate)
            learner, critic = fitting.result()
        self._learner = learner._replace(actor=actor)
        return experience.tallied(self._recent) | {
            "imitation_loss": loss,
            "critic_loss": critic["critic_loss"],
        }

    def _gathered(self, place: Environment | RingEnvironment, noise: Gaussian) -> Experience:
        def label(observation: Floats) -> Floats:
            if self._tutor:
                return self._tutor.label()
            parts = zip(np.split(observation, len(place.controllers)), place.controllers, strict=True)
            return np.concatenate(
                [
                    self._faculty.label(self._student, rows, each.state, each.scorer.state.clip)
                    for rows, each in parts
                ]
            )

        actor, config = functools.partial(predict, self._learner.actor.params), self._config
        return gather(
            place, self._student, actor, noise, config.horizon, label, self.steps < config.teachers_act_for
        )

    def _worlds_arrays(self) -> dict[str, Floats]:
        arrays = {name: array for place in self._places for name, array in place.arrays().items()}
        return arrays | ({"tutor": self._tutor.correction} if self._tutor else {})

    def _imitated(self, fit: Fit, rate: float) -> tuple[Fit, float]:
        config, random = self._config, self._environment.random
        batches = [self._memory.sample(config.batch, random) for _ in range(config.updates)]
        fit = fit.shown(np.concatenate([inputs for inputs, _ in batches]), _POWER, random)
        state, loss = (fit.params, fit.momentum), 0.0
        for inputs, labels in batches:
            state, loss = _imitate(*state, fit.preconditioners, inputs, labels, rate)
        return fit._replace(params=state[0], momentum=state[1]), float(loss)

    def snapshot(self) -> tuple[dict[str, Floats], dict[str, Any]]:
        """Arrays, and facts that JSON can hold, from which `restore` carries on exactly."""
        arrays = self._learner.arrays()
        # The memory is hundreds of megabytes, and of no more use once he has finished.
        arrays |= self._memory.pieces() if self.steps < self._config.total_steps else {}
        facts = {"steps": self.steps, "remembered": self._memory.added, "recent": self._recent.history}
        facts["random"] = dict(self._environment.random.bit_generator.state)
        return arrays | self._worlds_arrays(), facts

    def restore(self, arrays: dict[str, Floats], facts: dict[str, Any]) -> None:
        self._learner = self._learner.restored(arrays)
        self.steps, self._recent.history = facts["steps"], facts["recent"]
        self._memory.added = facts["remembered"] * (self.steps < self._config.total_steps)
        for name, live in (self._worlds_arrays() | self._memory.pieces()).items():
            # What an older checkpoint lacks is something that its run had no use for.
            live[...] = arrays.get(name, live)
        for place in self._places:
            place.restored()
        self._environment.random.bit_generator.state = facts["random"]
