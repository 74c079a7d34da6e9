"""A run from start to finish, whatever it learns by: checkpoints, resuming, signals and the report."""

import dataclasses
import math
import threading
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Protocol, TypeVar, cast

import numpy as np

from nakmuay import schema
from nakmuay.arrays import Floats
from nakmuay.destination import OutFolder
from nakmuay.errors import InputError
from nakmuay.learn import provenance
from nakmuay.learn.parallel.cluster import ClusterError
from nakmuay.learn.recipe import REWARD_FILES, AnyRecipe, Sparring, differences, flat, inputs, to_toml
from nakmuay.learn.run.claim import Claim
from nakmuay.learn.run.folder import (
    COLLAPSED,
    CURVES,
    PIECES,
    RECIPE,
    SUMMARY,
    WRECKS,
    RunFolder,
    Summary,
    encode_json,
)
from nakmuay.learn.run.report import Reporter
from nakmuay.learn.run.runtime import Stopped, catching_stop_signals, stopping_step
from nakmuay.policy.file import load_policy, policy_files
from nakmuay.policy.policy import Policy
from nakmuay.sparring.file import encode_tactics
from nakmuay.sparring.tactics import Tactics
from nakmuay.task.black_box import Wreck
from nakmuay.task.environment import MOST_WRECKS

CHECKPOINT_SECONDS = 30
_HISTORY = "history."
_READ_THROUGHOUT = ("tutor", "teachers", "fighter", "rivals", REWARD_FILES)
"""The inputs that a resumed run still needs. Its own policy file holds all that it took from the others."""


class Trainee(Protocol):
    """Something that learns a policy, one batch at a time."""

    steps: int
    wrecks: list[Wreck]
    """The worlds that diverged in the last iteration."""

    @property
    def policy(self) -> Policy | Tactics: ...

    @property
    def stage(self) -> str:
        """A word for the progress line."""
        ...

    @property
    def fallback(self) -> Policy | None:
        """An earlier and much better policy, while the run is collapsed."""

    def solved(self) -> bool:
        """Whether the run should end early. Asked after each iteration."""
        ...

    def iterate(self, stop: threading.Event | None = None) -> dict[str, float]:
        """Learn from one batch. The figures must include `reward`, `falls_a_minute` and `diverged`."""
        ...

    def snapshot(self) -> tuple[dict[str, Floats], dict[str, Any]]:
        """Arrays, and facts that JSON can hold, from which `restore` carries on exactly."""
        ...

    def restore(self, arrays: dict[str, Floats], facts: dict[str, Any]) -> None: ...


T = TypeVar("T", bound=Trainee)
P = TypeVar("P", Policy, Tactics)


def run(
    recipe: AnyRecipe,
    claim: Claim,
    begin: Callable[[], P],
    build: Callable[[P], T],
    steps: int | None,
    threads: int,
    watch: Callable[[T, Summary], bool] = lambda *_: True,
) -> Summary:
    """Learn with the trainee that `build` makes from a policy: the one from `begin`, or the one saved.

    `watch` is asked before every iteration whether to go on. The time that it takes is not counted.
    A run that is stopped by a signal saves, and raises `Stopped`.
    """
    last_step, home = stopping_step(recipe.total_steps, steps), claim.home
    claim.check()
    # Built before the folder is touched, so that a mistake in the recipe costs nothing.
    trainee = None if claim.resume else build(begin())
    with home.locked():
        if trainee is not None:
            digests, history, summary = provenance.digests(recipe), {}, Summary(0, 0.0, threads, False, True)
        else:
            saved, facts = home.latest, home.latest.facts()
            require_same(recipe, saved)
            if saved == home and (ended := saved.ended(last_step)):
                return ended
            # The policy file gives the clips, which never change. A kill in the first save can leave none.
            has_clips = saved.policy.exists() and not isinstance(recipe, Sparring)
            trainee = build(cast(P, load_policy(saved.policy)) if has_clips else begin())
            history = _restore(trainee, saved)
            digests, summary = facts.get("inputs", {}), Summary(**facts["summary"])
        with catching_stop_signals() as stop:
            folder, guard = claim.take()
            with Reporter(home.path.name, folder.path, trainee.steps, last_step, history) as reporter:
                running = _Running(recipe, digests, trainee, folder, guard, reporter)
                summary = running.learn(dataclasses.replace(summary, threads=threads), last_step, watch, stop)
            if not summary.interrupted:
                claim.finish()
    for mishap in _mishaps(summary, folder if summary.interrupted else home):
        reporter.say(mishap)
    if stop.is_set():
        reporter.say(f"Stopped after {summary.steps:,} steps, and saved in {home.latest.path}.")
        raise Stopped
    return summary


