"""The servo policies from nothing: the stance, the teachers, then the student."""

import dataclasses
import functools
import json
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from nakmuay.learn.algorithms.distill import distill
from nakmuay.learn.algorithms.distill_config import POLISHING, DistillConfig
from nakmuay.learn.parallel.cluster import Cluster
from nakmuay.learn.parallel.jobs import Job, folder_for_jobs, run_jobs
from nakmuay.learn.recipe import load_recipe
from nakmuay.learn.run.folder import RunFolder
from nakmuay.learn.run.train import Summary, carry_on

TEACHERS = ("teacher-balance", "teacher-footwork", "teacher-hands", "teacher-legs")
DISTILLED, STUDENT = "distilled", "student"
STAGES = ("stance", "legs-rough", *TEACHERS, DISTILLED, STUDENT)


def stages_folder(out: Path, steps: int | None) -> Path:
    """A real run must never carry on from stages that were cut short, so those lie apart."""
    return out if steps is None else out / f"trial-{steps}"


def retrain(
    out: Path,
    seed: int = 0,
    steps: int | None = None,
    threads: int = 0,
    announce: Callable[[str], None] = lambda _: None,
    cluster: Cluster | None = None,
) -> dict[str, Summary]:
    """Run each stage into a folder of its own under `out`, carrying on from whatever is already there.

    `steps` cuts every stage short, to try the pipeline out, in the subfolder `trial-STEPS`.
    On a `cluster`, stages that do not need each other run side by side.
    """
    out, summaries = folder_for_jobs(stages_folder(out, steps), cluster), {}
    with closing(run_jobs(stage_jobs(out, seed, steps), out, threads, cluster, announce)) as results:
        for stage, summary in results:
            summaries[stage] = summary
            if summary.interrupted:
                break
    return {stage: summaries[stage] for stage in STAGES if stage in summaries}


def stage_jobs(out: Path, seed: int, steps: int | None) -> dict[str, Job[Summary]]:
    distillations = {
        DISTILLED: (DistillConfig(seed=seed), TEACHERS),
        STUDENT: (dataclasses.replace(POLISHING, seed=seed, start_from=str(out / DISTILLED)), (DISTILLED,)),
    }
    teachers, jobs = [out / teacher for teacher in TEACHERS], {}
    for stage in STAGES:
        if stage in distillations:
            config, after = distillations[stage]
            call = functools.partial(_distilled, RunFolder(out / stage), teachers, config, steps)
        else:
            recipe = load_recipe(stage)
            after = (recipe.start_from,) if recipe.start_from else ()
            start_from = recipe.start_from and str((out / recipe.start_from).resolve())
            recipe = dataclasses.replace(recipe, seed=seed, start_from=start_from)
            call = functools.partial(carry_on, recipe, out / stage, steps)
        jobs[stage] = Job(call, after)
    return jobs


def _distilled(
    folder: RunFolder, teachers: list[Path], config: DistillConfig, steps: int | None, threads: int
) -> Summary:
    """Distillation is short and keeps no checkpoint, so one that did not finish starts again."""
    if folder.summary.exists():
        summary = Summary(**json.loads(folder.summary.read_text(encoding="utf-8")))
        if summary.steps >= min(steps or config.total_steps, config.total_steps):
            return summary
    return distill(teachers, folder.path, config, steps, overwrite=True, threads=threads)
