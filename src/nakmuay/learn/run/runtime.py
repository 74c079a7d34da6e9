"""How a run shares the machine: the cores, memory and GPU that it takes, and the signals that stop it."""

import os
import signal
import stat
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import threadpoolctl

from nakmuay.errors import InputError, require_count


class Stopped(KeyboardInterrupt):
    """A signal stopped the work, and it is saved."""


def usable_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def require_threads(threads: int) -> int:
    return require_count("threads", threads, 0, 1024)


def limit_threads(threads: int, gpu: bool = False) -> int:
    """Call before JAX first computes, since it sizes its pool once. 0 means every core. Returns the count.

    JAX stays on the CPU, where a seed repeats exactly, unless `gpu` lets it take one that it finds.
    """
    threads = require_threads(threads) or usable_cores()
    os.environ["PJRT_NPROC"] = str(threads)
    if gpu:
        # JAX would otherwise claim three quarters of the memory that it shares with Warp.
        os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    else:
        _keep_jax_on_the_cpu()
    # NumPy's products here are small, and its idle workers would spin on the cores that physics needs.
    threadpoolctl.threadpool_limits(1, "blas")
    return threads


def _keep_jax_on_the_cpu() -> None:
    os.environ.setdefault("JAX_PLATFORMS", "cpu")
    # JAX reads that variable as it is imported, which may have happened already.
    if (jax := sys.modules.get("jax")) and not jax.config.jax_platforms:
        jax.config.update("jax_platforms", os.environ["JAX_PLATFORMS"])


def require_memory(needed_bytes: int, settings: str) -> None:
    """Refuse at once what would otherwise freeze the machine, or be killed minutes later."""
    limits = []
    with suppress(AttributeError):
        limits.append(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
    with suppress(OSError, ValueError):
        limits.append(int(Path("/sys/fs/cgroup/memory.max").read_bytes()))
    if limits and needed_bytes > min(limits):
        raise InputError(
            f"This run needs about {needed_bytes / 1e9:,.0f} GB of memory, and the machine has "
            f"{min(limits) / 1e9:,.0f} GB. Lower {settings}."
        )


def stopping_step(total_steps: int, asked: int | None) -> int:
    return total_steps if asked is None else min(require_count("steps", asked, 1), total_steps)


@contextmanager
def catching_stop_signals() -> Iterator[threading.Event]:
    """Turn Ctrl-C, SIGTERM and a closed terminal into a flag, so that the iteration can end and be saved."""
    stop, hang_up = threading.Event(), getattr(signal, "SIGHUP", None)

    def note(number: int, _: object) -> None:
        stop.set()
        if number == hang_up:
            _leave_the_terminal()

    signals = [signal.SIGINT, signal.SIGTERM]
    # Under `nohup` it is ignored, and the run is meant to outlive the terminal.
    if hang_up and signal.getsignal(hang_up) != signal.SIG_IGN:
        signals.append(hang_up)
    in_main_thread = threading.current_thread() is threading.main_thread()
    previous = {number: signal.signal(number, note) for number in signals if in_main_thread}
    try:
        yield stop
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def _leave_the_terminal() -> None:
    """Printing to one that has closed would raise."""
    with Path(os.devnull).open("wb") as nowhere:
        for stream in (1, 2):
            if stat.S_ISCHR(os.fstat(stream).st_mode):
                os.dup2(nowhere.fileno(), stream)
