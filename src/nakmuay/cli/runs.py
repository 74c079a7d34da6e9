"""What the commands that train have in common."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from nakmuay import schema
from nakmuay.errors import InputError
from nakmuay.learn.recipe import AnyRecipe, R, inputs, layers, renamed, whole_path
from nakmuay.learn.run.runtime import Stopped

if TYPE_CHECKING:
    from nakmuay.learn.run.folder import Summary

RESUME, RUN_AGAIN = "Add --resume to carry on", "Run the same command to carry on"


def announce(text: str) -> None:
    print(text, flush=True)


@contextmanager
def advising(advice: str, overwriting: bool = False) -> Iterator[None]:
    """Say how to carry on, if the work is stopped."""
    try:
        yield
    except Stopped:
        print(f"Stopped before the end. {advice}{', without --overwrite' * overwriting}.")
        raise


def with_whole_paths(recipe: R, saved: R | None = None) -> R:
    """A flag's path is from the working folder, and the saved recipe must find it from any other."""
    settled = inputs(saved) if saved else {}
    return renamed(recipe, lambda place, name: name if settled.get(place) == name else whole_path(name))


def require_recipe_safe(file: Path, replaced: list[Path]) -> None:
    for read in layers(schema.read_toml(file), file):
        if read.resolve() in map(Path.resolve, replaced):
            raise InputError(
                f"The run would write over its own recipe, {read}. Choose another --out, or --resume."
            )


def ending(summary: "Summary", recipe: AnyRecipe) -> str:
    if summary.solved:
        return "solved"
    if summary.steps < recipe.total_steps:
        return "stopped"
    return "not solved" if getattr(recipe, "stop_when_solved", False) else "finished"


def print_ending(summary: "Summary", recipe: AnyRecipe, out: Path) -> None:
    how = ending(summary, recipe)
    print(f"{how.capitalize()} after {summary.steps:,} steps and {summary.seconds / 60:.1f} min.")
    if how == "stopped":
        print(f"The whole run has {recipe.total_steps:,} steps at most. {RESUME}.")
    print(f"Policy: {out / 'policy.safetensors'}")


def summary_line(name: str, summary: "Summary", recipe: AnyRecipe) -> str:
    notes = ending(summary, recipe) + ", collapsed" * (summary.best_steps is not None)
    notes += f", {summary.diverged:,} diverged" * bool(summary.diverged)
    return f"{name:<18}{summary.steps:>12,} steps{summary.seconds / 60:>7.1f} min  {notes}"
