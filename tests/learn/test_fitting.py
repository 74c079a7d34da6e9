"""Techniques solved for a body."""

import numpy as np
import pytest

from nakmuay import Fighter
from nakmuay.body.scene import TICK_SECONDS
from nakmuay.body.skeleton import HINGE_ANGLES, HINGE_NAMES
from nakmuay.errors import InputError
from nakmuay.learn.fitting import shortfalls_seconds, solve_for
from nakmuay.motion.feasibility import arrival_speed
from nakmuay.motion.solve import site_path, solve
from nakmuay.motion.technique import load_technique


def test_a_slowed_technique_keeps_its_poses_and_what_makes_a_hit():
    teep = load_technique("teep")
    slow = teep.slowed(2)
    assert (slow.seconds, slow.strike.time) == pytest.approx((2 * teep.seconds, 2 * teep.strike.time))
    assert (slow.strike.speed, slow.strike.radius) == (teep.strike.speed, teep.strike.radius)
    assert [key | {"time": 0} for key in slow.key] == [key | {"time": 0} for key in teep.key]
    assert load_technique("check").slowed(2).hold == pytest.approx(2 * load_technique("check").hold)


def test_the_servo_body_gets_a_technique_as_it_was_keyframed():
    jab = load_technique("jab")
    np.testing.assert_array_equal(solve_for("servo", jab).middle, solve(jab).middle)


def test_a_teep_on_real_legs_is_slower_and_within_their_range_but_still_fast_enough():
    teep = load_technique("teep")
    keyframed, fitted = solve(teep), solve_for("myoleg26", teep)
    hip = HINGE_NAMES.index("left_hip_flex")
    most = [
        np.degrees(np.array(each.variants)[..., HINGE_ANGLES][..., hip].max()) for each in (keyframed, fitted)
    ]
    assert most[0] > 125 > 113 > most[1]
    assert fitted.technique.seconds > 1.1 * teep.seconds
    before, after = (shortfalls_seconds("myoleg26", each.middle, [1])[0] for each in (keyframed, fitted))
    assert after < 0.9 * before
    assert arrival_speed(fitted.middle, fitted.technique.strike) > teep.strike.speed


def test_a_button_that_a_body_lacks_is_not_taken_for_a_misspelling():
    with pytest.raises(InputError, match="myoleg26 fighter does not offer 'rear_teep'"):
        Fighter(body="myoleg26").press("rear_teep")


@pytest.mark.parametrize(
    ("body", "dashes"), [("joint-muscles", True), ("myoleg26", False), ("myoleg80", False)]
)
def test_a_body_without_the_dash_walks_when_the_stick_asks_for_it(body, dashes):
    fighter = Fighter(body=body)
    fighter.walk(1, 0)
    fighter.step(45)
    planned, walk = fighter.controller.state.velocity[0, 0], fighter.controller.library.gait_speed["forward"]
    assert (planned > walk + 1e-6) == dashes == fighter.policy.dashes


def test_an_eased_teep_asks_less_of_the_muscles_and_still_lands_from_a_planted_foot():
    plain, eased = (solve_for("myoleg26", load_technique("teep"), eases) for eases in (False, True))
    before, after = (shortfalls_seconds("myoleg26", each.middle, [1])[0] for each in (plain, eased))
    assert after < 0.6 * before

    strike = eased.technique.strike
    assert arrival_speed(eased.middle, strike) > 1.25 * strike.speed
    path = site_path(eased.middle, strike.striker)
    due = [np.interp(strike.time / TICK_SECONDS, range(len(path)), axis) for axis in path.T]
    np.testing.assert_allclose(due, [*strike.target, strike.heights[1]], atol=0.02)
    np.testing.assert_allclose(*(site_path(each.middle, "right_sole") for each in (eased, plain)), atol=0.01)
    np.testing.assert_allclose(eased.middle[[0, -1]], plain.middle[[0, -1]], atol=1e-3)


def test_easing_leaves_a_punch_as_it_is():
    plain, eased = (solve_for("myoleg26", load_technique("jab"), eases) for eases in (False, True))
    np.testing.assert_array_equal(eased.middle, plain.middle)
