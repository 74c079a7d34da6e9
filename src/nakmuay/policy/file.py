"""The policy file: safetensors, with a JSON description in its metadata. See docs/policy-file.md."""

import contextlib
import dataclasses
import itertools
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from nakmuay import schema
from nakmuay.arrays import Floats
from nakmuay.body.scene import BODIES
from nakmuay.body.skeleton import HINGES
from nakmuay.errors import InputError, require_choice
from nakmuay.files import write_together
from nakmuay.motion.clip import AIMS, FOOTWORK, GAITS, RISING, ROW_WIDTH, STANCE, Clip, ClipInfo
from nakmuay.policy import checksum
from nakmuay.policy.drive import DriveSettings
from nakmuay.policy.network import Network
from nakmuay.policy.policy import Block, Policy
from nakmuay.policy.settings import ControlSettings

FORMAT = 2
SHIPPED = Path(__file__).parent.parent / "assets" / "policies"
MAX_BYTES = 200_000_000
MAX_HEADER_BYTES = 4_000_000
"""The student's header takes under 100 kB."""

_SUFFIX, _FULL_SUFFIX = ".safetensors", ".full.safetensors"
_METADATA_KEY = "nakmuay"
_PRECISIONS = ("F16", "F32", "F64")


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
    files = sorted(SHIPPED.glob(f"*{_SUFFIX}"))
    return [path.stem for path in files if not path.name.endswith(_FULL_SUFFIX)]


def find_policy(policy: str | Path | None, body: str = "servo") -> Path:
    """The file meant by a path, a run folder, a shipped policy's name, or None for the body's own.

    A run or file of the user's comes before a shipped policy of the same name.
    """
    if policy is None:
        return SHIPPED / f"{require_choice('body', body, BODIES)}{_SUFFIX}"
    with contextlib.suppress(OSError):
        for path in (Path(policy), Path(policy) / f"policy{_SUFFIX}"):
            if path.is_file():
                return path
    if policy in shipped_names():
        return SHIPPED / f"{policy}{_SUFFIX}"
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
        tensors |= _network_tensors(name, network, np.float16)
    return _encode(tensors, schema.plain(description))


def policy_files(policy: Policy, path: Path, full_precision: bool = False) -> dict[Path, bytes]:
    """The policy's file and, if asked, its unrounded actor's beside it, for `evaluate` to compare."""
    files = {path: encode_policy(policy)}
    if full_precision:
        files[path.with_suffix(_FULL_SUFFIX)] = _encode(
            _network_tensors("actor", policy.actor, np.float32), {}
        )
    return files


def save_policy(policy: Policy, path: Path, full_precision: bool = False) -> None:
    write_together(policy_files(policy, path, full_precision))


