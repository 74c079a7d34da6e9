"""`nakmuay export`: take the fighter into other tools."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import tyro

from nakmuay.body.scene import PLAY_HZ
from nakmuay.errors import require_choice, require_number
from nakmuay.export import bvh, glb, mjcf, onnx_actor, table
from nakmuay.export.destination import check_file, write_folder
from nakmuay.export.routine import parse_moves, perform
from nakmuay.export.site import Site
from nakmuay.fighter import Fighter
from nakmuay.files import write_atomically
from nakmuay.policy.file import load_policy

# Kind -> its suffixes, and the bytes by which an earlier export of that kind is known.
_FILES = {
    "onnx": ((".onnx",), onnx_actor.SIGNATURE),
    "mjcf": ((".xml", ".mjcf"), mjcf.SIGNATURE),
    "bvh": ((".bvh",), bvh.SIGNATURE),
    "glb": ((".glb",), glb.SIGNATURE),
    "csv": ((".csv",), table.SIGNATURE),
}
_SIMULATED = ("bvh", "glb", "csv")


@dataclass(frozen=True)
class Export:
    """Write the fighter, or techniques that he throws in simulation, for another tool."""

    kind: tyro.conf.Positional[str]
    """site (the page, for any static host), onnx (the actor), mjcf (the body), bvh or glb (an animation),
    or csv (angles, forces and muscles over time)."""
    out: Path
    """The file to write or, for site, the folder."""
    policy: str | None = None
    """A file, a run folder or a shipped name. Without one, the body's shipped policy."""
    body: str | None = None
    """Without one, the policy's own, or servo."""
    do: str | None = None
    """For bvh, glb and csv: the techniques, with commas between. Without any, three seconds of stance."""
    on: Literal["air", "bag"] = "air"
    fps: float = 60
    """For bvh and glb. A csv has a row for every physics step."""
    seed: int = 0


def run(arguments: list[str]) -> None:
    command = tyro.cli(Export, args=arguments, prog="nakmuay export")
    kind, out = require_choice("kind of export", command.kind, ["site", *_FILES]), command.out
    require_number("--fps", command.fps, 1, PLAY_HZ)
    policy = load_policy(command.policy, command.body)
    names = [] if command.do is None else parse_moves(command.do, policy.buttons)
    if names and kind not in _SIMULATED:
        print(f"--do has no effect on {kind}; it is for {', '.join(_SIMULATED)}.", file=sys.stderr)

    if kind == "site":
        files = dict(Site(policy)) | {"anatomy-notice.txt": mjcf.anatomy_notice().encode()}
        write_folder(out, files)
        size = sum(map(len, files.values()))
    else:
        check_file(out, *_FILES[kind])
        fighter = Fighter(policy, policy.body, command.seed)
        content = _encode(command, fighter, names)
        write_atomically(out.resolve() if out.is_symlink() else out, content)
        size = len(content)
        if fighter.mode == "down":
            print("He fell, and the export ends there. Another --seed gives another start.", file=sys.stderr)
    print(f"Wrote {out}: {size / 1e6:.2f} MB")


def _encode(command: Export, fighter: Fighter, names: Sequence[str]) -> bytes:
    match command.kind:
        case "onnx":
            return onnx_actor.encode_onnx(fighter.policy)
        case "mjcf":
            return mjcf.encode_mjcf(fighter)
        case "csv":
            return table.encode_csv(fighter, names, command.on)
        case "bvh":
            return bvh.encode_bvh(perform(fighter, names, command.on, command.fps), command.fps)
        case _:
            frames = perform(fighter, names, command.on, command.fps)
            return glb.encode_glb(frames, command.fps, ",".join(names) or "stance")
