"""`nakmuay retrain`: a pipeline of stages, by default the one that makes every shipped policy."""

from dataclasses import dataclass
from pathlib import Path

import tyro

from nakmuay.cli.runs import RUN_AGAIN, advising, announce, summary_line
from nakmuay.learn.parallel.cluster import joined


@dataclass(frozen=True)
class Retrain:
    """Make every shipped policy from nothing, or run a pipeline of your own. See docs/pipeline.md.

    Run it again to carry on. A stage whose settings and inputs have not changed is not run again.
    """

    out: Path
    """Each stage gets a folder in here. The shipped pipeline's student is student/policy.safetensors."""
    pipeline: tyro.conf.Positional[Path | None] = None
    """A TOML file of stages. Without it, the one that the folder began with, or the shipped one."""
    only: tuple[str, ...] = ()
    """Run just these stages, and those that they need."""
    reuse_shipped: bool = False
    """Where a shipped policy was made by the very same stage, use it and do not train that stage."""
    seed: int | None = None
    """Added to every stage's seed. Without it, the one that the folder began with, or 0."""
    steps: int | None = None
    """Cut every stage short at this many steps, to try the pipeline out in OUT/trial-STEPS."""
    overwrite: bool = False
    """Accept another pipeline or seed, and replace runs that this command did not make or you changed."""
    threads: int = 0
    """The cores that the stages share; 0 is all of them. On a cluster, each stage's; 0 is one."""
    ray: str | None = None
    """HOST:PORT of a running Ray cluster, to run the stages on. Its nodes must share --out."""


def run(arguments: list[str]) -> None:
    command = tyro.cli(Retrain, args=arguments, prog="nakmuay retrain")

    from nakmuay.learn.pipeline import retrain

    with joined(command.ray) as cluster, advising(RUN_AGAIN):
        outcomes = retrain(
            command.out, command.pipeline, command.seed, command.only, command.reuse_shipped,
            command.steps, command.overwrite, command.threads, cluster, announce,
        )  # fmt: skip
    for name, outcome in outcomes.items():
        if outcome.summary:
            print(summary_line(name, outcome.summary, outcome.recipe) + ", unchanged" * outcome.unchanged)
        else:
            print(f"{name:<18}not trained, since it is shipped: {outcome.policy}")
    if trained := [outcome.policy for outcome in outcomes.values() if outcome.summary]:
        print(f"Policies: {trained[0].parent.with_name('STAGE') / trained[0].name}")
