"""`nakmuay spar`: a bout between two corners, or many."""

import dataclasses
import json
import os
from dataclasses import dataclass
from pathlib import Path

import tyro

from nakmuay.body.ring import CORNERS
from nakmuay.bout import Bout
from nakmuay.cli.printing import print_tables
from nakmuay.errors import InputError, require_count
from nakmuay.export.film import RINGSIDE_DEG, SIZE, Film
from nakmuay.learn.run.runtime import limit_threads
from nakmuay.measure.sparring import Defenceless, series, series_table
from nakmuay.measure.text_table import TextTable
from nakmuay.policy.container import users_file
from nakmuay.policy.file import find_policy, load_policy
from nakmuay.sparring.file import load_decider
from nakmuay.sparring.referee import ROUND_SECONDS
from nakmuay.sparring.rules import Scorecard

FORMAT = 1


@dataclass(frozen=True)
class Spar:
    """Hold a bout at 500 Hz, and print the scorecard. docs/bout.md has the rules."""

    red: tyro.conf.Positional[str] = "champion"
    """Who decides for him: a shipped corner (see `nakmuay list`), a tactics file or a run folder."""
    blue: tyro.conf.Positional[str] = "champion"
    rounds: int = 1
    round_seconds: float = ROUND_SECONDS
    seed: int = 0
    json: bool = False
    """Print JSON, and nothing else, on standard output."""
    markdown: bool = False
    """Print the table as Markdown."""
    bouts: int | None = None
    """Instead, hold this many bouts of one round, and print who wins and how each fights, with intervals."""
    red_defences: bool = True
    """With --bouts, --no-red-defences masks red's checks, blocks and slips, to measure their worth."""
    film: Path | None = None
    """Film the bout too, as a .gif (20 fps) or an .mp4 (60 fps)."""
    film_seconds: tuple[float, float] | None = None
    """Film only from the first of these times to the second."""
    size: tuple[int, int] = SIZE
    """Of the film, in pixels."""
    bearing: float = RINGSIDE_DEG
    """Where the camera stands, in degrees from the line between them: -90 is side on, red on the left."""
    red_policy: str | None = None
    """The motor policy: a file, a run folder or a shipped name. Without one, the body's shipped policy."""
    blue_policy: str | None = None
    red_body: str | None = None
    """servo, joint-muscles, myoleg26 or myoleg80. Without it, the policy's own, or servo."""
    blue_body: str | None = None
    threads: int = 0
    """0 uses every core."""
    overwrite: bool = False
    """Replace a film that this command did not write, or that has been changed since."""


def run(arguments: list[str]) -> None:
    command = tyro.cli(Spar, args=arguments, prog="nakmuay spar")
    if command.bouts is not None and (command.film or command.rounds != 1):
        raise InputError("--bouts holds bouts of one round, and films none. Leave out --film and --rounds.")
    if command.bouts is None and not command.red_defences:
        raise InputError("--no-red-defences needs --bouts.")
    if command.film_seconds and not command.film:
        raise InputError("--film-seconds needs --film.")
    threads, seed = limit_threads(command.threads), require_count("seed", command.seed)
    red, blue = (
        load_policy(command.red_policy, command.red_body),
        load_policy(command.blue_policy, command.blue_body),
    )
    names = f"Red: {command.red}", f"Blue: {command.blue}"
    if command.bouts is not None:
        own = load_decider(command.red)
        deciders = own if command.red_defences else Defenceless(own), load_decider(command.blue)
        result = series(deciders, (red, blue), command.bouts, command.round_seconds, seed, threads)
        return _tell(command, dataclasses.asdict(result), series_table(result, *names))

    bout = Bout(
        command.red, command.blue, seed,
        rounds=command.rounds, round_seconds=command.round_seconds, red_policy=red, blue_policy=blue,
    )  # fmt: skip
    if command.film:
        os.environ.setdefault("LP_NUM_THREADS", str(threads))
        inputs = [find_policy(command.red_policy), find_policy(command.blue_policy)]
        inputs += filter(None, map(users_file, (command.red, command.blue)))
        film = Film(command.film, command.size, overwrite=command.overwrite, inputs=inputs, threads=threads)
        film.bout(bout, command.film_seconds, command.bearing)
    while not bout.over:
        bout.step()
    blows = [dataclasses.asdict(blow) for blow in bout.blows]
    _tell(command, dataclasses.asdict(bout.score) | {"blows": blows}, _scorecard(bout.score, names))
    if not command.json:
        print(_verdict(bout.score) + (f" The film is {command.film}." if command.film else ""))


def _tell(command: Spar, result: dict, table: TextTable) -> None:
    if command.json:
        about = {
            "format": FORMAT,
            "corners": {"red": command.red, "blue": command.blue},
            "seed": command.seed,
        }
        print(json.dumps(about | result, indent=2, allow_nan=False))
    else:
        print_tables([table], command.markdown)


def _scorecard(score: Scorecard, names: tuple[str, str]) -> TextTable:
    def both(values: dict, digits: int = 0) -> str:
        return " – ".join(f"{values[corner]:.{digits}f}" for corner in CORNERS)

    rows = [
        (str(number), both(each.marks), both(each.points, 1), both(each.clean), both(each.knockdowns))
        for number, each in enumerate(score.rounds, start=1)
    ]
    header = ("Round", "Marks", "Points", "Clean blows", "Knockdowns scored")
    return TextTable(" – ".join(names), header, [*rows, ("Total", both(score.marks), "", "", "")])


def _verdict(score: Scorecard) -> str:
    if score.winner is None:
        return "The bout is a draw."
    how = {"decision": "on points", "count": "by a count of ten", "stoppage": "by the referee's stoppage"}
    return f"{score.winner.capitalize()} wins {how[score.ending or 'decision']}."
