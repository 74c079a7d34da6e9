"""Saturation, co-contraction and the fibres' range, in bodies that are posed by hand."""

import mujoco
import numpy as np
import pytest

from nakmuay.body.anatomy import ANATOMIES
from nakmuay.body.muscles import MUSCLE_BODIES, musculature
from nakmuay.body.scene import Scene
from nakmuay.body.skeleton import HINGE_ANGLES, HINGE_NAMES, HINGES
from nakmuay.control.muscles import Muscles
from nakmuay.measure.strain import StrainGauge
from nakmuay.physics.cpu import CpuWorlds
from nakmuay.physics.view import View

RANGES_RAD = np.radians([hinge.range_deg for hinge in HINGES])


def posed(body, angles, refitted=True):
    worlds = CpuWorlds(Scene(body, refitted_fibres=refitted).compile(), len(angles), 1)
    muscles = Muscles(View(worlds), body)
    worlds.qpos[:, HINGE_ANGLES] = angles
    worlds.forward(worlds.everyone)
    return worlds, muscles


def test_muscles_that_take_turns_saturate_but_only_those_that_pull_at_once_co_contract():
    body, first = "joint-muscles", np.array([True, False])
    _, muscles = posed(body, [RANGES_RAD.mean(axis=1)] * 2)
    gauge, elbow = StrainGauge(muscles, body), musculature(body).names.index("left_elbow_plus")
    for levels in ([[1, 0], [0.9, 0.3]], [[0, 1], [0.9, 0.3]]):
        muscles.activation[:, elbow : elbow + 2] = levels
        gauge.read(np.ones(2, bool))
    muscles.activation[:] = 1
    gauge.read(np.zeros(2, bool))
    in_turn, at_once = gauge.strain(first), gauge.strain(~first)
    assert (in_turn.saturated_muscles, in_turn.co_contraction) == (2, 0)
    assert (at_once.saturated_muscles, at_once.co_contraction) == (0, pytest.approx(0.5))


def test_a_straight_elbow_stretches_the_biceps_and_shortens_the_triceps():
    body, angles, everyone = "joint-muscles", RANGES_RAD.mean(axis=1), np.ones(1, bool)
    angles[HINGE_NAMES.index("left_elbow")] = 0
    gauge = StrainGauge(posed(body, [angles], refitted=False)[1], body)
    gauge.read(everyone)
    found, change = gauge.strain(everyone), 0.025 * np.radians(75) / 0.12
    assert (found.shortest_fibre.muscle, found.longest_fibre.muscle) == (
        "left_elbow_minus",
        "left_elbow_plus",
    )
    assert (found.shortest_fibre.length, found.longest_fibre.length) == pytest.approx(
        (1 - change, 1 + change)
    )


@pytest.mark.parametrize("body", MUSCLE_BODIES)
def test_no_pose_takes_a_fibre_out_of_its_range(body):
    shares = np.random.default_rng(0).beta(0.3, 0.3, (400, len(HINGES)))
    lengths = posed(body, RANGES_RAD[:, 0] + shares * np.ptp(RANGES_RAD, axis=1))[1].fibre_lengths()
    # The range was found on a grid, and a path can be a little shorter between its poses.
    assert 0.44 < lengths.min() < 0.81
    assert 1.19 < lengths.max() < 1.41


def test_refitting_keeps_a_pairs_top_speed_and_gives_the_calf_its_strength_in_the_stance():
    angles, calf = RANGES_RAD.mean(axis=1), musculature("joint-muscles").names.index("right_ankle_flex_minus")
    angles[HINGE_NAMES.index("right_ankle_flex")] = np.radians(29)
    (worlds, new), (old_worlds, old) = (posed("joint-muscles", [angles], each) for each in (True, False))
    assert new.isometric_share()[0, calf] > 0.8 > 0.4 > old.isometric_share()[0, calf]
    np.testing.assert_allclose(
        new.optimal_length_m * worlds.model.actuator_gainprm[:, 6],
        old.optimal_length_m * old_worlds.model.actuator_gainprm[:, 6],
    )


@pytest.mark.parametrize("body", ANATOMIES)
def test_a_muscle_whose_path_is_shorter_than_its_tendon_gives_no_force(body):
    shares = np.random.default_rng(0).beta(0.3, 0.3, (30, len(HINGES)))
    worlds, muscles = posed(body, RANGES_RAD[:, 0] + shares * np.ptp(RANGES_RAD, axis=1), refitted=False)
    slack, data = muscles.fibre_lengths() < 0, mujoco.MjData(worlds.model)
    assert slack.any()
    for pose, which in zip(worlds.qpos, slack, strict=True):
        data.qpos[:], data.act[:] = pose, 1
        mujoco.mj_forward(worlds.model, data)
        assert data.actuator_force.any() and not data.actuator_force[which].any()
