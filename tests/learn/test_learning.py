import numpy as np
import pytest

from nakmuay.body.skeleton import HINGE_NAMES
from nakmuay.control.state import ControlState
from nakmuay.learn.algorithms.distill import Distiller
from nakmuay.learn.algorithms.faculty import Faculty
from nakmuay.learn.algorithms.ppo_config import PpoConfig
from nakmuay.learn.assemble import fresh_policy, starting_policy, starting_student, with_clips
from nakmuay.learn.recipe import Distillation, Recipe, load_recipe
from nakmuay.learn.run.trainer import Trainer
from nakmuay.policy.file import load_policy
from nakmuay.task.config import TaskConfig
from nakmuay.task.curriculum import Curriculum
from nakmuay.task.environment import Environment


@pytest.mark.slow
def test_a_short_real_run_learns_to_hold_the_pose():
    recipe = load_recipe("stance")
    trainer = Trainer(recipe, starting_policy(recipe), threads=1)
    while trainer.stage == "hold" and trainer.steps < 300_000:
        trainer.iterate()
    assert trainer.stage == "rhythm"


@pytest.mark.parametrize("stage", ["hold", "rhythm"])
@pytest.mark.parametrize("horizon", [1, 8, 64])
def test_doing_nothing_does_not_pass_the_first_stages(stance, stage, horizon):
    worlds, curriculum = 8, Curriculum(stage, 0.0)
    environment = Environment(stance, load_recipe("stance").task, worlds, 0, 1)
    curriculum.apply(environment)
    for _ in range(320 // horizon):
        falls = sum(environment.step(np.zeros((worlds, 48))).fell.sum() for _ in range(horizon))
        curriculum.update(worlds * horizon, falls, falls, worlds)
    assert curriculum.stage == stage


@pytest.mark.parametrize(("worlds", "horizon"), [(4096, 1), (512, 8), (16, 256)])
def test_the_first_stages_each_last_five_seconds_whatever_the_batch(worlds, horizon):
    curriculum, ticks = Curriculum.from_nothing(), {"hold": 0, "rhythm": 0}
    while curriculum.stage in ticks:
        ticks[curriculum.stage] += horizon
        curriculum.update(worlds * horizon, 0, 0, worlds)
    assert min(ticks.values()) >= 250


@pytest.mark.parametrize(("share", "arms_learn"), [(0.0, False), (1.0, True)])
def test_the_arms_learn_by_default_if_he_throws_techniques(student, share, arms_learn):
    recipe = Recipe(task=TaskConfig(technique_share=share), ppo=PpoConfig(worlds=4, horizon=8))
    start = fresh_policy("servo", student.clips[:3], (4, 4), (4, 4), 0)
    trainer = Trainer(recipe, start, 1)
    trainer.iterate()
    moved = dict(zip(HINGE_NAMES, trainer.policy.actor.layers[-1][0].any(axis=0), strict=True))
    assert (moved["left_knee"], moved["left_elbow"]) == (True, arms_learn)


def test_the_curriculum_goes_in_order_and_only_then_counts_as_solved():
    curriculum, stages = Curriculum.from_nothing(), []
    for _ in range(50):
        curriculum.update(4096, 400, 400, 256)
    assert curriculum.stage == "hold"
    while not curriculum.solved:
        stages.append(curriculum.stage)
        curriculum.update(4096, 0, 8, 256)
    assert list(dict.fromkeys(stages)) == ["hold", "rhythm", "shoves", "full"]
    assert (stages.count("full"), curriculum.strength) == (20, 1)
    curriculum.update(4096, 9, 9, 256)
    assert not curriculum.solved


@pytest.mark.parametrize(("stage", "repeated"), [("shoves", range(20, 32)), ("full", [0])])
def test_a_shove_that_felled_him_comes_again_only_in_the_drill(stance, stage, repeated):
    environment = Environment(stance, load_recipe("stance").task, 32, 0, 1)
    Curriculum(stage).apply(environment)
    environment.shoves.force[:], environment.shoves.ticks_until[:] = [100, 0, 0], 50
    environment.worlds.qpos[:, 2] = 0.3
    assert environment.step(np.zeros((32, 48))).fell.all()
    forces = environment.shoves.forces()
    assert (forces == [95, 0, 0]).all(axis=1).sum() == forces.any(axis=1).sum() in repeated


def test_training_shoves_match_the_definition_of_solved(stance):
    environment, forces = Environment(stance, load_recipe("stance").task, 1, seed=0), []
    environment.age[:] = 0
    for _ in range(499):
        forces.append(np.linalg.norm(environment.shoves.forces()[0]))
        assert not environment.step(stance.act(environment.observation())).timed_out[0]
    assert environment.step(stance.act(environment.observation())).timed_out[0]
    pushing = np.flatnonzero(forces)
    assert 200 <= min(np.array(forces)[pushing]) <= max(forces) <= 330
    assert (pushing[7] - pushing[0], pushing[8] - pushing[0], pushing[16] - pushing[8]) == (7, 150, 150)


def test_new_buttons_leave_the_old_behaviour_alone(stance, student):
    widened = with_clips(stance, student.clips)
    observation = np.random.default_rng(0).normal(0, 0.1, (4, len(widened.mean))).astype(np.float32)
    np.testing.assert_allclose(
        widened.act(observation), stance.act(observation[:, : len(stance.mean)]), atol=1e-5
    )


def test_a_new_kick_s_teacher_shows_the_way_out_of_it_while_he_is_turned_away():
    student, legs = load_policy("first-student"), load_policy("teacher-legs")
    faculty, state = Faculty([student, legs], favoured="teep"), ControlState.zeros(3)
    state.survive_ticks[:], state.blend_age[:] = 5, student.settings.blend_ticks
    latest = np.array([2 + student.buttons.index(name) for name in ("teep", "teep", "low_kick")])
    observation = np.zeros((3, len(student.mean)))
    names = [block.name for block in student.blocks for _ in range(block.size)]
    observation[:, names.index("heading_error")] = [1, 0.1, 1]
    expected = [legs.act(observation[:1, : len(legs.mean)]), student.act(observation[1:])]
    np.testing.assert_allclose(
        faculty.label(student, observation, state, latest),
        np.clip(np.concatenate(expected), -5, 5),
        atol=1e-5,
    )


def test_each_moment_is_labelled_by_its_own_teacher():
    student = load_policy("first-student")
    balance, footwork, _, legs = teachers = [
        load_policy(f"teacher-{name}") for name in ("balance", "footwork", "hands", "legs")
    ]
    faculty, shared = Faculty(teachers), len(balance.mean)
    assert [clip.info.name for clip in faculty.clips] == [clip.info.name for clip in student.clips]

    # Standing, stepping back into the stance, walking, and a teep.
    state, teep = ControlState.zeros(4), student.buttons.index("teep")
    state.clip[:], state.velocity[2, 0] = [0, 1, 1, 2 + teep], 0.5
    observation, teep_as_taught = np.zeros((4, len(student.mean))), np.zeros((1, len(legs.mean)))
    observation[3, shared + teep] = teep_as_taught[0, shared + legs.buttons.index("teep")] = 1
    blank = np.zeros((1, shared))
    expected = [balance.act(blank), balance.act(blank), footwork.act(blank), legs.act(teep_as_taught)]
    np.testing.assert_allclose(
        faculty.label(student, observation, state, 0 * state.clip), np.concatenate(expected), atol=1e-5
    )


def test_distilling_brings_the_student_closer_to_his_teacher(stance):
    config = Distillation(hidden=(64, 64), worlds=32, batch=256, updates=12, total_steps=8192, memory=8192)
    faculty = Faculty([stance])
    distiller = Distiller(starting_student(config, faculty), faculty, config, 1)
    environment = Environment(stance, TaskConfig(), 32, 1, 1)
    for _ in range(25):
        environment.step(stance.act(environment.observation()))

    def distance():
        observation = environment.observation()
        return np.abs(distiller.policy.act(observation) - stance.act(observation)).mean()

    before = distance()
    for _ in range(16):
        distiller.iterate()
    assert distance() < 0.7 * before
