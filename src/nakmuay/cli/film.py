"""`nakmuay film`: an animation of the chrome fighter throwing techniques."""

import dataclasses
import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import tyro
from rich.console import Console
from rich.progress import track

from nakmuay.destination import OutFile
from nakmuay.errors import require_count, require_number
from nakmuay.export.routine import parse_moves, perform
from nakmuay.fighter import Fighter
from nakmuay.learn.run.runtime import limit_threads
from nakmuay.policy.file import find_policy, load_policy
from nakmuay.render.chrome import ChromeRenderer
from nakmuay.render.staging import Camera
from nakmuay.render.video import check_video_path, encode_video


@dataclass(frozen=True)
class Film:
    """Simulate techniques one after another, and film the chrome fighter. It needs no screen."""

    do: str
    """The techniques, with commas between: jab,cross,right_high_kick."""
    out: Path
    """A .gif (20 fps) or an .mp4 (60 fps)."""
    on: Literal["air", "bag"] = "air"
    policy: str | None = None
    """A file, a run folder or a shipped name. Without one, the body's shipped policy."""
    body: str | None = None
    glow: bool = True
    """Light each joint with its effort."""
    size: tuple[int, int] = (520, 330)
    """Width and height, in pixels."""
    bearing: float = Camera().bearing_deg
    """Where the camera stands, in degrees: 0 in front of him, -90 on his right."""
    seed: int = 0
    threads: int = 0
    """0 uses every core."""
    overwrite: bool = False
    """Replace a file that this command did not write, or that has been changed since."""


def run(arguments: list[str]) -> None:
    command = tyro.cli(Film, args=arguments, prog="nakmuay film")
    fps = check_video_path(command.out)
    threads = limit_threads(require_count("threads", command.threads, 0, 1024))
    view = Camera(bearing_deg=require_number("bearing", command.bearing))
    policy = load_policy(command.policy, command.body)
    fighter = Fighter(policy, policy.body, command.seed)
    names = parse_moves(command.do, fighter.techniques)
    source = find_policy(command.policy, policy.body)
    out = OutFile(command.out, "film", overwrite=command.overwrite, inputs=[source])
    os.environ.setdefault("LP_NUM_THREADS", str(threads))
    with ChromeRenderer(*command.size) as renderer:
        frames = perform(fighter, names, command.on, fps)
        if not command.glow:
            frames = [dataclasses.replace(frame, effort=None) for frame in frames]
        # The camera stands still, because a GIF stores only what changes.
        camera = renderer.stage.camera_for(frames, renderer.width / renderer.height, view)
        shown = track(frames, "Filming", console=Console(stderr=True), transient=True)
        out.write(encode_video(command.out, (renderer.draw(frame, camera) for frame in shown), threads))
    if fighter.mode == "down":
        print("He fell, and the film ends there. Another --seed gives another start.", file=sys.stderr)
    print(f"Wrote {command.out}: {len(frames) / fps:.1f} s, {command.out.stat().st_size / 1e6:.1f} MB")
