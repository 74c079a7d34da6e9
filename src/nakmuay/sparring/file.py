"""The tactics file. See docs/sparring.md."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from nakmuay import schema
from nakmuay.arrays import Floats
from nakmuay.errors import InputError, require_choice
from nakmuay.policy import checksum, container
from nakmuay.sparring.scripts import SCRIPTS
from nakmuay.sparring.sight import Decider
from nakmuay.sparring.tactics import Repertoire, Tactics

FORMAT, KIND = 1, "tactics"
SHIPPED = Path(__file__).parent.parent / "assets" / "tactics"


@dataclass(frozen=True)
class _Description:
    repertoire: Repertoire
    recipe: dict[str, Any]
    seed: int
    steps: int
    provenance: dict[str, Any]


def shipped_names() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob(f"*{container.SUFFIX}"))


def find_tactics(name: str | Path) -> Path:
    """The file meant by a path, a run folder or a shipped name. A user's own comes first."""
    if path := container.users_file(name):
        return path
    if name in shipped_names():
        return SHIPPED / f"{name}{container.SUFFIX}"
    raise InputError(f"There is no tactics file at {name}. Shipped tactics: {', '.join(shipped_names())}.")


def load_decider(name: str | Path, what: str = "corner") -> Decider:
    """A script by its name, or tactics as `find_tactics` finds them."""
    if container.users_file(name) or Path(name).suffix or len(Path(name).parts) > 1:
        return load_tactics(name)
    name = require_choice(what, str(name), [*shipped_names(), *SCRIPTS])
    return SCRIPTS.get(name) or load_tactics(name)


def encode_tactics(tactics: Tactics) -> bytes:
    about = _Description(tactics.repertoire, tactics.recipe, tactics.seed, tactics.steps, tactics.provenance)
    tensors = container.network_tensors("actor", tactics.actor, np.float16)
    tensors |= container.network_tensors("critic", tactics.critic, np.float16)
    return container.encode(tensors, {"format": FORMAT, "kind": KIND} | schema.plain(about))


def load_tactics(name: str | Path = "champion") -> Tactics:
    path = find_tactics(name)
    with container.refusing(path, KIND):
        table, outlines = container.read_header(path, KIND)
        schema.check_format("tactics file", table.pop("format", None), FORMAT)
        table.pop("checksum", None)
        checksum.verify(path)
        about = schema.build(_Description, table)
        outline = _assemble(about, outlines)
        names = container.layer_names("actor", outline.actor) + container.layer_names(
            "critic", outline.critic
        )
        return _assemble(about, container.read_tensors(path, names))


def _assemble(about: _Description, tensors: dict[str, Floats]) -> Tactics:
    inputs = about.repertoire.input_size
    actor = container.network_from("actor", tensors, inputs, len(about.repertoire.actions))
    critic = container.network_from("critic", tensors, inputs, 1)
    return Tactics(about.repertoire, actor, critic, about.recipe, about.seed, about.steps, about.provenance)
