import re
from pathlib import Path

import pytest

from nakmuay.control.observation import standard_blocks
from nakmuay.learn.recipe import load_recipe
from nakmuay.learn.stages import load_stages
from nakmuay.motion.solve import position_at, site_path, solve
from nakmuay.motion.technique import load_technique

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def example(page, language):
    return re.search(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)[1]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_python_example_lands_its_strike(page, capsys):
    exec(example(page, "python"), {})
    assert "hit=True" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("page", "printed"),
    [("docs/bout.md", "teep on the"), ("docs/code.md", "0 falls"), ("docs/sparring.md", "marks")],
)
def test_every_program_on_a_page_runs(page, printed, capsys):
    for program in re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL):
        exec(program.replace("round_seconds=20", "round_seconds=2"), {})
    assert printed in capsys.readouterr().out


def test_the_gastrocnemius_takes_over_from_the_weak_soleus(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    page = (ROOT / "docs" / "muscles.md").read_text(encoding="utf-8")
    exec(re.search(r"```python\n(import matplotlib.*?)```", page, re.DOTALL)[1], {})
    gains_n = {name: int(gain) for name, gain in map(str.split, capsys.readouterr().out.splitlines())}
    assert gains_n["right_soleus"] < -300 and gains_n["right_gasmed"] > 150
    assert (tmp_path / "weak-soleus.png").stat().st_size


def test_the_example_technique_reaches_its_target(tmp_path):
    path = tmp_path / "example.toml"
    path.write_text(example("docs/techniques.md", "toml"), encoding="utf-8")
    passes = position_at(site_path(solve(load_technique(path)).middle, "left_fist"), 0.2)
    assert passes == pytest.approx([0.7, 0.06, 1.25], abs=0.01)


def test_the_example_recipe_reads(tmp_path):
    path = tmp_path / "example.toml"
    path.write_text(example("docs/training.md", "toml"), encoding="utf-8")
    assert load_recipe(path).start_from == "stance"


def test_the_example_pipeline_reads(tmp_path):
    (path := tmp_path / "example.toml").write_text(example("docs/pipeline.md", "toml"), encoding="utf-8")
    assert list(load_stages(path)["boxer"].needs.values()) == ["standing", "walking", "punches"]


def test_every_observation_block_is_documented():
    text = (ROOT / "docs" / "policy-file.md").read_text(encoding="utf-8")
    assert [block for block in standard_blocks(1, 1, flows=True) if f"`{block.name}`" not in text] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
