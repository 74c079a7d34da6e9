"""The scorer, on made-up paths of the fist."""

import numpy as np
import pytest


def score(fighter, offsets):
    target = fighter.press("jab")
    controller, site = fighter.controller, fighter.data.site("left_fist")
    clip, library = controller.state.clip, controller.library
    controller.state.progress[:] = library.strike_time[clip] / library.seconds[clip]
    controller.scorer.state.position[0] = target + offsets[0]
    for offset in offsets[1:]:
        site.xpos = target + offset
        controller.scorer.after_tick(controller.state)
    return fighter.last_strike


def line(step, aside):
    return [np.array([x, aside, 0]) for x in np.arange(-3.5, 2) * step]


def test_a_pass_between_two_ticks_is_interpolated(fighter):
    strike = score(fighter, line(0.14, 0.03))
    assert (strike.hit, strike.miss, strike.speed) == (True, pytest.approx(0.03), pytest.approx(7))


@pytest.mark.parametrize(("step", "aside"), [(0.14, 0.051), (0.069, 0.0)])
def test_too_wide_or_too_slow_is_a_miss(fighter, step, aside):
    assert not score(fighter, line(step, aside)).hit


def test_the_way_back_does_not_count(fighter):
    strike = score(fighter, line(0.14, 0.1) + line(0.14, 0.0)[::-1])
    assert (strike.hit, strike.miss) == (False, pytest.approx(0.1))


def test_drawing_back_from_a_near_target_is_not_a_pass(fighter):
    target = fighter.press("lead_elbow", "low")
    fighter.target = (target + fighter.data.site("left_elbow").xpos) / 2
    fighter.step(5)
    assert fighter.controller.scorer.state.outward[0]
