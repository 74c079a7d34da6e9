"""The learner alone, on toy tasks whose answers are known."""

import re
from pathlib import Path

import numpy as np
import pytest

from nakmuay import InputError
from nakmuay.learn.algorithms import ppo
from nakmuay.learn.algorithms.distributions import Categorical, Gaussian, masked
from nakmuay.learn.algorithms.ppo_config import PpoConfig
from nakmuay.learn.algorithms.rollout import Observation, Outcome, advantages, collect, standardise

WORLDS = 32
NOBODY, EVERYBODY = np.zeros(WORLDS, bool), np.ones(WORLDS, bool)


class Doors:
    """Door `n` pays `n`, and some are locked at random. The best choice is the highest that is open."""

    def __init__(self):
        self.random, self.open, self.forced = np.random.default_rng(0), np.ones((WORLDS, 4), bool), 0

    def observe(self):
        return Observation(self.open, allowed=self.open)

    def step(self, actions):
        self.forced += (~self.open[np.arange(WORLDS), actions]).sum()
        self.open[:, 1:] = self.random.random((WORLDS, 3)) < 0.5
        return Outcome(actions / 3, EVERYBODY, NOBODY)


class Mirror:
    """The first action should be minus the input. The second would pay for being large, but has no noise."""

    def __init__(self):
        self.random, self.shown = np.random.default_rng(0), np.zeros((WORLDS, 1))

    def observe(self):
        return Observation(self.shown)

    def step(self, actions):
        rewards = actions[:, 1] - np.square(actions[:, 0] + self.shown[:, 0])
        self.shown[:] = self.random.uniform(-1, 1, (WORLDS, 1))
        return Outcome(rewards, EVERYBODY, NOBODY)


def trained(environment, distribution, steps):
    *_, (actor, _) = ppo.train(environment, distribution, steps, PpoConfig(gamma=0.5), hidden=(16, 16))
    return actor


def test_he_learns_the_best_allowed_action_and_never_takes_a_forbidden_one():
    doors = Doors()
    actor = trained(doors, Categorical(4), 15_000)
    every_case = np.array([[1, *map(int, f"{case:03b}")] for case in range(8)], bool)
    best = [np.flatnonzero(case).max() for case in every_case]
    assert masked(actor(1.0 * every_case), every_case).argmax(axis=1).tolist() == best
    assert doors.forced == 0


def test_he_learns_a_continuous_action_and_leaves_one_without_noise_alone():
    actor = trained(Mirror(), Gaussian(np.array([0.3, 0])), 15_000)
    shown = np.linspace(-0.9, 0.9, 7)[:, None]
    assert actor(shown)[:, 0] == pytest.approx(-shown[:, 0], abs=0.12)
    assert actor.layers[-1][1][1] == 0


def test_a_world_with_no_allowed_action_is_refused():
    doors = Doors()
    doors.open[3] = False
    with pytest.raises(InputError, match="at least one allowed action"):
        collect(doors, lambda inputs: inputs, Categorical(4), 1, np.random.default_rng(0))


def test_discrete_actions_are_drawn_with_the_probabilities_that_the_update_assumes():
    logits, choice = masked(np.log([[1.0, 3, 9]]), np.array([[True, True, False]])), Categorical(3)
    drawn = choice.sample(logits.repeat(20_000, axis=0), np.random.default_rng(0))
    assumed = np.exp(choice.log_probability(logits.repeat(3, axis=0), np.arange(3)))
    assert assumed == pytest.approx([0.25, 0.75, 0])
    assert np.bincount(drawn, minlength=3) / len(drawn) == pytest.approx(assumed, abs=0.01)
    assert choice.divergence(logits, 0 * logits) == pytest.approx(0.25 * np.log(0.75) + 0.75 * np.log(2.25))


def test_the_example_in_the_docs_learns(capsys):
    page = (Path(__file__).parents[2] / "docs" / "learner.md").read_text(encoding="utf-8")
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
    assert "He goes right: True" in capsys.readouterr().out


def column(*values):
    return np.array(values)[:, None]


@pytest.mark.parametrize(
    ("fell", "cut", "expected"),
    [
        # Surprises are 0.5 * reward + 0.5 * next value - value, and each passes a quarter of itself back.
        (False, False, [1 + 0.25 * 2, 2]),
        (True, False, [0, 2]),
        (False, True, [0.5, 2]),
    ],
)
def test_advantages_worked_by_hand(fell, cut, expected):
    found = advantages(
        column(2.0, 4.0), column(1.0, 2.0, 4.0), column(fell, False), column(cut, False), 0.5, 0.5
    )
    assert found[:, 0].tolist() == expected


def test_standardising_halves_the_gap_between_situations():
    situations = np.repeat([[0], [1]], 50_000, axis=1)
    estimates = np.random.default_rng(0).normal(size=situations.shape) * [[1], [9]]
    evened = standardise(estimates, situations)
    assert evened.std() == pytest.approx(1, abs=1e-3)
    assert evened[1].std() / evened[0].std() == pytest.approx(3, rel=0.02)
