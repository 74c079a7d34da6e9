"""`train` and `distill` lose no work, and resume with their own settings."""

import dataclasses
import json
import os
import shutil
import signal
import subprocess
import sys
import time

import filelock
import pytest

from nakmuay import Fighter
from nakmuay.learn import recipe as recipes
from nakmuay.learn.algorithms import memory
from nakmuay.learn.recipe import load_recipe, to_toml
from nakmuay.policy.file import load_policy, save_policy
from support.tiny_run import (
    DISTILLATION,
    FORMAT_1,
    ITERATION,
    RECIPE,
    contents,
    learnt,
    no_pictures,  # noqa: F401
    signal_at,
    write_recipe,
)

SMALL = ("--start-from", FORMAT_1, "--total-steps", DISTILLATION.total_steps, "--worlds", 4, "--horizon", 8)
SMALL += ("--batch", 32, "--updates", 2, "--memory", 100, "--teachers-act-for", ITERATION, "--threads", 1)
SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


@pytest.fixture
def train(command, tmp_path):
    path = write_recipe(tmp_path, dataclasses.replace(RECIPE, total_steps=4 * ITERATION))
    return lambda *flags, out="run": command("train", path, "--out", tmp_path / out, "--threads", 1, *flags)


def policy_bytes(folder):
    return (folder / "policy.safetensors").read_bytes()


def test_train_writes_a_run_and_never_overwrites_one_unasked(train, tmp_path):
    out = tmp_path / "run"
    assert "Finished after 128 steps" in train("--seed", 5, "--task.rewards.pose", 0.2).out
    assert Fighter(out).policy.seed == 5
    assert load_recipe(out / "recipe.toml").task.rewards["pose"] == 0.2
    (out / "notes.txt").write_text("mine")
    before = contents(out)
    assert "--overwrite" in train().err
    assert "Unknown technique" in train("--overwrite", "--techniques", "jap").err
    assert "seed was 5, not 6" in train("--resume", "--seed", 6).err
    assert "an input of this command" in train("--overwrite", "--start-from", out).err
    with filelock.FileLock(out / ".lock"):
        assert "Another run" in train("--resume").err
    assert train("--resume").status == 0
    assert contents(out) == before


def test_a_run_is_replaced_only_when_the_new_one_has_ended(train, tmp_path, monkeypatch):
    out = tmp_path / "run"
    train()
    (out / "notes.txt").write_text("mine")
    before = contents(out)
    signal_at(monkeypatch, 2)
    stopped = train("--overwrite", "--seed", 6)
    assert stopped.status == 130 and "--resume" in stopped.out
    assert {path: contents(out)[path] for path in before} == before

    assert train("--resume").status == train("--seed", 6, out="straight").status == 0
    assert policy_bytes(out) == policy_bytes(tmp_path / "straight") != before[out / "policy.safetensors"]
    assert load_recipe(out / "recipe.toml").seed == 6 and (out / "notes.txt").read_text() == "mine"
    assert not any(path.is_dir() for path in out.iterdir())
    assert not before.keys() & set(out.glob("events.*"))


def test_a_run_does_not_write_over_a_recipe_that_it_reads(train, command, tmp_path):
    train()
    (tmp_path / "more.toml").write_text("extends = 'run/recipe.toml'")
    for file in ("more.toml", "run/recipe.toml"):
        assert "own recipe" in command("train", tmp_path / file, "--out", tmp_path / "run", "--overwrite").err


def test_resuming_does_not_replace_a_policy_that_was_put_there(train, tmp_path, stance):
    train("--steps", 1)
    save_policy(
        dataclasses.replace(load_policy(tmp_path / "run"), seed=9), tmp_path / "run" / "policy.safetensors"
    )
    assert "someone has changed" in train("--resume").err
    assert load_policy(tmp_path / "run").seed == 9


def test_stopping_and_resuming_gives_the_same_weights(command, tmp_path):
    recipe = tmp_path / "mixed.toml"
    recipe.write_text(
        f"extends = '{write_recipe(tmp_path)}'\ntechniques = ['jab']\n"
        "[task]\ntechnique_share = 0.5\nwalk_share = 0.3\nprop_share = 0.5\n"
    )
    straight, broken = tmp_path / "straight", tmp_path / "broken"
    assert command("train", recipe, "--out", straight, "--steps", 9 * ITERATION).status == 0
    assert "Stopped after" in command("train", recipe, "--out", broken, "--steps", 4 * ITERATION).out
    assert command("train", "--out", broken, "--steps", 9 * ITERATION, "--resume").status == 0
    assert policy_bytes(broken) == policy_bytes(straight)
    assert load_policy(broken).skills == ("stance", "footwork", "jab")

    recipe.write_text(recipe.read_text().replace("walk_share = 0.3", "walk_share = 0.1"))
    assert "task.walk_share was 0.3, not 0.1" in command("train", recipe, "--out", broken, "--resume").err


def test_a_reward_file_is_found_beside_its_recipe_and_may_not_change(command, tmp_path):
    (tmp_path / "terms.py").write_text("def tall(controller):\n    return controller.view.qpos[:, 2]\n")
    recipe, out = tmp_path / "mine.toml", tmp_path / "run"
    recipe.write_text(f"extends = '{write_recipe(tmp_path)}'\ntask.extra_rewards.tall = 'terms.py:tall'")
    assert command("train", recipe, "--out", out, "--steps", 1).status == 0
    assert load_policy(out).recipe["task"]["extra_rewards"] == {"tall": "terms.py:tall"}
    assert command("train", recipe, "--out", out, "--steps", 40, "--resume").status == 0
    (tmp_path / "terms.py").write_text("def tall(controller):\n    return -controller.view.qpos[:, 2]\n")
    assert "terms.py has changed" in command("train", recipe, "--out", out, "--resume").err


