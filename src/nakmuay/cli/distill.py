"""`nakmuay distill`: make one student from several teachers."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

import tyro

from nakmuay.learn.algorithms.distill_config import DistillConfig


@dataclass(frozen=True)
class Distill:
    """Make a student who has every teacher's buttons.

    The first teacher gives the stance and survive mode. A button, or the stick, goes to the last who
    knows it.
    """

    teachers: tyro.conf.Positional[tuple[str, ...]]
    """Policy files, run folders or shipped names."""
    out: Path
    config: Annotated[DistillConfig, tyro.conf.arg(name="")] = field(default_factory=DistillConfig)
    steps: int | None = None
    """Stop after this many steps. Schedules still follow --total-steps."""
    overwrite: bool = False
    """Replace the run in the folder."""
    threads: int = 0
    """0 uses every core."""


def run(arguments: list[str]) -> None:
    command = tyro.cli(Distill, args=arguments, prog="nakmuay distill")

    from nakmuay.learn.algorithms.distill import distill

    summary = distill(
        command.teachers, command.out, command.config, command.steps, command.overwrite, command.threads
    )
    print(f"Distilled for {summary.steps:,} steps and {summary.seconds / 60:.1f} min.")
    print(f"Policy: {command.out / 'policy.safetensors'}")
    if summary.interrupted:
        raise KeyboardInterrupt
