"""The policy file: safetensors, with a JSON description in its metadata. See docs/policy-file.md."""

import dataclasses
import itertools
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from nakmuay import schema
from nakmuay.arrays import Floats
from nakmuay.body.scene import BODIES
from nakmuay.body.skeleton import HINGES
from nakmuay.errors import InputError, require_choice
from nakmuay.files import write_together
from nakmuay.motion.clip import AIMS, FOOTWORK, GAITS, RISING, ROW_WIDTH, STANCE, Clip, ClipInfo
from nakmuay.policy import checksum, container
from nakmuay.policy.container import SUFFIX, layer_names, network_from, network_tensors, read_tensors
from nakmuay.policy.drive import DriveSettings
from nakmuay.policy.policy import Block, Policy
from nakmuay.policy.settings import ControlSettings

FORMAT = 2
SHIPPED = Path(__file__).parent.parent / "assets" / "policies"

PolicySource = str | Path | Policy | None
"""A file, a run folder, a shipped policy's name, a `Policy`, or None for the body's own."""

_FULL_SUFFIX = f".full{SUFFIX}"


@dataclass(frozen=True)
class _Description:
    body: str
    blocks: tuple[Block, ...]
    buttons: tuple[str, ...]
    clips: tuple[ClipInfo, ...]
    settings: ControlSettings
    recipe: dict[str, Any]
    seed: int
    steps: int
    drive: DriveSettings = field(default_factory=DriveSettings)
    skills: tuple[str, ...] = ()
    provenance: dict[str, Any] = field(default_factory=dict)
    rising: ClipInfo | None = None


def shipped_names() -> list[str]:
    files = sorted(SHIPPED.glob(f"*{SUFFIX}"))
    return [path.stem for path in files if not path.name.endswith(_FULL_SUFFIX)]


def shipped_file(name: str) -> Path:
    return SHIPPED / f"{name}{SUFFIX}"


def find_policy(policy: str | Path | None, body: str = "servo") -> Path:
    """The file meant by a path, a run folder, a shipped policy's name, or None for the body's own.

    A run or file of the user's comes before a shipped policy of the same name.
    """
    if policy is None:
        return shipped_file(require_choice("body", body, BODIES))
    if path := container.users_file(policy):
        return path
    if policy in shipped_names():
        return shipped_file(str(policy))
    raise InputError(f"There is no policy file at {policy}. Shipped policies: {', '.join(shipped_names())}.")


def encode_policy(policy: Policy) -> bytes:
    infos = tuple(clip.info for clip in policy.clips)
    description = _Description(
        policy.body, policy.blocks, policy.buttons, infos,
        policy.settings, policy.recipe, policy.seed, policy.steps, policy.drive,
        policy.skills, policy.provenance, policy.rising and policy.rising.info,
    )  # fmt: skip
    tensors = {name: _narrowest(tensor) for name, tensor in _tables(policy).items()}
    for name, network in (("actor", policy.actor), ("critic", policy.critic)):
        tensors |= network_tensors(name, network, np.float16)
    return _encode(tensors, schema.plain(description))


def policy_files(policy: Policy, path: Path, full_precision: bool = False) -> dict[Path, bytes]:
    """The policy's file and, if asked, its unrounded actor's beside it, for `evaluate` to compare."""
    files = {path: encode_policy(policy)}
    if full_precision:
        files[path.with_suffix(_FULL_SUFFIX)] = _encode(
            network_tensors("actor", policy.actor, np.float32), {}
        )
    return files


def save_policy(policy: Policy, path: Path, full_precision: bool = False) -> None:
    write_together(policy_files(policy, path, full_precision))


def load_policy(policy: str | Path | None = None, body: str | None = None) -> Policy:
    """Read a policy (see `find_policy`), and check that it is whole and, if given, for `body`."""
    if body is not None:
        require_choice("body", body, BODIES)
    path = find_policy(policy, body or "servo")
    with container.refusing(path, "policy"):
        version, table, outlines = _read_header(path)
        about = _describe(table)
        # Everything but the numbers themselves is checked before one of them is read.
        outline = _assemble(about, outlines)
        networks = layer_names("actor", outline.actor) + layer_names("critic", outline.critic)
        loaded = _assemble(about, read_tensors(path, [*_tables(outline), *networks]))
        if (loaded.spread <= 0).any():
            raise InputError("its normaliser has a spread that is not positive")
    if body is not None and loaded.body != body:
        raise InputError(f"{path} is a policy for the {loaded.body!r} body, not for {body!r}.")
    return _with_evident_skills(loaded) if version == 1 else loaded


def policy_for(policy: PolicySource, body: str | None) -> Policy:
    """Without `body`, the policy's own will do."""
    if not isinstance(policy, Policy):
        return load_policy(policy, body)
    if body is not None:
        require_choice("body for this policy:", body, [policy.body])
    return policy


