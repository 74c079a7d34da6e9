import re
from pathlib import Path

import numpy as np
import pytest

from nakmuay import InputError
from nakmuay.task.config import TaskConfig
from nakmuay.task.environment import Environment

PAGE = (Path(__file__).parents[2] / "docs" / "rewards.md").read_text(encoding="utf-8")


def environment_with(stance, tmp_path, source, function="term"):
    (tmp_path / "mine.py").write_text(source)
    return Environment(
        stance, TaskConfig(extra_rewards={"mine": f"{tmp_path / 'mine.py'}:{function}"}), 3, 0, 1
    )


def test_the_documented_term_is_added_to_the_reward(stance, tmp_path):
    source = re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1]
    ours, plain = (
        environment_with(stance, tmp_path, source, "stay_near_the_start"),
        Environment(stance, TaskConfig(), 3, 0, 1),
    )
    for environment in (ours, plain):
        environment.worlds.qpos[:, 0] += 2
        environment.arena.refresh()
    with_it, without = (environment.play(np.zeros((3, 48))).terms for environment in (ours, plain))
    assert ours.term_names[-1] == "mine"
    assert with_it.sum(axis=0) - without.sum(axis=0) == pytest.approx([-0.2] * 3, abs=0.01)


def test_everything_that_the_page_says_a_term_can_read_has_a_row_a_world(stance):
    controller = Environment(stance, TaskConfig(), 3, 0, 1).controller
    names = re.findall(r"`(view|worlds|senses|state)\.(\w+)`", PAGE)
    assert len(names) > 15
    for part, name in names:
        assert name == "model" or len(getattr(getattr(controller, part), name)) == 3


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def tern(controller): ...", "Did you mean 'tern'"),
        ("def term(controller): return 1.0", r"shape \(3,\)"),
        ("def term(controller): return controller.state.progress * float('nan')", "finite"),
    ],
)
def test_a_bad_term_is_refused(stance, tmp_path, source, message):
    with pytest.raises(InputError, match=message):
        environment_with(stance, tmp_path, source).play(np.zeros((3, 48)))


@pytest.mark.parametrize(
    ("terms", "message"), [({"a": "mine.py"}, "FILE.py:FUNCTION"), ({"alive": "a.py:b"}, "already")]
)
def test_a_badly_named_term_is_refused(terms, message):
    with pytest.raises(InputError, match=message):
        TaskConfig(extra_rewards=terms)
