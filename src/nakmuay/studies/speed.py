"""How fast each layer of training runs, from bare physics up. Rates are in ticks of one world a second."""

import dataclasses
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from mujoco.batch import Batch

from nakmuay.learn.assemble import starting_policy
from nakmuay.learn.recipe import Recipe
from nakmuay.learn.run.folder import Summary
from nakmuay.learn.run.runtime import limit_threads
from nakmuay.learn.run.train import train
from nakmuay.learn.run.trainer import Trainer
from nakmuay.policy.file import load_policy
from nakmuay.task.environment import Environment

_WARM_UP_TICKS, _WARM_UP_ITERATIONS = 50, 3


def stepping_rates(recipe: Recipe, threads: int, seconds: float) -> tuple[float, float]:
    """Of bare `mujoco.batch` and of the environment, taking turns at the very same ticks.

    The shipped stance policy acts, with exploration noise, and that is timed in neither.
    """
    threads, policy, worlds = limit_threads(threads), load_policy("stance"), recipe.ppo.worlds
    environment = Environment(policy, recipe.task, worlds, recipe.seed, threads)
    bare = Batch(environment.worlds.model, worlds, threads)
    spread = recipe.ppo.noise_for(False)[1] * recipe.ppo.noise_shares(policy, throwing=False)
    observation, spent, ticks = environment.observation(), np.zeros(2), -_WARM_UP_TICKS
    while ticks <= 0 or spent.sum() < seconds:
        action = policy.act(observation) + spread * environment.random.standard_normal((worlds, len(spread)))
        bare.state[:] = environment.worlds.saved_state()
        began = time.perf_counter()
        environment.step(action)
        observation = environment.observation()
        ours = time.perf_counter() - began
        bare.bind("ctrl")[:] = environment.worlds.ctrl
        began = time.perf_counter()
        bare.step(nstep=environment.worlds.substeps)
        ticks += 1
        spent += np.array([time.perf_counter() - began, ours]) * (ticks > 0)
    limit, ours = ticks * worlds / spent
    return float(limit), float(ours)


def training_rate(recipe: Recipe, threads: int, seconds: float) -> tuple[float, float | None]:
    """Of acting, stepping and learning together, and this process's peak memory in MB where that is known."""
    # From a policy that stands, so that the contacts are those of `stepping_rates`.
    recipe = dataclasses.replace(recipe, start_from="stance", curriculum=False)
    threads = limit_threads(threads)
    trainer = Trainer(recipe, starting_policy(recipe), threads)
    batch = recipe.ppo.worlds * recipe.ppo.horizon
    return batch * calls_a_second(trainer.iterate, seconds), _peak_memory_mb()


def calls_a_second(iterate: Callable[[], object], seconds: float) -> float:
    """Once compiling is over."""
    for _ in range(_WARM_UP_ITERATIONS):
        iterate()
    began, calls = time.perf_counter(), 0
    while not calls or time.perf_counter() - began < seconds:
        iterate()
        calls += 1
    return calls / (time.perf_counter() - began)


def solving(recipe: Recipe, threads: int) -> Summary:
    """A whole run, timed from before the clips are solved until the policy is saved."""
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        summary = train(recipe, Path(folder), threads=threads)
        return dataclasses.replace(summary, seconds=time.perf_counter() - began)


def _peak_memory_mb() -> float | None:
    if sys.platform == "win32":
        return None
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