def load_full_precision(path: Path) -> Policy | None:
    """The policy at `path` with its unrounded actor, or None if that was not saved beside it."""
    beside = path.with_suffix(_FULL_SUFFIX)
    if not beside.is_file():
        return None
    policy = load_policy(path)
    try:
        outline = network_from("actor", _read_header(beside)[2], len(policy.mean), policy.actions)
        if outline.hidden_sizes != policy.actor.hidden_sizes:
            raise InputError("their sizes differ")
        tensors = read_tensors(beside, layer_names("actor", outline))
        actor = network_from("actor", tensors, len(policy.mean), policy.actions)
        rounded = zip(actor.at_half_precision().layers, policy.actor.layers, strict=False)
        if not all(np.array_equal(mine[0], theirs[0]) for mine, theirs in rounded):
            raise InputError("they differ")
    except (ValueError, KeyError, RecursionError) as error:
        raise InputError(
            f"{beside} does not hold the weights that {path} was rounded from: {error}."
        ) from error
    return dataclasses.replace(policy, actor=actor)


def _with_evident_skills(policy: Policy) -> Policy:
    """Format 1 lists no skills, and its recipe is only the last run's. But the weights tell.

    The weights of the planned travel and of each button started at zero, and stayed exactly there unless
    some run, this one or an earlier, made that input move.
    """
    ends = itertools.accumulate(block.size for block in policy.blocks)
    moved = np.split(policy.actor.layers[0][0].any(axis=1), list(ends))
    used = {block.name: inputs for block, inputs in zip(policy.blocks, moved, strict=False)}
    # The plan's third number is the turn, which he also makes to recover from a shove.
    walked = any(used.get("planned_velocity", ())[:2])
    pressed = itertools.compress(policy.buttons, used.get("buttons", ()))
    return policy.with_skills(STANCE, *[FOOTWORK] * walked, *pressed)


def _encode(tensors: dict[str, Floats], description: dict[str, Any]) -> bytes:
    return container.encode(tensors, {"format": FORMAT} | description)


def _tables(policy: Policy) -> dict[str, Floats]:
    normaliser = {"normaliser.mean": policy.mean, "normaliser.spread": policy.spread}
    clips = {f"clip.{clip.info.name}": clip.rows for clip in policy.clips}
    return normaliser | clips | ({RISING: policy.rising.rows} if policy.rising else {})


def _narrowest(table: Floats) -> Floats:
    """At half precision, if that loses nothing."""
    half = np.ascontiguousarray(table, np.float16)
    return half if np.array_equal(half, table) else np.ascontiguousarray(table, np.float32)


def _read_header(path: Path) -> tuple[int, dict[str, Any], dict[str, Floats]]:
    """The format, and what `container.read_header` gives. The whole file's checksum is verified."""
    table, outlines = container.read_header(path, "policy")
    schema.check_format("policy", version := table.pop("format", None), FORMAT)
    if table.pop("checksum", None) is None and version == 1:
        checksum.verify_format_1(path, SHIPPED)
    else:
        checksum.verify(path)
    return version, table, outlines


def _describe(table: dict[str, Any]) -> _Description:
    about = schema.build(_Description, table)
    if missing := vars(about.settings).keys() - table["settings"].keys() - {"flow"}:
        raise InputError(f"its settings lack {', '.join(sorted(missing))}")
    return about


def _assemble(about: _Description, tensors: dict[str, Floats]) -> Policy:
    inputs = sum(block.size for block in about.blocks)
    mean, spread = tensors["normaliser.mean"], tensors["normaliser.spread"]
    if mean.shape != (inputs,) or spread.shape != (inputs,):
        raise InputError(f"its normaliser does not fit its {inputs} inputs")
    if [info.name for info in about.clips] != [STANCE, FOOTWORK, *about.buttons]:
        raise InputError("its clips do not match its buttons")
    if {len(about.settings.action_rad), len(about.settings.survive_action_rad)} != {len(HINGES)}:
        raise InputError(f"it is not for a skeleton of {len(HINGES)} hinges")
    clips = tuple(_clip(info, tensors[f"clip.{info.name}"]) for info in about.clips)
    rising = about.rising and _clip(about.rising, tensors[RISING])
    about.drive.check_fits(require_choice("body", about.body, BODIES))
    actions = len(about.drive.action_regions(about.body))
    if len(about.drive.resting) != actions * about.drive.direct:
        raise InputError("its resting excitations do not fit its muscles")
    actor, critic = (
        network_from("actor", tensors, inputs, actions),
        network_from("critic", tensors, inputs, 1),
    )
    return Policy(
        about.body, about.blocks, clips, mean, spread, actor, critic,
        about.settings, about.recipe, about.seed, about.steps, about.drive, about.skills, about.provenance,
        rising,
    )  # fmt: skip


def _clip(info: ClipInfo, rows: Floats) -> Clip:
    variants, stepping = len(info.seconds), info.name == FOOTWORK
    fits = rows.ndim == 3 and rows.shape[::2] == (variants, ROW_WIDTH) and rows.shape[1] >= 2
    fits &= variants in ((len(GAITS),) if stepping else (4, len(AIMS)) if info.strike else (1,))
    fits &= len(info.speeds) == variants * stepping
    if not fits or min(info.seconds) <= 0:
        raise InputError(f"its clip {info.name!r} has the wrong shape")
    return Clip(info, rows)
