"""The arithmetic, on signals whose answers are known."""

import numpy as np
import pytest

from nakmuay.body.look import GLOWS
from nakmuay.body.skeleton import HINGE_NAMES
from nakmuay.brain.analysis import signals
from nakmuay.brain.joints import JOINTS, joint_share, joint_torque_nm


def test_response_is_distance_from_rest_in_units_of_the_spread():
    rest = signals.Rest.of(np.array([[1.0, 5.0], [3.0, 5.0]]))
    assert rest.response(np.array([2 - 2.1, 5.1])) == pytest.approx([2, 2], abs=1e-4)


def test_similarity_ignores_loudness_and_removes_the_average():
    cosines = signals.similarity(np.array([[1, 0], [100, 0], [0, 3], [0, 1]]))
    assert cosines[0] == pytest.approx([1, 1, -1, -1])
    assert signals.similarity(np.eye(5))[0, 1:] == pytest.approx(-1 / 4)


@pytest.mark.parametrize("patterns", [np.zeros((3, 4)), np.ones((3, 4))])
def test_patterns_with_nothing_of_their_own_are_unrelated_and_not_nan(patterns):
    assert (signals.similarity(patterns) == np.eye(3)).all()


def test_shared_counts_and_their_clipping_to_the_width():
    patterns = np.array([[9, 8, 1, 0], [0, 8, 9, 1], [0, 1, 8, 9]])
    assert signals.shared_counts(patterns, 2).tolist() == [[2, 1, 0], [1, 2, 1], [0, 1, 2]]
    assert (signals.shared_counts(patterns, 40) == 4).all()


def test_seven_of_ten_is_enough_for_the_core():
    assert signals.core(np.eye(2)[[0] * 7 + [1] * 3], 1, 0.7).tolist() == [0]
    assert signals.core(np.eye(2)[[0] * 6 + [1] * 4], 1, 0.7).tolist() == []


def test_orders_and_groups():
    assert signals.peak_order(np.eye(3)[[2, 0, 1]]).tolist() == [2, 0, 1]
    groups = signals.preference_groups(np.array([[2, 0, 7], [1, 3, 1], [0, 0, 0]]))
    assert [group.tolist() for group in groups] == [[2, 0], [1], []]


@pytest.mark.parametrize(
    ("forecast", "seconds"),
    [([1, 1, 1, 0.6, 0.4], 0.04), ([1, 1, 1, 0.5, 1], None), ([-1, -1, -1, -3], None)],
)
def test_halving(forecast, seconds):
    assert signals.halving_seconds(np.array(forecast), 2) == seconds


def test_spans_reach_both_ends():
    assert signals.spans(np.array([1, 1, 0, 0, 1], bool)) == [(0, 2), (4, 5)]


def test_takes_in_which_it_never_happened_are_left_out():
    figure = signals.over_takes([1, None, 3])
    assert figure == {"mean": 2, "sd": 1.4142, "min": 1, "max": 3, "takes": [1, None, 3]}
    assert signals.over_takes([None])["mean"] is None


def test_a_joint_shows_the_motor_nearest_its_own_limit():
    torque_nm = np.zeros(len(HINGE_NAMES))
    torque_nm[[HINGE_NAMES.index("left_hip_flex"), HINGE_NAMES.index("left_hip_outward")]] = 110, -80
    hip = np.eye(len(JOINTS))[JOINTS.index("left hip")]
    assert joint_share(torque_nm) == pytest.approx(0.8 * hip)
    assert joint_torque_nm(torque_nm) == pytest.approx(110 * hip)
    assert "left_hip_flex" in GLOWS[JOINTS.index("left hip")].hinges
