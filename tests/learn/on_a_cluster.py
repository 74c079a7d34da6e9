"""Tests on a real Ray cluster of two nodes. Only test_cluster.py runs them, sealed off from the network."""

import contextlib
import ipaddress
import os
import signal
import socket
import struct
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from nakmuay import InputError
from nakmuay.learn.parallel.cluster import joined, release
from nakmuay.learn.parallel.jobs import Job, run_jobs
from nakmuay.learn.run.runtime import catching_stop_signals
from nakmuay.learn.run.train import train
from support.tiny_run import ITERATION, RECIPE, learnt, no_pictures, write_recipe  # noqa: F401

_LISTENING = "0A"


def listeners():
    found = []
    for table in filter(Path.exists, map(Path("/proc/net").joinpath, ("tcp", "tcp6", "udp", "udp6"))):
        for _, local, _, state, *_ in map(str.split, table.read_text().splitlines()[1:]):
            if state == _LISTENING or table.name.startswith("udp"):
                words = bytes.fromhex(local.split(":")[0])
                count = len(words) // 4
                address = ipaddress.ip_address(struct.pack(f"={count}I", *struct.unpack(f">{count}I", words)))
                found.append(getattr(address, "ipv4_mapped", None) or address)
    return found


def assert_only_loopback_listens():
    found = listeners()
    assert found and all(address.is_loopback for address in found), found


@pytest.fixture(scope="module")
def nodes():
    assert [name for _, name in socket.if_nameindex() if _is_up(name)] == ["lo"], "Run test_cluster.py."
    assert os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] == os.environ["RAY_USAGE_STATS_ENABLED"] == "0"
    assert (Path.home() / "ray_bootstrap_config.yaml").read_text() == "{}"
    from ray.cluster_utils import Cluster

    cluster = Cluster(initialize_head=True, head_node_args={"num_cpus": 1, "include_dashboard": False})
    try:
        cluster.add_node(num_cpus=1)
        assert_only_loopback_listens()
        yield cluster
    finally:
        cluster.shutdown()


def _is_up(interface):
    """A new namespace may hold the kernel's own tunnel devices, which are down."""
    import fcntl

    get_flags = 0x8913
    with socket.socket() as probe:
        return (
            struct.unpack_from("16xH", fcntl.ioctl(probe, get_flags, struct.pack("40s", interface.encode())))[
                0
            ]
            & 1
        )


def busy_with(function):
    """The workers that are in a call of `function`. This process table holds only our own cluster."""
    found = []
    for title in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            if title.read_bytes().startswith(f"ray::{function}".encode()):
                found.append(int(title.parent.name))
    return found


@contextlib.contextmanager
def killing_one(function, when=lambda: True):
    killed, over = [], threading.Event()

    def lie_in_wait():
        while not killed and not over.wait(0.005):
            if when() and (workers := busy_with(function)):
                os.kill(workers[0], signal.SIGKILL)
                killed.append(workers[0])

    thread = threading.Thread(target=lie_in_wait)
    thread.start()
    try:
        yield killed
    finally:
        over.set()
        thread.join()


def test_the_command_spreads_the_worlds_and_resumes(nodes, command, tmp_path):
    arguments = ("train", write_recipe(tmp_path), "--threads", 1, "--out")
    spread = (*arguments, tmp_path / "spread", "--ray", nodes.address)
    assert command(*spread, "--workers", 2, "--steps", 2 * ITERATION).status == 0
    assert command(*spread, "--resume", "--steps", 5 * ITERATION).status == 0
    assert command(*arguments, tmp_path / "here", "--workers", 2, "--steps", 5 * ITERATION).status == 0
    assert learnt(tmp_path / "spread") == learnt(tmp_path / "here")


