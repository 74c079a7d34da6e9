"""The `nakmuay` command. Each subcommand is the function `run` in a file of its own."""

import importlib
import io
import re
import sys
from collections.abc import Sequence
from importlib.metadata import version

from nakmuay.errors import InputError, require_choice

COMMANDS = {
    "play": ("play", "Serve the page, and fight in the browser"),
    "spar": ("spar", "Hold a bout between two corners, and print the scorecard or film it"),
    "list": ("listing", "Name the techniques, bodies, policies, corners and recipes"),
    "train": ("train", "Learn a policy, or tactics, from a recipe"),
    "teach": ("teach", "Add one technique to a policy, as a new button"),
    "distill": ("distill", "Make one student from several teachers"),
    "retrain": ("retrain", "Make every shipped policy again, or run a pipeline of your own"),
    "muscles": ("muscles", "Compare how the muscle bodies and their drives learn the stance"),
    "benchmark": ("benchmark", "Time training on this machine, beside bare physics and Stable-Baselines3"),
    "evaluate": ("evaluate", "Measure a policy at 500 Hz"),
    "brain": ("brain", "Look inside a policy: neurons, joint effort and silencing"),
    "film": ("film", "Film techniques, as a GIF or an MP4"),
    "technique": ("technique", "Import a technique from motion capture, or preview one"),
    "export": ("export", "Write a site, a network, a model, an animation, a table or a routine"),
}
_EXTRAS = dict.fromkeys(("jax", "tensorboardX", "filelock"), "train") | {"ray": "cluster", "ezc3d": "c3d"}
_INTERRUPTED = 130
_HUGE_NUMBER = re.compile(r"(--[\w.-]+=)?[+-]?(\d{41,})")
"""A 128-bit seed has 39 digits, and no option takes more."""


def _usage() -> str:
    lines = [f"  {name:<11}{summary}" for name, (_, summary) in COMMANDS.items()]
    return "\n".join(
        ["usage: nakmuay COMMAND [options]", "", *lines, "", "`nakmuay COMMAND --help` says more."]
    )


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        # Output that is redirected on Windows is in a code page, which lacks most of Unicode.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    command, *rest = list(sys.argv[1:] if arguments is None else arguments) or ["--help"]
    if command in ("-h", "--help", "--version"):
        print(version("nakmuay") if command == "--version" else _usage())
        return 0
    try:
        module, _ = COMMANDS[require_choice("command", command, COMMANDS)]
        for before, argument in zip([command, *rest], rest, strict=False):
            if huge := _HUGE_NUMBER.fullmatch(argument):
                option = (huge[1] or before).rstrip("=")
                raise InputError(f"The number after {option} is too large: it has {len(huge[2])} digits.")
        # Imported only now, so that no command waits for another's libraries.
        importlib.import_module(f"nakmuay.cli.{module}").run(rest)
    except InputError as error:
        print(f"nakmuay: {error}", file=sys.stderr)
        return 1
    except ModuleNotFoundError as error:
        if error.name not in _EXTRAS:
            raise
        extra = _EXTRAS[error.name]
        print(
            f"nakmuay: `{command}` needs {error.name}. Install nakmuay with its [{extra}] extra.",
            file=sys.stderr,
        )
        return 1
    except KeyboardInterrupt:
        return _INTERRUPTED
    return 0
