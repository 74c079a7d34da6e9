"""`nakmuay retrain`: the student and his teachers, from nothing."""

import functools
from dataclasses import dataclass
from pathlib import Path

import tyro

from nakmuay.cli.train import print_summaries


@dataclass(frozen=True)
class Retrain:
    """Train the stance and the teachers, then distil the student from them. Run it again to carry on."""

    out: Path
    """Each stage gets a folder in here. The result is student/policy.safetensors."""
    seed: int = 0
    steps: int | None = None
    """Cut every stage short at this many steps, to try the pipeline out."""
    threads: int = 0
    """0 uses every core, or on a cluster one for each stage."""
    ray: str | None = None
    """HOST:PORT of a running Ray cluster, to train the teachers side by side. Its nodes must share --out."""


def run(arguments: list[str]) -> None:
    command = tyro.cli(Retrain, args=arguments, prog="nakmuay retrain")

    from nakmuay.learn.parallel.cluster import joined
    from nakmuay.learn.pipeline import STUDENT, retrain, stages_folder

    with joined(command.ray) as cluster:
        announce = functools.partial(print, flush=True)
        summaries = retrain(command.out, command.seed, command.steps, command.threads, announce, cluster)
    print_summaries(summaries)
    print(f"Policy: {stages_folder(command.out, command.steps) / STUDENT / 'policy.safetensors'}")