def test_jobs_run_side_by_side_in_order_and_stop_when_told(nodes, tmp_path):
    def meeting(mine, theirs):
        def meet(threads):
            (tmp_path / mine).touch()
            while not (tmp_path / theirs).exists():
                time.sleep(0.1)
            import ray

            return ray.get_runtime_context().get_node_id()

        return meet

    def until_stopped(threads):
        with catching_stop_signals() as stop:
            (tmp_path / "begun").touch()
            while not stop.is_set():
                time.sleep(0.1)
        (tmp_path / "saved").touch()

    def mistaken(threads):
        while not (tmp_path / "begun").exists():
            time.sleep(0.1)
        raise InputError("A mistake.")

    jobs = {"a": Job(meeting("a", "b")), "b": Job(meeting("b", "a"))}
    jobs |= {"long": Job(until_stopped, ("a", "b")), "wrong": Job(mistaken, ("a", "b"))}
    results = {}
    with joined(nodes.address) as cluster:
        with pytest.raises(InputError, match="2 or more CPUs"):
            run_jobs(jobs, tmp_path, 2, cluster)
        with pytest.raises(InputError, match=r"^On a worker: A mistake\.$"):
            run_jobs(jobs, tmp_path, 0, cluster, ended=results.__setitem__)
    assert results.keys() == {"a", "b"} and results["a"] != results["b"]
    assert (tmp_path / "saved").exists() and not list(tmp_path.glob(".jobs-*"))


def test_a_worker_with_another_nakmuay_is_refused(nodes, command, tmp_path, monkeypatch):
    monkeypatch.setattr("nakmuay.learn.parallel.cluster.version", lambda _: "0.0.1")
    release.cache_clear()
    arguments = ("train", write_recipe(tmp_path), "--threads", 1, "--ray", nodes.address, "--out")
    try:
        for result in (command(*arguments, tmp_path / "run"), command(*arguments, tmp_path, "--seeds", 1)):
            assert result.status == 1 and "the command's is 0.0.1" in result.err
    finally:
        release.cache_clear()
    assert not (tmp_path / "seed-1").exists()


def test_joining_under_uv_uploads_no_folder(nodes, tmp_path):
    """Ray looks for a parent process whose command line is `uv run`. A shell stands in for it."""
    (tmp_path / "joining.py").write_text(
        "from nakmuay.learn.parallel.cluster import joined, release\n"
        f"with joined({nodes.address!r}):\n"
        "    import ray\n"
        "    from ray._private.runtime_env.uv_runtime_env_hook import _get_uv_run_cmdline\n"
        "    print(_get_uv_run_cmdline(), dict(ray.get_runtime_context().runtime_env))\n"
    )
    (tmp_path / "run").write_text(f"{sys.executable} joining.py; true")
    printed = subprocess.check_output(["uv", "run"], executable="sh", cwd=tmp_path, text=True)
    assert printed.strip() == "['uv', 'run'] {}"


def test_seeds_train_as_jobs_and_a_killed_one_carries_on(nodes, command, tmp_path):
    arguments = ("train", write_recipe(tmp_path), "--seeds", 1, 2, "--steps", 3 * ITERATION, "--threads", 1)
    with killing_one("_run", lambda: any(tmp_path.glob("jobs/*/checkpoint.safetensors"))) as killed:
        assert command(*arguments, "--out", tmp_path / "jobs", "--ray", nodes.address).status == 0
    assert killed
    assert command(*arguments, "--out", tmp_path / "here").status == 0
    for seed in ("seed-1", "seed-2"):
        assert learnt(tmp_path / "jobs" / seed) == learnt(tmp_path / "here" / seed)


def test_a_run_outlives_a_worker_and_then_a_whole_node(nodes, tmp_path):
    iterations = []

    def watch(*_):
        iterations.append(len(killed))
        assert_only_loopback_listens()
        if sum(iterations) == 2:
            nodes.remove_node(next(iter(nodes.worker_nodes)), allow_graceful=False)
        return sum(iterations) < 5

    with joined(nodes.address) as cluster, killing_one("gather_share", lambda: len(iterations) > 1) as killed:
        summary = train(RECIPE, tmp_path / "spread", threads=1, watch=watch, cluster=cluster, workers=2)
    assert killed and not nodes.worker_nodes
    train(RECIPE, tmp_path / "here", summary.steps, threads=1, workers=2)
    assert learnt(tmp_path / "spread") == learnt(tmp_path / "here")
