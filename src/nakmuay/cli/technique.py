"""`nakmuay technique`: work with technique files."""

from dataclasses import dataclass
from pathlib import Path

import tyro

from nakmuay.destination import OutFile
from nakmuay.errors import require_choice
from nakmuay.measure.techniques import simulated_poses
from nakmuay.motion.feasibility import describe
from nakmuay.motion.preview import technique_strip
from nakmuay.motion.solve import solve
from nakmuay.motion.technique import load_technique, technique_path
from nakmuay.policy.file import find_policy, load_policy
from nakmuay.render.sketch import png_bytes

_COMMANDS = ("import", "preview")


@dataclass(frozen=True)
class Preview:
    """Draw a strip of a technique's poses, and say what it asks of the body."""

    technique: tyro.conf.Positional[str]
    """A shipped technique's name, or a technique file."""
    out: Path
    """The PNG to write."""
    policy: str | None = None
    """Draw this policy throwing the technique in simulation, instead of the keyframes."""
    overwrite: bool = False
    """Replace a file that this command did not write, or that has been changed since."""


def run(arguments: list[str]) -> None:
    if arguments[:1] in (["-h"], ["--help"]):
        print("usage: nakmuay technique {import,preview} [--help]\n")
        print("  import    Make a technique file from a strike in a BVH file")
        print("  preview   Draw a technique's poses, and say what it asks of the body")
    elif require_choice("technique command", arguments[0] if arguments else "", _COMMANDS) == "import":
        from nakmuay.cli import technique_import

        technique_import.run(arguments[1:])
    else:
        _preview(arguments[1:])


def _preview(arguments: list[str]) -> None:
    command = tyro.cli(Preview, args=arguments, prog="nakmuay technique preview")
    technique = load_technique(command.technique)
    inputs = [technique_path(command.technique), find_policy(command.policy)]
    out = OutFile(command.out, "technique preview", overwrite=command.overwrite, inputs=inputs)
    if command.policy is None:
        solution = solve(technique)
        print("\n".join(describe(solution)))
        strip = technique_strip(solution.middle, technique.strike)
    else:
        poses, target = simulated_poses(load_policy(command.policy), technique.name)
        strip = technique_strip(poses, technique.strike, target)
    out.write(png_bytes(strip))
    print(f"Wrote {command.out}")
