import dataclasses
import json

import pytest

from nakmuay.learn.recipe import load_recipe
from nakmuay.learn.run.folder import Summary
from nakmuay.studies import benchmark
from nakmuay.studies.benchmark import Benchmark, Rates, Solving, tables


def test_the_tables_give_each_rate_as_a_share_of_bare_physics():
    result = Benchmark(
        (Rates(2, 256, 20_000, 15_000, 8_000, 900.0),),
        (Solving("Stable-Baselines3", 0, 4_000_000, 600, False, "stage shoves"),),
        0.7,
        8.0,
    )
    rates, solving, _ = tables(result)
    assert rates.rows == [("256", "2", "20,000", "15,000 (75%)", "8,000 (40%)", "–", "900")]
    assert solving.rows == [("Stable-Baselines3", "0", "4.00", "10.0", "no: stage shoves")]


def test_both_learners_solve_the_stance_from_every_seed(monkeypatch):
    def apart(module, _, recipe, threads, most_seconds=None):
        summary = Summary(recipe.seed, most_seconds or 60.0, threads, True, False)
        return (summary, "") if module == "baseline" else summary

    monkeypatch.setattr(benchmark, "_apart", apart)
    monkeypatch.setattr(benchmark, "has_baseline", lambda: True)
    runs = benchmark._solving(load_recipe("stance"), 1, [3, 4], lambda _: None)
    assert [(run.learner, run.steps, run.seconds) for run in runs] == [
        ("nakmuay", 3, 60), ("nakmuay", 4, 60), ("Stable-Baselines3", 3, 300), ("Stable-Baselines3", 4, 300),
    ]  # fmt: skip


@pytest.mark.slow
def test_the_command_measures_every_layer(command):
    pytest.importorskip("stable_baselines3")
    result = command("benchmark", "--seconds", 0.01, "--no-scaling", "--threads", 1, "--json")
    (rates,) = json.loads(result.out)["rates"]
    assert all(rates[layer] > 0 for layer in ("limit", "environment", "training", "baseline"))


@pytest.mark.slow
def test_the_baseline_stops_when_its_time_is_up_and_leaves_no_log(tmp_path, monkeypatch):
    pytest.importorskip("stable_baselines3")
    from nakmuay.studies import baseline

    monkeypatch.setenv("SB3_LOGDIR", str(tmp_path / "log"))
    recipe = load_recipe("stance")
    summary, reached = baseline.solving(
        dataclasses.replace(recipe, ppo=dataclasses.replace(recipe.ppo, worlds=16)), 1, 0
    )
    assert (summary.steps, summary.solved) == (16, False) and "stage hold" in reached
    assert not (tmp_path / "log").exists()
