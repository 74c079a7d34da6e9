"""Choosing the Warp physics. None of this needs Warp."""

import dataclasses
import os
import subprocess
import sys

import pytest

from nakmuay.files import write_together
from nakmuay.learn.recipe import Recipe
from nakmuay.learn.run import train as training
from nakmuay.learn.run.folder import RunFolder


@pytest.fixture
def chosen(command, monkeypatch, tmp_path):
    """The physics and the number of worlds that a `train` command asks for. Only its recipe is saved."""

    def only_the_recipe(recipe, out, *_, **__):
        files = RunFolder(out).checkpoint_files({}, {"recipe": dataclasses.asdict(recipe)})
        write_together(files)
        return training.Summary(0, 0.0, 1, solved=False, interrupted=False)

    def run(*arguments):
        assert command("train", *arguments, "--out", tmp_path).status == 0
        recipe = RunFolder(tmp_path).recipe(Recipe)
        return recipe.physics, recipe.ppo.worlds

    monkeypatch.setattr(training, "train", only_the_recipe)
    return run


@pytest.mark.parametrize(
    ("flags", "worlds"), [((), 1024), (("--ppo.worlds", 256), 256), (("--ppo.worlds=8",), 8)]
)
def test_warp_gets_1024_worlds_unless_a_flag_says_otherwise_and_resumes_with_them(chosen, flags, worlds):
    assert chosen("stance", "--physics", "warp", *flags) == ("warp", worlds)
    assert chosen("stance", "--resume") == ("warp", worlds)
    assert chosen("stance", "--resume", "--physics", "warp") == ("warp", worlds)


@pytest.mark.parametrize(
    ("text", "flags", "expected"),
    [
        ("seed = 1", (), ("cpu", 256)),
        ('physics = "warp"', (), ("warp", 1024)),
        ('physics = "warp"\nppo.worlds = 64', (), ("warp", 64)),
        ("ppo.worlds = 64", ("--physics", "warp"), ("warp", 1024)),
        ("ppo.worlds = 4096", ("--physics", "warp"), ("warp", 4096)),
    ],
)
def test_a_recipe_files_worlds(chosen, tmp_path, text, flags, expected):
    (tmp_path / "mine.toml").write_text(text, encoding="utf-8")
    assert chosen(tmp_path / "mine.toml", *flags) == expected


def test_without_warp_one_line_names_the_extra(command, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "mujoco_warp", None)
    monkeypatch.delitem(sys.modules, "nakmuay.physics.warp", raising=False)
    result = command("train", "stance", "--physics", "warp", "--out", tmp_path / "run")
    assert result.status == 1
    assert result.err.count("\n") == 1 and "[gpu]" in result.err
    assert not (tmp_path / "run").exists()


def test_jax_may_take_a_gpu_only_when_asked():
    script = """
import os, jax
from nakmuay.learn.run.runtime import limit_threads
for gpu in (True, False):
    limit_threads(1, gpu)
    print(jax.config.jax_platforms, os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"])
"""
    unset = {name: value for name, value in os.environ.items() if not name.startswith(("JAX_", "XLA_"))}
    printed = subprocess.check_output([sys.executable, "-c", script], env=unset, text=True)
    assert printed.splitlines() == ["None false", "cpu false"]