@pytest.mark.parametrize("seeds", [(), ("--seeds", 1, 2)])
def test_a_run_keeps_its_settings_when_the_shipped_recipe_changes(command, tmp_path, monkeypatch, seeds):
    monkeypatch.setattr(recipes, "SHIPPED", shipped := tmp_path / "shipped" / "recipes")
    shipped.mkdir(parents=True)
    write_recipe(shipped)

    def train(name, out, iterations, *flags):
        steps = iterations * ITERATION
        return command(
            "train", name, "--out", tmp_path / out, "--steps", steps, "--threads", 1, *seeds, *flags
        )

    train("tiny", "straight", 3)
    train("tiny", "broken", 1)
    newer = dataclasses.replace(RECIPE, description="Newer.", ppo=dataclasses.replace(RECIPE.ppo, epochs=3))
    write_recipe(shipped, newer)
    (shipped / "other.toml").write_text(to_toml(newer))
    assert "ppo.epochs was 1, not 3" in train("tiny", "broken", 3, "--resume", "--ppo.epochs", 3).err
    assert "Leave other out" in train("other", "broken", 3, "--resume").err
    assert train("tiny", "broken", 3, "--resume").status == 0
    for folder in [f"seed-{seed}" for seed in seeds[1:]] or [""]:
        assert learnt(tmp_path / "broken" / folder) == learnt(tmp_path / "straight" / folder)


@pytest.mark.parametrize("number", SIGNALS)
def test_a_stopped_distillation_says_so_and_resumes_exactly(command, tmp_path, monkeypatch, number):
    monkeypatch.setattr(memory, "_ROWS_A_PIECE", 40)
    straight, broken = tmp_path / "straight", tmp_path / "broken"
    assert "Finished" in command("distill", FORMAT_1, "--out", straight, *SMALL).out
    signal_at(monkeypatch, 2, number)
    stopped = command("distill", FORMAT_1, "--out", broken, *SMALL)
    assert stopped.status == 130 and "Stopped" in stopped.out and "Finished" not in stopped.out
    assert json.loads((broken / "summary.json").read_text())["interrupted"]
    assert not load_policy(broken).provenance["finished"]
    first = set(broken.glob("memory/*"))

    assert "Continue it with --resume" in command("distill", FORMAT_1, "--out", broken, *SMALL).err
    assert "updates was 2, not 3" in command("distill", "--out", broken, "--resume", "--updates", 3).err
    assert "teachers.0 was" in command("distill", "stance", "--out", broken, "--resume").err
    assert "`nakmuay distill`" in command("train", "--out", broken, "--resume").err
    for iterations in (3, 5):
        assert (
            "Stopped"
            in command("distill", "--out", broken, "--resume", "--steps", iterations * ITERATION).out
        )
        # A piece of the memory is kept for as long as it holds the same.
        assert len(first & set(broken.glob("memory/*"))) == (iterations == 3)
    assert "Finished" in command("distill", "--out", broken, "--resume").out
    assert learnt(broken) == learnt(straight) and policy_bytes(broken) == policy_bytes(straight)
    assert not (broken / "memory").exists()


def test_distill_never_writes_over_a_teacher_nor_resumes_with_another(command, tmp_path, stance):
    mine = shutil.copytree(FORMAT_1, tmp_path / "mine")
    before = contents(mine)
    assert "an input of this command" in command("distill", mine, "--out", mine, "--overwrite", *SMALL).err
    assert contents(mine) == before

    command("distill", mine, "--out", tmp_path / "run", "--steps", 1, *SMALL)
    moved = mine.rename(tmp_path / "moved")
    assert command("distill", moved, "--out", tmp_path / "run", "--steps", 40, "--resume").status == 0
    save_policy(stance, moved / "policy.safetensors")
    assert "has changed since" in command("distill", "--out", tmp_path / "run", "--resume").err


def test_a_student_has_every_button_and_the_skills_that_he_practised(command, tmp_path):
    teachers = ("teacher-balance", "teacher-footwork", "teacher-hands", "teacher-legs")
    little = ("--hidden", 8, 8, "--task.practised", "jab", "--task.walk-share", 0, "--steps", 1)
    assert command("distill", *teachers, "--out", tmp_path, *SMALL[2:], *little).status == 0
    distilled = Fighter(tmp_path)
    assert (distilled.techniques, distilled.policy.skills) == (
        load_policy("first-student").buttons,
        ("stance", "jab"),
    )
    assert distilled.policy.actor.hidden_sizes == (8, 8)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no terminals of this kind")
@pytest.mark.slow
def test_closing_the_terminal_saves_the_run(tmp_path):
    ours, theirs = os.openpty()
    out = tmp_path / "run"
    # Opening the terminal as the leader of a new session makes it the one that sends SIGHUP.
    opening = f"os.setsid(); os.open({os.ttyname(theirs)!r}, os.O_RDWR)"
    start = f"import os, runpy; {opening}; runpy.run_module('nakmuay')"
    arguments = [sys.executable, "-c", start, "train", write_recipe(tmp_path), "--out", out]
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(arguments, stdout=theirs, stderr=theirs, env=environment) as run:
        os.close(theirs)
        while b"steps" not in os.read(ours, 4096):
            time.sleep(0.01)
        os.close(ours)
    summary = json.loads((out / "summary.json").read_text())
    assert run.returncode == 130 and summary["interrupted"]
    assert summary["steps"] == load_policy(out).steps >= ITERATION
    assert (out / "curves.png").read_bytes().startswith(b"\x89PNG")
