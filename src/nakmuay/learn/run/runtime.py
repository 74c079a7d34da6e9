"""How a run shares the machine: the cores and the GPU that it takes, and the signals that stop it."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import threadpoolctl

from nakmuay.errors import require_count


def usable_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def limit_threads(threads: int, gpu: bool = False) -> int:
    """Call before JAX first computes, since it sizes its pool once. 0 means every core. Returns the count.

    JAX stays on the CPU, where a seed repeats exactly, unless `gpu` lets it take one that it finds.
    """
    threads = require_count("threads", threads, 0, 1024) or usable_cores()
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


def stopping_step(total_steps: int, asked: int | None) -> int:
    return total_steps if asked is None else min(require_count("steps", asked, 1), total_steps)


@contextmanager
def catching_stop_signals() -> Iterator[threading.Event]:
    """Turn Ctrl-C and SIGTERM into a flag, so that the iteration finishes and is saved."""
    stop = threading.Event()
    signals = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    previous = {number: signal.signal(number, lambda *_: stop.set()) for number in signals}
    try:
        yield stop
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
