"""A training run from start to finish: checkpoints, signals, and the test that ends it."""

import dataclasses
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from nakmuay import schema
from nakmuay.arrays import Floats
from nakmuay.errors import InputError
from nakmuay.files import write_atomically
from nakmuay.learn.assemble import starting_policy
from nakmuay.learn.recipe import Recipe
from nakmuay.learn.report import Reporter
from nakmuay.learn.run_folder import RunFolder
from nakmuay.learn.runtime import catching_stop_signals, limit_threads, stopping_step
from nakmuay.learn.trainer import Trainer
from nakmuay.measure.balance import shove_trials
from nakmuay.policy.file import load_policy, save_policy

CHECKPOINT_SECONDS = 30
SOLVED_SHOVE_NEWTONS = 260
_HISTORY = "history."


@dataclass(frozen=True)
class Summary:
    steps: int
    seconds: float
    """Of training, over all its resumptions."""
    threads: int
    solved: bool
    interrupted: bool
    format: int = 1


def train(
    recipe: Recipe,
    out: Path,
    steps: int | None = None,
    resume: bool = False,
    overwrite: bool = False,
    threads: int = 0,
    watch: Callable[[Trainer, Summary], bool] = lambda *_: True,
) -> Summary:
    """Train into the folder `out`. `steps` only stops the run early; schedules come from the recipe.

    `watch` is asked before every iteration whether to go on. The time that it takes is not counted.
    """
    last_step = stopping_step(recipe.total_steps, steps)
    threads, folder = limit_threads(threads, gpu=recipe.physics == "warp"), RunFolder(out)
    # Built before the folder is touched, so that a mistake in the recipe costs nothing.
    trainer = None if resume else Trainer(recipe, starting_policy(recipe), threads)
    with folder.claimed(resume, overwrite), catching_stop_signals() as stop:
        history, summary = {}, Summary(0, 0.0, threads, solved=False, interrupted=False)
        if trainer is None:
            trainer, history, summary = _resumed(recipe, folder, threads)
        else:
            folder.clear()
            write_atomically(folder.recipe, recipe.to_toml().encode())

        began, last_saved = time.monotonic() - summary.seconds, -np.inf
        with Reporter(out, trainer.steps, last_step, history) as reporter:
            while trainer.steps < last_step and not summary.solved and not stop.is_set():
                paused = time.monotonic()
                if not watch(trainer, summary):
                    break
                began += time.monotonic() - paused
                if time.monotonic() - last_saved > CHECKPOINT_SECONDS:
                    _save(folder, trainer, reporter, summary)
                    last_saved = time.monotonic()
                figures = trainer.iterate()
                reporter.record(trainer.steps, trainer.curriculum.stage, figures)
                solved = recipe.stop_when_solved and _solved(trainer, threads)
                summary = Summary(trainer.steps, time.monotonic() - began, threads, solved, stop.is_set())
            _save(folder, trainer, reporter, summary)
            reporter.draw(folder.curves)
    return summary


def _solved(trainer: Trainer, threads: int) -> bool:
    """Few enough falls in training, then none from 16 shoves at 500 Hz. A failure restarts the count."""
    if not trainer.curriculum.solved:
        return False
    policy = trainer.policy
    rounded = dataclasses.replace(policy, actor=policy.actor.at_half_precision())
    if shove_trials(rounded, SOLVED_SHOVE_NEWTONS, 16, threads=threads).falls:
        trainer.curriculum.history = []
    return trainer.curriculum.solved


def _save(folder: RunFolder, trainer: Trainer, reporter: Reporter, summary: Summary) -> None:
    # The policy goes first: a resumed run reads its clips, which never change, from there.
    save_policy(trainer.policy, folder.policy, full_precision=True)
    arrays, facts = trainer.snapshot()
    arrays |= {_HISTORY + name: np.array(values, float) for name, values in reporter.history.items()}
    folder.save_checkpoint(
        arrays, facts | {"summary": schema.plain(summary), "recipe": schema.plain(trainer.recipe)}
    )
    folder.write_summary(schema.plain(summary))


def _resumed(recipe: Recipe, folder: RunFolder, threads: int) -> tuple[Trainer, dict[str, Floats], Summary]:
    arrays, facts = folder.load_checkpoint()
    before, now = schema.build(Recipe, facts["recipe"]).flat(), recipe.flat()
    differing = [
        name for name in before | now if before.get(name) != now.get(name) and name != "set_by_flags"
    ]
    if changed := [f"{name} was {before.get(name)!r}, not {now.get(name)!r}" for name in differing]:
        raise InputError(
            f"The run in {folder.path} was made with another recipe: {'; '.join(changed)}. "
            f"To carry on as it was, give {folder.recipe} as the recipe."
        )
    trainer = Trainer(recipe, load_policy(folder.policy), threads)
    try:
        trainer.restore(arrays, facts)
    except (KeyError, ValueError) as error:
        raise InputError(f"{folder.checkpoint} does not belong with {folder.policy}.") from error
    history = {
        name.removeprefix(_HISTORY): array for name, array in arrays.items() if name.startswith(_HISTORY)
    }
    return trainer, history, dataclasses.replace(Summary(**facts["summary"]), interrupted=False)
