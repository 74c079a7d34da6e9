"""Everything that touches Ray. It joins a cluster that the user has started, and never starts one."""

import importlib
import logging
import re
import socket
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from nakmuay.errors import InputError

RETRIES = 10
"""How often a call is begun again after the death of its worker or its node."""
_KNOCK_SECONDS, _POLL_SECONDS, _STOPPING_SECONDS = 5, 1, 30


class ClusterError(InputError):
    """The cluster could not finish a call, through no fault of the call's."""


class Cluster:
    def __init__(self, ray: Any) -> None:
        self._ray = ray
        self._functions: dict[tuple[Callable, bool], Any] = {}

    @property
    def cores(self) -> int:
        return int(self._ray.cluster_resources().get("CPU", 0))

    def require_node_with(self, cores: int) -> None:
        """Ray would wait for one for ever."""
        most = max(
            (node["Resources"].get("CPU", 0) for node in self._ray.nodes() if node["Alive"]), default=0
        )
        if most < cores:
            raise InputError(
                f"A node with {cores} or more CPUs is needed. The cluster's largest has {most:g}."
            )

    def send(self, value: object) -> Any:
        """Store `value` once. A call that is given the result receives the value."""
        return self._ray.put(value)

    def start(self, function: Callable, arguments: Sequence, cores: int = 1, alone: bool = False) -> Any:
        """Begin a call, and return its handle. `alone` ends its process afterwards."""
        if (function, alone) not in self._functions:
            remote = self._ray.remote(max_retries=RETRIES, max_calls=int(alone))
            self._functions[function, alone] = remote(function)
        return self._functions[function, alone].options(num_cpus=cores).remote(*arguments)

    def finished(self, calls: Sequence, count: int, seconds: float = _POLL_SECONDS) -> list:
        """Those that have finished, once `count` have or `seconds` have passed."""
        return self._ray.wait(list(calls), num_returns=count, timeout=seconds)[0]

    def result(self, call: Any) -> Any:
        errors = self._ray.exceptions
        try:
            return self._ray.get(call)
        except errors.RayTaskError as error:
            if isinstance(error.cause, InputError):
                raise InputError(f"On a worker: {error.cause}") from error
            # Ray wraps a failure to import in more than one way, and only the text is common to them.
            if missing := re.search(r"No module named '[\w.]+'", str(error)):
                raise InputError(
                    f"On a worker: {missing[0]}. Install nakmuay[cluster] on every node."
                ) from error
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
