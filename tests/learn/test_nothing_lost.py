import dataclasses
import errno
import json
import os
import shutil
import struct
import threading
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from tensorboardX.proto.event_pb2 import Event
from tensorboardX.record_writer import masked_crc32c

from nakmuay.learn.algorithms import ppo
from nakmuay.learn.algorithms.initial import random_network
from nakmuay.learn.assemble import starting_policy
from nakmuay.learn.run import best
from nakmuay.learn.run.best import BestKeeper, score
from nakmuay.learn.run.folder import RunFolder, Summary
from nakmuay.learn.run.train import distill, train
from nakmuay.learn.run.trainer import Trainer
from nakmuay.policy.file import load_full_precision, load_policy
from nakmuay.task.environment import MOST_WRECKS, Environment
from support.tiny_run import DISTILLATION, FORMAT_1, ITERATION, RECIPE, learnt, no_pictures, write_recipe  # noqa: F401


@pytest.fixture(autouse=True)
def _tidy(monkeypatch, tmp_path):
    # MuJoCo logs a divergence into the working folder.
    monkeypatch.chdir(tmp_path)


def run(out, iterations, **options):
    return train(RECIPE, out, iterations * ITERATION, threads=1, **options)


def test_a_run_of_format_1_still_opens_and_carries_on(command, tmp_path):
    policy = load_full_precision(FORMAT_1 / "policy.safetensors")
    observation = 0.1 * np.sin(np.arange(len(policy.mean)))[None]
    assert policy.forecast(observation)[0] == pytest.approx(0.00538652, rel=1e-4)
    assert policy.act(observation)[0, :2] == pytest.approx([0.00070964, -0.00083642], rel=1e-2)
    assert Summary(**json.loads((FORMAT_1 / "summary.json").read_text())).steps == policy.steps == 64

    out = shutil.copytree(FORMAT_1, tmp_path / "run")
    result = command("train", out / "recipe.toml", "--out", out, "--resume", "--steps", 96, "--threads", 1)
    assert (result.status, load_policy(out).steps) == (0, 96)


def test_a_checkpoint_of_format_1_gives_its_weights_and_its_learning_rate():
    policy, folder = load_full_precision(FORMAT_1 / "policy.safetensors"), RunFolder(FORMAT_1)
    blank = dataclasses.replace(policy, actor=random_network((263, 4, 4, 48), np.random.default_rng(0)))
    trainer = Trainer(RECIPE, blank, 1)
    trainer.restore(folder.arrays(), folder.facts())
    np.testing.assert_equal(trainer.policy.actor.layers, policy.actor.layers)
    np.testing.assert_equal(trainer.policy.critic.at_half_precision().layers, policy.critic.layers)
    assert trainer.learner.actor_rate == pytest.approx(2e-4 * 1.2**2)


def test_a_kill_in_the_first_save_can_be_resumed(tmp_path):
    run(tmp_path / "straight", 2)
    run(tmp_path / "killed", 2, watch=lambda *_: False)
    for path in (tmp_path / "killed").iterdir():
        if path.name != "checkpoint.safetensors":
            path.unlink()
    run(tmp_path / "killed", 2, resume=True)
    assert learnt(tmp_path / "killed") == learnt(tmp_path / "straight")
    assert (tmp_path / "killed" / "recipe.toml").exists()


@pytest.mark.parametrize("full_at", ["events.out", ".checkpoint", ".policy.full", ".summary"])
def test_a_full_disk_is_named_and_the_last_checkpoint_kept(command, tmp_path, monkeypatch, full_at):
    out, real_open = tmp_path / "run", Path.open
    arguments = ("train", write_recipe(tmp_path), "--out", out, "--threads", 1, "--steps")
    assert command(*arguments, ITERATION).status == 0
    before, threads = (
        {path: path.read_bytes() for path in out.glob("*.safetensors")},
        threading.active_count(),
    )
    learning = []

    def opening(path, *more, **options):
        if path.name.startswith("events.out"):
            learning.append(True)
        if learning and path.name.startswith(full_at):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return real_open(path, *more, **options)

    with monkeypatch.context() as full:
        full.setattr(Path, "open", opening)
        result = command(*arguments, 2 * ITERATION, "--resume")
    assert (result.status, threading.active_count()) == (1, threads)
    assert f"Cannot write {out}" in result.err and os.strerror(errno.ENOSPC) in result.err
    assert not list(out.glob("*.partial"))
    for path, content in before.items():
        kept, was = safetensors.numpy.load_file(path), safetensors.numpy.load(content)
        assert all(kept[name].tobytes() == was[name].tobytes() for name in was)
    assert command(*arguments, 2 * ITERATION, "--resume").status == 0


