"""One recipe from several seeds."""

import dataclasses
import functools
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from nakmuay.learn.parallel.cluster import Cluster
from nakmuay.learn.parallel.jobs import Job, folder_for_jobs, run_jobs
from nakmuay.learn.recipe import Recipe
from nakmuay.learn.run.train import Summary, carry_on


def train_seeds(
    recipe: Recipe,
    seeds: Sequence[int],
    out: Path,
    steps: int | None = None,
    threads: int = 0,
    cluster: Cluster | None = None,
    announce: Callable[[str], None] = lambda _: None,
) -> dict[str, Summary]:
    """Train each seed in the folder `seed-N` under `out`, carrying on from whatever is already there."""
    out, jobs, summaries = folder_for_jobs(out, cluster), {}, {}
    for seed in seeds:
        name, seeded = f"seed-{seed}", dataclasses.replace(recipe, seed=seed)
        jobs[name] = Job(functools.partial(carry_on, seeded, out / name, steps))
    with closing(run_jobs(jobs, out, threads, cluster, announce)) as results:
        for name, summary in results:
            summaries[name] = summary
            if summary.interrupted:
                break
    return {name: summaries[name] for name in jobs if name in summaries}