@dataclasses.dataclass
class _Running:
    recipe: AnyRecipe
    digests: dict[str, str]
    trainee: Any
    folder: RunFolder
    guard: OutFolder
    reporter: Reporter

    def learn(self, summary: Summary, last_step: int, watch: Callable, stop: threading.Event) -> Summary:
        summary, last_saved = dataclasses.replace(summary, interrupted=True), -math.inf
        while (going_on := summary.steps < last_step and not summary.solved) and not stop.is_set():
            if not (going_on := watch(self.trainee, summary)):
                break
            began = time.monotonic()
            if began - last_saved > CHECKPOINT_SECONDS:
                self._save(summary)
                last_saved = time.monotonic()
            try:
                summary = self._iterate(summary, stop)
            except ClusterError as error:
                if stop.is_set():
                    break
                self._save(summary)
                raise InputError(f"{error} The run is saved: add --resume to carry on.") from error
            summary = dataclasses.replace(summary, seconds=summary.seconds + time.monotonic() - began)
        summary = dataclasses.replace(summary, interrupted=going_on)
        self._save(summary)
        self.guard.update({self.folder.path / CURVES: self.reporter.curves()})
        return summary

    def _iterate(self, before: Summary, stop: threading.Event) -> Summary:
        trainee: Trainee = self.trainee
        figures = trainee.iterate(stop)
        for number, wreck in zip(range(before.diverged + 1, MOST_WRECKS + 1), trainee.wrecks, strict=False):
            self.guard.update(self.folder.wreck_file(number, wreck, trainee.steps))
        self.reporter.record(trainee.steps, trainee.stage, figures, trainee.fallback is not None)
        solved = trainee.solved()
        best = None if solved else trainee.fallback
        if best and before.best_steps is None:
            self.reporter.say(
                f"Collapsing: he scores less than half of what he did after {best.steps:,} steps. "
                "That policy is kept until he recovers."
            )
        return dataclasses.replace(
            before,
            steps=trainee.steps,
            solved=solved,
            diverged=before.diverged + int(figures["diverged"]),
            best_steps=best.steps if best else None,
        )

    def _save(self, summary: Summary) -> None:
        trainee: Trainee = self.trainee
        (arrays, facts), path = trainee.snapshot(), self.folder.path
        arrays |= {_HISTORY + name: np.array(values, float) for name, values in self.reporter.history.items()}
        facts |= {"summary": schema.plain(summary), "inputs": self.digests}
        # The checkpoint is put in place first, so that whatever a kill leaves of a run can be resumed.
        checkpoint = self.folder.checkpoint_files(arrays, facts | {"recipe": dataclasses.asdict(self.recipe)})
        files = {file: content for file, content in checkpoint.items() if content}
        if not (path / RECIPE).exists():
            files[path / RECIPE] = to_toml(self.recipe).encode()
        best = None if summary.best_steps is None else trainee.fallback
        policy = best or trainee.policy
        if policy.provenance:
            finished = summary.solved or summary.steps >= self.recipe.total_steps
            policy = dataclasses.replace(policy, provenance=policy.provenance | {"finished": finished})
        files |= _files(policy, self.folder.policy, full_precision=True)
        if best:
            files |= _files(trainee.policy, path / COLLAPSED)
        files[path / SUMMARY] = encode_json(facts["summary"])
        self.guard.update(files, remove={path / COLLAPSED, *path.glob(PIECES)} - checkpoint.keys())


def _files(learnt: Policy | Tactics, path: Path, full_precision: bool = False) -> dict[Path, bytes]:
    return (
        {path: encode_tactics(learnt)}
        if isinstance(learnt, Tactics)
        else policy_files(learnt, path, full_precision)
    )


def require_same(recipe: AnyRecipe, saved: RunFolder) -> None:
    begun, digests = saved.recipe(type(recipe)), saved.facts().get("inputs", {})
    before, now = inputs(begun), inputs(recipe)
    changed, whole = differences(begun, recipe), saved.policy.exists()
    for place in before | now:
        needed = place.startswith(_READ_THROUGHOUT) or not whole
        if before.get(place) != now.get(place):
            moved = place in now and provenance.digest(place, now[place]) == digests.get(place)
            changed += [] if moved else [place]
        elif needed and place in digests and provenance.digest(place, now[place]) != digests[place]:
            raise InputError(f"{now[place]} has changed since the run in {saved.path} began with it.")
    if changed:
        before, now = before | flat(begun), now | flat(recipe)
        raise disagreement(saved.path, {name: (before.get(name), now.get(name)) for name in changed})


def disagreement(
    folder: Path, changed: Mapping[str, tuple[object, object]], culprit: str = "those"
) -> InputError:
    """The refusal to resume with settings that differ. `changed` has each one's old and new value."""
    listed = "; ".join(f"{name} was {old!r}, not {new!r}" for name, (old, new) in changed.items())
    return InputError(
        f"The run in {folder} began with other settings: {listed}. "
        f"Leave {culprit} out to carry on as it was, or choose another --out."
    )


def _restore(trainee: Trainee, saved: RunFolder) -> dict[str, Floats]:
    """Returns the figures of every iteration so far."""
    arrays = saved.arrays()
    try:
        trainee.restore(arrays, saved.facts())
    except (KeyError, ValueError) as error:
        raise InputError(f"{saved.checkpoint} does not belong with {saved.policy}.") from error
    return {name.removeprefix(_HISTORY): each for name, each in arrays.items() if name.startswith(_HISTORY)}


def _mishaps(summary: Summary, folder: RunFolder) -> list[str]:
    told = []
    if summary.diverged:
        told.append(
            f"Worlds that diverged: {summary.diverged:,}. They were reset, and not learnt from. "
            f"The first ones' last states are in {folder.path / WRECKS}."
        )
    if summary.best_steps is not None:
        told.append(
            f"The run collapsed, so {folder.policy} holds its best policy, from {summary.best_steps:,} "
            f"steps. The latest is {folder.path / COLLAPSED}."
        )
    return told
