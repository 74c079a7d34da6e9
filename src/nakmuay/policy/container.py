"""What policy files and tactics files share: safetensors, with a JSON description and a checksum."""

import contextlib
import itertools
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from nakmuay.arrays import Floats
from nakmuay.errors import InputError, shown
from nakmuay.policy import checksum
from nakmuay.policy.network import Network

MAX_BYTES = 200_000_000
MAX_HEADER_BYTES = 4_000_000
"""The student's header takes under 100 kB."""
SUFFIX = ".safetensors"

_METADATA_KEY = "nakmuay"
_PRECISIONS = ("F16", "F32", "F64")


def users_file(name: str | Path) -> Path | None:
    """The file that a path or a run folder means, if there is one."""
    with contextlib.suppress(OSError):
        for path in (Path(name), Path(name) / f"policy{SUFFIX}"):
            if path.is_file():
                return path
    return None


def encode(tensors: dict[str, Floats], description: dict[str, Any]) -> bytes:
    table = {"checksum": checksum.BLANK} | description
    return checksum.sealed(safetensors.numpy.save(tensors, {_METADATA_KEY: json.dumps(table)}))


@contextlib.contextmanager
def refusing(path: Path, kind: str) -> Iterator[None]:
    """Whatever goes wrong in reading the file becomes one clear error."""
    try:
        yield
    except (ValueError, KeyError, RecursionError, OverflowError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise InputError(f"{path} is not a usable {kind} file: {cause}.") from error


def read_header(path: Path, kind: str) -> tuple[dict[str, Any], dict[str, Floats]]:
    """The description, and for each tensor a stand-in that has its shape and takes no memory."""
    with _opened(path) as file:
        slices = {name: file.get_slice(name) for name in file.keys()}  # noqa: SIM118
        shapes = {name: part.get_shape() for name, part in slices.items() if part.get_dtype() in _PRECISIONS}
        table = json.loads((file.metadata() or {}).get(_METADATA_KEY, "null"))
    if not isinstance(table, dict):
        raise InputError("it has no nakmuay description")
    if (found := table.pop("kind", "policy")) != kind:
        raise InputError(f"it is a {shown(found)} file")
    return table, {name: np.broadcast_to(np.float32(0), shape) for name, shape in shapes.items()}


def read_tensors(path: Path, names: Iterable[str]) -> dict[str, Floats]:
    with _opened(path) as file:
        tensors = {name: file.get_tensor(name).astype(np.float32) for name in names}
    for name, tensor in tensors.items():
        if not np.isfinite(tensor).all():
            raise InputError(f"{name} holds a value that is not finite")
    return tensors


def layer_names(name: str, network: Network) -> list[str]:
    return [f"{name}.{index}.{part}" for index in range(len(network.layers)) for part in ("weights", "bias")]


def network_tensors(name: str, network: Network, precision: type) -> dict[str, Floats]:
    tensors = {}
    for index, (weights, bias) in enumerate(network.layers):
        tensors[f"{name}.{index}.weights"] = np.ascontiguousarray(weights, precision)
        tensors[f"{name}.{index}.bias"] = np.ascontiguousarray(bias, np.float32)
    return tensors


def network_from(name: str, tensors: dict[str, Floats], inputs: int, outputs: int) -> Network:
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
