"""`nakmuay export`: take the fighter into other tools."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import tyro

from nakmuay.body.scene import PLAY_HZ
from nakmuay.destination import OutFile, OutFolder, record_path
from nakmuay.errors import InputError, require_choice, require_number
from nakmuay.export import bvh, glb, laboratory, mjcf, onnx_actor, onnx_routine, opensim_files, table
from nakmuay.export.frames import perform
from nakmuay.export.routine import parse_moves
from nakmuay.export.site import Site
from nakmuay.fighter import Fighter
from nakmuay.policy.file import find_policy, load_policy

_ANIMATIONS, _MEASUREMENTS = ("bvh", "glb"), ("csv", "trc", "mot", "c3d")
_SIMULATED = (*_ANIMATIONS, *_MEASUREMENTS, "routine")
_SUFFIXES = {"onnx": [".onnx"], "mjcf": [".xml", ".mjcf"]} | {
    kind: [f".{kind}"] for kind in (*_ANIMATIONS, *_MEASUREMENTS)
}
_USUAL_FPS = 60


@dataclass(frozen=True)
class Export:
    """Write the fighter, or techniques that he throws in simulation, for another tool."""

    kind: tyro.conf.Positional[str]
    """site (the page, for any static host), onnx (the actor), mjcf (the body), bvh or glb (an animation),
    csv (angles, forces and muscles over time), trc (markers, for OpenSim), mot (ground reactions, for
    OpenSim), c3d (markers and force plates), or routine (a folder that runs without nakmuay)."""
    out: Path
    """The file to write or, for site and routine, the folder."""
    policy: str | None = None
    """A file, a run folder or a shipped name. Without one, the body's shipped policy."""
    body: str | None = None
    """Without one, the policy's own, or servo."""
    do: str | None = None
    """For all but site, onnx and mjcf: the techniques of a combination, with commas between. `stance`
    among them ends one, and `get_up` has him knocked down and get up. Without any, he keeps the stance."""
    on: Literal["air", "bag"] = "air"
    fps: float = _USUAL_FPS
    """For bvh and glb. A csv, trc, mot or c3d has a row for every physics step."""
    seed: int = 0
    overwrite: bool = False
    """Replace a file that this command did not write, or that has been changed since."""


def run(arguments: list[str]) -> None:
    command = tyro.cli(Export, args=arguments, prog="nakmuay export")
    kind, out = require_choice("kind of export", command.kind, ["site", *_SUFFIXES, "routine"]), command.out
    require_number("--fps", command.fps, 1, PLAY_HZ)
    policy = load_policy(command.policy, command.body)
    names = [] if command.do is None else parse_moves(command.do, policy)
    if names and kind not in _SIMULATED:
        print(f"--do has no effect on {kind}; it is for {', '.join(_SIMULATED)}.", file=sys.stderr)
    if command.fps not in (_USUAL_FPS, PLAY_HZ) and kind in _MEASUREMENTS:
        print(f"--fps has no effect on {kind}, which has {PLAY_HZ} rows a second.", file=sys.stderr)

    inputs = [find_policy(command.policy, policy.body)]
    if kind == "site":
        site, notice = Site(policy), {"anatomy-notice.txt": mjcf.anatomy_notice().encode()}
        folder = _claim_folder(command, [*site, *notice], inputs)
        size = _fill(folder, dict(site) | notice)
    elif kind == "routine":
        require_choice("thing for a routine to strike", command.on, ["air"])
        folder = _claim_folder(command, onnx_routine.FILES, inputs)
        size = _fill(folder, onnx_routine.routine_files(Fighter(policy, policy.body, command.seed), names))
    else:
        file = _claim_file(command, inputs)
        fighter = Fighter(policy, policy.body, command.seed)
        content = _encode(command, fighter, names)
        file.write(content)
        size = len(content)
        if fighter.mode == "down":
            print("He fell, and the export ends there. Another --seed gives another start.", file=sys.stderr)
    print(f"Wrote {out}: {size / 1e6:.2f} MB")


def _claim_folder(command: Export, names: Sequence[str], inputs: Sequence[Path]) -> OutFolder:
    # Each kind has its own record, so that one never clears another away.
    out, owner = command.out, "export" if command.kind == "site" else f"export {command.kind}"
    folder = OutFolder(out, owner, names, overwrite=command.overwrite, inputs=inputs)
    # A slip such as `--out .` would scatter files among the user's own.
    if not (command.overwrite or record_path(out, owner).exists()) and any(out.glob("[!.]*")):
        raise InputError(f"{out} holds other files. Choose a new or empty folder, or add --overwrite.")
    return folder


def _fill(folder: OutFolder, files: dict[str, bytes]) -> int:
    folder.write({folder.path / name: content for name, content in files.items()})
    return sum(map(len, files.values()))


def _claim_file(command: Export, inputs: Sequence[Path]) -> OutFile:
    out, suffixes = command.out, _SUFFIXES[command.kind]
    if out.suffix and out.suffix.lower() not in suffixes:
        raise InputError(f"{out} ends in {out.suffix}. This export needs {' or '.join(suffixes)}.")
    file = OutFile(out, f"export {command.kind}", overwrite=command.overwrite, inputs=inputs)
    if not out.parent.is_dir():
        raise InputError(f"There is no folder {out.parent}. Make it, or choose another --out.")
    return file


def _encode(command: Export, fighter: Fighter, names: Sequence[str]) -> bytes:
    match command.kind:
        case "onnx":
            return onnx_actor.encode_onnx(fighter.policy)
        case "mjcf":
            return mjcf.encode_mjcf(fighter)
        case "csv":
            return table.encode_csv(fighter, names, command.on)
        case "trc":
            return opensim_files.encode_trc(laboratory.measure(fighter, names, command.on))
        case "mot":
            return opensim_files.encode_mot(laboratory.measure(fighter, names, command.on))
        case "c3d":
            # Only here, since ezc3d is in an extra.
            from nakmuay.export.c3d import encode_c3d

            return encode_c3d(laboratory.measure(fighter, names, command.on))
        case "bvh":
            return bvh.encode_bvh(perform(fighter, names, command.on, command.fps), command.fps)
        case _:
            frames = perform(fighter, names, command.on, command.fps)
            return glb.encode_glb(frames, command.fps, ",".join(names) or "stance")
