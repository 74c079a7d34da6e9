"""`nakmuay evaluate`: measure a policy."""

import dataclasses
import json
from dataclasses import dataclass

import tyro
from rich.console import Console

from nakmuay.cli.printing import print_tables
from nakmuay.errors import InputError, require_count
from nakmuay.learn.run.runtime import limit_threads
from nakmuay.measure.battery import SECTIONS, Section, evaluate
from nakmuay.measure.tables import tables


@dataclass(frozen=True)
class Evaluate:
    """Measure a policy at 500 Hz, with no exploration noise.

    docs/figures.md defines each measure, and docs/energy.md those of `energy` and `limits`.
    """

    policy: tyro.conf.Positional[str | None] = None
    """A file, a run folder or a shipped name. Without one, the body's shipped policy."""
    body: str | None = None
    json: bool = False
    """Print JSON, and nothing else, on standard output."""
    markdown: bool = False
    """Print the tables as Markdown."""
    only: tuple[Section, ...] = SECTIONS
    quick: bool = False
    """Fewer and shorter trials, for a first look."""
    seed: int = 0
    threads: int = 0
    """0 uses every core."""


def run(arguments: list[str]) -> None:
    command = tyro.cli(Evaluate, args=arguments, prog="nakmuay evaluate")
    seed, threads = require_count("seed", command.seed), limit_threads(command.threads)
    with Console(stderr=True).status("Measuring") as status:
        report = evaluate(
            command.policy, command.body, command.only, command.quick, seed, threads,
            announce=lambda part: status.update(f"Measuring: {part}"),
        )  # fmt: skip
    if command.json:
        print(json.dumps(dataclasses.asdict(report), indent=2, allow_nan=False))
        return
    if not tables(report):
        raise InputError(f"Nothing in --only {' '.join(command.only)} applies to this policy.")
    print_tables(tables(report), command.markdown)
