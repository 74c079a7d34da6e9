"""`nakmuay train`: learn a policy from a recipe."""

import dataclasses
import functools
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import tyro

from nakmuay import schema
from nakmuay.errors import InputError
from nakmuay.learn.parallel.cluster import joined
from nakmuay.learn.recipe import Recipe, load_recipe, shipped_names

if TYPE_CHECKING:
    from nakmuay.learn.run.train import Summary


@dataclass(frozen=True)
class Train:
    """Learn a policy: `nakmuay train RECIPE --out DIR`.

    RECIPE is a shipped name (see `nakmuay list`) or a TOML file. A flag can set any of its fields.
    """

    out: Path
    """The folder for policy.safetensors, the full recipe, the checkpoint and the curves."""
    recipe: Annotated[Recipe, tyro.conf.arg(name="")]
    steps: int | None = None
    """Stop after this many steps in all. Schedules still come from the recipe."""
    resume: bool = False
    """Carry on from the checkpoint in the folder."""
    overwrite: bool = False
    """Replace the run in the folder."""
    threads: int = 0
    """0 uses every core."""
    ray: str | None = None
    """HOST:PORT of a running Ray cluster, to step the worlds on. See docs/cluster.md."""
    workers: int = 0
    """How many to share the worlds among. With --ray, 0 is one for each CPU, with 32 worlds or more each."""
    seeds: tuple[int, ...] = ()
    """Train each of these in OUT/seed-N: side by side with --ray. Run it again to carry on."""


def run(arguments: list[str]) -> None:
    named = bool(arguments) and not arguments[0].startswith("-")
    if not named and not {"-h", "--help"} & set(arguments):
        raise InputError(f"Name the recipe first: a TOML file, or one of {', '.join(shipped_names())}.")
    recipe, flags = load_recipe(arguments[0]) if named else Recipe(), arguments[named:]
    command = _parse(recipe, flags)
    saved = command.out / "recipe.toml"
    if not command.resume and saved.is_file() and saved.resolve() == Path(arguments[0]).resolve():
        raise InputError(
            f"The run would write over its own recipe, {saved}. Choose another --out, or --resume."
        )
    if command.resume and saved.is_file():
        command = _parse(_with_earlier_flags(recipe, load_recipe(saved)), flags)
    chosen = _with_whole_paths(command.recipe)
    changed = tuple(name for name, value in chosen.flat().items() if value != recipe.flat().get(name))
    chosen = dataclasses.replace(chosen, set_by_flags=tuple(dict.fromkeys(chosen.set_by_flags + changed)))

    if command.seeds:
        _train_seeds(command, chosen)
        return

    from nakmuay.learn.run.train import train

    with joined(command.ray) as cluster:
        summary = train(
            chosen, command.out, command.steps, command.resume, command.overwrite, command.threads,
            cluster=cluster, workers=command.workers,
        )  # fmt: skip
    unsolved = "Not solved" if command.recipe.stop_when_solved else "Finished"
    ending = (
        "Solved" if summary.solved else "Stopped" if summary.steps < command.recipe.total_steps else unsolved
    )
    print(f"{ending} after {summary.steps:,} steps and {summary.seconds / 60:.1f} min.")
    print(f"Policy: {command.out / 'policy.safetensors'}")
    if summary.interrupted:
        print("Saved. Add --resume to carry on.")
        raise KeyboardInterrupt


def _train_seeds(command: Train, recipe: Recipe) -> None:
    if command.overwrite or command.workers:
        raise InputError(
            "--seeds takes neither --overwrite nor --workers: each seed is one job that carries on."
        )

    from nakmuay.learn.parallel.seeds import train_seeds

    with joined(command.ray) as cluster:
        announce = functools.partial(print, flush=True)
        summaries = train_seeds(
            recipe, command.seeds, command.out, command.steps, command.threads, cluster, announce
        )
    print_summaries(summaries)
    print(f"Policies: {command.out / 'seed-*' / 'policy.safetensors'}")


def print_summaries(summaries: "dict[str, Summary]") -> None:
    """A line for each run. Ends the command if one was interrupted."""
    for name, summary in summaries.items():
        notes = "  solved" * summary.solved + "  collapsed" * (summary.best_steps is not None)
        notes += f"  {summary.diverged:,} diverged" * bool(summary.diverged)
        print(f"{name:<18}{summary.steps:>12,} steps{summary.seconds / 60:>7.1f} min{notes}")
    if any(summary.interrupted for summary in summaries.values()):
        print("Saved. Run the same command to carry on.")
        raise KeyboardInterrupt


def _with_earlier_flags(named: Recipe, saved: Recipe) -> Recipe:
    """Flags that the run was started with need not be repeated."""
    earlier = {name: value for name, value in saved.flat().items() if name in saved.set_by_flags}
    return schema.build(Recipe, schema.nest(named.flat() | earlier))


def _with_whole_paths(recipe: Recipe) -> Recipe:
    """A flag's path is from the working folder, and the saved recipe must still find it."""

    def whole(name: str) -> str:
        path = Path(name)
        return str(path.resolve()) if path.is_file() or (path / "policy.safetensors").is_file() else name

    start_from = recipe.start_from and whole(recipe.start_from)
    tutor = dataclasses.replace(recipe.tutor, policy=recipe.tutor.policy and whole(recipe.tutor.policy))
    techniques = tuple(map(whole, recipe.techniques))
    return dataclasses.replace(recipe, start_from=start_from, techniques=techniques, tutor=tutor)


def _parse(recipe: Recipe, flags: list[str]) -> Train:
    defaults = Train(tyro.MISSING, recipe)
    command = tyro.cli(Train, args=flags, default=defaults, prog="nakmuay train RECIPE")
    if command.recipe.physics != recipe.physics:
        # The physics has a say in the number of worlds, and a flag has the last word.
        return _parse(recipe.on(command.recipe.physics), flags)
    return command
