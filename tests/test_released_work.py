"""What users stored with release 0.1.0 opens, and the programs in its docs run.

That release's own code wrote everything in data/format-1. Its run and its recording are tested in the
folders learn and brain.
"""

import re

import numpy as np
import pytest

from nakmuay.motion.mocap.preview import read_original
from nakmuay.motion.solve import position_at, site_path, solve
from nakmuay.motion.technique import load_technique
from support.tiny_run import FORMAT_1


def programs(page):
    section = (
        (FORMAT_1 / "programs.md").read_text(encoding="utf-8").split(f"## {page}\n")[1].split("\n## ")[0]
    )
    return re.findall(r"```python\n(.*?)```", section, re.DOTALL)


@pytest.mark.parametrize(
    ("name", "frames", "passes"),
    [("keyframed", 32, [0.6600, 0.0350, 1.4300]), ("imported", 111, [0.5740, 0.0080, 0.7839])],
)
def test_a_technique_gives_the_strike_that_it_gave(name, frames, passes):
    technique = load_technique(FORMAT_1 / f"{name}.toml")
    poses, strike = solve(technique).middle, technique.strike
    assert len(poses) == frames
    assert position_at(site_path(poses, strike.striker), strike.time) == pytest.approx(passes, abs=1e-3)


def test_an_imported_techniques_capture_opens():
    assert read_original(FORMAT_1 / "imported.toml", 111).joints.shape[::2] == (111, 3)


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/muscles.md", "docs/export.md"])
def test_a_program_that_throws_a_strike_lands_it(page, command, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    if page == "docs/export.md":
        assert command("export", "onnx", "--out", "actor.onnx").status == 0
    exec(*programs(page), {})
    assert "hit=True" in capsys.readouterr().out


def test_the_program_that_draws_him_runs():
    exec(programs("docs/brain.md")[1], names := {})
    assert names["picture"].shape == (480, 640, 3)
    assert np.ptp(names["picture"]) > 200


@pytest.mark.slow
def test_the_program_that_reads_a_new_recording_runs(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    quick = ("--techniques", "jab", "--takes", 2, "--silencing", "none")
    assert command("brain", "--out", "brain", *quick).status == 0
    exec(programs("docs/brain.md")[0], names := {})
    assert names["neurons"].shape[::2] == (2, 512)


@pytest.mark.slow
def test_the_programs_that_train_run(tmp_path, monkeypatch, capsys):
    pytest.importorskip("stable_baselines3")
    monkeypatch.chdir(tmp_path)
    exec("".join(programs("docs/gymnasium.md")).replace("STEPS = 500_000", "STEPS = 1"), {})
    assert re.fullmatch(r"After 10 s: \w+\nSolved: False at \d+ steps\n", capsys.readouterr().out)
    assert (tmp_path / "mine.safetensors").is_file()
