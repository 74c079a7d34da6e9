"""`nakmuay film`: an animation of the chrome fighter throwing techniques."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import tyro

from nakmuay.export.film import SIZE, Film
from nakmuay.export.routine import parse_moves
from nakmuay.fighter import Fighter
from nakmuay.learn.run.runtime import limit_threads
from nakmuay.policy.file import find_policy, load_policy
from nakmuay.render.staging import Camera


@dataclass(frozen=True, kw_only=True)
class Options:
    """Film the chrome fighter throwing a combination. It needs no screen. `nakmuay spar` films a bout."""

    do: str
    """The techniques, with commas between: jab,cross,low_kick. `stance` among them ends a combination, and
    `get_up` has him knocked down and get up."""
    out: Path
    """A .gif (20 fps) or an .mp4 (60 fps)."""
    on: Literal["air", "bag"] = "air"
    policy: str | None = None
    """A file, a run folder or a shipped name. Without one, the body's shipped policy."""
    body: str | None = None
    glow: bool = True
    """Light each joint with its effort."""
    size: tuple[int, int] = SIZE
    """Width and height, in pixels."""
    bearing: float = Camera().bearing_deg
    """Where the camera stands, in degrees: 0 in front of him, -90 on his right."""
    seed: int = 0
    threads: int = 0
    """0 uses every core."""
    overwrite: bool = False
    """Replace a file that this command did not write, or that has been changed since."""


def run(arguments: list[str]) -> None:
    command = tyro.cli(Options, args=arguments, prog="nakmuay film")
    threads = limit_threads(command.threads)
    os.environ.setdefault("LP_NUM_THREADS", str(threads))
    policy = load_policy(command.policy, command.body)
    inputs = [find_policy(command.policy, policy.body)]
    film = Film(
        command.out,
        command.size,
        glow=command.glow,
        overwrite=command.overwrite,
        inputs=inputs,
        threads=threads,
    )
    fighter, moves = Fighter(policy, seed=command.seed), parse_moves(command.do, policy)
    seconds = film.routine(fighter, moves, command.on, command.bearing)
    if fighter.mode == "down":
        print("He fell, and the film ends there. Another --seed gives another start.", file=sys.stderr)
    print(f"Wrote {command.out}: {seconds:.1f} s, {command.out.stat().st_size / 1e6:.1f} MB")
