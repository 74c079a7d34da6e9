"""Calls in processes of their own on this machine, started and awaited as they are on a cluster."""

import multiprocessing
import signal
import traceback
from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection, wait
from typing import Any

from nakmuay.errors import InputError


class Processes:
    def start_job(self, function: Callable, arguments: Sequence, cores: int, gpu: bool) -> Connection:
        # Not forked: JAX has threads, and sizes their pool only once in a process.
        context = multiprocessing.get_context("spawn")
        answer, answering = context.Pipe(duplex=False)
        # Inherited, so that a Ctrl-C while the process starts prints no traceback.
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            context.Process(target=_answer, args=(answering, function, arguments)).start()
        finally:
            signal.signal(signal.SIGINT, handler)
        answering.close()
        return answer

    def finished(self, calls: Sequence[Connection], count: int, seconds: float = 1) -> list:
        """Those that have finished, once `count` have or `seconds` have passed with no news."""
        done = []
        while len(done) < count and (news := wait([call for call in calls if call not in done], seconds)):
            done += news
        return done

    def result(self, call: Connection) -> Any:
        try:
            result = call.recv()
        except EOFError as error:
            raise InputError("A job's process was killed. If memory ran out, lower --threads.") from error
        if isinstance(result, Exception):
            raise result
        return result


def _answer(answering: Connection, function: Callable, arguments: Sequence) -> None:
    try:
        result = function(*arguments)
    except InputError as error:
        result = error
    except Exception:
        result = RuntimeError(f"A job failed.\n{traceback.format_exc()}")
    answering.send(result)
