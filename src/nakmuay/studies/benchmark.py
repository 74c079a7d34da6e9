"""The speed figures, each taken in a fresh process, since JAX sizes its thread pool only once."""

import dataclasses
import importlib
import importlib.util
import multiprocessing
import statistics
import subprocess
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from typing import Any

from nakmuay.learn.recipe import Recipe, load_recipe
from nakmuay.measure.text_table import TextTable

FORMAT = 1
MORE_WORLDS, BASELINE_PATIENCE = 10, 5

_FIGHTER = """
import time
began = time.perf_counter()
import nakmuay
fighter = nakmuay.Fighter()
fighter.step()
ready = time.perf_counter()
fighter.step(500)
print(ready - began, 10 / (time.perf_counter() - ready))
"""


@dataclass(frozen=True)
class Rates:
    """In ticks of one world a second."""

    threads: int
    worlds: int
    limit: float
    environment: float
    training: float
    training_peak_mb: float | None
    baseline: float | None = None


@dataclass(frozen=True)
class Solving:
    learner: str
    seed: int
    steps: int
    seconds: float
    solved: bool
    reached: str = ""


@dataclass(frozen=True)
class Benchmark:
    rates: tuple[Rates, ...]
    solving: tuple[Solving, ...]
    first_step_seconds: float
    fighter_times_real_time: float
    format: int = FORMAT


def has_baseline() -> bool:
    return importlib.util.find_spec("stable_baselines3") is not None


def benchmark(
    threads: int, seconds: float, seeds: Sequence[int], scaling: bool, announce: Callable[[str], None]
) -> Benchmark:
    """Each rate is timed for `seconds`. Each learner solves the stance once for each of `seeds`."""
    recipe, rates = load_recipe("stance"), []
    sizes = [(threads, recipe.ppo.worlds)]
    if scaling:
        sizes += [(1, recipe.ppo.worlds), (threads, MORE_WORLDS * recipe.ppo.worlds)]
    for used, worlds in dict.fromkeys(sizes):
        announce(f"Rates, with {worlds} worlds and {used} thread{'s' * (used > 1)}")
        arguments = (
            dataclasses.replace(recipe, ppo=dataclasses.replace(recipe.ppo, worlds=worlds)),
            used,
            seconds,
        )
        limit, environment = _apart("speed", "stepping_rates", *arguments)
        training, peak_mb = _apart("speed", "training_rate", *arguments)
        baseline = _apart("baseline", "training_rate", *arguments) if has_baseline() and not rates else None
        rates.append(Rates(used, worlds, limit, environment, training, peak_mb, baseline))
    timed = subprocess.run([sys.executable, "-c", _FIGHTER], capture_output=True, text=True, check=True)
    first_step, pace = map(float, timed.stdout.split())
    return Benchmark(tuple(rates), tuple(_solving(recipe, threads, seeds, announce)), first_step, pace)


def _solving(
    recipe: Recipe, threads: int, seeds: Sequence[int], announce: Callable[[str], None]
) -> list[Solving]:
    runs = []
    for seed in seeds:
        announce(f"Solving the stance, with seed {seed}")
        summary = _apart("speed", "solving", dataclasses.replace(recipe, seed=seed), threads)
        runs.append(Solving("nakmuay", seed, summary.steps, summary.seconds, summary.solved))
    if runs and has_baseline():
        most = BASELINE_PATIENCE * statistics.median(run.seconds for run in runs)
        for seed in seeds:
            announce(f"Stable-Baselines3, with seed {seed}, for up to {most / 60:.0f} min")
            ended, how = _apart("baseline", "solving", dataclasses.replace(recipe, seed=seed), threads, most)
            runs.append(Solving("Stable-Baselines3", seed, ended.steps, ended.seconds, ended.solved, how))
    return runs


def _apart(module: str, function: str, *arguments: object) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_call, module, function, *arguments).result()


def _call(module: str, function: str, *arguments: object) -> Any:
    """By name, so that only the process that needs JAX or Torch imports it."""
    return getattr(importlib.import_module(f"nakmuay.studies.{module}"), function)(*arguments)


def tables(result: Benchmark) -> list[TextTable]:
    def share(rate: float | None, limit: float) -> str:
        return "–" if rate is None else f"{rate:,.0f} ({rate / limit:.0%})"

    rates = [
        (
            str(run.worlds),
            str(run.threads),
            f"{run.limit:,.0f}",
            *(share(rate, run.limit) for rate in (run.environment, run.training, run.baseline)),
            "–" if run.training_peak_mb is None else f"{run.training_peak_mb:,.0f}",
        )
        for run in result.rates
    ]
    solving = [
        (
            run.learner,
            str(run.seed),
            f"{run.steps / 1e6:.2f}",
            f"{run.seconds / 60:.1f}",
            "yes" if run.solved else f"no: {run.reached}".removesuffix(": "),
        )
        for run in result.solving
    ]
    layers = ("Bare physics", "Environment", "Training", "Stable-Baselines3", "Training's peak, MB")
    fighter = [(f"{result.first_step_seconds:.2f}", f"{result.fighter_times_real_time:.1f}")]
    made = [
        TextTable("Ticks a second (and their share of bare physics)", ("Worlds", "Threads", *layers), rates),
        TextTable("The stance from nothing", ("Learner", "Seed", "M steps", "Minutes", "Solved"), solving),
        TextTable("Fighter", ("Import and first step, s", "Times real time"), fighter),
    ]
    return [table for table in made if table.rows]
