"""Runs a pipeline's stages, leaving out those whose settings and inputs have not changed."""

import contextlib
import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from nakmuay import schema
from nakmuay.destination import OutFolder
from nakmuay.errors import InputError, require_choice, require_count
from nakmuay.learn import provenance
from nakmuay.learn.parallel.cluster import Cluster
from nakmuay.learn.parallel.jobs import Job, run_jobs
from nakmuay.learn.recipe import AnyRecipe, Distillation, Recipe, Sparring, renamed
from nakmuay.learn.run.claim import Claim, is_stage_of
from nakmuay.learn.run.folder import RunFolder, Summary, encode_json, read_json
from nakmuay.learn.run.runner import disagreement
from nakmuay.learn.run.runtime import require_threads, stopping_step
from nakmuay.learn.run.train import distill, require_room, spar, train
from nakmuay.learn.stages import SHIPPED, Stage, load_stages, may_stand_in, shipped_file, with_needs

COMMAND, SETTINGS_FILE = "retrain", "pipeline.json"
_RUNS: dict[type, Callable[..., Summary]] = {Recipe: train, Distillation: distill, Sparring: spar}


@dataclass(frozen=True)
class Outcome:
    recipe: AnyRecipe
    policy: Path
    summary: Summary | None
    """None if the shipped policy stood in for the stage."""
    unchanged: bool


@dataclass(frozen=True)
class _Settings:
    pipeline: str | None = None
    """None is the shipped one."""
    seed: int = 0


def retrain(
    out: Path,
    pipeline: Path | None = None,
    seed: int | None = None,
    only: Sequence[str] = (),
    reuse_shipped: bool = False,
    steps: int | None = None,
    overwrite: bool = False,
    threads: int = 0,
    cluster: Cluster | None = None,
    announce: Callable[[str], None] = lambda _: None,
) -> dict[str, Outcome]:
    """Bring each stage up to date, in a folder of its own under `out`. See `nakmuay retrain --help`."""
    require_threads(threads)
    # A real run must never carry on from stages that were cut short, so those lie apart.
    out = out if steps is None else out / f"trial-{require_count('steps', steps, 1)}"
    guard = OutFolder(out, COMMAND, [SETTINGS_FILE], overwrite=overwrite)
    settings = _settled(out, pipeline, seed, overwrite)
    stages = load_stages(Path(settings.pipeline or SHIPPED), settings.seed)
    # By default, what is shipped and what nothing else needs. The rest is run only if one of those needs it.
    needed = {each for stage in stages.values() for each in stage.needs.values()}
    results = [name for name, stage in stages.items() if stage.ships or name not in needed]
    wanted = [require_choice("stage", name, stages) for name in only] or results
    supplied = frozenset(
        name for name in stages if reuse_shipped and name not in only and may_stand_in(stages, name)
    )

    given, policies, done, jobs = _outside(stages), {}, {}, {}
    for name in sorted(with_needs(stages, wanted, supplied), key=list(stages).index):
        stage, folder = stages[name], RunFolder(out.absolute() / name)
        if name in supplied:
            policies[name], done[name] = shipped_file(stage), None
            continue
        policies[name], recipe = out / name / folder.policy.name, _wired(stage, policies)
        after = tuple(each for each in stage.needs.values() if each in jobs)
        Claim(folder, COMMAND, overwrite=overwrite, inputs=given, stage=True).check()
        current = not after and is_stage_of(folder, COMMAND) and folder.follows(recipe)
        if summary := current and folder.ended(stopping_step(recipe.total_steps, steps)):
            done[name] = summary
        else:
            require_room(recipe)
            call = functools.partial(_run_stage, recipe, folder, steps, overwrite)
            jobs[name] = Job(call, after, gpu=getattr(recipe, "physics", None) == "warp")
    guard.update({out / SETTINGS_FILE: encode_json(schema.plain(settings))})
    summaries = done | run_jobs(jobs, out, threads, cluster, announce)
    return {
        name: Outcome(stages[name].recipe, policy, summaries[name], name in done)
        for name, policy in policies.items()
    }


def _settled(out: Path, pipeline: Path | None, seed: int | None, overwrite: bool) -> _Settings:
    """What was asked for now, with the rest as it was the first time."""
    file = out / SETTINGS_FILE
    asked = {"pipeline": pipeline and str(pipeline.resolve()), "seed": seed}
    asked = {name: value for name, value in asked.items() if value is not None}
    saved = None
    # A file that cannot be read is not the command's own, so only --overwrite has let it get this far.
    with contextlib.suppress(InputError):
        saved = vars(read_json(_Settings, file))
    changed = {name: (saved[name], new) for name, new in asked.items() if saved and saved[name] != new}
    if changed and not overwrite:
        advice = "With --overwrite, the stages that differ are made anew."
        raise InputError(f"{disagreement(out, changed)} {advice}")
    return _Settings(**(saved or {}) | asked)


def _wired(stage: Stage, policies: dict[str, Path]) -> AnyRecipe:
    """Its recipe, naming where each stage that it needs puts its policy."""

    def where(name: str) -> str:
        # A policy records the last part of each input's path, and a stage's name says more than its file's.
        path = policies[name].absolute()
        return str(path.parent if path == RunFolder(path.parent).policy else path)

    return renamed(stage.recipe, lambda place, name: where(name) if place in stage.needs else name)


def _outside(stages: dict[str, Stage]) -> list[Path]:
    """The files that the pipeline reads and does not make."""
    return [
        provenance.input_file(place, name)
        for stage in stages.values()
        for place, name in provenance.sources(stage.recipe).items()
        if place not in stage.needs
    ]


def _run_stage(
    recipe: AnyRecipe, folder: RunFolder, steps: int | None, overwrite: bool, threads: int
) -> Summary:
    resume = is_stage_of(folder, COMMAND) and folder.latest.follows(recipe)
    return _RUNS[type(recipe)](
        recipe, folder.path, steps, resume, overwrite and not resume, threads, stage_of=COMMAND
    )
