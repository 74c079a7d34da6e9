"""`nakmuay benchmark`: how fast this machine trains, and how near that is to bare physics."""

import json
import sys
from dataclasses import dataclass

import tyro

from nakmuay import schema
from nakmuay.errors import require_count, require_number
from nakmuay.learn.run.runtime import require_threads, usable_cores
from nakmuay.studies.benchmark import benchmark, has_baseline, tables


@dataclass(frozen=True)
class Benchmark:
    """Time bare physics, the environment, training and Stable-Baselines3 on the same cores.

    Leave the machine otherwise idle. docs/speed.md has the method.
    """

    seconds: float = 10
    """How long each rate is timed for."""
    solve: tuple[int, ...] = ()
    """Also solve the stance with each of these seeds. Stable-Baselines3 gets five times as long for each."""
    scaling: bool = True
    """Also time one thread, and ten times the worlds."""
    threads: int = 0
    """0 uses every core."""
    json: bool = False
    """Print only JSON."""


def run(arguments: list[str]) -> None:
    command = tyro.cli(Benchmark, args=arguments, prog="nakmuay benchmark")
    threads = require_threads(command.threads) or usable_cores()
    seconds = require_number("seconds", command.seconds, 0.01, 86_400)
    seeds = [require_count("A seed", seed, 0, 2**32 - 1) for seed in command.solve]
    if not has_baseline():
        print("Stable-Baselines3 is left out. The extra [compare] installs it.", file=sys.stderr)
    result = benchmark(threads, seconds, seeds, command.scaling, lambda text: print(text, file=sys.stderr))
    if command.json:
        print(json.dumps(schema.plain(result), indent=2))
    else:
        print("\n".join(table.markdown() for table in tables(result)))
