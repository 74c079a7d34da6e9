import dataclasses

import pytest

from nakmuay import InputError
from nakmuay.learn.run.train import train
from nakmuay.studies import experiment
from support.tiny_run import RECIPE, contents, no_pictures  # noqa: F401

RUN = experiment.Result("servo", "servo", 0, {})


@pytest.fixture(autouse=True)
def _tiny(monkeypatch):
    monkeypatch.setattr(experiment, "recipe_of", lambda _: RECIPE)


def test_a_run_that_the_user_made_is_not_adopted(command, tmp_path):
    train(RECIPE, tmp_path / "servo-0", 1, threads=1)
    before = contents(tmp_path)
    assert "did not write" in command("muscles", "--out", tmp_path, "--bodies", "servo", "--steps", 1).err
    assert contents(tmp_path) == before
    assert experiment.claimed(RUN, tmp_path, overwrite=True)[0] is None


def test_its_own_run_carries_on_until_someone_changes_it(tmp_path):
    own = dataclasses.replace(RECIPE, total_steps=99)
    train(own, tmp_path / "servo-0", 1, threads=1, stage_of="muscles")
    assert experiment.claimed(RUN, tmp_path, overwrite=True)[0] == own
    (tmp_path / "servo-0" / "policy.safetensors").write_text("mine")
    with pytest.raises(InputError, match="Move it away, replace it with --overwrite"):
        experiment.claimed(RUN, tmp_path, overwrite=False)
    assert experiment.claimed(RUN, tmp_path, overwrite=True)[0] is None
