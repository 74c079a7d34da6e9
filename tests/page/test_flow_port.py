"""The port of combinations, aim, the staying bag, held defences and getting up, against Python."""

import itertools

import numpy as np
import pytest

from nakmuay import Fighter
from nakmuay.control.modes import RISING_MODE, TECHNIQUE_MODE
from nakmuay.control.spin import frame_turn
from nakmuay.control.state import FOOTWORK_CLIP, RISING_CLIP, STANCE_CLIP
from nakmuay.policy.policy import FIRST_BUTTON
from support.agreement import Recording, assert_agreement

pytestmark = pytest.mark.slow

COMBINATION = ("jab", "jab", "cross", "lead_hook", "low_kick", "parry", "cross")


@pytest.fixture
def recording(node, page_policy):
    recording = Recording(Fighter(page_policy, ropes=True), shared_actions=True)
    recording.run(5, ("reset", 0.3))
    return recording


def _agreed(recording, folder):
    """Python's values by field, once the port has been seen to agree. Each test checks what they show."""
    expected = recording.expected()
    assert_agreement(recording.labels, expected, recording.replayed(folder))
    return {name: values.squeeze() for name, values in expected.items()}


def _changes(values):
    return set(itertools.pairwise(values["control.clip"].astype(int).tolist()))


def _clip(recording, name):
    return FIRST_BUTTON + recording.subject.techniques.index(name)


def test_a_combination_agrees(recording, tmp_path):
    recording.run(190, *(("press", name) for name in COMBINATION))
    cuts = {(_clip(recording, a), _clip(recording, b)) for a, b in itertools.pairwise(COMBINATION[1:5])}
    assert cuts <= _changes(_agreed(recording, tmp_path))


def test_strikes_out_of_a_walk_and_a_dash_agree(recording, tmp_path):
    thrown = {"jab": 0.7, "low_kick": 0.5, "teep": 0.6, "slip_left": 0.6, "cross": 1.0}
    for name, push in thrown.items():
        recording.label = name
        recording.run(33, ("reset", 0.6), ("walk", push, 0.1))
        recording.run(45, ("press", name))
    assert {(FOOTWORK_CLIP, _clip(recording, name)) for name in thrown} <= _changes(
        _agreed(recording, tmp_path)
    )


def test_stepping_to_a_point_agrees(recording, tmp_path):
    for label, presses in {
        "far, and to his left": [("jab", [1.15, 0.45, 1.6])],
        "close, and to his right": [("cross", [0.45, -0.2, 1.2])],
        "out of a recovery": [("jab", [0.7, 0.0, 1.4]), ("low_kick", [1.35, -0.3, 0.5])],
    }.items():
        recording.label = label
        recording.run(110, ("reset", 0.1), *(("press", name, "middle", "air", at) for name, at in presses))
    values = _agreed(recording, tmp_path)
    assert ((values["control.clip"] == FOOTWORK_CLIP) & (values["after.mode"] == TECHNIQUE_MODE)).sum() > 20
    assert values["control.closing_ticks"].max() > 10 and np.ptp(values["control.heading"]) > 0.3


def test_strikes_at_a_swinging_bag_agree(recording, tmp_path):
    jab, cross, kick, uppercut = (
        ("press", name, "middle", "bag") for name in ("jab", "cross", "low_kick", "lead_uppercut")
    )
    recording.label = "a bag that a press hangs"
    recording.run(150, cross, jab, uppercut, kick)
    recording.label = "a bag that was hung out of range"
    recording.run(70, ("reset", 0.2), ("hang_bag", 1.25, 0.2), jab)
    recording.label = "the ball, and then the bag"
    recording.run(110, ("reset", 0.5), uppercut, jab)
    recording.run(3, ("remove_bag",))
    values = _agreed(recording, tmp_path)
    followed = np.diff(values["control.target"], axis=0).any(axis=1) & values["sights.current"][1:].astype(
        bool
    )
    assert followed.sum() > 20 and values["result.impulse"].max() > 1
    assert values["hanging.bag_stays"][-4:].tolist() == [1, 0, 0, 0]


def test_held_defences_agree(recording, tmp_path):
    recording.run(60, ("hold", "check"))
    recording.run(45, ("release",))
    recording.run(35, ("reset", 0.2), ("hold", "cover"))
    recording.run(30, ("press", "jab"), ("hold", "block_left"))
    recording.run(5, ("hold", "cover"), ("release",))
    values = _agreed(recording, tmp_path)
    paused = (np.diff(values["control.progress"]) == 0) & values["control.held"][1:].astype(bool)
    assert set(values["control.clip"][1:][paused]) >= {_clip(recording, "check"), _clip(recording, "cover")}


@pytest.mark.parametrize("heading", [0, 150])
def test_getting_up_agrees(recording, heading, tmp_path):
    fighter = recording.subject
    recording.run(60, ("shove", 1500, heading))
    recording.run(60, ("get_up",))
    while fighter.mode in ("down", "rising"):
        assert len(recording.calls) < 1000, "he has not got up"
        recording.tick()
    recording.run(30, ("press", "jab"))
    values = _agreed(recording, tmp_path)
    assert {(STANCE_CLIP, RISING_CLIP)} <= _changes(values) and RISING_MODE in values["after.mode"]
    assert not values["control.gets_up"][-1]


def test_an_attempt_to_get_up_that_is_knocked_over_agrees(recording, tmp_path):
    recording.run(60, ("shove", 1500, 180))
    recording.run(110, ("get_up",))
    recording.run(70, ("shove", 2500, 90))
    values = _agreed(recording, tmp_path)
    given_up = (values["control.clip"][:-1] == RISING_CLIP) & (values["control.clip"][1:] == STANCE_CLIP)
    assert values["control.progress"][:-1][given_up].min() < 0.9


def test_the_frame_of_a_spin_agrees(node, early_spinner, tmp_path):
    recording = Recording(Fighter(early_spinner, ropes=True), shared_actions=True)
    recording.run(5, ("reset", 0.3))
    recording.run(6, ("press", "jab"))
    controller = recording.subject.controller
    assert frame_turn(controller.state, controller.library)[0] > 1
    _agreed(recording, tmp_path)


def test_a_stalled_spin_agrees(node, spinner, tmp_path):
    recording = Recording(Fighter(spinner, ropes=True), shared_actions=True)
    recording.run(5, ("reset", 0.3))
    recording.run(50, ("press", "jab"))
    assert _agreed(recording, tmp_path)["control.survive_ticks"].any()