def load_policy(policy: str | Path | None = None, body: str | None = None) -> Policy:
    """Read a policy (see `find_policy`), and check that it is whole and, if given, for `body`."""
    if body is not None:
        require_choice("body", body, BODIES)
    path = find_policy(policy, body or "servo")
    try:
        version, table, outlines = _read_header(path)
        about = _describe(table)
        # Everything but the numbers themselves is checked before one of them is read.
        outline = _assemble(about, outlines)
        networks = _layer_names("actor", outline.actor) + _layer_names("critic", outline.critic)
        loaded = _assemble(about, _read_tensors(path, [*_tables(outline), *networks]))
        if (loaded.spread <= 0).any():
            raise InputError("its normaliser has a spread that is not positive")
    except (ValueError, KeyError, RecursionError, OverflowError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise InputError(f"{path} is not a usable policy file: {cause}.") from error
    if body is not None and loaded.body != body:
        raise InputError(f"{path} is a policy for the {loaded.body!r} body, not for {body!r}.")
    return _with_evident_skills(loaded) if version == 1 else loaded


def load_full_precision(path: Path) -> Policy | None:
    """The policy at `path` with its unrounded actor, or None if that was not saved beside it."""
    beside = path.with_suffix(_FULL_SUFFIX)
    if not beside.is_file():
        return None
    policy = load_policy(path)
    try:
        outline = _network("actor", _read_header(beside)[2], len(policy.mean), policy.actions)
        if outline.hidden_sizes != policy.actor.hidden_sizes:
            raise InputError("their sizes differ")
        tensors = _read_tensors(beside, _layer_names("actor", outline))
        actor = _network("actor", tensors, len(policy.mean), policy.actions)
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
    table = {"checksum": checksum.BLANK, "format": FORMAT} | description
    return checksum.sealed(safetensors.numpy.save(tensors, {_METADATA_KEY: json.dumps(table)}))


def _tables(policy: Policy) -> dict[str, Floats]:
    normaliser = {"normaliser.mean": policy.mean, "normaliser.spread": policy.spread}
    clips = {f"clip.{clip.info.name}": clip.rows for clip in policy.clips}
    return normaliser | clips | ({RISING: policy.rising.rows} if policy.rising else {})


def _narrowest(table: Floats) -> Floats:
    """At half precision, if that loses nothing."""
    half = np.ascontiguousarray(table, np.float16)
    return half if np.array_equal(half, table) else np.ascontiguousarray(table, np.float32)


def _layer_names(name: str, network: Network) -> list[str]:
    return [f"{name}.{index}.{part}" for index in range(len(network.layers)) for part in ("weights", "bias")]


def _network_tensors(name: str, network: Network, precision: type) -> dict[str, Floats]:
    tensors = {}
    for index, (weights, bias) in enumerate(network.layers):
        tensors[f"{name}.{index}.weights"] = np.ascontiguousarray(weights, precision)
        tensors[f"{name}.{index}.bias"] = np.ascontiguousarray(bias, np.float32)
    return tensors


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        if (size := path.stat().st_size) > MAX_BYTES:
            raise InputError(f"it is larger than {MAX_BYTES // 10**6} MB")
        with path.open("rb") as file:
            # A header that claims more than the whole file is refused by safetensors itself.
            if MAX_HEADER_BYTES < int.from_bytes(file.read(8), "little") <= size:
                raise InputError(f"its header is larger than {MAX_HEADER_BYTES // 10**6} MB")
        with safetensors.safe_open(path, framework="numpy") as file:
            yield file
    except (safetensors.SafetensorError, OSError) as error:
        raise InputError(f"it is cut off, damaged or not safetensors ({error})") from error


def _read_header(path: Path) -> tuple[int, dict[str, Any], dict[str, Floats]]:
    """The format, the description, and for each tensor a stand-in that has its shape and takes no memory.

    The whole file's checksum is verified.
    """
    with _opened(path) as file:
        slices = {name: file.get_slice(name) for name in file.keys()}  # noqa: SIM118
        shapes = {name: part.get_shape() for name, part in slices.items() if part.get_dtype() in _PRECISIONS}
        table = json.loads((file.metadata() or {}).get(_METADATA_KEY, "null"))
        if not isinstance(table, dict):
            raise InputError("it has no nakmuay description")
        schema.check_format("policy", version := table.pop("format", None), FORMAT)
        if table.pop("checksum", None) is None and version == 1:
            checksum.verify_format_1(path, SHIPPED)
        else:
            checksum.verify(path)
    return version, table, {name: np.broadcast_to(np.float32(0), shape) for name, shape in shapes.items()}


def _read_tensors(path: Path, names: Iterable[str]) -> dict[str, Floats]:
    with _opened(path) as file:
        tensors = {name: file.get_tensor(name).astype(np.float32) for name in names}
    for name, tensor in tensors.items():
        if not np.isfinite(tensor).all():
            raise InputError(f"{name} holds a value that is not finite")
    return tensors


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
    actor, critic = _network("actor", tensors, inputs, actions), _network("critic", tensors, inputs, 1)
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


def _network(name: str, tensors: dict[str, Floats], inputs: int, outputs: int) -> Network:
    layers = []
    for index in itertools.takewhile(lambda index: f"{name}.{index}.weights" in tensors, itertools.count()):
        weights, bias = tensors[f"{name}.{index}.weights"], tensors[f"{name}.{index}.bias"]
        if bias.ndim != 1 or weights.shape != (inputs, len(bias)):
            raise InputError(f"layer {index} of its {name} has the wrong shape")
        layers.append((weights, bias))
        inputs = len(bias)
    if not layers or inputs != outputs:
        raise InputError(f"its {name} does not end in {outputs} outputs")
    return Network(tuple(layers))
