"""Reading text as people save it, and writing so that a crash or a full disk never leaves half a file."""

import contextlib
import math
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import charset_normalizer

from nakmuay.errors import InputError

_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[1-9¹²³]) *(\..*)?", re.IGNORECASE)


def decode(raw: bytes, path: Path | str, also: Sequence[str] = ()) -> str:
    """The text of the file `path`: UTF-8, UTF-16, one of `also` or, if it can be none, Windows-1252."""
    # Left to judge which reading looks best, the library takes some short UTF-8 files for something else.
    readings = charset_normalizer.from_bytes(
        raw, cp_isolation=["utf_8", "utf_16", "cp1252", *also], threshold=math.inf, preemptive_behaviour=False
    )
    if not readings:
        raise InputError(f"{path} is not text. Save it as UTF-8.")
    return str(min(readings, key=lambda reading: reading.encoding == "cp1252"))


def require_portable_name(name: str) -> None:
    """Refused on every system, since files are shared."""
    if _WINDOWS_DEVICE.fullmatch(name):
        raise InputError(f"Windows reserves the name {name!r} for a device. Choose another name.")


@contextlib.contextmanager
def explaining(path: Path) -> Iterator[None]:
    """Turn the system's refusal to write `path` into an `InputError`."""
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def write_atomically(path: Path, content: bytes) -> None:
    """Replace `path` with `content` in one step, or leave it as it was."""
    write_together({path: content})


def write_together(contents: Mapping[Path, bytes]) -> None:
    """The same for several files: none is replaced until all are on the disk."""
    partials: dict[Path, Path] = {}
    made: list[Path] = []
    try:
        for path, content in contents.items():
            with explaining(path):
                if path.is_dir():
                    raise InputError(f"Cannot write {path}: it is a folder.")
                made += [folder for folder in reversed(path.parents) if not folder.exists()]
                path.parent.mkdir(parents=True, exist_ok=True)
                with (partial := path.with_name(f".{path.name}.partial")).open("wb") as file:
                    partials[path] = partial
                    file.write(content)
                    file.flush()
                    os.fsync(file.fileno())
        for path, partial in partials.items():
            with explaining(path):
                partial.replace(path)
    finally:
        for partial in partials.values():
            partial.unlink(missing_ok=True)
        # Only a folder that a failure left empty can be removed.
        for folder in reversed(made):
            with contextlib.suppress(OSError):
                folder.rmdir()
