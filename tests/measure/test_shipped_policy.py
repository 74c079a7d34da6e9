"""A small sample of `nakmuay evaluate`, so that a change to body or controller cannot quietly undo him."""

import pytest

from nakmuay.measure.balance import cube_trials, quiet_stance, shove_trials
from nakmuay.measure.flow import flow_trials
from nakmuay.measure.footwork import walk_trials
from nakmuay.measure.staying_up import dash_trials
from nakmuay.measure.techniques import technique_trials
from nakmuay.policy.file import load_policy

PEAK_SPEEDS = {
    "jab": 5.5, "cross": 6, "uppercut": 6, "body_hook": 7, "hook": 7.5, "elbow": 4, "knee": 4, "high_kick": 9,
}  # fmt: skip
BUTTONS = [
    "jab", "cross", "lead_hook", "rear_hook", "lead_uppercut", "rear_uppercut", "body_cross", "lead_elbow",
    "rear_elbow", "rear_knee", "switch_knee", "left_high_kick", "right_high_kick", "pull_counter",
    "teep", "low_kick", "check", "cover", "body_jab", "body_hook", "left_body_kick", "right_body_kick",
    "rear_teep", "slip_left", "slip_right", "parry", "lean_back", "rear_check", "block_left", "block_right",
]  # fmt: skip
# What docs/figures.md lists as falling short today. Nothing else may.
FORM_FAULTS = {
    "cross": {"the lead hand stays at the chin", "the weight goes forward"},
    "body_cross": {"the lead hand stays at the chin"},
    "lead_hook": {"the fist winds out only a little"},
    "rear_hook": {"the fist winds out only a little"},
    "body_hook": {"the fist winds out only a little"},
    "left_high_kick": {"the standing foot pivots"},
    "right_high_kick": {"the standing foot pivots"},
    "low_kick": {"the lead foot steps out"},
    "pull_counter": {"the head pulls back"},
}
WIDE_ON_THE_BAG_CM = {"right_high_kick": 16}


def test_the_student_has_every_button_and_every_output_is_live(student):
    assert sorted(student.buttons) == sorted(BUTTONS)
    assert abs(student.actor.layers[-1][0]).max(axis=0).min() > 1e-4


def test_he_stands_quietly(student):
    found = quiet_stance(student, count=1, seconds=12)
    assert found.falls == 0
    assert found.creep_cm < 2
    assert found.tremor_rad_s < 0.1
    assert found.head_bob_cm >= 2


@pytest.mark.parametrize("name", ["servo", "stance"])
def test_he_takes_260_newtons_from_every_side(name):
    assert shove_trials(load_policy(name), 260, 16).falls == 0


def test_he_takes_cubes(student):
    assert cube_trials(student, 8).falls == 0


@pytest.mark.parametrize("name", BUTTONS)
def test_each_technique_lands_in_good_form(student, name):
    found = technique_trials(student, name, repeats=1)
    assert (found.falls, found.back_in_stance) == (0, found.trials)
    assert {check.name for check in found.form if not check.passed} <= FORM_FAULTS.get(name, set())
    near = [aim.aim.on == "bag" and aim.miss_cm < WIDE_ON_THE_BAG_CM.get(name, 0) for aim in found.aims]
    assert sum(aim.hits or close for aim, close in zip(found.aims, near, strict=True)) >= 0.8 * len(near)
    asked = next((speed for part, speed in PEAK_SPEEDS.items() if name.endswith(part)), 0)
    assert all(aim.peak_speed_m_s >= asked for aim in found.aims if aim.aim.on == "air")


def test_jab_cross_hook_and_low_kick_all_land_on_the_swinging_bag_in_time(student):
    found = flow_trials(student, count=2)
    assert (found.classic_in_time, found.walking_jab.hits) == (2, 2)


def test_he_stays_up_however_a_dash_ends(student):
    assert [each.falls for each in dash_trials(student, count=2).values()] == [0] * 4


def test_he_walks_turns_and_dashes(student):
    walks = walk_trials(student, repeats=1)
    assert not any(walk.falls for walk in walks.values())
    assert walks["forward"].speed_m_s >= 0.6
    assert min(walks[name].speed_m_s for name in ("left", "right", "back")) >= 0.4
    assert walks["dash"].speed_m_s >= 1.5
    assert walks["turn left"].turned_deg > 250
