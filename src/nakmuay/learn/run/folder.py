"""A run's folder: its lock, its recipe, its policy and its checkpoint."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import filelock
import numpy as np
import safetensors
import safetensors.numpy

from nakmuay import schema
from nakmuay.arrays import Floats
from nakmuay.errors import InputError
from nakmuay.files import write_atomically
from nakmuay.task.black_box import Wreck
from nakmuay.task.environment import MOST_WRECKS

CHECKPOINT_FORMAT = 1
WRECK_FORMAT = 1


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @property
    def policy(self) -> Path:
        return self.path / "policy.safetensors"

    @property
    def recipe(self) -> Path:
        return self.path / "recipe.toml"

    @property
    def checkpoint(self) -> Path:
        return self.path / "checkpoint.safetensors"

    @property
    def summary(self) -> Path:
        return self.path / "summary.json"

    @property
    def curves(self) -> Path:
        return self.path / "curves.png"

    @property
    def collapsed(self) -> Path:
        """The latest policy, while `policy` holds an earlier and much better one."""
        return self.path / "collapsed.safetensors"

    def wreck(self, number: int | str) -> Path:
        return self.path / f"diverged-{number}.safetensors"

    def _files(self) -> list[Path]:
        named = [self.policy, self.policy.with_suffix(".full.safetensors"), self.checkpoint, self.summary]
        found = [*self.path.glob("events.out.*"), *self.path.glob(self.wreck("*").name)]
        return [path for path in (*named, self.recipe, self.curves, self.collapsed, *found) if path.exists()]

    @contextmanager
    def claimed(self, resume: bool, overwrite: bool) -> Iterator[None]:
        """Hold the folder for one run, refusing to tread on another, finished or still going."""
        if resume and overwrite:
            raise InputError("Choose one of --resume and --overwrite.")
        if resume and not self.checkpoint.is_file():
            raise InputError(f"There is no checkpoint in {self.path} to resume from.")
        lock = filelock.FileLock(self.path / ".lock")
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock.acquire(timeout=0)
        except filelock.Timeout as error:
            raise InputError(f"Another run is training in {self.path}.") from error
        except OSError as error:
            raise InputError(f"Cannot use {self.path} as a folder: {error.strerror}.") from error
        try:
            if not (resume or overwrite):
                self.require_empty()
            yield
        finally:
            lock.release()

    def require_empty(self) -> None:
        if files := self._files():
            resuming = "Continue it with --resume, replace" if self.checkpoint.exists() else "Replace"
            raise InputError(
                f"{self.path} already holds a run's {files[0].name}. "
                f"{resuming} it with --overwrite, or choose another --out."
            )

    def holds(self, file: Path) -> bool:
        """Whether a new run here would remove `file`."""
        return any(own.resolve() == file.resolve() for own in self._files())

    def clear(self) -> None:
        """Remove an earlier run's own files, and nothing else."""
        # First, so that a kill never leaves a checkpoint without its policy.
        self.checkpoint.unlink(missing_ok=True)
        for path in self._files():
            path.unlink()

    def write_summary(self, summary: dict[str, Any]) -> None:
        write_atomically(self.summary, encode_summary(summary))

    def write_wrecks(self, wrecks: list[Wreck], diverged_before: int, steps: int) -> None:
        """Only a run's first few are written."""
        metadata = {"nakmuay-diverged": json.dumps({"format": WRECK_FORMAT, "steps": steps})}
        for number, wreck in zip(range(diverged_before + 1, MOST_WRECKS + 1), wrecks, strict=False):
            write_atomically(self.wreck(number), _encode(wreck, metadata))

    def save_checkpoint(self, arrays: dict[str, Floats], facts: dict[str, Any]) -> None:
        write_atomically(self.checkpoint, encode_checkpoint(arrays, facts))

    def load_checkpoint(self) -> tuple[dict[str, Floats], dict[str, Any]]:
        try:
            with safetensors.safe_open(self.checkpoint, framework="numpy") as file:
                facts = json.loads((file.metadata() or {})["nakmuay-checkpoint"])
            arrays = safetensors.numpy.load_file(self.checkpoint)
        except (safetensors.SafetensorError, OSError, KeyError, ValueError) as error:
            raise InputError(f"{self.checkpoint} is damaged, or is not a checkpoint ({error}).") from error
        schema.check_format("checkpoint", facts.get("format"), CHECKPOINT_FORMAT)
        return arrays, facts


def encode_summary(summary: dict[str, Any]) -> bytes:
    return json.dumps(summary, indent=2).encode()


def encode_checkpoint(arrays: dict[str, Floats], facts: dict[str, Any]) -> bytes:
    return _encode(arrays, {"nakmuay-checkpoint": json.dumps(facts | {"format": CHECKPOINT_FORMAT})})


def _encode(arrays: dict[str, Floats], metadata: dict[str, str]) -> bytes:
    tensors = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    return safetensors.numpy.save(tensors, metadata)
