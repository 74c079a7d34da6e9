"""A run's right to write in its folder. A run that is already there stays until the new one has ended."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from nakmuay.destination import OutFolder, record_path
from nakmuay.errors import InputError
from nakmuay.learn.run.folder import EVENTS, NAMES, PIECES, RECIPE, WRECKS, RunFolder


@dataclass(frozen=True)
class Claim:
    home: RunFolder
    command: str
    resume: bool = False
    overwrite: bool = False
    inputs: Sequence[Path] = ()
    stage: bool = False
    """The run is one stage of `command`, which may replace a run that it made and nobody has changed."""

    def check(self) -> None:
        """Raise unless the run may go ahead. This changes nothing."""
        home = self.home
        if self.resume and self.overwrite:
            raise InputError("Choose one of --resume and --overwrite.")
        if self.resume:
            home.latest.facts()
        held = home.files() or home.latest.files()
        if held and not (self.resume or self.overwrite or self.stage):
            resuming = "Continue it with --resume, replace" if home.resumable else "Replace"
            raise InputError(
                f"{home.path} already holds a run's {held[0].name}. "
                f"{resuming} it with --overwrite, or choose another --out."
            )
        for folder in (home, home.replacement):
            self._guard(folder)

    def take(self) -> tuple[RunFolder, OutFolder]:
        """Where the run is to be saved, and the guard to save it through. Call this holding the lock."""
        self.check()
        home = self.home
        if self._hands_over(home) and (held := [path for path in home.files() if self._adoptable(path)]):
            # Recorded as its own from now on, so that the permission outlasts a stop, but not a later edit.
            self._guard(home).update({path: path.read_bytes() for path in held})
        if self.resume:
            return home.latest, self._guard(home.latest)
        self._clear(home.replacement)
        folder = home.replacement if home.files() else home
        return folder, self._guard(folder)

    def finish(self) -> None:
        """Put a replacement in the old run's place. If this is cut short, resuming does it again."""
        home, new = self.home, self.home.latest
        if new != home:
            files = {home.path / path.relative_to(new.path): path.read_bytes() for path in new.files()}
            self._guard(home).write(files)
            for path in set(home.path.glob(EVENTS)) - files.keys():
                path.unlink()
            self._clear(new)

    def _guard(self, folder: RunFolder) -> OutFolder:
        # Resuming never writes the recipe, so it may have been edited, or be the command's input.
        in_place = self.resume and folder == self.home.latest
        return OutFolder(
            folder.path,
            self.command,
            [name for name in NAMES if not (in_place and name == RECIPE)],
            overwrite=self._hands_over(folder),
            inputs=() if in_place else self.inputs,
            patterns=() if in_place else (WRECKS, PIECES),
        )

    def _hands_over(self, folder: RunFolder) -> bool:
        """A resumed run may have been begun by another command, or by a release that kept no record."""
        unrecorded = not record_path(folder.path, self.command).exists()
        return self.overwrite or (self.resume and unrecorded)

    def _adoptable(self, path: Path) -> bool:
        return not path.match(EVENTS) and not (self.resume and path.name == RECIPE)

    def _clear(self, folder: RunFolder) -> None:
        for path in (*folder.files(), *folder.path.glob(record_path(folder.path, "*").name)):
            path.unlink()
        for emptied in ((folder.path / PIECES).parent, folder.path):
            with contextlib.suppress(OSError):
                emptied.rmdir()


def is_stage_of(folder: RunFolder, command: str) -> bool:
    """Whether `command` made all that the folder holds of a run, and nobody has changed it since."""
    try:
        Claim(folder, command, stage=True).check()
    except InputError:
        return False
    return True
