"""Whole runs as jobs: side by side on this machine's cores, or on a cluster whose nodes share a folder."""

import _thread
import multiprocessing
import signal
import threading
import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from nakmuay.errors import InputError
from nakmuay.files import write_atomically
from nakmuay.learn.parallel.cluster import Cluster
from nakmuay.learn.parallel.processes import Processes
from nakmuay.learn.run.runtime import Stopped, catching_stop_signals, require_threads, usable_cores

T = TypeVar("T")

_POLL_SECONDS, _SAVING_SECONDS = 0.5, 120


@dataclass(frozen=True)
class Job(Generic[T]):
    call: Callable[..., T]
    """Given `threads`. It must carry on from its folder, since a job whose worker dies is called again."""
    after: tuple[str, ...] = ()
    """The jobs that must have finished first. They are listed before it."""
    gpu: bool = False


def run_jobs(
    jobs: Mapping[str, Job[T]],
    out: Path,
    threads: int = 0,
    cluster: Cluster | None = None,
    announce: Callable[[str], None] = lambda _: None,
    ended: Callable[[str, T], None] = lambda *_: None,
    in_turn: bool = False,
) -> dict[str, T]:
    """Each job's result. If one fails, or a signal comes, the others save before this raises.

    `threads` is each job's on a cluster. Here it is the total, which the jobs share unless they go `in_turn`.
    """
    threads, results = require_threads(threads) or (1 if cluster else usable_cores()), {}

    def end(name: str, result: T) -> None:
        results[name] = result
        ended(name, result)

    if cluster is None and (in_turn or threads == 1 or len(jobs) < 2):
        for name, job in jobs.items():
            announce(f"Starting {name}")
            end(name, job.call(threads=threads))
    elif jobs:
        _side_by_side(jobs, out, threads, cluster, announce, end)
    return {name: results[name] for name in jobs}


def _side_by_side(
    jobs: Mapping[str, Job[T]],
    out: Path,
    threads: int,
    cluster: Cluster | None,
    announce: Callable[[str], None],
    end: Callable[[str, T], None],
) -> None:
    if cluster:
        for gpu in {job.gpu for job in jobs.values()}:
            cluster.require_node_with(threads, gpu)
    # One file proves to a job that it sees the same folder, and tells it when to stop.
    beacon = out.resolve() / f".jobs-{uuid.uuid4().hex}"
    write_atomically(beacon, b"")
    pool, waiting, running, cores = cluster or Processes(), dict(jobs), {}, {}
    with catching_stop_signals() as stop:
        try:
            while (waiting or running) and not stop.is_set():
                unfinished = {*waiting, *running.values()}
                ready = [name for name, job in waiting.items() if unfinished.isdisjoint(job.after)]
                busy = {name: cores[name] for name in running.values()}
                shares = dict.fromkeys(ready, threads) if cluster else share_out(threads, busy, ready, jobs)
                for name, count in shares.items():
                    announce(f"Starting {name}")
                    job, cores[name] = waiting.pop(name), count
                    running[pool.start_job(_run, (job, count, beacon), count, job.gpu)] = name
                for call in pool.finished(list(running), 1):
                    name = running.pop(call)
                    if not stop.is_set():
                        end(name, pool.result(call))
        finally:
            beacon.unlink(missing_ok=True)
            if running:
                pool.finished(list(running), len(running), _SAVING_SECONDS)
    if stop.is_set():
        raise Stopped


def share_out(
    cores: int, busy: Mapping[str, int], ready: list[str], jobs: Mapping[str, Job]
) -> dict[str, int]:
    """The jobs to start now, and each one's cores. Two runs on a core each learn more than one run on two."""
    # Only one at a time has the GPU.
    on_gpu = [name for name in (*busy, *ready) if jobs[name].gpu]
    free = cores - sum(busy.values())
    starting = [name for name in ready if name not in on_gpu[1:]][:free]
    return {name: len(range(free)[index :: len(starting)]) for index, name in enumerate(starting)}


def _run(job: Job[T], threads: int, beacon: Path) -> T:
    """In a worker. When the beacon goes, the job gets the Ctrl-C that it would have had at a terminal."""
    if not beacon.exists():
        raise InputError(f"{beacon.parent} is not the same folder here. Jobs need one that all nodes share.")
    over, parent = threading.Event(), multiprocessing.parent_process()

    def watch() -> None:
        while not over.wait(_POLL_SECONDS):
            if not beacon.exists() or (parent and not parent.is_alive()):
                _thread.interrupt_main()
                return

    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=watch, daemon=True).start()
    try:
        return job.call(threads=threads)
    except KeyboardInterrupt as error:
        raise InputError("The job was stopped.") from error
    finally:
        over.set()
