import dataclasses
import multiprocessing
import os
import signal
import sys

import numpy as np
import pytest

from nakmuay import files
from nakmuay.learn.algorithms import memory
from nakmuay.learn.run import runner
from nakmuay.learn.run.folder import RunFolder
from nakmuay.learn.run.report import Reporter
from nakmuay.learn.run.train import distill, train
from nakmuay.policy.file import load_policy
from support.tiny_run import DISTILLATION, ITERATION, RECIPE, learnt

KILLS, STEPS = 20, 70 * ITERATION
# Roughly how many lines run in each. A count that overshoots runs on into the next.
LINES_A_WRITE, LINES_AN_ITERATION = 110, 8000


def train_until(learn, out, moment):
    """A moment is counted in lines of code, so that it is the same on a fast machine and a slow one."""
    runner.CHECKPOINT_SECONDS, Reporter.curves, memory._ROWS_A_PIECE = -1, lambda _: b"", 40
    iterations, lines, where = moment or (-1, 0, "")

    def trace(frame, event, _):
        nonlocal lines
        if not frame.f_code.co_filename.startswith(where):
            return None
        lines -= event == "line"
        if lines < 0:
            os.kill(os.getpid(), signal.SIGKILL)
        return trace

    def begun(*arguments):
        nonlocal iterations
        if iterations == 0:
            sys.settrace(trace)
        iterations -= 1
        save(*arguments)

    save, runner._Running._save = runner._Running._save, begun
    recipe = RECIPE if learn is train else dataclasses.replace(DISTILLATION, total_steps=STEPS)
    learn(recipe, out, STEPS, resume=RunFolder(out).resumable, threads=1)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGKILL")
@pytest.mark.parametrize("learn", [train, distill])
def test_twenty_hard_kills_change_nothing(tmp_path, monkeypatch, learn):
    monkeypatch.setenv("JAX_COMPILATION_CACHE_DIR", str(tmp_path / "compiled"))
    monkeypatch.setenv("JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS", "0")
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["nakmuay.learn.run.train", "pytest"])

    def exit_code(out, moment=None):
        process = context.Process(target=train_until, args=(learn, out, moment))
        process.start()
        process.join()
        return process.exitcode

    random, killed = np.random.default_rng(0), RunFolder(tmp_path / "killed")
    saving, anywhere = (
        (LINES_A_WRITE, files.__file__),
        (LINES_AN_ITERATION, files.__file__[: -len("files.py")]),
    )
    reached, in_a_save = [0], 0
    for kill in range(KILLS):
        lines, where = anywhere if kill % 2 else saving
        moment = (int(random.integers(3)) if kill else 0, int(random.integers(lines)), where)
        partials = {path: path.stat().st_mtime_ns for path in killed.path.glob("*.partial")}
        assert exit_code(killed.path, moment) == -signal.SIGKILL
        in_a_save += any(partials.get(p) != p.stat().st_mtime_ns for p in killed.path.glob("*.partial"))
        if killed.checkpoint.exists():
            reached.append(killed.facts()["steps"])
        if killed.policy.exists():
            assert load_policy(killed.policy).steps >= reached[-1] - ITERATION
    print(f"{in_a_save} kills left a save half done. Checkpoints: {reached}")
    assert in_a_save >= 5
    assert reached == sorted(reached) and len(set(reached)) >= 10

    assert exit_code(killed.path) == exit_code(tmp_path / "unbroken") == 0
    assert learnt(killed.path) == learnt(tmp_path / "unbroken")
    assert killed.policy.read_bytes() == RunFolder(tmp_path / "unbroken").policy.read_bytes()
    assert not list(killed.path.glob("*.partial"))
