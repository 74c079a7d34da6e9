"""Writing files so that a crash or a full disk never leaves half of one."""

import os
from pathlib import Path

from nakmuay.errors import InputError


def write_atomically(path: Path, content: bytes) -> None:
    """Replace `path` with `content` in one step, or leave it as it was."""
    write_together({path: content})


def write_together(contents: dict[Path, bytes]) -> None:
    """The same for several files: none is replaced until all are on the disk."""
    partials: dict[Path, Path] = {}
    path = Path()
    try:
        for path, content in contents.items():
            if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
                raise InputError(f"Cannot write {path}: it is a folder.")
            path.parent.mkdir(parents=True, exist_ok=True)
            with (partial := path.with_name(f".{path.name}.partial")).open("wb") as file:
                partials[path] = partial
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        for path, partial in partials.items():
            partial.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        for partial in partials.values():
            partial.unlink(missing_ok=True)
