"""Every body and drive from nothing: how long each takes to learn the stance, and how it then stands."""

import dataclasses
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from nakmuay import schema
from nakmuay.body.muscles import MUSCLE_BODIES
from nakmuay.body.scene import BODIES
from nakmuay.destination import OutFolder
from nakmuay.learn.assemble import with_clips
from nakmuay.learn.recipe import Recipe, load_recipe
from nakmuay.learn.run.claim import Claim, is_stage_of
from nakmuay.learn.run.folder import RunFolder, Summary, encode_json, read_json
from nakmuay.learn.run.train import train
from nakmuay.learn.run.trainer import Trainer
from nakmuay.measure import muscles
from nakmuay.measure.techniques import technique_trials
from nakmuay.motion.solve import solve
from nakmuay.motion.technique import load_technique
from nakmuay.policy.drive import DriveKind
from nakmuay.policy.file import load_policy
from nakmuay.policy.policy import FIRST_BUTTON, Policy

FORMAT = 1
MILESTONES = ("upright", "rhythm", "solved")
RESULT_FILE = "result.json"

_COMMAND, _RESULTS = "muscles", "muscles-result"
_PROBE_EVERY_ITERATIONS = 8


@dataclass(frozen=True)
class Reached:
    steps: int
    seconds: float


@dataclass(frozen=True)
class Result:
    """One run. Until it has been measured, it holds only the milestones."""

    body: str
    drive: str
    seed: int
    milestones: dict[str, Reached]
    ended: Reached | None = None
    threads: int = 0
    ticks_a_second: float | None = None
    seconds_to_fold: float | None = None
    standing: muscles.Standing | None = None
    jab_m_s: float | None = None
    open_loop_jab_m_s: tuple[float, float] | None = None
    """With the opposing muscles off, and at half."""
    format: int = FORMAT

    @property
    def name(self) -> str:
        return self.body if self.body not in MUSCLE_BODIES else f"{self.body}-{self.drive}"


def planned(bodies: Sequence[str], drives: Sequence[str], seeds: Sequence[int]) -> list[Result]:
    """Every first seed comes before any second one, so that an experiment cut short is still whole."""
    return [
        Result(body, drive, seed, {})
        for seed in seeds
        for body in bodies
        for drive in (drives if body in MUSCLE_BODIES else ["servo"])
    ]


def recipe_of(run: Result) -> Recipe:
    name = {"servo": "stance", "allocated": "allocated-stance", "direct": "direct-stance"}[run.drive]
    recipe = load_recipe(name)
    # The servo body learns with the muscle bodies' batches, so that the ratios compare bodies alone.
    ppo = load_recipe("allocated-stance").ppo if run.drive == "servo" else recipe.ppo
    return dataclasses.replace(recipe, body=run.body, seed=run.seed, ppo=ppo)


def read_result(path: Path) -> Result:
    result = read_json(Result, path)
    schema.check_format("result", result.format, FORMAT)
    return result


def measured(out: Path) -> list[Result]:
    """Every run in `out` that has been measured, whichever command planned it, in the order of a plan."""
    seeds = sorted({int(seed) for path in out.glob("*-*") if (seed := path.name.split("-")[-1]).isdecimal()})
    files = [_folder(run, out).path / RESULT_FILE for run in planned(BODIES, get_args(DriveKind), seeds)]
    return [run for file in files if file.is_file() and (run := read_result(file)).ended]


def _folder(run: Result, out: Path) -> RunFolder:
    return RunFolder(out / f"{run.name}-{run.seed}")


def claimed(run: Result, out: Path, overwrite: bool) -> tuple[Recipe | None, OutFolder]:
    """The settings that the run began with, if it has begun, and its result's guard. Changes nothing."""
    folder, begun = _folder(run, out), None
    # Anyone else's run may have learnt in another way, and would spoil the comparison.
    if folder.resumable and is_stage_of(folder, _COMMAND):
        saved, fresh = folder.latest.recipe(Recipe), recipe_of(run)
        same = [(each.body, each.drive.kind, each.seed, each.start_from) for each in (saved, fresh)]
        begun = saved if same[0] == same[1] else None
    Claim(folder, _COMMAND, bool(begun), overwrite and not begun, stage=True).check()
    return begun, OutFolder(folder.path, _RESULTS, [RESULT_FILE], overwrite=overwrite)


def conduct(
    run: Result, out: Path, minutes: float, steps: int | None, overwrite: bool, threads: int
) -> Result:
    """Train and measure one run in a folder under `out`, carrying on from what is there."""
    folder, (begun, guard) = _folder(run, out), claimed(run, out, overwrite)
    path, recipe = folder.path / RESULT_FILE, begun or recipe_of(run)
    run = read_result(path) if begun and path.exists() else run

    def save(result: Result) -> Result:
        guard.update({path: encode_json(schema.plain(result))})
        return result

    summary = train(
        recipe, folder.path, steps, bool(begun), overwrite and not begun, threads, _watch(run, minutes, save),
        stage_of=_COMMAND,
    )  # fmt: skip
    ended = Reached(summary.steps, summary.seconds)
    if run.ended == ended:
        return run
    policy = load_policy(folder.policy)
    stood = muscles.standing(policy, threads=threads)
    _note(run, ended, upright=stood.upright, rhythm=stood.in_rhythm, solved=summary.solved)
    open_loop = None
    if run.body in MUSCLE_BODIES:
        open_loop = (muscles.open_loop_jab_speed(policy, 0.0), muscles.open_loop_jab_speed(policy, 0.5))
    result = dataclasses.replace(
        run,
        ended=ended,
        threads=summary.threads,
        ticks_a_second=muscles.ticks_a_second(policy, recipe.task),
        seconds_to_fold=muscles.seconds_to_fold(policy, threads=threads),
        standing=stood,
        jab_m_s=_untrained_jab_speed(policy, threads),
        open_loop_jab_m_s=open_loop,
    )
    return save(result)


def _watch(
    run: Result, minutes: float, save: Callable[[Result], object]
) -> Callable[[Trainer, Summary], bool]:
    def watch(trainer: Trainer, summary: Summary) -> bool:
        ppo = trainer.recipe.ppo
        due = trainer.steps % (_PROBE_EVERY_ITERATIONS * ppo.worlds * ppo.horizon) == 0
        if due and trainer.steps and "rhythm" not in run.milestones:
            stood = muscles.standing(trainer.policy, threads=summary.threads)
            _note(run, Reached(summary.steps, summary.seconds), upright=stood.upright, rhythm=stood.in_rhythm)
            save(run)
        return summary.seconds < 60 * minutes

    return watch


def _note(run: Result, now: Reached, **passed: bool) -> None:
    for milestone in filter(passed.get, MILESTONES):
        run.milestones.setdefault(milestone, now)


def _untrained_jab_speed(policy: Policy, threads: int) -> float:
    """What the body and its drive make of the jab's reference, for a policy that has never thrown it."""
    jabbing = with_clips(policy, [*policy.clips[:FIRST_BUTTON], solve(load_technique("jab")).clip()])
    aims = technique_trials(jabbing, "jab", repeats=1, threads=threads).aims
    return next(aim.peak_speed_m_s for aim in aims if (aim.aim.height, aim.aim.on) == ("middle", "air"))
