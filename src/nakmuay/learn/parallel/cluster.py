"""Everything that touches Ray. It joins a cluster that the user has started, and never starts one."""

import functools
import hashlib
import importlib
import logging
import os
import re
import socket
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from nakmuay.errors import InputError

RETRIES = 10
"""How often a call is begun again after the death of its worker or its node."""
_KNOCK_SECONDS, _POLL_SECONDS, _STOPPING_SECONDS = 5, 1, 30
_SAME_EVERYWHERE = "Install the same nakmuay[cluster] on every node."


class ClusterError(InputError):
    """The cluster could not finish a call, through no fault of the call's."""


@functools.cache
def release() -> str:
    """The version, and a digest of the source, which tells apart two checkouts that bear the same number."""
    files = sorted(Path(__file__).parents[2].rglob("*.py"), key=Path.as_posix)
    source = "".join(path.read_text(encoding="utf-8") for path in files)
    return f"{version('nakmuay')}+{hashlib.sha256(source.encode()).hexdigest()[:8]}"


def _call(wanted: str, function: Callable, *arguments: Any) -> Any:
    """Checked at every call, since a node may join at any time."""
    if release() != wanted:
        raise ClusterError(f"nakmuay is {release()}, but the command's is {wanted}. {_SAME_EVERYWHERE}")
    return function(*arguments)


def _call_alone(wanted: str, function: Callable, *arguments: Any) -> Any:
    """Ray keeps `max_calls` by function, so this must be another."""
    return _call(wanted, function, *arguments)


class Cluster:
    def __init__(self, ray: Any) -> None:
        self._ray = ray
        self._shared = ray.remote(max_retries=RETRIES)(_call)
        self._alone = ray.remote(max_retries=RETRIES, max_calls=1)(_call_alone)

    @property
    def cores(self) -> int:
        return int(self._ray.cluster_resources().get("CPU", 0))

    def require_node_with(self, cores: int, gpu: bool = False) -> None:
        """Ray would wait for one for ever."""
        nodes = [node["Resources"] for node in self._ray.nodes() if node["Alive"]]
        if gpu and not (nodes := [node for node in nodes if node.get("GPU")]):
            raise InputError("A run on the Warp physics needs a node with a GPU, and the cluster has none.")
        if (most := max((node.get("CPU", 0) for node in nodes), default=0)) < cores:
            raise InputError(
                f"A node with {cores} or more CPUs is needed. The cluster's largest has {most:g}."
            )

    def send(self, value: object) -> Any:
        """Store `value` once. A call that is given the result receives the value."""
        return self._ray.put(value)

    def start(self, function: Callable, arguments: Sequence) -> Any:
        """Begin a call, and return its handle."""
        return self._shared.options(name=function.__name__).remote(release(), function, *arguments)

    def start_job(self, function: Callable, arguments: Sequence, cores: int, gpu: bool) -> Any:
        """The same, in a process that ends with the call, since JAX settles its threads and devices once."""
        options = self._alone.options(name=function.__name__, num_cpus=cores, num_gpus=int(gpu))
        return options.remote(release(), function, *arguments)

    def finished(self, calls: Sequence, count: int, seconds: float = _POLL_SECONDS) -> list:
        """Those that have finished, once `count` have or `seconds` have passed."""
        return self._ray.wait(list(calls), num_returns=count, timeout=seconds)[0]

    def result(self, call: Any) -> Any:
        errors = self._ray.exceptions
        try:
            return self._ray.get(call)
        except errors.RayTaskError as error:
            if isinstance(error.cause, InputError):
                raise type(error.cause)(f"On a worker: {error.cause}") from error
            # Ray wraps a failure to import in more than one way, and only the text is common to them.
            if missing := re.search(r"(No module named|Can't get attribute) '[\w.]+'", str(error)):
                raise ClusterError(f"On a worker: {missing[0]}. {_SAME_EVERYWHERE}") from error
            raise
        except errors.RayError as error:
            raise ClusterError(f"The cluster failed: {str(error).strip().splitlines()[0]}") from error

    def map(self, function: Callable, each: Sequence[Sequence], stop: threading.Event | None = None) -> list:
        """Call `function` with each list of arguments, all at once. After `stop`, waiting has a limit."""
        calls, wanted_at = [self.start(function, arguments) for arguments in each], time.monotonic()
        while len(self.finished(calls, len(calls))) < len(calls):
            if not (stop and stop.is_set()):
                wanted_at = time.monotonic()
            elif time.monotonic() - wanted_at > _STOPPING_SECONDS:
                raise ClusterError("The workers did not answer.")
        return [self.result(call) for call in calls]


@contextmanager
def joined(address: str | None) -> Iterator[Cluster | None]:
    """The cluster whose head is at `address`, or None for no address."""
    if address is None:
        yield None
        return
    # Given "local", or "auto" in some environments, Ray would start a cluster that listens to the network.
    parts = re.fullmatch(r"([\w.-]+|\[[0-9a-fA-F:]+\]):([0-9]{1,5})", address)
    if not parts or int(parts[2]) > 65535:
        raise InputError(f"--ray takes the HOST:PORT of a running Ray cluster's head, not {address!r}.")
    # Under `uv run`, Ray would upload the whole working folder. It reads this as it is imported.
    os.environ["RAY_ENABLE_UV_RUN_RUNTIME_ENV"] = "0"
    ray: Any = importlib.import_module("ray")
    try:
        # Ray itself would keep knocking for minutes.
        socket.create_connection((parts[1].strip("[]"), int(parts[2])), _KNOCK_SECONDS).close()
        ray.init(address=address, logging_level=logging.ERROR)
    except (OSError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
        raise InputError(f"Cannot join a Ray cluster at {address}: {str(error).rstrip('.')}.") from error
    try:
        cluster = Cluster(ray)
        cluster.require_node_with(1)
        yield cluster
    finally:
        ray.shutdown()
