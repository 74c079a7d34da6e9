"""`nakmuay film`: an animation of the chrome fighter throwing techniques, or of a bout."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import tyro

from nakmuay.bout import Bout
from nakmuay.errors import InputError
from nakmuay.export.film import RINGSIDE_DEG, SIZE, Film
from nakmuay.export.routine import parse_moves
from nakmuay.fighter import Fighter
from nakmuay.learn.run.runtime import limit_threads
from nakmuay.policy.file import find_policy, load_policy
from nakmuay.render.staging import Camera


@dataclass(frozen=True, kw_only=True)
class Options:
    """Film the chrome fighter throwing a combination, or two in a bout. It needs no screen."""

    do: str | None = None
    """The techniques, with commas between: jab,cross,low_kick. `stance` among them ends a combination, and
    `get_up` has him knocked down and get up."""
    bout: bool = False
    """Instead of --do: two fighters, each led by the script `basic`."""
    out: Path
    """A .gif (20 fps) or an .mp4 (60 fps)."""
    on: Literal["air", "bag"] = "air"
    policy: str | None = None
    """A file, a run folder or a shipped name. Without one, the body's shipped policy."""
    body: str | None = None
    blue_policy: str | None = None
    """In a bout, --policy and --body are red's, and these two are blue's."""
    blue_body: str | None = None
    seconds: float = 10
    """The length of a bout. It ends sooner if one of them falls and cannot get up."""
    glow: bool = True
    """Light each joint with its effort."""
    size: tuple[int, int] = SIZE
    """Width and height, in pixels."""
    bearing: float | None = None
    """Where the camera stands, in degrees: 0 in front of him, -90 on his right. -58, or -75 in a bout."""
    seed: int = 0
    threads: int = 0
    """0 uses every core."""
    overwrite: bool = False
    """Replace a file that this command did not write, or that has been changed since."""


def run(arguments: list[str]) -> None:
    command = tyro.cli(Options, args=arguments, prog="nakmuay film")
    if command.bout == (command.do is not None):
        raise InputError("Give either --do, with the techniques to throw, or --bout.")
    if command.bout and command.on == "bag":
        raise InputError("There is no bag in a bout. Leave out --on.")
    if not command.bout and (command.blue_policy or command.blue_body):
        raise InputError("--blue-policy and --blue-body need --bout.")
    threads = limit_threads(command.threads)
    os.environ.setdefault("LP_NUM_THREADS", str(threads))
    policy = load_policy(command.policy, command.body)
    inputs = [find_policy(command.policy, policy.body), find_policy(command.blue_policy)]
    film = Film(
        command.out,
        command.size,
        glow=command.glow,
        overwrite=command.overwrite,
        inputs=inputs,
        threads=threads,
    )
    if command.do is None:
        blue = load_policy(command.blue_policy, command.blue_body)
        bout = Bout("basic", "basic", command.seed, red_policy=policy, blue_policy=blue)
        seconds = film.bout(
            bout, command.seconds, RINGSIDE_DEG if command.bearing is None else command.bearing
        )
        fighters = {"Red": bout.red, "Blue": bout.blue} if bout.over else {}
    else:
        fighter, moves = Fighter(policy, seed=command.seed), parse_moves(command.do, policy)
        bearing = Camera().bearing_deg if command.bearing is None else command.bearing
        seconds, fighters = film.routine(fighter, moves, command.on, bearing), {"He": fighter}
    for who in (who for who, fighter in fighters.items() if fighter.mode == "down"):
        print(f"{who} fell, and the film ends there. Another --seed gives another start.", file=sys.stderr)
    print(f"Wrote {command.out}: {seconds:.1f} s, {command.out.stat().st_size / 1e6:.1f} MB")
