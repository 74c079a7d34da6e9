"""A run's folder: the names of its files, its lock, and the format of its checkpoint and summary."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import filelock
import numpy as np
import safetensors
import safetensors.numpy

from nakmuay import schema
from nakmuay.arrays import Floats
from nakmuay.errors import InputError
from nakmuay.files import explaining
from nakmuay.learn.provenance import digests
from nakmuay.learn.recipe import AnyRecipe, Distillation, R, Recipe, Sparring, differences, kind_of

T = TypeVar("T")

CHECKPOINT_FORMAT = 1
WRECK_FORMAT = 1

CHECKPOINT, RECIPE, SUMMARY, CURVES = "checkpoint.safetensors", "recipe.toml", "summary.json", "curves.png"
POLICY, FULL_POLICY, COLLAPSED = "policy.safetensors", "policy.full.safetensors", "collapsed.safetensors"
NAMES = (CHECKPOINT, RECIPE, POLICY, FULL_POLICY, COLLAPSED, CURVES, SUMMARY)
WRECKS, PIECES, EVENTS = "diverged-*.safetensors", "memory/*.piece", "events.out.tfevents.*"

_CHECKPOINT_KEY = "nakmuay-checkpoint"
_COMMANDS = {Recipe: "train", Distillation: "distill", Sparring: "train sparring"}


@dataclass(frozen=True)
class Summary:
    steps: int
    seconds: float
    """Of training, over all its resumptions."""
    threads: int
    solved: bool
    interrupted: bool
    """True until the run has ended as it was asked to."""
    format: int = 1
    diverged: int = 0
    """How many times a world's physics blew up."""
    best_steps: int | None = None
    """Set if the run collapsed: the policy file then holds the weights that it had after this many steps."""


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @property
    def policy(self) -> Path:
        return self.path / POLICY

    @property
    def checkpoint(self) -> Path:
        return self.path / CHECKPOINT

    @property
    def replacement(self) -> "RunFolder":
        """Where a run that will replace this one is kept until it has ended."""
        return RunFolder(self.path / "unfinished-replacement")

    @property
    def latest(self) -> "RunFolder":
        """The run that --resume carries on."""
        return self.replacement if os.path.isfile(self.replacement.checkpoint) else self

    @property
    def resumable(self) -> bool:
        return os.path.isfile(self.latest.checkpoint)

    def files(self) -> list[Path]:
        """Those of a run that are here, the checkpoint first."""
        with explaining(self.path):
            return [path for glob in (*NAMES, WRECKS, PIECES, EVENTS) for path in self.path.glob(glob)]

    @contextmanager
    def locked(self) -> Iterator[None]:
        lock = filelock.FileLock(self.path / ".lock")
        with explaining(self.path):
            self.path.mkdir(parents=True, exist_ok=True)
            try:
                lock.acquire(timeout=0)
            except filelock.Timeout as error:
                raise InputError(f"Another run is training in {self.path}.") from error
        try:
            yield
        finally:
            lock.release()

    def facts(self) -> dict[str, Any]:
        """What the checkpoint holds besides its arrays."""
        if not os.path.isfile(self.checkpoint):
            raise InputError(f"There is no checkpoint in {self.path} to resume from.")
        with self._reading(), safetensors.safe_open(self.checkpoint, framework="numpy") as file:
            facts = json.loads((file.metadata() or {})[_CHECKPOINT_KEY])
        schema.check_format("checkpoint", facts.get("format"), CHECKPOINT_FORMAT)
        return facts

    def arrays(self) -> dict[str, Floats]:
        files = [self.checkpoint, *map(self._piece, self.facts().get("pieces", ()))]
        with self._reading():
            return {name: each for file in files for name, each in safetensors.numpy.load_file(file).items()}

    def recipe(self, kind: type[R]) -> R:
        """The settings that the run began with, whatever has become of the files and defaults since."""
        table = self.facts()["recipe"]
        if (found := kind_of(table)) is not kind:
            raise InputError(f"Resume the run in {self.path} with `nakmuay {_COMMANDS[found]}`.")
        return schema.build(kind, table)

    def follows(self, recipe: AnyRecipe) -> bool:
        """Whether the run here has these settings, and began from inputs that held what they do now."""
        try:
            changed = differences(self.recipe(type(recipe)), recipe)
        except InputError:
            return False
        return not changed and self.facts().get("inputs") == digests(recipe)

    def ended(self, last_step: int) -> Summary | None:
        """The summary, if the run here has nothing to do before `last_step` and its last save is whole."""
        saved, file = self.facts()["summary"], self.path / SUMMARY
        summary = Summary(**saved)
        whole = self.policy.is_file() and file.is_file() and file.read_bytes() == encode_json(saved)
        over = summary.solved or summary.steps >= last_step
        return summary if whole and over and not summary.interrupted else None

    def checkpoint_files(self, arrays: dict[str, Floats], facts: dict[str, Any]) -> dict[Path, bytes | None]:
        """The files of a checkpoint. None stands for one that is here already.

        An array named `memory/...` never changes, so it has a file of its own, which is written once.
        """
        pieces = {name: self._piece(name) for name in arrays if name.startswith("memory/")}
        files = {
            path: None if path.exists() else _encode({name: arrays[name]}) for name, path in pieces.items()
        }
        facts = facts | {"pieces": list(pieces), "format": CHECKPOINT_FORMAT}
        rest = {name: array for name, array in arrays.items() if name not in pieces}
        return files | {self.checkpoint: _encode(rest, {_CHECKPOINT_KEY: json.dumps(facts)})}

    def wreck_file(self, number: int, wreck: dict[str, Floats], steps: int) -> dict[Path, bytes]:
        metadata = {"nakmuay-diverged": json.dumps({"format": WRECK_FORMAT, "steps": steps})}
        return {self.path / WRECKS.replace("*", str(number)): _encode(wreck, metadata)}

    def _piece(self, name: str) -> Path:
        return self.path / f"{name}.piece"

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (safetensors.SafetensorError, OSError, KeyError, ValueError) as error:
            raise InputError(f"{self.checkpoint} is damaged, or is not a checkpoint ({error}).") from error


def encode_json(table: dict[str, Any]) -> bytes:
    return json.dumps(table, indent=2).encode()


def read_json(kind: type[T], path: Path) -> T:
    try:
        return schema.build(kind, json.loads(path.read_bytes()))
    except (OSError, ValueError) as error:
        raise InputError(f"{path} is damaged, or is not nakmuay's ({error}).") from error


def _encode(arrays: dict[str, Floats], metadata: dict[str, str] | None = None) -> bytes:
    tensors = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    return safetensors.numpy.save(tensors, metadata)
