"""`teach` loses no work, and resumes with its own settings. These lessons are too small to teach much."""

import dataclasses
import json
import shutil

import pytest

from nakmuay import InputError
from nakmuay.learn import teach as teaching
from nakmuay.learn.algorithms.distill_config import DistillConfig
from nakmuay.learn.assemble import with_clips
from nakmuay.motion.technique import technique_path
from nakmuay.policy.file import load_policy, save_policy
from support.tiny_run import FORMAT_1, RECIPE, contents, no_pictures, signal_at  # noqa: F401


@pytest.fixture
def teach(command, monkeypatch, tmp_path, student):
    """Teaches the jab to a tiny policy, `a`, that has the cross. Each stage has two iterations."""
    task = dataclasses.replace(RECIPE.task, technique_share=1)
    monkeypatch.setattr(
        teaching, "load_recipe", lambda _: dataclasses.replace(RECIPE, total_steps=64, task=task)
    )
    small = DistillConfig(total_steps=64, worlds=4, horizon=8, batch=32, updates=2, memory=100)
    monkeypatch.setattr(teaching, "REFRESHING", small)
    trials = teaching.technique_trials
    monkeypatch.setattr(teaching, "technique_trials", lambda policy, name, *_, **__: trials(policy, name, 1))
    monkeypatch.chdir(tmp_path)
    tiny, cross = load_policy(FORMAT_1), student.clips[2 + student.buttons.index("cross")]
    save_policy(
        with_clips(tiny, [*tiny.clips, cross]).with_skills("cross"), tmp_path / "a" / "policy.safetensors"
    )
    shutil.copy(technique_path("jab"), "mine.toml")
    return lambda *flags, out="b": command("teach", "mine.toml", "--out", out, "--threads", 1, *flags)


@pytest.mark.slow
def test_a_lesson_resumes_in_either_stage_with_the_policy_that_it_began_from(teach, tmp_path, monkeypatch):
    straight = teach("--from", "a", "--seed", 2, out="straight")
    assert straight.out.splitlines()[-1].startswith("Not mastered: ")
    assert json.loads((tmp_path / "straight" / "taught.json").read_text())["mastered"] is False
    signal_at(monkeypatch, 1)
    assert teach("--from", "a", "--seed", 2).status == 130
    assert "--from was" in teach("--resume", "--from", "servo").err
    assert "--seed was 2, not 0" in teach("--resume", "--seed", 0).err
    assert "already holds" in teach().err

    monkeypatch.setattr(teaching, "REFRESHING", DistillConfig(total_steps=1))
    signal_at(monkeypatch, 2)
    assert teach("--resume").status == 130
    assert load_policy("b/distilling").steps == 32 and not (tmp_path / "b" / "policy.safetensors").exists()
    assert teach("--resume").status == 0
    assert load_policy("b").skills == ("stance", "cross", "jab")
    made, expected = (tmp_path / out / "policy.safetensors" for out in ("b", "straight"))
    assert made.read_bytes() == expected.read_bytes()

    before = made.read_bytes()
    signal_at(monkeypatch, 1)
    assert teach("--from", "a", "--overwrite").status == 130
    assert made.read_bytes() == before
    shutil.copy(FORMAT_1 / "policy.safetensors", "a")
    assert "has changed since" in teach("--resume").err


@pytest.mark.parametrize("wrong", [{"steps": 0}, {"threads": -1}])
def test_a_lesson_with_a_wrong_count_writes_nothing(wrong, tmp_path):
    with pytest.raises(InputError, match=next(iter(wrong))):
        teaching.teach("jab", tmp_path / "out", **wrong)
    assert not (tmp_path / "out").exists()


def test_a_lesson_replaces_neither_its_input_nor_a_users_file(teach, tmp_path):
    (tmp_path / "b").mkdir()
    (tmp_path / "b" / "learnt.png").write_text("Mine.")
    before = contents(tmp_path)
    assert "learnt.png" in teach("--from", "a").err
    assert "an input of this command" in teach("--from", "a", "--overwrite", out="a").err
    assert contents(tmp_path) == before


def test_a_lesson_of_the_first_release_resumes_once_its_policy_is_named(teach, tmp_path, monkeypatch):
    signal_at(monkeypatch, 3)
    teach("--from", "a")
    for path in (*tmp_path.glob("b/**/nakmuay-*.json"), *tmp_path.glob("b/lesson.json")):
        path.unlink()
    (tmp_path / "b" / "distilling" / "checkpoint.safetensors").unlink()
    assert "Name it with --from" in teach("--resume").err
    assert teach("--resume", "--from", "a").status == 0
    assert load_policy("b").buttons == ("cross", "jab")
