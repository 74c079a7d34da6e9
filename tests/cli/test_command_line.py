import dataclasses
import json
import signal
import subprocess
import sys
import time

import filelock
import pytest
from PIL import Image

from nakmuay import Fighter
from nakmuay.learn.algorithms.ppo_config import PpoConfig
from nakmuay.learn.recipe import load_recipe
from nakmuay.learn.run.train import train

TINY = ("--ppo.worlds", 8, "--ppo.horizon", 16, "--ppo.minibatches", 1, "--ppo.epochs", 1)
ITERATION = 8 * 16


def weights(folder):
    return (folder / "policy.full.safetensors").read_bytes()


def test_list_names_everything(command):
    result = command("list")
    assert result.status == 0
    assert all(name in result.out for name in ("switch_knee", "servo", "teacher-legs", "stance"))


def test_train_writes_a_run_and_never_overwrites_one_unasked(command, tmp_path):
    arguments = ("train", "stance", "--out", tmp_path, "--steps", ITERATION, "--seed", 5, *TINY)
    arguments += ("--task.rewards.pose", 0.2)
    assert command(*arguments).status == 0
    assert Fighter(tmp_path / "policy.safetensors").policy.seed == 5
    assert load_recipe(tmp_path / "recipe.toml").total_steps == load_recipe("stance").total_steps
    assert load_recipe(tmp_path / "recipe.toml").task.rewards["pose"] == 0.2
    assert (tmp_path / "curves.png").exists() and list(tmp_path.glob("events.out.*"))

    before = weights(tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    assert "--overwrite" in command(*arguments).err
    assert "Unknown technique" in command(*arguments, "--overwrite", "--techniques", "jap").err
    assert "seed was 5, not 6" in command(*arguments, "--resume", "--seed", 6).err
    with filelock.FileLock(tmp_path / ".lock"):
        assert "Another run" in command(*arguments, "--resume").err
    assert weights(tmp_path) == before
    assert command(*arguments, "--overwrite", "--seed", 6).status == 0
    assert weights(tmp_path) != before
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_stopping_and_resuming_gives_the_same_weights(command, tmp_path):
    recipe = tmp_path / "mixed.toml"
    recipe.write_text(
        "start_from = 'stance'\ntechniques = ['jab']\n[task]\nepisode_seconds = 1\n"
        "shove_every_seconds = [0.4, 1]\n"
        "technique_share = 0.5\nwalk_share = 0.3\nprop_share = 0.5\n"
    )
    straight, broken = tmp_path / "straight", tmp_path / "broken"
    assert command("train", recipe, "--out", straight, "--steps", 5 * ITERATION, *TINY).status == 0
    assert command("train", recipe, "--out", broken, "--steps", 2 * ITERATION, *TINY).status == 0
    assert weights(broken) != weights(straight)
    assert command("train", recipe, "--out", broken, "--steps", 5 * ITERATION, "--resume").status == 0
    assert weights(broken) == weights(straight)

    recipe.write_text(recipe.read_text().replace("walk_share = 0.3", "walk_share = 0.1"))
    assert "task.walk_share was 0.3, not 0.1" in command("train", recipe, "--out", broken, "--resume").err


def test_a_stance_run_with_the_default_batches_resumes_by_name(command, tmp_path):
    released = dataclasses.replace(
        load_recipe("stance"), ppo=PpoConfig(worlds=8, kl=(0.1, 0.05), noise=(0.7, 0.25))
    )
    train(released, tmp_path / "straight", 2 * ITERATION, threads=1)
    train(released, tmp_path / "broken", ITERATION, threads=1)
    resume = ("train", "stance", "--out", tmp_path / "broken", "--ppo.worlds", 8, "--resume", "--threads", 1)
    assert "ppo.epochs was 4, not 3" in command(*resume, "--ppo.epochs", 3).err
    assert command(*resume, "--steps", 2 * ITERATION).status == 0
    assert weights(tmp_path / "broken") == weights(tmp_path / "straight")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to catch")
def test_sigterm_saves_before_exiting(tmp_path):
    arguments = [sys.executable, "-m", "nakmuay", "train", "stance", "--out", tmp_path, *map(str, TINY)]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as run:
        while not (tmp_path / "checkpoint.safetensors").exists() and run.poll() is None:
            time.sleep(0.05)
        run.send_signal(signal.SIGTERM)
        assert "--resume" in run.communicate()[0]
    assert json.loads((tmp_path / "summary.json").read_text())["steps"] >= ITERATION


def test_distill_gives_a_student_with_every_button(command, tmp_path, student):
    teachers = ("teacher-balance", "teacher-footwork", "teacher-hands", "teacher-legs")
    small = ("--worlds", 8, "--batch", 64, "--steps", ITERATION)
    assert command("distill", *teachers, "--out", tmp_path, *small).status == 0
    distilled = Fighter(tmp_path)
    assert distilled.techniques == student.buttons
    assert distilled.policy.actor.hidden_sizes == (512, 512)

    carried_on = ("--start-from", "stance", "--out", tmp_path / "more")
    assert command("distill", "stance", "teacher-legs", *carried_on, *small).status == 0
    assert Fighter(tmp_path / "more").policy.actor.hidden_sizes == (256, 128)


def test_evaluate_prints_json_alone_or_tables(command):
    arguments = ("evaluate", "stance", "--quick", "--only", "cubes", "techniques")
    report = json.loads(command(*arguments, "--json").out)
    assert (report["cubes"]["trials"], report["techniques"], report["stance"]) == (8, None, None)
    assert f"{report['cubes']['falls']} of 8" in command(*arguments).out


@pytest.mark.parametrize("source", [(), ("--policy", "servo")])
def test_preview_draws_a_strip(command, tmp_path, source):
    assert command("technique", "preview", "jab", "--out", tmp_path / "jab.png", *source).status == 0
    with Image.open(tmp_path / "jab.png") as strip:
        assert strip.width > 2 * strip.height
        assert len(strip.getcolors(1 << 20)) > 50


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["trian"], "Did you mean 'train'"),
        (["train", "stanse", "--out", "x"], "Did you mean 'stance'"),
        (["train", "--out", "x"], "Name the recipe"),
        (["train", "stance", "--out", "x", "--steps", "-5"], "steps"),
        (["train", "stance", "--out", "x", "--ppo.gamma", "2"], "ppo.gamma"),
        (["train", "stance", "--out", "x", "--resume"], "no checkpoint"),
        (["train", "stance", "--out", "x", "--techniques", "jab"], "technique_share is 0"),
        (["train", "teacher-legs", "--out", "x"], "Train legs-rough first"),
        (["technique", "preview", "stance", "--out", "."], "it is a folder"),
        (["distill", "nobody.safetensors", "--out", "x"], "no policy file"),
        (["evaluate", "--body", "jelly"], "servo"),
        (["technique", "preview", "jap", "--out", "x.png"], "Did you mean 'jab'"),
    ],
)
def test_a_mistake_gets_a_short_message_and_writes_nothing(
    command, tmp_path, monkeypatch, arguments, message
):
    monkeypatch.chdir(tmp_path)
    result = command(*arguments)
    assert result.status != 0
    assert message in result.err
    assert "Traceback" not in result.err
    assert not list(tmp_path.iterdir())