def test_the_curves_are_whole_tensorboard_records(tmp_path):
    run(tmp_path, 2)
    (path,), events = tmp_path.glob("events.out.tfevents.*"), []
    with path.open("rb") as file:
        while header := file.read(12):
            size, checksum = struct.unpack("<QI", header)
            body = file.read(size)
            assert (masked_crc32c(header[:8]), masked_crc32c(body)) == (
                checksum, *struct.unpack("<I", file.read(4)),
            )  # fmt: skip
            events.append(Event.FromString(body))
    assert events[0].file_version == "brain.Event:2"
    rewards = {e.step: v.simple_value for e in events for v in e.summary.value if v.tag == "reward"}
    assert list(rewards) == [ITERATION, 2 * ITERATION] and min(rewards.values()) > 0


def disturb(monkeypatch, speeds):
    """Before the ticks that `speeds` names, counted from 0, set a hinge's speed in some worlds."""
    play = Environment.play

    def disturbed(environment, action, over=None):
        environment.ticks_played = getattr(environment, "ticks_played", -1) + 1
        if environment.ticks_played in speeds:
            worlds, speed = speeds[environment.ticks_played]
            environment.worlds.qvel[worlds, 30] = speed
        return play(environment, action, over)

    monkeypatch.setattr(Environment, "play", disturbed)


def train_once(out):
    return run(out, 1)


def distill_once(out):
    return distill(dataclasses.replace(DISTILLATION, teachers_act_for=1000), out, ITERATION, threads=1)


@pytest.mark.parametrize("learn", [train_once, distill_once])
def test_nothing_that_a_diverging_world_did_reaches_the_weights(tmp_path, monkeypatch, capsys, learn):
    def weights(name, speeds):
        with monkeypatch.context() as patch:
            disturb(patch, speeds)
            summary = learn(tmp_path / name)
        policy = load_full_precision(tmp_path / name / "policy.safetensors")
        layers = (*policy.actor.layers, *policy.critic.layers)
        return summary.diverged, np.concatenate([part.ravel() for layer in layers for part in layer])

    nudged, blown_up = {1: (2, 3.0)}, {5: (2, np.nan)}
    assert not np.array_equal(weights("plain", {})[1], weights("nudged", nudged)[1])
    assert "diverged" not in capsys.readouterr().err
    (count, first), (_, second) = weights("blown", blown_up), weights("both", nudged | blown_up)
    assert count == 1 and np.isfinite(first).all()
    np.testing.assert_array_equal(first, second)

    assert "Worlds that diverged: 1." in capsys.readouterr().err
    assert json.loads((tmp_path / "both" / "summary.json").read_text())["diverged"] == 1
    wreck = safetensors.numpy.load_file(tmp_path / "both" / "diverged-1.safetensors")
    calm = safetensors.numpy.load_file(tmp_path / "blown" / "diverged-1.safetensors")
    assert (wreck["qvel"] != calm["qvel"]).any(axis=1).tolist() == [False] * 2 + [True] * 4

    _, untouched = weights("all", {0: (slice(None), np.nan)})
    start = load_policy(FORMAT_1).actor.layers[0][0].ravel()
    np.testing.assert_array_equal(untouched[: start.size], start)


def test_wrecks_are_counted_over_resumptions_but_few_are_kept(tmp_path, monkeypatch):
    disturb(monkeypatch, dict.fromkeys(range(4), (slice(0, 2), np.inf)))
    assert run(tmp_path, 1).diverged == 8
    assert run(tmp_path, 2, resume=True).diverged == 16
    assert len(list(tmp_path.glob("diverged-*"))) == MOST_WRECKS
    run(tmp_path, 1, overwrite=True, watch=lambda *_: False)
    assert not list(tmp_path.glob("diverged-*"))


