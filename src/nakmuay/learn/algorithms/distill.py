"""Distillation: the student acts, the teachers say what they would have done, and he learns that."""

import dataclasses
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import tomli_w

from nakmuay import schema
from nakmuay.arrays import Floats
from nakmuay.files import write_atomically
from nakmuay.learn.algorithms import ppo
from nakmuay.learn.algorithms.distill_config import DistillConfig
from nakmuay.learn.algorithms.faculty import Faculty
from nakmuay.learn.algorithms.networks import Params, descend, forward, predict
from nakmuay.learn.algorithms.ppo_config import PpoConfig
from nakmuay.learn.algorithms.rollout import Rollout, collect
from nakmuay.learn.assemble import fresh_policy, load_start, with_clips
from nakmuay.learn.recipe import FORMAT as RECIPE_FORMAT
from nakmuay.learn.run.folder import RunFolder
from nakmuay.learn.run.report import Reporter
from nakmuay.learn.run.runtime import catching_stop_signals, limit_threads, stopping_step
from nakmuay.learn.run.train import CHECKPOINT_SECONDS, Summary
from nakmuay.policy.file import load_policy, save_policy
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
    def __init__(self, teachers: Sequence[Policy], config: DistillConfig, threads: int = 0) -> None:
        self._faculty, self._config = Faculty(teachers), config
        body, drive, clips = teachers[0].body, teachers[0].drive, self._faculty.clips
        if config.start_from:
            student = with_clips(load_start(config.start_from, body, drive.direct), clips)
        else:
            student = fresh_policy(body, clips, config.hidden, config.critic_hidden, config.seed, drive)
        student = student.with_skills(*(skill for teacher in teachers for skill in teacher.skills))
        self._student = dataclasses.replace(
            student, body=body, drive=drive, settings=teachers[0].settings, seed=config.seed
        )
        task = (
            config.task
            if student.buttons
            else dataclasses.replace(config.task, technique_share=0, prop_share=0)
        )
        self._environment = Environment(self._student, task, config.worlds, config.seed, threads)
        self._learner, self._recent = ppo.Learner.starting_from(student, _CRITIC), Curriculum()
        self._inputs = np.zeros((config.memory, len(student.mean)), np.float32)
        self._labels = np.zeros((config.memory, student.actions), np.float32)
        self._remembered = 0
        self.steps = 0
        self.wrecks: list[Wreck] = []
        """From the last iteration."""

    @property
    def policy(self) -> Policy:
        actor, critic = self._learner.networks()
        return dataclasses.replace(self._student, actor=actor, critic=critic, steps=self.steps)

    def iterate(self) -> dict[str, float]:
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
        rows = (self._remembered + np.arange(rollout.fell.size).reshape(rollout.fell.shape)) % config.memory
        self._inputs[rows], self._labels[rows] = rollout.inputs[:-1], rollout.labels
        self._remembered += rows.size
        spread = np.zeros(self._student.actions, np.float32)
        self._learner, critic = ppo.update(self._learner, rollout, _CRITIC, spread, 0.0, random)

        actor, state, loss = self._learner.actor, self._learner.actor_optimiser, 0.0
        for rows in random.integers(0, min(self._remembered, config.memory), (config.updates, config.batch)):
            actor, state, loss = _imitate(actor, state, self._inputs[rows], self._labels[rows], rate)
        self._learner = self._learner._replace(actor=actor, actor_optimiser=state)
        return {"imitation_loss": float(loss), "critic_loss": critic["critic_loss"]}


def distill(
    teachers: Sequence[str | Path],
    out: Path,
    config: DistillConfig | None = None,
    steps: int | None = None,
    overwrite: bool = False,
    threads: int = 0,
) -> Summary:
    """Make a student in the folder `out`. `steps` only stops the run early."""
    config = config or DistillConfig()
    last_step = stopping_step(config.total_steps, steps)
    threads, folder = limit_threads(threads), RunFolder(out)
    distiller = Distiller([load_policy(teacher) for teacher in teachers], config, threads)
    recipe = {"format": RECIPE_FORMAT, "description": "The student, distilled from his teachers."}
    recipe |= {"teachers": [Path(name).name for name in teachers]}
    recipe |= schema.plain(
        dataclasses.replace(config, start_from=config.start_from and Path(config.start_from).name)
    )

    def save() -> None:
        save_policy(dataclasses.replace(distiller.policy, recipe=recipe), folder.policy, full_precision=True)

    with folder.claimed(False, overwrite), catching_stop_signals() as stop:
        folder.clear()
        write_atomically(folder.recipe, tomli_w.dumps(recipe).encode())
        began = last_saved = time.monotonic()
        diverged = 0
        with Reporter(out, 0, last_step) as reporter:
            while distiller.steps < last_step and not stop.is_set():
                figures = distiller.iterate()
                reporter.record(distiller.steps, "distilling", figures)
                folder.write_wrecks(distiller.wrecks, diverged, distiller.steps)
                diverged += int(figures["diverged"])
                if time.monotonic() - last_saved > CHECKPOINT_SECONDS:
                    save()
                    last_saved = time.monotonic()
            save()
            reporter.draw(folder.curves)
            seconds = time.monotonic() - began
            summary = Summary(
                distiller.steps, seconds, threads, solved=False, interrupted=stop.is_set(), diverged=diverged
            )
            folder.write_summary(schema.plain(summary))
            for mishap in summary.mishaps(folder):
                reporter.say(mishap)
    return summary
