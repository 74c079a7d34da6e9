"""`nakmuay technique import`: a strike in a BVH file becomes a technique file."""

import json
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tyro

from nakmuay import schema
from nakmuay.destination import OutFile
from nakmuay.errors import InputError
from nakmuay.motion.feasibility import describe, way_out_peak_speed
from nakmuay.motion.mocap.capture import Capture, Overrides, load_capture
from nakmuay.motion.mocap.importing import Imported, import_technique, technique_toml
from nakmuay.motion.mocap.preview import Original, import_strip, original_path
from nakmuay.motion.mocap.sampling import Smoothed
from nakmuay.motion.mocap.strikes import find_strikes
from nakmuay.motion.technique import require_button_name
from nakmuay.render.sketch import png_bytes


@dataclass(frozen=True)
class Import:
    """Make a technique file from a strike in a BVH file. Without --start and --end, list its strikes.

    Whatever a flag does not give is inferred, and printed.
    """

    file: tyro.conf.Positional[Path]
    start: float | None = None
    """Seconds into the file."""
    end: float | None = None
    name: str | None = None
    """Of the new button."""
    out: Path | None = None
    """The folder for NAME.toml, NAME.png and NAME.capture.json."""
    overwrite: bool = False
    """Replace those files even if you have edited them, or this command did not write them."""
    unit: str | None = None
    """m, cm, mm, inch, cmu, or the metres in one unit."""
    up: str | None = None
    """x, y or z; or, written as --up=-y, its opposite. Giving it stops a tilted floor from being levelled."""
    floor: float | None = None
    """Its height along the up axis, in metres."""
    fps: float | None = None
    facing: float | None = None
    """The way he strikes, in degrees about the up axis. 0 is +z where y is up, and +x where z is."""
    joint: tyro.conf.UseAppendAction[tuple[str, ...]] = ()
    """ROLE=NAME, such as left_knee=LeftLeg. Give it once for each joint."""
    json: bool = False
    """Print only JSON."""


_MIRROR_FLAGS = {"--mirror": True, "--no-mirror": False}
_MIRROR_HELP = "A southpaw is mirrored. --mirror or --no-mirror overrules that."


def run(arguments: list[str]) -> None:
    mirror = next((_MIRROR_FLAGS[flag] for flag in reversed(arguments) if flag in _MIRROR_FLAGS), None)
    command = tyro.cli(
        Import,
        args=[argument for argument in arguments if argument not in _MIRROR_FLAGS],
        prog="nakmuay technique import",
        description=f"{Import.__doc__} {_MIRROR_HELP}",
    )
    listing = command.start is None and command.end is None
    facts, lines = _list(command) if listing else _import(command, mirror)
    print(json.dumps(facts, indent=2) if command.json else "\n".join(lines))


_Report = tuple[dict[str, Any], list[str]]
"""The same facts for --json and as lines of text."""


def _import(command: Import, mirror: bool | None) -> _Report:
    if command.name is None or command.out is None:
        raise InputError("Give the technique a --name, and a folder as --out.")
    require_button_name(command.name)
    path = command.out / f"{command.name}.toml"
    picture = path.with_suffix(".png")
    out = OutFile(
        path,
        "technique import",
        overwrite=command.overwrite,
        inputs=[command.file],
        beside=[picture, original_path(path)],
    )
    capture = load_capture(command.file, _overrides(command))
    imported = import_technique(capture, command.name, command.start, command.end, command.facing, mirror)
    inferred, description = _inferred(capture, imported.warnings)
    facts, lines = _report(imported, command.facing, mirror)
    original = Original.of(capture, imported)
    out.write(
        technique_toml(imported.technique).encode(),
        png_bytes(import_strip(original, imported)),
        original.encoded(),
    )
    written = {"technique": str(path), "preview": str(picture)}
    return facts | written | inferred, [*description, *lines, f"Wrote {path} and {picture}"]


def _inferred(capture: Capture, more_warnings: tuple[str, ...] = ()) -> _Report:
    names = ("fps", "metres_per_unit", "up", "tilt_deg", "floor_m", "roles")
    warnings = [*capture.warnings, *more_warnings]
    facts = {name: getattr(capture, name) for name in names} | {"warnings": warnings}
    return facts, [*capture.describe(), *(f"Warning: {warning}" for warning in warnings)]


def _overrides(command: Import) -> Overrides:
    if malformed := [pair for pair in command.joint if "=" not in pair]:
        raise InputError(f"--joint takes ROLE=NAME, such as left_knee=LeftLeg, not {malformed[0]!r}.")
    joints = {role: name for role, _, name in (pair.partition("=") for pair in command.joint)}
    return Overrides(command.unit, command.up, command.floor, command.fps, joints)


def _list(command: Import) -> _Report:
    capture = load_capture(command.file, _overrides(command))
    (inferred, lines), strikes = _inferred(capture), find_strikes(Smoothed(capture))
    lines.append("Strikes, on the file's own skeleton:" if strikes else "No strikes found.")
    lines += [
        f"  --start {found.start:.2f} --end {found.end:.2f}   {found.side} {found.part}, "
        f"{found.peak_speed:.1f} m/s, {found.height:.2f} m high, out at {found.furthest:.2f} s"
        for found in strikes
    ]
    if strikes:
        file = shlex.quote(str(command.file))
        lines.append(f"Import one: nakmuay technique import {file} --start S --end S --name NAME --out DIR")
    if command.out:
        lines.append("Nothing was written: that needs --start and --end.")
    return {"strikes": [schema.plain(found) for found in strikes]} | inferred, lines


def _report(imported: Imported, facing: float | None, mirror: bool | None) -> _Report:
    technique, framing, strike = imported.technique, imported.framing, imported.technique.strike
    assert strike is not None
    found = imported.found
    facts = {
        "name": technique.name,
        "striker": strike.striker,
        "peak_speed": round(way_out_peak_speed(imported.solution.middle, strike), 2),
        "strike_height": strike.heights[1],
        "seconds": technique.seconds,
        "strike_time": strike.time,
        "target": [*strike.target, strike.heights[1]],
        "sideways": strike.sideways,
        "depth": strike.depth,
        "prop": strike.prop,
        "hit_speed": strike.speed,
        "travel": technique.travel,
        "turns": technique.turns,
        "facing": round(framing.facing_deg, 1),
        "mirrored": framing.mirrored,
        "feasibility": describe(imported.solution),
    }
    lead = "left" if framing.left_leads_m > 0 else "right"
    way = "left" if technique.turns > 0 else "right"
    leading = f"the {lead} foot leads by {abs(framing.left_leads_m):.2f} m"
    return facts, [
        f"Facing: {framing.facing_deg:.0f} degrees ({'inferred' if facing is None else 'given'}; --facing)",
        f"Mirrored: {'yes' if framing.mirrored else 'no'} "
        f"({leading if mirror is None else 'given'}; --mirror, --no-mirror)",
        f"Chosen: the {found.side} {found.part} at {found.furthest:.2f} s in the file",
        f"Strike: {strike.striker}, {facts['peak_speed']:.1f} m/s at its peak, at a target "
        f"{strike.heights[1]:.2f} m high, "
        f"{strike.time:.2f} s into {technique.seconds:.2f} s, on the {strike.prop}",
        *[f"Turn: {360 * abs(technique.turns)} degrees to his {way}"] * bool(technique.turns),
        *facts["feasibility"],
    ]
