"""Combinations, aim, the bag, held defences and getting up, as a program sees them."""

import copy
import dataclasses

import numpy as np
import pytest

from nakmuay import Bout, Fighter, InputError


def until(fighter, done, most=400):
    """Step until `done(fighter)`, and return the seconds that it took."""
    for ticks in range(most):
        if done(fighter):
            return ticks * 0.02
        fighter.step()
    raise AssertionError(f"Still {fighter.mode} after {most} ticks.")


def hit_with(name):
    return lambda fighter: (strike := fighter.last_strike) and strike.technique == name and strike.hit


def in_stance(fighter):
    return fighter.mode == "stance" and not fighter.queue


def test_a_waiting_press_starts_out_of_the_last_ones_recovery(fighter):
    fighter.press("jab")
    fighter.press("cross")
    until(fighter, hit_with("jab"))
    assert until(fighter, hit_with("cross")) <= 0.38


def test_a_policy_without_flow_plays_each_technique_to_its_end():
    fighter = Fighter("first-student")
    fighter.press("jab")
    fighter.press("cross")
    assert until(fighter, lambda each: not each.queue) == pytest.approx(0.62)


def test_an_arm_comes_back_before_it_strikes_again(fighter):
    twin = copy.deepcopy(fighter)
    waits = []
    for each, second in ((fighter, "jab"), (twin, "cross")):
        each.press("jab")
        each.press(second)
        waits.append(until(each, lambda one: not one.queue))
    assert waits[0] == pytest.approx(waits[1] + 0.14, abs=0.021)


@pytest.mark.parametrize("ticks", [50, 54, 58, 62])
def test_a_jab_lands_out_of_a_walk_and_he_walks_on(fighter, ticks):
    fighter.walk(0.7, 0)
    fighter.step(ticks)
    fighter.press("jab")
    assert until(fighter, hit_with("jab")) <= 0.46
    until(fighter, lambda each: each.mode == "walk")


def test_a_defence_cuts_a_recovery_short(fighter):
    fighter.press("cross")
    until(fighter, hit_with("cross"))
    fighter.press("slip_left")
    assert until(fighter, lambda each: not each.queue) <= 0.1


@pytest.mark.parametrize(("distance", "degrees", "height"), [(1.4, 0, 1.6), (1.1, 30, 1.2), (0.5, -30, 1.4)])
def test_he_steps_and_turns_to_a_point_which_stays_put(fighter, distance, degrees, height):
    at = [distance * np.cos(np.radians(degrees)), distance * np.sin(np.radians(degrees)), height]
    np.testing.assert_array_equal(fighter.press("cross", at=at), at)
    assert until(fighter, hit_with("cross")) < 1.8
    np.testing.assert_array_equal(fighter.target, at)


def test_every_strike_states_its_reach_and_keeps_its_heights_a_radius_apart(fighter):
    for strike, name in ((clip.info.strike, clip.info.name) for clip in fighter.policy.clips):
        if strike:
            assert fighter.reach(name).height == (strike.heights[0], strike.heights[2])
            assert min(np.diff(strike.heights)) >= strike.radius - 1e-9
            assert not np.any(strike.aim_off)
    for reach in map(fighter.reach, ("jab", "cross")):
        assert reach.distance[1] >= 1.4 and reach.bearing[1] >= 30 and reach.height == (1.15, 1.65)


def test_the_bag_stays_where_it_hangs_and_he_goes_to_it(fighter):
    fighter.hang_bag(1.5, 0.4)
    for name in ("cross", "low_kick"):
        fighter.press(name, on="bag")
        until(fighter, hit_with(name))
        until(fighter, in_stance)
    fighter.press("cover")
    fighter.step(5)
    assert fighter.data.body("bag_rest").xpos[:2].tolist() == [1.5, 0.4]
    fighter.remove_bag()
    assert np.linalg.norm(fighter.data.body("bag").xpos) > 50


def test_one_bag_is_hung_for_a_whole_combination(fighter):
    for name in ("jab", "cross", "lead_hook", "low_kick"):
        fighter.press(name, on="bag")
    hook = fighter.data.body("bag_rest").xpos.copy()
    until(fighter, hit_with("low_kick"))
    np.testing.assert_array_equal(fighter.data.body("bag_rest").xpos, hook)


