"""The port of the bout against Python: the corners' sight and choices, the blows, and the referee."""

import numpy as np
import pytest

from nakmuay import Bout
from nakmuay.sparring import referee, rules
from support.agreement import ENDINGS, PHASES, Recording, assert_agreement

pytestmark = pytest.mark.slow


def _begin(bout):
    recording = Recording(bout, shared_actions=True)
    recording.run(1, ("reset", 0.3, 0.8))
    return recording


def _fight_until(recording, done):
    while not done():
        assert len(recording.calls) < 2000, f"the only blows are {recording.subject.blows}"
        recording.run(10, *([("reset", 0.5, 0.1)] if recording.subject.over else []))


def _agreed(recording, folder):
    expected = recording.expected()
    assert_agreement(recording.labels, expected, recording.replayed(folder))
    return expected


def _phases(expected):
    return {PHASES[int(phase)] for phase in expected["referee.phase"].flat}


def test_a_tactician_against_a_script_agrees(node, page_policy, page_tactics, tmp_path):
    bout = Bout(page_tactics, "counter", red_policy=page_policy, blue_policy=page_policy)
    recording, seen = _begin(bout), set()

    def blows_of_every_kind():
        seen.update(kind for blow in bout.blows for kind in (blow.who, blow.clean))
        return seen == {"red", "blue", True, False}

    _fight_until(recording, blows_of_every_kind)
    expected = _agreed(recording, tmp_path)
    assert np.ptp(expected["red/tactics.allowed"], axis=0).mean() > 0.5
    assert expected["referee.points"].any() and expected["blue/sight.habits"].any()


def test_the_bell_the_break_and_the_decision_agree(node, page_policy, tmp_path):
    """Red is commanded as the page's player is."""
    bout = Bout(None, "kicker", rounds=2, round_seconds=1.5, red_policy=page_policy, blue_policy=page_policy)
    recording = _begin(bout)
    recording.run(50, ("red.walk", 0.7, 0.2))
    recording.run(10, ("red.face_opponent",), *(("red.press", name) for name in ("jab", "cross", "jab")))
    _fight_until(recording, lambda: bout.over)
    assert _phases(_agreed(recording, tmp_path)) >= {"fight", "break", "over"}
    assert (bout.referee.round, bout.score.ending) == (2, "decision")


def test_a_knockdown_and_its_count_agree(node, page_policy, tmp_path, monkeypatch):
    monkeypatch.setattr(referee, "COUNT_SECONDS", 2.0)  # The manifest hands this to the port too.
    bout = Bout("pressure", "dummy", rounds=1, red_policy=page_policy, blue_policy=page_policy)
    recording = _begin(bout)
    _fight_until(recording, lambda: any(blow.clean for blow in bout.blows))
    recording.run(30, ("blue.shove", 1500, 90))
    _fight_until(recording, lambda: bout.over)
    assert "count" in _phases(_agreed(recording, tmp_path))
    assert (bout.score.winner, bout.score.ending, bout.score.marks["blue"]) == ("red", "count", 8)


def test_a_stoppage_between_two_muscle_bodies_agrees(node, tmp_path, monkeypatch):
    monkeypatch.setattr(rules, "HARD_N_S", 0.0)
    monkeypatch.setattr(rules, "STOPPING_WEAR_N_S", 1.0)
    bout = Bout(None, "dummy", rounds=1, red_body="myoleg26", blue_body="joint-muscles")
    recording = _begin(bout)
    # Any further, and he may walk into the other and fall.
    recording.run(60, ("red.walk", 0.7, 0))
    while not bout.over:
        assert len(recording.calls) < 1000, f"the only blows are {bout.blows}"
        recording.run(50, ("red.walk", 0, 0), ("red.press", "body_cross"))
    assert _agreed(recording, tmp_path)["referee.ending"][-1] == ENDINGS.index("stoppage")


def test_a_tactician_agrees_in_a_body_that_lacks_some_of_his_buttons(
    node, page_policy, page_tactics, tmp_path
):
    bout = Bout("basic", page_tactics, red_policy=page_policy, blue_body="myoleg26")
    recording = _begin(bout)
    _fight_until(recording, lambda: bout.contest.pair.sides[1].habits.any())
    assert _agreed(recording, tmp_path)["blue/sight.habits"].any()
