import re
from pathlib import Path

MANUAL = (Path(__file__).parents[2] / "docs" / "export.md").read_text(encoding="utf-8")


def example(language):
    return re.search(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)[1]


def test_the_manuals_commands_run_and_its_onnx_example_lands_a_jab(
    command, built_app, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    for line in example("sh").splitlines():
        result = command(*line.split()[1:])
        assert (result.status, result.err) == (0, "")
    exec(example("python"), {})
    assert "hit=True" in capsys.readouterr().out
