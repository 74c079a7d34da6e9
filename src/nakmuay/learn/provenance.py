"""What a policy was made from, in terms that are the same in any folder and on any machine.

Beside its recipe and seed, a policy keeps these in `Policy.provenance`:

- `inputs`: a digest of each file that the run read, by its place in the recipe.
- `finished`: whether the run had come to its end.
- `ancestors`: those two and the recipe of every policy that it descends from, by that policy's digest.
"""

import hashlib
import json
from pathlib import Path
from typing import Any

from nakmuay import schema
from nakmuay.errors import InputError
from nakmuay.learn.recipe import REWARD_FILES, AnyRecipe, Recipe, inputs
from nakmuay.motion.clip import STANCE
from nakmuay.motion.technique import technique_path
from nakmuay.policy.file import find_policy, load_policy
from nakmuay.policy.policy import Policy
from nakmuay.sparring.file import find_tactics, load_tactics
from nakmuay.sparring.tactics import Tactics

_TACTICS = ("rivals", "start_tactics")


def sources(recipe: AnyRecipe) -> dict[str, str]:
    """The recipe's inputs and, for a run from nothing, the technique that its stance is solved from."""
    from_nothing = isinstance(recipe, Recipe) and not recipe.start_from
    return inputs(recipe) | ({f"techniques.{STANCE}": STANCE} if from_nothing else {})


def is_policy(place: str) -> bool:
    return not place.startswith(("techniques", REWARD_FILES))


def input_file(place: str, name: str) -> Path:
    if place.startswith(_TACTICS):
        return find_tactics(name)
    if not place.startswith(REWARD_FILES):
        return find_policy(name) if is_policy(place) else technique_path(name)
    if not Path(name).is_file():
        raise InputError(f"There is no file {name}, which {place} names.")
    return Path(name)


def input_files(recipe: AnyRecipe) -> list[Path]:
    return [input_file(place, name) for place, name in inputs(recipe).items()]


def digest(place: str, name: str) -> str:
    """The SHA-256 of a file. Line endings do not count in text, nor comments in a technique."""
    path = input_file(place, name)
    if is_policy(place):
        content = path.read_bytes()
    elif place.startswith(REWARD_FILES):
        content = b"\n".join(path.read_bytes().splitlines())
    else:
        values = {key: value for key, value in schema.read_toml(path).items() if key != "description"}
        content = json.dumps(values, sort_keys=True, default=str).encode()
    return hashlib.sha256(content).hexdigest()


def digests(recipe: AnyRecipe) -> dict[str, str]:
    return {place: digest(place, name) for place, name in sources(recipe).items()}


def provenance(recipe: AnyRecipe) -> dict[str, Any]:
    """For a policy that is about to be trained by `recipe`."""
    read, ancestors = digests(recipe), {}
    for place, name in inputs(recipe).items():
        if is_policy(place):
            parent = load_tactics(name) if place.startswith(_TACTICS) else load_policy(name)
            ancestors |= parent.provenance.get("ancestors", {}) | {read[place]: own_record(parent)}
    return {"inputs": read, "finished": False, "ancestors": ancestors}


def own_record(policy: Policy | Tactics) -> dict[str, Any]:
    """What its descendants keep of it."""
    return {"recipe": policy.recipe} | {
        key: each for key, each in policy.provenance.items() if key != "ancestors"
    }