def test_a_world_that_is_absurdly_fast_has_diverged_before_mujoco_says_so(stance, monkeypatch):
    environment = Environment(stance, RECIPE.task, 2, 0, 1)
    monkeypatch.setattr(environment.worlds, "diverged", lambda: np.zeros(2, bool))
    environment.worlds.qvel[1, 2] = 1e5
    assert environment.step(np.zeros((2, stance.actions))).diverged.tolist() == [False, True]
    assert np.abs(environment.worlds.qvel).max() < 100


def test_an_update_that_is_not_finite_is_dropped(monkeypatch):
    trainer = Trainer(RECIPE, starting_policy(RECIPE), 1)
    before = trainer.learner
    monkeypatch.setattr(ppo, "standardise", lambda gains, _: np.full_like(gains, np.nan, np.float32))
    trainer.iterate()
    assert trainer.learner is before


def test_the_score_sees_falls_that_the_reward_hides():
    assert score(0.8, 0, 500) == 0.8
    assert score(0.8, 1 / 500, 500) == pytest.approx(0.8 * (1 - np.exp(-1)))
    assert score(0.9, 1 / 50, 500) < 0.5 * score(0.6, 1 / 5000, 500)


@pytest.fixture
def short_windows(monkeypatch):
    monkeypatch.setattr(best, "WINDOW_ITERATIONS", 2)
    monkeypatch.setattr(best, "WINDOW_STEPS", 1)


@pytest.mark.parametrize(
    ("windows", "best_steps"),
    [
        ([("easy", 0.5), ("easy", 0.9), ("easy", 0.6)], None),
        ([("easy", 0.5), ("easy", 0.9), ("easy", 0.6), ("easy", 0.4)], 2),
        ([("easy", 0.9), ("easy", 0.1), ("easy", 0.6)], 0),
        ([("easy", 0.9), ("easy", 0.1), ("easy", 0.8)], None),
        ([("easy", 0.9), ("hard", 0.2), ("hard", 0.2)], None),
        ([("easy", 0.9), ("hard", 0.2), ("hard", 0.05)], 2),
    ],
)
def test_the_best_is_judged_only_against_its_own_difficulty(short_windows, stance, windows, best_steps):
    keeper = BestKeeper(RECIPE)
    for steps, (difficulty, reward) in enumerate(window for window in windows for _ in range(2)):
        keeper.note(dataclasses.replace(stance, steps=steps), [difficulty], reward, 0.0)
    assert getattr(keeper.fallback, "steps", None) == best_steps


def test_a_run_that_collapses_keeps_its_best_policy_and_says_so(short_windows, tmp_path, capsys):
    policies = {}

    def ruin(trainer, _):
        policies[trainer.steps] = trainer.policy
        if trainer.steps == 4 * ITERATION:
            actor = trainer.learner.actor
            *hidden, last = actor.params
            thrashing = last.at[-1].add(5 * np.sign(np.sin(np.arange(last.shape[1]))))
            trainer.learner = trainer.learner._replace(actor=actor._replace(params=[*hidden, thrashing]))
        return True

    summary = run(tmp_path / "straight", 12, watch=ruin)
    assert summary.best_steps in (0, 2 * ITERATION)
    said = capsys.readouterr().err
    assert f"holds its best policy, from {summary.best_steps} steps" in said and "GOING BADLY" in said
    kept = load_full_precision(tmp_path / "straight" / "policy.safetensors")
    np.testing.assert_array_equal(kept.actor.layers[-1][1], policies[summary.best_steps].actor.layers[-1][1])
    assert load_policy(tmp_path / "straight" / "collapsed.safetensors").steps == 12 * ITERATION

    run(tmp_path / "broken", 9, watch=ruin)
    assert run(tmp_path / "broken", 12, resume=True).best_steps == summary.best_steps
    assert learnt(tmp_path / "broken") == learnt(tmp_path / "straight")
    assert load_policy(tmp_path / "broken").steps == summary.best_steps
