import dataclasses

import pytest

from nakmuay.arena.blows import Blow
from nakmuay.sparring import rules
from nakmuay.sparring.referee import Referee

JAB = Blow(0.0, "red", "jab", "fist", "trunk", True, 5.0, 25.0, (0, 0, 1))


def blow(**changes):
    return dataclasses.replace(JAB, **changes)


class Scene:
    def __init__(self, rounds=2, round_seconds=20):
        self.blows, self.ticks = [], 0
        self.referee = Referee(self.blows, rounds, round_seconds)

    def land(self, **changes):
        self.blows.append(blow(time=self.ticks / 50, **changes))

    def wait(self, seconds, floored=(False, False), staggering=(False, False)):
        for _ in range(round(seconds * 50)):
            self.ticks += 1
            self.referee.watch(self.ticks / 50, floored, staggering)
        return self.referee.phase


def test_blows_score_by_limb_place_and_force():
    assert rules.points(JAB) == 1
    assert rules.points(blow(where="glove", clean=False)) == 0
    assert rules.points(blow(limb="shin", where="head", impulse=500)) == pytest.approx(1.8 * 1.25 * 1.5)
    assert min(rules.points(blow(limb=limb)) for limb in ("knee", "shin", "instep", "sole")) > 1


@pytest.mark.parametrize(
    ("red_blows", "blue_blows", "blue_scored_knockdowns", "marks"),
    [(0, 0, 0, (10, 10)), (3, 2, 0, (10, 9)), (9, 1, 1, (8, 10)), (0, 5, 4, (7, 10))],
)
def test_rounds_are_marked_out_of_ten(red_blows, blue_blows, blue_scored_knockdowns, marks):
    blows = [JAB] * red_blows + [blow(who="blue")] * blue_blows
    assert tuple(rules.judge_round(blows, {"red": 0, "blue": blue_scored_knockdowns}).marks.values()) == marks


def test_the_bell_parts_them_and_blows_after_it_do_not_count():
    scene = Scene()
    scene.land()
    assert (scene.wait(19.98), scene.wait(0.02)) == ("fight", "break")
    scene.land(who="blue")
    assert (scene.wait(4), scene.referee.round, scene.referee.clock) == ("fight", 2, 0)
    assert scene.referee.score.winner is None
    assert scene.wait(20) == "over"
    score = scene.referee.score
    assert (score.marks, score.winner, score.ending) == ({"red": 20, "blue": 19}, "red", "decision")


@pytest.mark.parametrize(("delay", "knockdowns"), [(1, 1), (3, 0)])
def test_a_fall_is_a_knockdown_only_soon_after_a_clean_blow(delay, knockdowns):
    scene = Scene()
    scene.land()
    scene.wait(delay)
    assert (scene.wait(6, (False, True)), scene.referee.count, scene.wait(0.02)) == ("count", 6, "fight")
    assert scene.referee.score.rounds[0].knockdowns == {"red": knockdowns, "blue": 0}


def test_one_who_hangs_on_the_ropes_is_counted_until_he_has_his_balance():
    scene, hanging = Scene(rounds=1, round_seconds=60), {"staggering": (True, False)}
    assert (scene.wait(5, **hanging), scene.wait(3, **hanging), scene.wait(0.02)) == (
        "fight",
        "count",
        "fight",
    )
    assert (scene.wait(14.98, **hanging), scene.wait(0.02, **hanging)) == ("count", "over")
    assert (scene.referee.score.winner, scene.referee.score.ending) == ("blue", "count")


def test_the_count_ends_when_he_is_up_even_if_he_is_still_shaky():
    scene, shaky = Scene(), (True, False)
    assert (scene.wait(7, shaky, shaky), scene.wait(1, staggering=shaky)) == ("count", "fight")


@pytest.mark.parametrize(("floored", "winner"), [((True, False), "blue"), ((True, True), None)])
def test_the_bell_saves_nobody_from_a_count_of_ten(floored, winner):
    scene = Scene(rounds=1)
    scene.land()
    scene.wait(19)
    assert (scene.wait(9.98, floored), scene.wait(0.02, floored)) == ("count", "over")
    assert (scene.referee.score.winner, scene.referee.score.ending) == (winner, "count")


@pytest.mark.parametrize(("rounds", "ending"), [(3, "stoppage"), (None, None)])
def test_hard_blows_end_a_bout_that_has_rounds_and_soft_ones_never_do(rounds, ending):
    scene = Scene(rounds)
    for impulse in [rules.HARD_N_S] * 50 + [rules.HARD_N_S + rules.STOPPING_WEAR_N_S / 29] * 10:
        assert scene.referee.phase == "fight"
        scene.land(where="head", impulse=impulse)
        scene.wait(0.1)
    assert (scene.referee.score.ending, scene.referee.score.winner) == (ending, ending and "red")
