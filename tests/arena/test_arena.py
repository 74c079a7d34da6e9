import itertools

import numpy as np
import pytest

from nakmuay.arena.arena import Arena
from nakmuay.body.ring import Ring
from nakmuay.body.scene import Scene
from nakmuay.control.command import Command
from nakmuay.control.modes import FACTS, MODES, TRANSITIONS
from nakmuay.motion.clip import COLUMNS
from nakmuay.physics.cpu import CpuWorlds
from nakmuay.physics.single import SingleWorld


def stood(worlds, *policies):
    arena = Arena(worlds, *policies)
    arena.stand(worlds.everyone, [np.zeros(worlds.count)] * len(policies))
    return arena


def run(arena, ticks):
    for _ in range(ticks):
        arena.step(*(each.policy.act(each.observation()) for each in arena.controllers))


def button(policy, name):
    return 2 + policy.buttons.index(name)


def test_batched_and_single_worlds_agree_through_a_punch_on_the_bag(student):
    results = []
    for worlds in (SingleWorld(Scene().compile()), CpuWorlds(Scene().compile(), 1, 1)):
        arena = stood(worlds, student)
        arena.command(worlds.everyone, Command(button(student, "cross"), 1.44, True))
        run(arena, 25)
        results.append((arena.controller.observation(), arena.controller.scorer.result(0).impulse))
    np.testing.assert_allclose(results[0][0], results[1][0], atol=1e-4)
    assert results[0][1] == pytest.approx(results[1][1], rel=1e-4)


def test_a_fighter_moves_alike_alone_and_in_either_corner(student):
    alone = stood(SingleWorld(Scene().compile()), student)
    ring = stood(SingleWorld(Ring(Scene(), Scene()).compile()), student, student)
    for arena in (alone, ring):
        for fighter in range(len(arena.controllers)):
            arena.command(np.array([0]), Command(stick=np.array([-0.5, 0.3]), turn=0.4), fighter)
        run(arena, 15)
    for controller in ring.controllers:
        np.testing.assert_allclose(controller.view.qpos[:, 7:], alone.controller.view.qpos[:, 7:], atol=2e-3)


def test_batched_rings_land_the_blow_that_a_single_one_does_and_reset_apart(student):
    model, blows = Ring(Scene(), Scene()).compile(), []
    for worlds in (SingleWorld(model), CpuWorlds(model, 2, 1)):
        arena = stood(worlds, student, student)
        arena.controllers[1].view.qpos[:, 0] -= 1.26
        arena.refresh()
        arena.command(worlds.everyone, Command(button(student, "body_cross"), 1.05), fighter=1)
        run(arena, 25)
        blows.append(arena.blows[0][0])
    assert blows[0].who == blows[1].who == "blue" and blows[0].where == blows[1].where
    assert blows[0].impulse == pytest.approx(blows[1].impulse, rel=0.01)
    arena.reset(np.array([0]), np.random.default_rng(0))
    assert [len(world) for world in arena.blows] == [0, 1]


def test_a_fall_is_counted_once_and_outlasts_the_mode(student):
    arena = stood(CpuWorlds(Scene().compile(), 2, 1), student)
    arena.shove(np.array([[0, 0, 0], [-3000, 0, 0]]))
    run(arena, 70)
    assert arena.falls.tolist() == [[0], [1]]
    arena.controller.state.down[:] = False
    assert arena.falls.tolist() == [[0], [1]]


def test_the_table_of_transitions_names_only_what_exists(fighter):
    facts = fighter.controller._facts(*np.zeros((2, 1), bool), np.zeros((1, 3)))
    facts |= fighter.controller._flow_facts(np.zeros(1, bool))
    assert facts.keys() == FACTS.keys()
    assert set(itertools.chain(*(row.when + row.unless for row in TRANSITIONS))) == set(FACTS)
    for row in TRANSITIONS:
        assert {row.source, row.to} <= set(fighter.controller.library.kinds)
        assert (row.mode in MODES) == (row.to == "footwork")


def test_the_reference_eases_the_short_way_from_a_quaternion_of_either_sign(fighter):
    fighter.controller.state.reference[:, COLUMNS["pelvis_quat"]] *= -1
    fighter.press("jab")
    for _ in range(12):
        fighter.step()
        assert abs(fighter.facing) < 10
