"""Pictures to an MP4 or a GIF, through the ffmpeg that imageio-ffmpeg brings."""

import contextlib
import itertools
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path

import imageio_ffmpeg

from nakmuay.arrays import Floats
from nakmuay.errors import InputError, require_choice

FPS = {".mp4": 60, ".gif": 20}
"""A GIF counts in hundredths of a second, so its rate must divide 100."""

_ENCODING = {
    ".mp4": (
        *("-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709", "-colorspace", "bt709"),
        *("-c:v", "libx264", "-preset", "veryfast", "-crf", "19", "-pix_fmt", "yuv420p"),
        *("-movflags", "+faststart"),
    ),
    # An ordered dither holds still from frame to frame, so that only what moves is stored again.
    ".gif": ("-vf", "split[a][b];[a]palettegen=max_colors=208[p];[b][p]paletteuse=bayer:bayer_scale=5"),
}


def check_video_path(path: Path) -> int:
    """Raise now if `encode_video` could not make this kind of file. Returns its frames a second."""
    suffix = require_choice(f"kind of film, in {path}:", path.suffix.lower(), FPS)
    _ffmpeg()
    return FPS[suffix]


def encode_video(path: Path, pictures: Iterable[Floats], threads: int = 0) -> bytes:
    """The content for `path`, from sRGB pictures (height, width, 3) of one size, at its suffix's `FPS`."""
    fps, suffix, pictures = check_video_path(path), path.suffix.lower(), iter(pictures)
    first = next(pictures)
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as log:
        encoded = Path(folder) / f"film{suffix}"
        command = [
            _ffmpeg(), "-loglevel", "error", "-f", "rawvideo", "-pix_fmt", "rgb24", "-r", str(fps),
            "-s", f"{first.shape[1]}x{first.shape[0]}", "-i", "-",
            *_ENCODING[suffix], "-threads", str(threads), str(encoded),
        ]  # fmt: skip
        # If ffmpeg stops early, its log says why; the broken pipe does not.
        with (
            contextlib.suppress(BrokenPipeError),
            subprocess.Popen(command, stdin=subprocess.PIPE, stderr=log) as encoder,
        ):
            assert encoder.stdin
            for picture in itertools.chain([first], pictures):
                encoder.stdin.write(picture.tobytes())
        log.seek(0)
        if (complaint := log.read().decode(errors="replace").strip()) or not encoded.is_file():
            raise InputError(f"ffmpeg could not encode {path}: {complaint or 'it wrote nothing'}.")
        return encoded.read_bytes()


def _ffmpeg() -> str:
    try:
        return imageio_ffmpeg.get_ffmpeg_exe()
    except RuntimeError as error:
        raise InputError("A film needs ffmpeg, and none was found. Install the package ffmpeg.") from error
