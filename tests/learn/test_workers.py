"""What a cluster's runs rely on, tested without Ray."""

import dataclasses
import socket
import sys
import threading
import types
from unittest import mock

import numpy as np
import pytest

from nakmuay import InputError
from nakmuay.learn.algorithms.distributions import Gaussian
from nakmuay.learn.assemble import starting_policy
from nakmuay.learn.parallel import workers
from nakmuay.learn.parallel.cluster import Cluster, ClusterError
from nakmuay.learn.parallel.jobs import Job, run_jobs
from nakmuay.learn.run.gatherer import Orders
from nakmuay.learn.run.train import train
from nakmuay.task.curriculum import Curriculum
from support.tiny_run import ITERATION, RECIPE, learnt, no_pictures, write_recipe  # noqa: F401


def test_a_share_gives_the_same_batch_whoever_steps_it(student):
    task = dataclasses.replace(RECIPE.task, technique_share=0.5, walk_share=0.3, prop_share=0.5)
    recipe = dataclasses.replace(RECIPE, task=task, ppo=dataclasses.replace(RECIPE.ppo, worlds=5))
    orders = Orders(Curriculum(), Gaussian(np.full(student.actions, 0.3, np.float32)), tutored=False)

    def last_batch(replacing):
        team = workers.Workers(recipe, student, 3, None, 1)
        for _ in range(8):
            if replacing:
                workers._gatherers.clear()
            rollout = team.gather(student.actor, orders).rollout
        return rollout

    kept, replaced = last_batch(False), last_batch(True)
    assert kept.rewards.shape == (8, 5) and len(set(kept.rewards[-1])) == 5
    for name, column in kept.columns().items():
        np.testing.assert_array_equal(column, replaced.columns()[name])


class Failing(Cluster):
    """Answers two batches."""

    cores = 64

    def __init__(self):
        self.batches = 0

    def send(self, value):
        return value

    def map(self, function, each, stop=None):
        self.batches += 1
        if self.batches > 2:
            raise ClusterError("The cluster failed.")
        return [function(*arguments) for arguments in each]


def test_a_run_that_loses_its_cluster_is_saved_and_resumes_without_one(tmp_path):
    with pytest.raises(InputError, match=r"cluster failed.*--resume"):
        train(RECIPE, tmp_path / "lost", threads=1, cluster=Failing(), workers=2)
    with pytest.raises(InputError, match="has 2 workers"):
        train(RECIPE, tmp_path / "lost", resume=True, threads=1, workers=3)
    assert train(RECIPE, tmp_path / "lost", 1, resume=True, threads=1).steps == 2 * ITERATION
    train(RECIPE, tmp_path / "lost", 4 * ITERATION, resume=True, threads=1)
    train(RECIPE, tmp_path / "straight", 4 * ITERATION, threads=1, workers=2)
    assert learnt(tmp_path / "lost") == learnt(tmp_path / "straight")

    train(RECIPE, tmp_path / "plain", 1, threads=1)
    with pytest.raises(InputError, match="without --ray"):
        train(RECIPE, tmp_path / "plain", resume=True, threads=1, cluster=Failing())


def test_a_stopped_run_does_not_wait_for_ever_on_silent_workers(monkeypatch):
    monkeypatch.setattr("nakmuay.learn.parallel.cluster._STOPPING_SECONDS", -1)
    cluster, stop = Cluster(mock.Mock()), threading.Event()
    cluster.start, cluster.finished = lambda *_: object(), lambda *_: []
    stop.set()
    with pytest.raises(ClusterError, match="did not answer"):
        cluster.map(print, [()], stop)


def test_workers_are_counted_by_cores_and_worlds():
    def count(worlds):
        return workers.usual_count(
            dataclasses.replace(RECIPE, ppo=dataclasses.replace(RECIPE.ppo, worlds=worlds)), Failing()
        )

    assert [count(worlds) for worlds in (4, 256, 8192)] == [1, 8, 64]
    with pytest.raises(InputError, match="workers must be from 1 to 4"):
        workers.Workers(RECIPE, starting_policy(RECIPE), 5, None)


@pytest.fixture
def no_ray(monkeypatch):
    """Something in Ray's place that cannot be started."""
    exceptions = types.SimpleNamespace(RayError=RuntimeError)
    monkeypatch.setitem(sys.modules, "ray", types.SimpleNamespace(exceptions=exceptions))


@pytest.mark.parametrize("address", ["local", "auto", "", "ray://127.0.0.1:10001", "127.0.0.1:99999"])
def test_an_address_that_might_start_a_cluster_is_refused(no_ray, command, tmp_path, address):
    for arguments in (("train", "stance"), ("retrain",), ("muscles",)):
        result = command(*arguments, "--out", tmp_path / "run", "--ray", address)
        assert result.status == 1 and "HOST:PORT" in result.err
    assert not list(tmp_path.iterdir())


def test_a_cluster_that_is_not_there_or_a_missing_extra_is_named(no_ray, command, tmp_path, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        arguments = ("train", write_recipe(tmp_path), "--out", tmp_path / "run", "--ray", address)
        assert f"Cannot join a Ray cluster at {address}" in command(*arguments).err
        monkeypatch.setitem(sys.modules, "ray", None)
        assert "[cluster] extra" in command(*arguments).err
    assert not (tmp_path / "run").exists()


def test_only_a_job_on_the_gpu_asks_for_one(tmp_path):
    ray = mock.Mock()
    ray.nodes.return_value = [{"Alive": True, "Resources": {"CPU": 2}}]
    ray.wait.side_effect = lambda calls, **_: (calls, [])
    jobs = {"a": Job(print), "b": Job(print, ("a",), gpu=True)}
    with pytest.raises(InputError, match="needs a node with a GPU"):
        run_jobs(jobs, tmp_path, cluster=Cluster(ray))
    ray.nodes.return_value[0]["Resources"]["GPU"] = 1
    run_jobs(jobs, tmp_path, cluster=Cluster(ray))
    assert [call.kwargs["num_gpus"] for call in ray.remote()().options.call_args_list] == [0, 1]
