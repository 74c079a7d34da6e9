"""`nakmuay train`: learn a policy from a recipe."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import tyro

from nakmuay import schema
from nakmuay.cli import train_sparring
from nakmuay.cli.runs import (
    RESUME,
    RUN_AGAIN,
    advising,
    announce,
    print_ending,
    require_recipe_safe,
    summary_line,
    with_whole_paths,
)
from nakmuay.errors import InputError
from nakmuay.files import explaining
from nakmuay.learn.parallel.cluster import joined
from nakmuay.learn.recipe import (
    INPUTS,
    SHIPPED,
    Recipe,
    Sparring,
    differences,
    flat,
    layers,
    load_any_recipe,
    recipe_path,
    renamed,
    shipped_names,
)


@dataclass(frozen=True)
class Train:
    """Learn a policy: `nakmuay train RECIPE --out DIR`.

    RECIPE is a shipped name (see `nakmuay list`) or a TOML file. A flag can set any of its fields.
    A tactician has other flags: see `nakmuay train sparring --help`.
    """

    out: Path
    """The folder for policy.safetensors, the full recipe, the checkpoint and the curves."""
    recipe: Annotated[Recipe, tyro.conf.arg(name="")]
    steps: int | None = None
    """Stop after this many steps in all. Schedules still come from the recipe."""
    resume: bool = False
    """Carry on from the checkpoint in the folder, with the run's own settings. RECIPE may be left out."""
    overwrite: bool = False
    """Replace the run in the folder. It stays until the new one has ended."""
    threads: int = 0
    """0 uses every core."""
    ray: str | None = None
    """HOST:PORT of a running Ray cluster, to step the worlds on. See docs/cluster.md."""
    workers: int = 0
    """How many to share the worlds among. With --ray, 0 is one for each CPU, with 32 worlds or more each."""
    seeds: tuple[int, ...] = ()
    """Train each of these in OUT/seed-N, side by side. Run it again to carry on."""


def run(arguments: list[str]) -> None:
    name = arguments[0] if arguments and not arguments[0].startswith("-") else None
    flags = arguments[bool(name) :]
    if not name and not {"-h", "--help", "--resume"} & set(flags):
        raise InputError(f"Name the recipe first: a TOML file, or one of {', '.join(shipped_names())}.")
    named = load_any_recipe(name) if name else Recipe()
    if isinstance(named, Sparring):
        return train_sparring.run(named, name or "", flags)
    command = _parse(named, flags)

    from nakmuay.learn.run.folder import RECIPE, RunFolder

    if command.resume and command.overwrite:
        raise InputError("Choose one of --resume and --overwrite.")
    with explaining(command.out):
        folders = sorted(command.out.glob("seed-*")) if command.seeds else [command.out]
    begun = next((folder.latest for folder in map(RunFolder, folders) if folder.resumable), None)
    if (begun and not command.overwrite) if command.seeds and name else command.resume:
        folder = begun or RunFolder(command.out)
        saved = folder.recipe(Recipe)
        if name:
            _require_begun_from(name, named, saved, folder.path, ("seed",) * bool(command.seeds))
        recipe = with_whole_paths(_parse(saved, flags).recipe, saved)
    else:
        require_recipe_safe(recipe_path(name or ""), [folder / RECIPE for folder in folders])
        recipe = with_whole_paths(command.recipe)
        changed = tuple(each for each, value in flat(recipe).items() if value != flat(named).get(each))
        recipe = dataclasses.replace(
            recipe, set_by_flags=changed, shipped_as=name if name in shipped_names() else None
        )
    (_train_seeds if command.seeds else _train)(command, recipe)


def _train(command: Train, recipe: Recipe) -> None:
    from nakmuay.learn.run.train import train

    with joined(command.ray) as cluster, advising(RESUME, command.overwrite):
        summary = train(
            recipe, command.out, command.steps, command.resume, command.overwrite, command.threads,
            cluster=cluster, workers=command.workers,
        )  # fmt: skip
    print_ending(summary, recipe, command.out)


def _train_seeds(command: Train, recipe: Recipe) -> None:
    if command.workers:
        raise InputError("--seeds does not take --workers: each seed is one job.")

    from nakmuay.learn.parallel.seeds import train_seeds

    with joined(command.ray) as cluster, advising(RUN_AGAIN, command.overwrite):
        summaries = train_seeds(
            recipe,
            command.seeds,
            command.out,
            command.steps,
            command.overwrite,
            command.threads,
            cluster,
            announce,
        )
    for name, summary in summaries.items():
        print(summary_line(name, summary, recipe))
    print(f"Policies: {command.out / 'seed-*' / 'policy.safetensors'}")


def _require_begun_from(name: str, named: Recipe, saved: Recipe, folder: Path, free: tuple[str, ...]) -> None:
    """A shipped recipe and the defaults may have changed since the run began. What a user wrote may not."""
    from nakmuay.learn.run.runner import disagreement

    if name in shipped_names():
        if saved.shipped_as == name or saved.description == named.description:
            return
        stated = flat(named).keys()
    else:
        tables = layers(schema.read_toml(file := recipe_path(name)), file)
        stated = {
            key for path, each in tables.items() if path.parent != SHIPPED for key in schema.flatten(each)
        }
    changed = [
        each
        for each in (*differences(saved, named), *INPUTS)
        if each in stated and each not in (*saved.set_by_flags, *free)
    ]
    # Inputs are told by their last names, since the folders may have been moved.
    before, now = (flat(renamed(each, lambda _, path: Path(path).name)) for each in (saved, named))
    if changes := {
        each: (before.get(each), now.get(each)) for each in changed if before.get(each) != now.get(each)
    }:
        raise disagreement(folder, changes, name)


def _parse(recipe: Recipe, flags: list[str]) -> Train:
    defaults = Train(tyro.MISSING, recipe)
    command = tyro.cli(Train, args=flags, default=defaults, prog="nakmuay train RECIPE")
    if command.recipe.physics != recipe.physics:
        # The physics has a say in the number of worlds, and a flag has the last word.
        return _parse(recipe.on(command.recipe.physics), flags)
    return command
