import dataclasses

import numpy as np
import pytest

from nakmuay.control.state import ControlState
from nakmuay.learn.algorithms.distill import Distiller
from nakmuay.learn.algorithms.faculty import Faculty
from nakmuay.learn.algorithms.rollout import advantages, standardise
from nakmuay.learn.assemble import starting_policy, starting_student, with_clips
from nakmuay.learn.recipe import Distillation, load_recipe
from nakmuay.learn.run.trainer import Trainer
from nakmuay.policy.file import load_policy
from nakmuay.task.config import TaskConfig
from nakmuay.task.curriculum import Curriculum
from nakmuay.task.environment import Environment


def column(*values):
    return np.array(values)[:, None]


@pytest.mark.parametrize(
    ("fell", "cut", "expected"),
    [
        # Surprises are 0.5 * reward + 0.5 * next value - value, and each passes a quarter of itself back.
        (False, False, [1 + 0.25 * 2, 2]),
        (True, False, [0, 2]),
        (False, True, [0.5, 2]),
    ],
)
def test_advantages_worked_by_hand(fell, cut, expected):
    found = advantages(
        column(2.0, 4.0), column(1.0, 2.0, 4.0), column(fell, False), column(cut, False), 0.5, 0.5
    )
    assert found[:, 0].tolist() == expected


def test_standardising_halves_the_gap_between_situations():
    situations = np.repeat([[0], [1]], 50_000, axis=1)
    estimates = np.random.default_rng(0).normal(size=situations.shape) * [[1], [9]]
    evened = standardise(estimates, situations)
    assert evened.std() == pytest.approx(1, abs=1e-3)
    assert evened[1].std() / evened[0].std() == pytest.approx(3, rel=0.02)


def test_a_short_real_run_raises_the_reward():
    recipe = load_recipe("stance")
    recipe = dataclasses.replace(recipe, curriculum=False, task=TaskConfig(shove_newtons=(0, 0)))
    trainer = Trainer(recipe, starting_policy(recipe), threads=1)
    ticks = recipe.ppo.horizon
    by_tick = np.repeat([trainer.iterate()["reward"] for _ in range(960 // ticks)], ticks)
    # The first second flatters him, since every world has only just been stood up.
    assert by_tick[-128:].mean() > by_tick[48:176].mean() + 0.03


def test_the_curriculum_goes_in_order_and_only_then_counts_as_solved():
    curriculum, stages = Curriculum.from_nothing(), []
    for _ in range(50):
        curriculum.update(4096, 400, 400)
    assert curriculum.stage == "hold"
    while not curriculum.solved:
        stages.append(curriculum.stage)
        curriculum.update(4096, 0, 8)
    assert list(dict.fromkeys(stages)) == ["hold", "rhythm", "shoves", "full"]
    assert (stages.count("full"), curriculum.strength) == (20, 1)
    curriculum.update(4096, 9, 9)
    assert not curriculum.solved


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


def test_each_moment_is_labelled_by_its_own_teacher(student):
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
        faculty.label(student, observation, state), np.concatenate(expected), atol=1e-5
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
