"""One recipe from several seeds."""

import dataclasses
import functools
from collections.abc import Callable, Sequence
from pathlib import Path

from nakmuay.learn.parallel.cluster import Cluster
from nakmuay.learn.parallel.jobs import Job, run_jobs
from nakmuay.learn.recipe import Recipe
from nakmuay.learn.run.claim import Claim
from nakmuay.learn.run.folder import RunFolder, Summary
from nakmuay.learn.run.runner import require_same
from nakmuay.learn.run.train import train


def train_seeds(
    recipe: Recipe,
    seeds: Sequence[int],
    out: Path,
    steps: int | None = None,
    overwrite: bool = False,
    threads: int = 0,
    cluster: Cluster | None = None,
    announce: Callable[[str], None] = lambda _: None,
) -> dict[str, Summary]:
    """Train each seed in the folder `seed-N` under `out`, carrying on from whatever is already there."""
    jobs = {}
    for seed in seeds:
        # A worker has its own working folder, from which a relative path would lead elsewhere.
        folder, seeded = RunFolder(out.absolute() / f"seed-{seed}"), dataclasses.replace(recipe, seed=seed)
        resume = folder.resumable and not overwrite
        Claim(folder, "train", resume, overwrite).check()
        if resume:
            require_same(seeded, folder.latest)
        call = functools.partial(_carry_on, seeded, folder, steps, overwrite)
        jobs[folder.path.name] = Job(call, gpu=recipe.physics == "warp")
    return run_jobs(jobs, out, threads, cluster, announce)


def _carry_on(recipe: Recipe, folder: RunFolder, steps: int | None, overwrite: bool, threads: int) -> Summary:
    return train(recipe, folder.path, steps, folder.resumable and not overwrite, overwrite, threads)
