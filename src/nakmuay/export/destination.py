"""Where an export may go. It replaces only what an earlier export wrote."""

import contextlib
import hashlib
import json
import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath

from nakmuay.errors import InputError

INVENTORY = "nakmuay-export.json"
"""In an exported folder: each file that was written there, and its SHA-256."""

_FORMAT = 1
_SIGNATURE_WITHIN_BYTES = 200
_NAMES_SHOWN = 3


def check_file(path: Path, suffixes: Sequence[str], signature: bytes) -> None:
    """Raise now, not after the simulation, if writing would fail or would replace someone else's file."""
    with _explaining(path):
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file, such as {path / f'fighter{suffixes[0]}'}.")
        if path.suffix and path.suffix.lower() not in suffixes:
            raise InputError(f"{path} ends in {path.suffix}. This export needs {' or '.join(suffixes)}.")
        if not path.parent.is_dir():
            raise InputError(f"There is no folder {path.parent}. Make it, or choose another --out.")
        if path.exists() and not (path.is_file() and _is_empty_or_signed(path, signature)):
            raise InputError(f"This export did not write {path}. Move it, or choose another --out.")
        tempfile.TemporaryFile(dir=path.resolve().parent).close()


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """Fill a new or empty folder, or bring an earlier export up to date. `files` has relative POSIX paths.

    Hidden files such as .git, and any that were added beside an earlier export, are left alone.
    """
    with _explaining(folder):
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder} is a file, and this export needs a folder.")
        before = _read_inventory(folder)
        after = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
        if strangers := _in_the_way(folder, before, after):
            shown = ", ".join(strangers[:_NAMES_SHOWN]) + (", ..." if len(strangers) > _NAMES_SHOWN else "")
            raise InputError(
                f"{folder} holds files that this export did not write, or that were edited since: {shown}. "
                "Move them, or choose a new or empty folder."
            )
        inventory = json.dumps({"format": _FORMAT, "sha256": after}, indent=1).encode()
        _move_in(folder, {**files, INVENTORY: inventory})
        for name in before.keys() - after.keys():
            if _digest(folder, name) == before[name]:
                (folder / name).unlink()
                with contextlib.suppress(OSError):
                    (folder / name).parent.rmdir()


def _move_in(folder: Path, files: Mapping[str, bytes]) -> None:
    """Every file is whole on the disk before any takes its place, so that a full disk changes nothing."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=nearest) as staging:
        staged = [Path(staging, str(number)) for number in range(len(files))]
        for path, content in zip(staged, files.values(), strict=True):
            path.write_bytes(content)
        for name in files:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
        for path, name in zip(staged, files, strict=True):
            path.replace(folder / name)


def _in_the_way(folder: Path, before: Mapping[str, str], after: Mapping[str, str]) -> list[str]:
    ours = {PurePosixPath(name).parts[0] for name in after}
    visible = {path.name for path in folder.glob("[!.]*")}
    strangers = set() if before else visible - ours
    for name, digest in after.items():
        known = {digest, before.get(name, digest)}
        if os.path.lexists(folder / name) and _digest(folder, name) not in known:
            strangers.add(name)
        for parent in PurePosixPath(name).parents[:-1]:
            if (folder / parent).is_symlink() or (folder / parent).is_file():
                strangers.add(str(parent))
    return sorted(strangers)


def _read_inventory(folder: Path) -> dict[str, str]:
    try:
        listed = json.loads((folder / INVENTORY).read_bytes())["sha256"]
        return {name: str(digest) for name, digest in listed.items()}
    except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
        return {}


def _digest(folder: Path, name: str) -> str | None:
    """None unless it is a plain file that lies inside the folder."""
    path = folder.resolve() / name
    if path.resolve() != path or not path.is_relative_to(folder.resolve()) or not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _is_empty_or_signed(path: Path, signature: bytes) -> bool:
    with path.open("rb") as file:
        start = file.read(_SIGNATURE_WITHIN_BYTES)
    return not start or signature in start


@contextlib.contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