def test_a_bag_is_never_hung_on_him(fighter):
    with pytest.raises(InputError, match="standing there"):
        fighter.hang_bag(0.2, 0)
    fighter.press("jab")
    fighter.press("cross", on="bag")
    until(fighter, lambda each: not each.queue)
    assert fighter.data.site("left_fist").xpos[0] < 0.45


@pytest.mark.parametrize("let_go", [Fighter.release, lambda fighter: fighter.press("jab")])
def test_the_cover_is_held_until_he_is_told_otherwise(fighter, let_go):
    fighter.hold("cover")
    fighter.step(150)
    assert fighter.technique == "cover"
    let_go(fighter)
    until(fighter, in_stance)
    with pytest.raises(InputError, match="held"):
        fighter.hold("jab")


@pytest.mark.parametrize(("name", "knee"), [("check", "left_knee"), ("rear_check", "right_knee")])
def test_a_held_check_comes_down_before_he_would_fall(fighter, name, knee):
    fighter.hold(name)
    fighter.step(44)
    assert fighter.data.site(knee).xpos[2] > 0.75
    until(fighter, in_stance)
    assert fighter.falls == 0


@pytest.mark.parametrize("heading", [0, 90, 180, 270])
def test_he_gets_up_by_his_joints_alone(fighter, heading):
    fighter.shove(1100, heading)
    until(fighter, lambda each: each.mode == "down")
    fighter.get_up()
    modes = []

    def unaided(each):
        assert not (each.data.xfrc_applied.any() or each.data.qfrc_applied.any())
        modes.extend({each.mode} - {*modes})
        return in_stance(each)

    assert until(fighter, unaided) < 7
    assert (modes[:2], fighter.falls) == (["down", "rising"], 1)
    fighter.shove(1500, heading)
    fighter.step(150)
    assert (fighter.mode, fighter.falls) == ("down", 2)


def test_after_a_failed_attempt_to_get_up_he_soon_tries_again(fighter):
    fighter.shove(1100, 180)
    until(fighter, lambda each: each.mode == "down")
    fighter.get_up()
    until(fighter, lambda each: each.mode == "rising")
    # Without his network, he cannot follow the clip to its end.
    fighter.silence(2, range(fighter.policy.actor.hidden_sizes[1]))
    until(fighter, lambda each: each.mode == "down")
    assert until(fighter, lambda each: each.mode == "rising") == pytest.approx(0.3, abs=0.03)


def test_a_policy_that_cannot_get_up_says_so():
    with pytest.raises(InputError, match="not learnt to get up"):
        Fighter("first-student").get_up()


def test_in_a_bout_he_gets_up_by_himself():
    bout = Bout()
    bout.red.shove(1100, 180)
    bout.step(400)
    assert (bout.red.falls, bout.red.mode, bout.over) == (1, "stance", False)


def test_a_hook_after_a_cross_needs_no_step_to_reach_the_swinging_bag(fighter):
    fighter.step(20)
    for name in ("jab", "cross", "lead_hook", "low_kick"):
        fighter.press(name, on="bag")
    assert until(fighter, hit_with("low_kick")) < 2


@pytest.mark.parametrize("spares", [True, False])
def test_in_a_technique_the_spine_is_not_driven_into_its_limits(student, spares):
    flow = dataclasses.replace(student.settings.flow, spares_limits=spares)
    fighter = Fighter(dataclasses.replace(student, settings=dataclasses.replace(student.settings, flow=flow)))
    fighter.press("right_high_kick")
    twists = []
    for _ in range(45):
        fighter.step()
        twists += [
            abs(fighter.data.actuator(f"{part}_twist").ctrl[0]) for part in ("lumbar", "ribs", "chest")
        ]
    assert (np.degrees(max(twists)) < 22) == spares


def test_he_gives_up_a_spin_that_has_stalled(spinner):
    fighter = Fighter(spinner)
    fighter.press("jab")
    until(fighter, lambda each: each.mode != "technique")
    assert fighter.mode == "survive" and fighter.controller.senses.imbalance[0] < 0.17
    until(fighter, in_stance)


def test_a_round_kick_aims_at_the_side_of_the_bag_that_it_comes_from(fighter):
    fighter.hang_bag(0.98, -0.08)
    fighter.press("low_kick", on="bag")
    until(fighter, hit_with("low_kick"))
    assert fighter.target[1] < -0.17
