"""`nakmuay distill`: make one student from several teachers."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import tyro

from nakmuay.cli.runs import RESUME, advising, print_ending, with_whole_paths
from nakmuay.learn.algorithms.distill_config import DistillConfig
from nakmuay.learn.recipe import Distillation


@dataclass(frozen=True)
class Distill:
    """Make a student who has every teacher's buttons.

    The first teacher gives the stance and survive mode. A button, or the stick, goes to the last who
    knows it.
    """

    teachers: tyro.conf.Positional[tuple[str, ...]]
    """Policy files, run folders or shipped names."""
    out: Path
    config: Annotated[DistillConfig, tyro.conf.arg(name="")]
    steps: int | None = None
    """Stop after this many steps. Schedules still follow --total-steps."""
    resume: bool = False
    """Carry on from the checkpoint in the folder, with the run's own teachers and settings."""
    overwrite: bool = False
    """Replace the run in the folder. It stays until the new one has ended."""
    threads: int = 0
    """0 uses every core."""


def run(arguments: list[str]) -> None:
    command = _parse(arguments, DistillConfig())

    from nakmuay.learn.run.folder import RunFolder
    from nakmuay.learn.run.train import distill

    saved = RunFolder(command.out).latest.recipe(Distillation) if command.resume else None
    if saved:
        settings = DistillConfig(**{name: getattr(saved, name) for name in vars(command.config)})
        command = _parse(arguments, settings)
    base = saved or Distillation()
    recipe = dataclasses.replace(base, **vars(command.config), teachers=command.teachers or base.teachers)
    with advising(RESUME, command.overwrite):
        summary = distill(
            with_whole_paths(recipe, saved), command.out, command.steps, command.resume, command.overwrite,
            command.threads,
        )  # fmt: skip
    print_ending(summary, recipe, command.out)


def _parse(arguments: list[str], settings: DistillConfig) -> Distill:
    return tyro.cli(
        Distill, args=arguments, default=Distill((), tyro.MISSING, settings), prog="nakmuay distill"
    )
