import dataclasses

import pytest

from nakmuay import InputError
from nakmuay.learn.recipe import load_any_recipe, load_recipe, shipped_names, to_toml


@pytest.mark.parametrize("name", shipped_names())
def test_a_recipe_survives_being_written_out(name, tmp_path):
    path = tmp_path / "recipe.toml"
    path.write_text(to_toml(load_any_recipe(name)), encoding="utf-8")
    assert load_any_recipe(path) == load_any_recipe(name)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("total_step = 5", "Did you mean 'total_steps'"),
        ("[ppo]\nworlds = 0", "ppo.worlds"),
        ("[ppo]\nregions = ['leg']", "Did you mean 'legs'"),
        ("[task]\nshove_newtons = [300, 100]", "shove_newtons"),
        ("[task]\nphysics_hz = 120", "multiple of 50"),
        ("[task.rewards]\nposes = 1", "Did you mean 'pose'"),
        ("seed = 'one'", "whole number"),
        ("", "empty"),
        ("extends = 'stanse'", "Did you mean 'stance'"),
        ("extends = 'mine.toml'", "extends itself"),
        ("extends = 3", "must be text"),
        ("extends = 'stance'\ntask = 3", "must be a table"),
    ],
)
def test_a_mistake_in_a_recipe_is_named(tmp_path, text, message):
    path = tmp_path / "mine.toml"
    path.write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        load_recipe(path)


def test_a_recipe_extends_another_and_each_ones_paths_are_its_own(tmp_path):
    (tmp_path / "base").mkdir()
    (tmp_path / "base" / "start.safetensors").touch()
    (tmp_path / "base" / "base.toml").write_text(
        "extends = 'stance'\ndescription = 'Base.'\nstart_from = 'start.safetensors'\ntask.rewards.pose = 0.5"
    )
    (tmp_path / "mine.toml").write_text("extends = 'base/base.toml'\ntask.rewards.feet = 0.7\nppo.epochs = 9")
    stance = load_recipe("stance")
    assert load_recipe(tmp_path / "mine.toml") == dataclasses.replace(
        stance,
        description="",
        start_from=str(tmp_path / "base" / "start.safetensors"),
        task=dataclasses.replace(stance.task, rewards=stance.task.rewards | {"pose": 0.5, "feet": 0.7}),
        ppo=dataclasses.replace(stance.ppo, epochs=9),
    )
