"""A training run from start to finish: checkpoints, signals, and the test that ends it."""

import dataclasses
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from nakmuay import schema
from nakmuay.arrays import Floats
from nakmuay.errors import InputError
from nakmuay.files import write_together
from nakmuay.learn.assemble import starting_policy
from nakmuay.learn.parallel.cluster import Cluster, ClusterError
from nakmuay.learn.parallel.workers import usual_count
from nakmuay.learn.recipe import Recipe, as_begun
from nakmuay.learn.run.folder import RunFolder, encode_checkpoint, encode_summary
from nakmuay.learn.run.report import Reporter
from nakmuay.learn.run.runtime import catching_stop_signals, limit_threads, stopping_step
from nakmuay.learn.run.trainer import Trainer
from nakmuay.measure.balance import shove_trials
from nakmuay.policy.file import load_policy, policy_files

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
    diverged: int = 0
    """How many times a world's physics blew up."""
    best_steps: int | None = None
    """Set if the run collapsed: the policy file then holds the weights that it had after this many steps."""

    def mishaps(self, folder: RunFolder) -> list[str]:
        """What the user should be told, a sentence or two for each."""
        told = []
        if self.diverged:
            told.append(
                f"Worlds that diverged: {self.diverged:,}. They were reset, and not learnt from. "
                f"The first ones' last states are in {folder.wreck('*')}."
            )
        if self.best_steps is not None:
            told.append(
                f"The run collapsed, so {folder.policy} holds its best policy, from {self.best_steps:,} "
                f"steps. The latest is {folder.collapsed}."
            )
        return told


def train(
    recipe: Recipe,
    out: Path,
    steps: int | None = None,
    resume: bool = False,
    overwrite: bool = False,
    threads: int = 0,
    watch: Callable[[Trainer, Summary], bool] = lambda *_: True,
    cluster: Cluster | None = None,
    workers: int = 0,
) -> Summary:
    """Train into the folder `out`. `steps` only stops the run early; schedules come from the recipe.

    `watch` is asked before every iteration whether to go on. The time that it takes is not counted.
    The worlds are shared out among `workers`, by default as many as suit `cluster`, or as the run had before.
    """
    last_step = stopping_step(recipe.total_steps, steps)
    threads, folder = limit_threads(threads, gpu=recipe.physics == "warp"), RunFolder(out)
    # Built before the folder is touched, so that a mistake in the recipe costs nothing.
    trainer = None
    if not resume:
        workers = workers or (usual_count(recipe, cluster) if cluster else 0)
        trainer = Trainer(recipe, starting_policy(recipe), threads, workers, cluster)
    with folder.claimed(resume, overwrite), catching_stop_signals() as stop:
        history, summary = {}, Summary(0, 0.0, threads, solved=False, interrupted=False)
        if trainer is None:
            trainer, history, summary = _resumed(recipe, folder, threads, workers, cluster)
        else:
            folder.clear()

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
                try:
                    summary = _iterate(folder, trainer, reporter, summary, threads, stop)
                except ClusterError as error:
                    if stop.is_set():
                        break
                    _save(folder, trainer, reporter, summary)
                    raise InputError(f"{error} The run is saved: add --resume to carry on.") from error
                summary = dataclasses.replace(summary, seconds=time.monotonic() - began)
            summary = dataclasses.replace(summary, interrupted=stop.is_set())
            _save(folder, trainer, reporter, summary)
            reporter.draw(folder.curves)
            for mishap in summary.mishaps(folder):
                reporter.say(mishap)
    return summary


def carry_on(recipe: Recipe, out: Path, steps: int | None, threads: int) -> Summary:
    """Resume the run in `out`, or begin it if there is none."""
    return train(recipe, out, steps, resume=RunFolder(out).checkpoint.exists(), threads=threads)


def _iterate(
    folder: RunFolder,
    trainer: Trainer,
    reporter: Reporter,
    before: Summary,
    threads: int,
    stop: threading.Event,
) -> Summary:
    figures = trainer.iterate(stop)
    reporter.record(trainer.steps, trainer.curriculum.stage, figures)
    folder.write_wrecks(trainer.wrecks, before.diverged, trainer.steps)
    solved = trainer.recipe.stop_when_solved and _solved(trainer, threads)
    best = None if solved else trainer.keeper.fallback
    if best and before.best_steps is None:
        reporter.say(
            f"Collapsing: he scores {trainer.keeper.share_of_best:.0%} of what he did after "
            f"{best.steps:,} steps. That policy is kept until he recovers."
        )
    return dataclasses.replace(
        before,
        steps=trainer.steps,
        threads=threads,
        solved=solved,
        diverged=before.diverged + int(figures["diverged"]),
        best_steps=best.steps if best else None,
    )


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
    arrays, facts = trainer.snapshot()
    arrays |= {_HISTORY + name: np.array(values, float) for name, values in reporter.history.items()}
    facts |= {"summary": schema.plain(summary), "recipe": schema.plain(trainer.recipe)}
    # The checkpoint is put in place first, so that whatever a kill leaves of a run can be resumed.
    files = {folder.checkpoint: encode_checkpoint(arrays, facts)}
    if not folder.recipe.exists():
        files[folder.recipe] = trainer.recipe.to_toml().encode()
    best = None if summary.best_steps is None else trainer.keeper.fallback
    files |= policy_files(best or trainer.policy, folder.policy, full_precision=True)
    if best:
        files |= policy_files(trainer.policy, folder.collapsed)
    write_together(files | {folder.summary: encode_summary(facts["summary"])})
    if not best:
        folder.collapsed.unlink(missing_ok=True)


def _resumed(
    recipe: Recipe, folder: RunFolder, threads: int, workers: int, cluster: Cluster | None
) -> tuple[Trainer, dict[str, Floats], Summary]:
    arrays, facts = folder.load_checkpoint()
    begun = schema.build(Recipe, facts["recipe"])
    recipe = as_begun(recipe, begun)
    before, now = begun.flat(), recipe.flat()
    differing = [
        name for name in before | now if before.get(name) != now.get(name) and name != "set_by_flags"
    ]
    if changed := [f"{name} was {before.get(name)!r}, not {now.get(name)!r}" for name in differing]:
        raise InputError(
            f"The run in {folder.path} was made with another recipe: {'; '.join(changed)}. "
            f"To carry on as it was, give {folder.recipe} as the recipe."
        )
    had = len(facts.get("workers", ()))
    if cluster and not had:
        raise InputError(f"The run in {folder.path} was begun without workers. Resume it without --ray.")
    if workers not in (0, had):
        raise InputError(f"The run in {folder.path} has {had} workers, and must keep them. Drop --workers.")
    # The policy file gives the clips, which never change. Only a kill in the first save can leave none.
    unsaved = facts["steps"] == 0 and not folder.policy.exists()
    start = starting_policy(recipe) if unsaved else load_policy(folder.policy)
    trainer = Trainer(recipe, start, threads, had, cluster)
    try:
        trainer.restore(arrays, facts)
    except (KeyError, ValueError) as error:
        raise InputError(f"{folder.checkpoint} does not belong with {folder.policy}.") from error
    history = {
        name.removeprefix(_HISTORY): array for name, array in arrays.items() if name.startswith(_HISTORY)
    }
    return trainer, history, dataclasses.replace(Summary(**facts["summary"]), interrupted=False)
