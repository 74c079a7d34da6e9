"""`nakmuay technique import`: a strike in a BVH file becomes a technique file."""

import json
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tyro

from nakmuay import schema
from nakmuay.errors import InputError
from nakmuay.files import write_together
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
    """Replace those files."""
    unit: str | None = None
    """m, cm, mm, inch, cmu, or the metres in one unit."""
    up: str | None = None
    """x, y or z; or, written as --up=-y, its opposite."""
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
    paths = None if listing else _paths(command)
    capture = load_capture(command.file, _overrides(command))
    inferred = {name: getattr(capture, name) for name in ("fps", "metres_per_unit", "up", "floor_m", "roles")}
    if paths is None:
        facts, lines = _strikes(capture, command.file)
        lines += ["Nothing was written: that needs --start and --end."] * bool(command.out)
    else:
        imported = import_technique(
            capture, paths[0].stem, command.start, command.end, command.facing, mirror
        )
        facts, lines = _report(imported, command.facing, mirror)
        original = Original.of(capture, imported)
        picture = png_bytes(import_strip(original, imported))
        contents = (technique_toml(imported.technique).encode(), picture, original.encoded())
        write_together(dict(zip(paths, contents, strict=True)))
        facts |= {"technique": str(paths[0]), "preview": str(paths[1])}
        lines.append(f"Wrote {paths[0]} and {paths[1]}")
    warnings = [*capture.warnings, *facts.get("warnings", ())]
    if command.json:
        print(json.dumps(facts | inferred | {"warnings": warnings}, indent=2))
    else:
        print("\n".join([*capture.describe(), *(f"Warning: {warning}" for warning in warnings), *lines]))


def _paths(command: Import) -> tuple[Path, Path, Path]:
    if command.name is None or command.out is None:
        raise InputError("Give the technique a --name, and a folder as --out.")
    require_button_name(command.name)
    technique = command.out / f"{command.name}.toml"
    paths = (technique, technique.with_suffix(".png"), original_path(technique))
    if not command.overwrite and (taken := [path for path in paths if path.exists()]):
        raise InputError(
            f"{taken[0]} exists. Replace it with --overwrite, or choose another --name or --out."
        )
    return paths


def _overrides(command: Import) -> Overrides:
    if malformed := [pair for pair in command.joint if "=" not in pair]:
        raise InputError(f"--joint takes ROLE=NAME, such as left_knee=LeftLeg, not {malformed[0]!r}.")
    joints = {role: name for role, _, name in (pair.partition("=") for pair in command.joint)}
    return Overrides(command.unit, command.up, command.floor, command.fps, joints)


def _strikes(capture: Capture, file: Path) -> tuple[dict[str, Any], list[str]]:
    strikes = find_strikes(Smoothed(capture))
    lines = [
        f"  --start {found.start:.2f} --end {found.end:.2f}   {found.side} {found.part}, "
        f"{found.peak_speed:.1f} m/s, {found.height:.2f} m high"
        for found in strikes
    ]
    command = f"nakmuay technique import {shlex.quote(str(file))} --start S --end S --name NAME --out DIR"
    heading = "Strikes, on the file's own skeleton:" if strikes else "No strikes found."
    return {"strikes": [schema.plain(found) for found in strikes]}, [
        heading,
        *lines,
        *[f"Import one: {command}"] * bool(strikes),
    ]


def _report(
    imported: Imported, facing: float | None, mirror: bool | None
) -> tuple[dict[str, Any], list[str]]:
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
        "prop": strike.prop,
        "hit_speed": strike.speed,
        "travel": technique.travel,
        "facing": round(framing.facing_deg, 1),
        "mirrored": framing.mirrored,
        "feasibility": describe(imported.solution),
        "warnings": imported.warnings,
    }
    lead = "left" if framing.left_leads_m > 0 else "right"
    leading = f"the {lead} foot leads by {abs(framing.left_leads_m):.2f} m"
    return facts, [
        f"Facing: {framing.facing_deg:.0f} degrees ({'inferred' if facing is None else 'given'}; --facing)",
        f"Mirrored: {'yes' if framing.mirrored else 'no'} "
        f"({leading if mirror is None else 'given'}; --mirror, --no-mirror)",
        f"Chosen: the {found.side} {found.part} at {found.furthest:.2f} s in the file",
        f"Strike: {strike.striker}, {facts['peak_speed']:.1f} m/s at its peak, at a target "
        f"{strike.heights[1]:.2f} m high, "
        f"{strike.time:.2f} s into {technique.seconds:.2f} s, on the {strike.prop}",
        *facts["feasibility"],
    ]
