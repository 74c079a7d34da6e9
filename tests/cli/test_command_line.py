import json

import pytest
from PIL import Image


def test_list_names_everything(command):
    result = command("list")
    assert result.status == 0
    assert all(name in result.out for name in ("switch_knee", "servo", "teacher-legs", "stance"))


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
        (
            ["train", "stance", "--out", "x", "--ppo.worlds", "1000000", "--ppo.horizon", "999"],
            "GB of memory",
        ),
        (["distill", "stance", "--out", "x", "--memory", "100000000000"], "GB of memory"),
        (["train", "stance", "--out", "x" * 300], "too long"),
        (["train", "stance", "--out", "aux", "--seeds", "1"], "Windows reserves"),
        (["train", "stance", "--out", "x", "--seeds", "9" * 400], "seed"),
        (["retrain", "--out", "x", "--seed", "9" * 400], "seed"),
        (["retrain", "--out", "x", "--seed", "-1"], "from 0 to 4294967295, not -1"),
        (["retrain", "--out", "x", "--threads", "-1"], "threads"),
        (["teach", "jab", "--out", "x", "--threads", "-1"], "threads"),
        (["teach", "jab", "--out", "x", "--steps", "0"], "steps"),
        (["teach", "jab", "--out", "x", "--resume"], "no checkpoint"),
        (["distill", "--out", "x"], "at least one teacher"),
        (["retrain", "--out", "x", "--only", "studnet"], "Did you mean 'student'"),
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
