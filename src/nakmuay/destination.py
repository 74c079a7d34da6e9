"""The guard on everything that a command writes. See "What a command may replace" in docs/export.md.

A command claims its output before it starts work. It may replace only files that it wrote itself and that
are unchanged, which it tells from a record of their SHA-256 digests.
"""

import contextlib
import hashlib
import json
import os
import tempfile
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from nakmuay.errors import InputError
from nakmuay.files import explaining, require_portable_name, write_together

_FORMAT = 1
_NAMES_SHOWN = 3


class OutFolder:
    """A folder that `command` writes into. Making one checks it, and changes nothing on the disk.

    `names` are the files that the command may write, relative to the folder, and `patterns` are globs for
    more. `overwrite` hands them all over to it, whoever wrote them. It never replaces one of its `inputs`.
    """

    def __init__(
        self,
        path: Path,
        command: str,
        names: Iterable[str],
        *,
        overwrite: bool = False,
        inputs: Iterable[str | Path] = (),
        patterns: Iterable[str] = (),
        record: Path | None = None,
    ) -> None:
        self.path, self._command, self._overwrite = path, command, overwrite
        self._record = record or record_path(path, command)
        self._inputs = [Path(each) for each in inputs]
        with explaining(path):
            nearest = next(each for each in (path, *path.absolute().parents) if os.path.lexists(each))
            if not nearest.is_dir():
                raise InputError(f"Cannot write into {path}: {nearest} is a file, not a folder.")
            claimed = [path / name for name in names] + [
                each for glob in patterns for each in path.glob(glob)
            ]
            self._check(claimed)
            self._handed_over = {each for each in claimed if overwrite and os.path.lexists(each)}
            tempfile.TemporaryFile(dir=nearest).close()

    def write(self, files: Mapping[Path, bytes]) -> None:
        """Put a whole new result in place of the earlier one, and remove what is left of that."""
        self.update(files, remove=[*self._recorded(), *self._handed_over])

    def update(self, files: Mapping[Path, bytes], remove: Iterable[Path] = ()) -> None:
        """Write some files and remove others, keeping the rest. Nothing changes until all are on the disk.

        The files take their places in the order given. One that is not the command's own is not removed.
        """
        with explaining(self.path):
            # Again, since someone may have edited a file while the command worked.
            before = self._check(files)
            recorded, leaving = self._recorded(), set(remove) - files.keys()
            written = {path: [hashlib.sha256(content).hexdigest()] for path, content in files.items()}
            # The record goes first and vouches for both versions, so a kill at any point leaves it true.
            both = {path: digests + before.get(path, []) for path, digests in written.items()}
            self._commit(recorded | both, files)
            for path in leaving:
                own = self._digest(path) in recorded.get(path, ())
                if (own or path in self._handed_over) and not self._is_input(path):
                    self._remove(path)
            self._handed_over -= leaving | files.keys()
            self._commit({path: each for path, each in recorded.items() if path not in leaving} | written, {})

    def _check(self, paths: Iterable[Path]) -> dict[Path, list[str]]:
        """Raise unless all of them may be written. Returns the digests of those that are its own."""
        recorded, own, strangers = self._recorded(), {}, set[Path]()
        for path in paths:
            for step in (path, *path.parents):
                if not os.path.lexists(step):
                    require_portable_name(step.name)
                elif step != path and self.path in step.parents and (step.is_symlink() or not step.is_dir()):
                    raise InputError(f"Cannot write {path}: {step} is a link or a file, not a folder.")
            if self._is_input(path):
                raise InputError(f"{path} is an input of this command. Choose another --out.")
            if path.exists() and not path.is_file():
                raise InputError(
                    f"Cannot write {path}: it is {'a folder' if path.is_dir() else 'not a file'}."
                )
            if (digest := self._digest(path)) and digest in recorded.get(path, ()):
                own[path] = [digest]
            elif path.is_symlink() or (path.exists() and path.stat().st_size):
                strangers.add(path)
        if strangers and not self._overwrite:
            shown = ", ".join(map(str, sorted(strangers)[:_NAMES_SHOWN]))
            more = len(strangers) - _NAMES_SHOWN
            them = "it" if len(strangers) == 1 else "them"
            raise InputError(
                f"`nakmuay {self._command}` did not write {shown}{f' and {more} more' * (more > 0)}, "
                f"or someone has changed {them} since. "
                f"Move {them} away, replace {them} with --overwrite, or choose another --out."
            )
        return own

    def _is_input(self, path: Path) -> bool:
        return path.exists() and any(os.path.exists(each) and path.samefile(each) for each in self._inputs)

    def _digest(self, path: Path) -> str | None:
        """None unless it is a plain file inside the folder, whatever a record may say."""
        name = path.relative_to(self.path)
        if not path.is_file() or path.resolve() != self.path.resolve() / name:
            return None
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def _remove(self, path: Path) -> None:
        path.unlink(missing_ok=True)
        with contextlib.suppress(OSError):
            for emptied in path.relative_to(self.path).parents[:-1]:
                (self.path / emptied).rmdir()

    def _recorded(self) -> dict[Path, list[str]]:
        try:
            listed = json.loads(self._record.read_bytes())["sha256"].items()
            return {
                self.path / name: str(digests).split() for name, digests in listed if not Path(name).anchor
            }
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            return {}

    def _commit(self, digests: Mapping[Path, list[str]], files: Mapping[Path, bytes]) -> None:
        listed = {path.relative_to(self.path).as_posix(): " ".join(each) for path, each in digests.items()}
        record = {self._record: json.dumps({"format": _FORMAT, "sha256": listed}, indent=1).encode()}
        if self._record.parent != self.path:
            # A read-only home folder must not stop the work. It only means --overwrite next time.
            with contextlib.suppress(InputError):
                write_together(record)
            record = {}
        write_together(record | dict(files))


class OutFile:
    """One file that `command` writes, or a few side by side, in a folder that is not the command's own.

    The record is kept in the user's state folder, so that nothing is left beside them.
    """

    def __init__(
        self,
        path: Path,
        command: str,
        *,
        overwrite: bool = False,
        inputs: Iterable[str | Path] = (),
        beside: Collection[Path] = (),
    ) -> None:
        real = Path(os.path.realpath(path))
        self._paths = (real if os.path.islink(path) and not beside else path, *beside)
        state = Path(os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state"))
        key = hashlib.sha256(os.fsencode(f"{command}\0{real}")).hexdigest()
        self._folder = OutFolder(
            self._paths[0].parent,
            command,
            [each.name for each in self._paths],
            overwrite=overwrite,
            inputs=inputs,
            record=state / "nakmuay" / "written" / f"{key}.json",
        )

    def write(self, *contents: bytes) -> None:
        """The file's content, then that of each file beside it."""
        self._folder.update(dict(zip(self._paths, contents, strict=True)))


def record_path(folder: Path, command: str) -> Path:
    """Where `command` lists what it wrote in `folder`. The list travels with the folder."""
    return folder / f"nakmuay-{command.replace(' ', '-')}.json"
