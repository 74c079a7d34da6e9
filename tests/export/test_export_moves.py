"""What `--do` has him do, in a film or an export."""

import numpy as np
import pytest

from nakmuay import Fighter, InputError
from nakmuay.export.frames import perform
from nakmuay.export.routine import parse_moves, pressing
from nakmuay.render.staging import Frame


def seconds_between_techniques(policy, moves):
    fighter, counts = Fighter(policy), []
    for begun in pressing(fighter, moves, "air"):
        counts.append(begun)
        fighter.step()
    assert fighter.mode != "down"
    return 0.02 * np.bincount(counts)[1:-1]


def test_techniques_flow_into_each_other_unless_the_stance_comes_between(student, first_student):
    flowing, parted = seconds_between_techniques(student, ["jab", "cross", "stance", "jab"])
    assert flowing < 0.4 and parted > 1.2
    assert seconds_between_techniques(first_student, ["jab", "cross"]) > [0.59]


def test_a_combination_has_one_bag_which_hangs_from_the_start(student):
    fighter = Fighter(student)
    frames = perform(fighter, ["parry", "jab", "cross"], "bag", 20)
    hooks = np.array([frame.mocap_pos for frame in frames])
    assert (hooks == hooks[0]).all() and (hooks[0, :, 2] > 0).tolist() == [True, False]
    swing = np.array([frame.qpos[fighter.model.joint("bag_hook").qposadr[0] + 2] for frame in frames])
    assert not swing[:12].any() and np.abs(swing).max() > 0.005


def test_a_frame_has_the_bag_of_the_policys_scene(student, first_student):
    for fighter in map(Fighter, (student, first_student)):
        assert Frame.of(fighter.model, fighter.data).bag == fighter.policy.scene.hanging[0]


def test_he_is_knocked_down_gets_up_and_fights_on(student):
    fighter = Fighter(student)
    frames = perform(fighter, parse_moves("get_up,jab", student), "air", 20)
    assert min(frame.qpos[2] for frame in frames) < 0.3 and frames[-1].qpos[2] > 0.8
    assert fighter.last_strike.technique == "jab"
    assert 10 < sum(frame.block is not None for frame in frames) < 16


def test_a_policy_that_cannot_get_up_says_so(first_student):
    with pytest.raises(InputError, match="not learnt to get up"):
        parse_moves("jab,get_up", first_student)
