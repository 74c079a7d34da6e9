"""A run that costs next to nothing. Every test here shares its shapes, so JAX compiles them once."""

import dataclasses
import itertools
import signal
from pathlib import Path

import pytest
import safetensors.numpy

from nakmuay.learn.recipe import Distillation, load_recipe, to_toml
from nakmuay.learn.run.report import Reporter

FORMAT_1 = Path(__file__).parent.parent / "data" / "format-1"
"""Two iterations of a run, as release 0.1.0 wrote them: four neurons a layer, and three frames a clip."""
ITERATION = 4 * 8
RECIPE = dataclasses.replace(load_recipe(FORMAT_1 / "recipe.toml"), start_from=str(FORMAT_1))
DISTILLATION = Distillation(
    teachers=(str(FORMAT_1),), start_from=str(FORMAT_1), total_steps=8 * ITERATION, worlds=4, horizon=8,
    batch=32, updates=2, memory=100, teachers_act_for=ITERATION,
)  # fmt: skip


def write_recipe(folder, recipe=RECIPE):
    path = folder / "tiny.toml"
    path.write_text(to_toml(recipe), encoding="utf-8")
    return path


def learnt(folder):
    """Both networks and their optimisers, bit for bit."""
    arrays = safetensors.numpy.load_file(folder / "checkpoint.safetensors")
    return {name: array.tobytes() for name, array in arrays.items() if name.startswith("learner.")}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name != ".lock"}


def signal_at(monkeypatch, iterations, number=signal.SIGINT):
    """Send this process a signal during one of the iterations to come, counted from 1 over all runs."""
    record, count = Reporter.record, itertools.count(1)

    def recording(*arguments):
        if next(count) == iterations:
            signal.raise_signal(number)
        record(*arguments)

    monkeypatch.setattr(Reporter, "record", recording)


@pytest.fixture(autouse=True)
def no_pictures(monkeypatch):
    """Drawing the curves takes longer than a tiny run. Import this to leave it out."""
    monkeypatch.setattr(Reporter, "curves", lambda _: b"curves")
