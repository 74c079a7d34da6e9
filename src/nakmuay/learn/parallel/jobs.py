"""Whole runs as jobs: in turn here, or side by side on a cluster whose nodes all see the same folder."""

import _thread
import signal
import threading
import uuid
from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from nakmuay.errors import InputError, require_count
from nakmuay.files import write_atomically
from nakmuay.learn.parallel.cluster import Cluster

T = TypeVar("T")

_POLL_SECONDS, _SAVING_SECONDS = 0.5, 120


@dataclass(frozen=True)
class Job(Generic[T]):
    call: Callable[[int], T]
    """Given its threads. It must carry on from its folder, since a job whose worker dies is called again."""
    after: tuple[str, ...] = ()
    """The jobs that must have finished first. They are listed before it."""


def run_jobs(
    jobs: Mapping[str, Job[T]],
    out: Path,
    threads: int = 0,
    cluster: Cluster | None = None,
    announce: Callable[[str], None] = lambda _: None,
) -> Generator[tuple[str, T], None, None]:
    """Yield each job's name and result as it ends. Closing the generator makes the rest save and stop."""
    if cluster is None:
        for name, job in jobs.items():
            announce(name)
            yield name, job.call(threads)
        return
    threads = require_count("threads", threads, 0, 1024) or 1
    cluster.require_node_with(threads)
    # One file proves to a job that it sees the same folder, and tells it when to stop.
    beacon = out.resolve() / f".jobs-{uuid.uuid4().hex}"
    write_atomically(beacon, b"")
    waiting, running, done = dict(jobs), {}, set()
    try:
        while waiting or running:
            for name in [name for name, job in waiting.items() if done.issuperset(job.after)]:
                announce(name)
                running[cluster.start(_run, (waiting.pop(name), threads, beacon), threads, alone=True)] = name
            for call in cluster.finished(list(running), 1):
                done.add(name := running.pop(call))
                yield name, cluster.result(call)
    finally:
        beacon.unlink(missing_ok=True)
        if running:
            announce("Waiting for the jobs to save")
            cluster.finished(list(running), len(running), _SAVING_SECONDS)


def _run(job: Job[T], threads: int, beacon: Path) -> T:
    """On a worker. When the beacon goes, the job gets the Ctrl-C that it would have had at a terminal."""
    if not beacon.exists():
        raise InputError(f"{beacon.parent} is not the same folder here. Jobs need one that all nodes share.")
    ended = threading.Event()

    def watch() -> None:
        while not ended.wait(_POLL_SECONDS):
            if not beacon.exists():
                _thread.interrupt_main()
                return

    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=watch, daemon=True).start()
    try:
        return job.call(threads)
    except KeyboardInterrupt as error:
        raise InputError("The job was stopped.") from error
    finally:
        ended.set()


def folder_for_jobs(out: Path, cluster: Cluster | None) -> Path:
    """A worker has its own working folder, from which a relative path would lead elsewhere."""
    return out.resolve() if cluster else out
