"""Films of one fighter's routine, and of a bout."""

import dataclasses
from collections.abc import Iterable, Sequence
from pathlib import Path

from rich.console import Console
from rich.progress import track

from nakmuay.bout import Bout
from nakmuay.brain.joints import hinge_share
from nakmuay.destination import OutFile
from nakmuay.errors import InputError, require_number
from nakmuay.export.frames import perform, sampled
from nakmuay.fighter import Fighter
from nakmuay.measure.trial import ticks
from nakmuay.render.chrome import ChromeRenderer
from nakmuay.render.staging import Camera, Frame
from nakmuay.render.video import check_video_path, encode_video
from nakmuay.sparring.referee import BREAK_SECONDS, COUNT_SECONDS

SIZE = (520, 330)
RINGSIDE_DEG = -75.0
"""A little off square, so that a hook does not hide behind the head."""
_LONGEST_SECONDS, _AFTER_A_FALL_SECONDS = 1000, 1.5


class Film:
    """A .gif or .mp4 to be made. Making this checks the file, before any work is done."""

    def __init__(
        self,
        path: str | Path,
        size: tuple[int, int] = SIZE,
        *,
        glow: bool = True,
        overwrite: bool = False,
        inputs: Iterable[Path] = (),
        threads: int = 0,
    ) -> None:
        self._path, self._size, self._glow, self._threads = Path(path), size, glow, threads
        self._fps = check_video_path(self._path)
        self._out = OutFile(self._path, "film", overwrite=overwrite, inputs=inputs)

    def routine(self, fighter: Fighter, moves: Sequence[str], on: str, bearing: float) -> float:
        """Film him making the moves, from `bearing` degrees round him. Returns the film's seconds."""
        view = Camera(bearing_deg=require_number("bearing", bearing))
        with ChromeRenderer(*self._size) as renderer:
            frames = perform(fighter, moves, on, self._fps)
            # The camera stands still, because a GIF stores only what changes.
            camera = renderer.stage.camera_for(frames, renderer.width / renderer.height, view)
            return self._write(renderer, frames, [camera] * len(frames))

    def bout(
        self, bout: Bout, span: tuple[float, float] | None = None, bearing: float = RINGSIDE_DEG
    ) -> float:
        """Step the bout, and film the seconds in `span`, or all until it is over. Returns the film's length.

        `bearing` is from the line between them: -90 is side on with red on the left, and 0 is behind blue.
        """
        referee = bout.referee
        if not (span or referee.rounds):
            raise InputError("A bout without rounds never ends. Say which seconds to film.")
        first, last = span or (
            0,
            (referee.rounds or 0) * (referee.round_seconds + BREAK_SECONDS + COUNT_SECONDS),
        )
        seconds = require_number("The film's length in seconds", last - first, 0.1, _LONGEST_SECONDS)
        bearing, skipped = require_number("bearing", bearing), ticks(require_number("Its start", first, 0))
        while skipped and not bout.over:
            bout.step()
            skipped -= 1
        with ChromeRenderer(*self._size) as renderer:
            frames = bout_frames(bout, seconds, self._fps)
            cameras = renderer.stage.ringside_cameras(
                frames, renderer.width / renderer.height, self._fps, bearing
            )
            return self._write(renderer, frames, cameras)

    def _write(self, renderer: ChromeRenderer, frames: Sequence[Frame], cameras: Sequence[Camera]) -> float:
        shown = track(
            list(zip(frames, cameras, strict=True)), "Filming", console=Console(stderr=True), transient=True
        )
        pictures = (renderer.draw(frame, camera, self._glow) for frame, camera in shown)
        self._out.write(encode_video(self._path, pictures, self._threads))
        return len(frames) / self._fps


def bout_frames(bout: Bout, seconds: float, fps: float) -> list[Frame]:
    """Step the bout, and sample it `fps` times a second."""
    red, blue = list[Frame](), list[Frame]()

    def watch() -> None:
        for steps, fighter in ((red, bout.red), (blue, bout.blue)):
            view = fighter.controller.view
            steps.append(Frame(view.qpos[0].copy(), effort=hinge_share(view.hinge_torque_nm[0])))

    remaining = ticks(seconds)
    while remaining > 0:
        bout.step(watcher=watch)
        remaining = min(remaining - 1, ticks(_AFTER_A_FALL_SECONDS)) if bout.over else remaining - 1
    pairs = zip(sampled(red, fps), sampled(blue, fps), strict=True)
    return [dataclasses.replace(first, blue=second) for first, second in pairs]
