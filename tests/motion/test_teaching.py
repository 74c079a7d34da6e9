import json
import re
import shlex
from pathlib import Path

import numpy as np
import pytest

from nakmuay import Fighter
from nakmuay.export.server import PageServer
from nakmuay.policy.file import load_policy
from nakmuay.task.config import TaskConfig
from nakmuay.task.environment import Environment
from support.bvh_files import write_humanoid

DOCS = Path(__file__).parents[2] / "docs"


def fenced(page, language):
    return re.search(rf"```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)[1]


@pytest.mark.slow
def test_the_walk_from_a_bvh_file_to_a_shared_page(command, student, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(PageServer, "serve_forever", lambda self: None)
    write_humanoid(tmp_path / "take.bvh", strike="front_kick")
    for line in fenced("teaching.md", "sh").splitlines():
        _, *arguments = shlex.split(line)
        extra = {"teach": ["--steps", 1, "--threads", 1], "play": ["--no-open", "--port", 0]}
        result = command(*arguments, *extra.get(arguments[0], []))
        assert result.status == 0, (line, result.err)

    taught = load_policy("runs/my_kick")
    assert taught.buttons == (*student.buttons, "my_kick") and taught.skills == (
        *student.skills[:-1],
        "my_kick",
        "rising",
    )
    np.testing.assert_array_equal(taught.rising.rows, student.rising.rows)
    # The new teacher takes over the new button and nothing else, and the rest is rehearsed.
    assert load_policy("runs/my_kick/specialist.safetensors").skills == ("stance", "my_kick")
    assert all(taught.recipe["task"][f"{what}_share"] for what in ("rise", "aimed", "combination", "walk"))
    assert set(json.loads(Path("runs/my_kick/taught.json").read_text())["tracking"]["rms_cm"]) >= {"pelvis"}
    assert all(
        Path(name).is_file() for name in ("mine/my_kick.png", "runs/my_kick/learnt.png", "site/index.html")
    )
    fighter = Fighter("runs/my_kick")
    assert fighter.press("my_kick")[2] == taught.clips[-1].info.strike.heights[1]
    assert np.ptp(fighter.reach("my_kick").distance) > 1

    Path("mine/my_kick.toml").write_text(
        Path("mine/my_kick.toml").read_text().replace("radius = 0.1", "radius = 0.2")
    )
    for flags, cause in (([], "already holds"), (["--resume"], "has changed")):
        assert cause in command("teach", "mine/my_kick.toml", "--out", "runs/my_kick", *flags).err


@pytest.mark.slow
def test_a_file_written_by_hand_replaces_a_button_of_a_policy_that_was_taught(command, stance, tmp_path):
    file, start = tmp_path / "mine.toml", "stance"
    for radius in ("0.05", "0.07"):
        file.write_text(fenced("techniques.md", "toml").replace("radius = 0.05", f"radius = {radius}"))
        result = command(
            "teach", file, "--from", start, "--out", tmp_path / radius, "--steps", 1, "--threads", 1
        )
        start = tmp_path / radius
    assert "Replaced the button chest_jab" in result.out
    taught = load_policy(start)
    assert (taught.buttons, taught.clips[-1].info.strike.radius, taught.skills) == (
        ("chest_jab",),
        0.07,
        ("stance", "chest_jab"),
    )


def test_a_favoured_button_gets_a_third_of_the_presses(student):
    environment = Environment(
        student, TaskConfig(technique_share=1, midway_share=1, favoured="teep"), 1000, 0, 1
    )
    names = np.array([clip.info.name for clip in student.clips])[environment.controller.state.clip]
    assert np.mean(names == "teep") == pytest.approx(1 / 3, abs=0.05)
