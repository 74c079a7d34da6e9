"""What the coach and the shoves put him through when he trains to fight."""

import dataclasses

import numpy as np
import pytest

from nakmuay import InputError
from nakmuay.body.skeleton import SEGMENT_NAMES
from nakmuay.control.library import NO_FOOT
from nakmuay.learn.algorithms.faculty import Faculty
from nakmuay.learn.assemble import starting_policy
from nakmuay.learn.recipe import Recipe
from nakmuay.policy.file import load_policy
from nakmuay.task.config import TaskConfig
from nakmuay.task.environment import Environment


def play(policy, task, ticks, note):
    environment, seen = Environment(policy, task, 24, seed=0, threads=1), set()
    for _ in range(ticks):
        outcome = environment.step(policy.act(environment.observation()))
        seen |= set(note(environment, outcome))
    return seen


def test_blows_land_on_the_head_the_trunk_and_the_legs(student):
    task = TaskConfig(blow_share=1, shove_every_seconds=(0.3, 0.3))
    struck = play(student, task, 40, lambda each, _: each.shoves.segment[each.shoves.forces().any(axis=1)])
    assert {"head", "lumbar", "left_thigh"} <= {SEGMENT_NAMES[segment] for segment in struck}


def test_some_dashes_come_with_a_turn(student):
    def orders(environment, _):
        state = environment.controller.state
        return (state.turn != 0)[(state.stick[:, 0] > 0.8) & (abs(state.stick[:, 1]) < 0.15)].tolist()

    assert play(student, TaskConfig(walk_share=1, midway_share=1), 2, orders) == {True, False}


def test_a_lead_in_is_always_followed_by_another_press(student):
    task = TaskConfig(
        technique_share=1, practised=("teep",), lead_ins=("jab",), combination_share=0, midway_share=0
    )

    def pairs(environment, _):
        state, infos = environment.controller.state, environment.controller.library.infos
        busy = state.in_technique & (state.progress > 0)
        return [
            (infos[a].name, bool(b)) for a, b in zip(state.clip[busy], state.queued_clip[busy], strict=True)
        ]

    assert play(student, task, 40, pairs) == {("jab", True), ("teep", False)}


def test_a_bag_hung_at_random_is_seldom_where_the_strike_would_have_it(student):
    def places(share):
        task = TaskConfig(
            technique_share=1, practised=("jab",), prop_share=1, midway_share=0, hung_share=share
        )

        def left_of_him(environment, _):
            hanging, worlds = environment.arena.hanging, environment.worlds
            return worlds.mocap_pos[hanging.bag_stays, worlds.model.body("bag_rest").mocapid[0], 1].tolist()

        return list(play(student, task, 22, left_of_him))

    assert np.ptp(places(0)) < 0.05 < 0.25 < np.ptp(places(1))


def test_only_the_heavy_strikes_earn_power(student):
    def earned(heavy):
        task = TaskConfig(
            technique_share=1, practised=("cross",), prop_share=1, complete_scene=True, heavy=heavy,
            rewards={"power": 1},
        )  # fmt: skip
        return max(
            play(
                student, task, 35, lambda each, outcome: [outcome.term_means[each.term_names.index("power")]]
            )
        )

    assert earned(("cross",)) > earned(("jab",)) == 0


def test_episodes_on_the_floor_are_not_falls(student):
    task = TaskConfig(rise_share=1, complete_scene=True, shove_newtons=(0, 0))
    falls = []

    def modes(environment, outcome):
        falls.append(outcome.fell.sum())
        return zip(environment.controller.state.rising, environment.controller.state.down, strict=True)

    assert play(student, task, 40, modes) == {(False, True), (True, True), (True, False)}
    assert sum(falls) <= 2


def test_a_knockdown_fells_him_without_ending_the_episode_and_he_starts_to_rise(student):
    task = TaskConfig(rise_share=1, knockdown_share=1, complete_scene=True, shove_newtons=(0, 0))
    environment = Environment(student, task, 12, 0, threads=1)
    environment.age[:] = 0
    state = environment.controller.state
    standing = ~state.down & ~state.rising
    assert 0 < standing.sum() < 12
    rose = np.zeros(12, bool)
    for _ in range(115):
        outcome = environment.step(student.act(environment.observation()))
        assert not outcome.fell[standing & ~rose].any()
        rose |= state.rising
    assert rose[standing].mean() > 0.7


@pytest.mark.parametrize("roaming_share", [0, 1])
def test_a_roaming_walk_often_turns_and_may_be_steered_through_a_technique(student, roaming_share):
    task = TaskConfig(technique_share=0.5, walk_share=0.5, midway_share=0, roaming_share=roaming_share)
    environment = Environment(student, task, 200, 0, threads=1)
    state = environment.controller.state
    environment.coach.ticks_left[:] = 0
    environment.coach.give_orders()
    walking = state.stick.any(axis=1)
    assert ((state.turn[walking] != 0).mean() > 0.45) == bool(roaming_share)
    assert (walking & state.in_technique).any() == bool(roaming_share)


def test_the_legs_get_their_share_of_the_presses(student):
    task = TaskConfig(technique_share=1, midway_share=0, leg_share=0.8)
    environment = Environment(student, task, 200, 0, threads=1)
    environment.coach.ticks_left[:] = 0
    environment.coach.give_orders()
    controller = environment.controller
    assert (controller.library.lifted_foot[controller.state.clip] != NO_FOOT).mean() == pytest.approx(
        0.8, abs=0.08
    )


@pytest.mark.parametrize(
    ("changes", "message"), [({"aimed_share": 0.5}, "flow"), ({"rise_share": 1}, "complete_scene")]
)
def test_a_task_that_the_policy_cannot_do_is_refused(stance, changes, message):
    with pytest.raises(InputError, match=message):
        Environment(stance, TaskConfig(**changes), 1, 0)


def test_a_teacher_does_not_take_over_a_button_that_he_only_led_in_with(student):
    task = TaskConfig(technique_share=1, practised=("teep",), lead_ins=("jab",))
    kicker = starting_policy(Recipe(start_from="servo", task=task))
    assert "jab" not in kicker.skills
    marked = dataclasses.replace(student, clips=tuple(map(dataclasses.replace, student.clips)))
    clips = {clip.info.name: clip for clip in Faculty([marked, kicker]).clips}
    assert any(clips["jab"] is clip for clip in marked.clips)
    assert any(clips["teep"] is clip for clip in kicker.clips)


def test_a_trained_policy_can_be_distilled_with_a_released_one():
    assert Faculty([load_policy("first-student"), starting_policy(Recipe(start_from="stance"))]).clips


def test_joints_that_do_not_learn_follow_the_reference():
    recipe = Recipe(start_from="first-student", techniques=("cover",), task=TaskConfig(technique_share=1))
    policy = starting_policy(
        dataclasses.replace(recipe, ppo=dataclasses.replace(recipe.ppo, regions=("legs",)))
    )
    moves = policy.act(np.ones((1, len(policy.mean))))[0] != 0
    assert set(np.array(policy.drive.action_regions("servo"))[moves]) == {"legs"}
