"""`nakmuay train sparring`: learn tactics from a recipe."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import tyro

from nakmuay.cli.runs import RESUME, advising, print_ending, require_recipe_safe, with_whole_paths
from nakmuay.learn.recipe import Sparring, recipe_path, shipped_names


@dataclass(frozen=True)
class TrainSparring:
    """Learn tactics by self-play: `nakmuay train sparring --out DIR`. See docs/sparring.md."""

    out: Path
    """The folder for the tactics (policy.safetensors), the full recipe, the checkpoint and the curves."""
    recipe: Annotated[Sparring, tyro.conf.arg(name="")]
    steps: int | None = None
    """Stop after this many decisions in all. Schedules still come from the recipe."""
    resume: bool = False
    """Carry on from the checkpoint in the folder, with the run's own settings."""
    overwrite: bool = False
    """Replace the run in the folder. It stays until the new one has ended."""
    threads: int = 0
    """0 uses every core."""


def run(named: Sparring, name: str, flags: list[str]) -> None:
    command = _parse(named, name, flags)

    from nakmuay.learn.run.folder import RECIPE, RunFolder
    from nakmuay.learn.run.train import spar

    if command.resume:
        saved = RunFolder(command.out).latest.recipe(Sparring)
        # A user's own file must still agree with the run. A shipped name only says what kind of run it is.
        recipe = with_whole_paths(
            _parse(saved if name in shipped_names() else named, name, flags).recipe, saved
        )
    else:
        require_recipe_safe(recipe_path(name), [command.out / RECIPE])
        recipe = with_whole_paths(command.recipe)
    with advising(RESUME, command.overwrite):
        summary = spar(recipe, command.out, command.steps, command.resume, command.overwrite, command.threads)
    print_ending(summary, recipe, command.out)


def _parse(recipe: Sparring, name: str, flags: list[str]) -> TrainSparring:
    defaults = TrainSparring(tyro.MISSING, recipe)
    return tyro.cli(TrainSparring, args=flags, default=defaults, prog=f"nakmuay train {name}")
