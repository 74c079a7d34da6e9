import numpy as np
import pytest

from nakmuay.control.command import NO_BUTTON, Command
from nakmuay.measure.sparring import pair_of
from nakmuay.policy.policy import FIRST_BUTTON
from nakmuay.sparring.rewards import WEIGHTS, Purse
from nakmuay.sparring.sight import BACK, IN, Choice


@pytest.fixture
def pair(student):
    pair = pair_of(student, 2, 1)
    pair.reset(pair.arena.worlds.everyone, np.random.default_rng(0))
    return pair


@pytest.mark.parametrize(("defence", "fits"), [("check", 1), ("cover", 0)])
def test_a_defence_is_paid_only_if_it_fits_a_strike_that_is_coming(student, pair, defence, fits):
    purse, (guard, kick) = (
        Purse(pair),
        (FIRST_BUTTON + student.buttons.index(n) for n in (defence, "low_kick")),
    )
    pair.arena.command(np.array([0]), Command(kick, 0.56), fighter=1)
    pair.arena.command(np.array([0, 1]), Command(guard))
    pair.play_to_next_decision()
    terms = purse.settle()
    assert terms.keys() == WEIGHTS.keys()
    assert terms["answered"].tolist() == [[fits, 0], [0, 0]]
    assert terms["flinched"].tolist() == [[1 - fits, 1], [0, 0]]


def test_defences_do_not_make_a_repeated_strike_cheaper(student, pair):
    purse, (jab, cover) = Purse(pair), (FIRST_BUTTON + student.buttons.index(n) for n in ("jab", "cover"))
    pair.sides[0].habits[:, [jab, cover]] = [[0.5, 0], [0.25, 0.5]]
    pair.arena.command(np.array([0, 1]), Command(jab, 1.44))
    pair.play_to_next_decision()
    plain, thinned = purse.settle()["repeated"][0]
    assert thinned == pytest.approx(plain, abs=0.05)


def test_out_of_range_only_stepping_in_is_free(pair):
    purse = Purse(pair)
    pair.sides[0].carry_out(
        np.array([0, 1]), Choice(np.full(2, NO_BUTTON), np.ones(2, int), np.array([IN, BACK]))
    )
    pair.play_to_next_decision()
    assert purse.settle()["apart"].tolist() == [[False, True], [True, True]]
