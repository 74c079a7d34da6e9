"""A technique that turns right round."""

import dataclasses
from pathlib import Path

import numpy as np
import pytest

from nakmuay.control.command import Command
from nakmuay.control.spin import frame_turn
from nakmuay.learn.assemble import with_clips
from nakmuay.motion.solve import solve
from nakmuay.motion.technique import load_technique
from nakmuay.policy.policy import FIRST_BUTTON
from nakmuay.task.config import TaskConfig
from nakmuay.task.environment import Environment

TURNING_KICK = Path(__file__).parents[1] / "docs" / "turning_kick.toml"
QUIET = TaskConfig(flow=True, physics_hz=150, shove_newtons=(0, 0))


@pytest.fixture(scope="module")
def kicker(student):
    return with_clips(student, [*student.clips[:FIRST_BUTTON], solve(load_technique(TURNING_KICK)).clip()])


def joined_at(policy, progress, on_prop=False):
    environment = Environment(policy, QUIET, len(progress), 0, 1)
    ids = environment.worlds.everyone
    environment.arena.command(ids, Command(FIRST_BUTTON, 1.1, on_prop))
    environment.arena.start_midway(ids, np.array(progress), ids[:0])
    return environment


def test_with_his_back_turned_a_lean_over_his_toes_still_feels_like_one(kicker):
    environment = joined_at(kicker, [0.1, 0.62, 0.99])
    controller = environment.controller
    turn = frame_turn(controller.state, controller.library)
    assert turn[0] == 0 and 3 < turn[1] < 4.5 and turn[2] == pytest.approx(2 * np.pi, abs=0.05)
    before = controller.observation_blocks()["com_velocity_error"]
    controller.view.qvel[:, :2] += 0.3 * np.column_stack([np.cos(turn), np.sin(turn)])
    environment.arena.refresh()
    felt = controller.observation_blocks()["com_velocity_error"] - before
    np.testing.assert_allclose(felt, [[0.3, 0, 0]] * 3, atol=0.02)


def test_a_policy_without_flow_senses_a_spin_as_any_other_technique(kicker):
    plain = with_clips(kicker, kicker.clips, dataclasses.replace(kicker.settings, flow=None))
    controller = Environment(plain, TaskConfig(), 1, 0, 1).controller
    assert not controller.library.spins.any()


def test_in_training_giving_up_a_spin_is_a_fall_unless_a_prop_is_in_the_way(kicker):
    environment = joined_at(kicker, [0.5, 0.5])
    state = environment.controller.state
    state.on_prop[1] = True
    state.heading[:] += 0.75
    tick = environment.play(np.zeros((2, kicker.actions)))
    assert state.surviving.all() and tick.fell.tolist() == [True, False]
