import numpy as np
import pytest

from nakmuay import InputError
from nakmuay.policy.file import load_policy
from nakmuay.task.config import TaskConfig
from nakmuay.task.ring import RingEnvironment

CONFIG = TaskConfig(physics_hz=150)


def played(ring, policy, ticks):
    return [ring.step(policy.act(ring.observation())) for _ in range(ticks)]


def test_both_strike_and_a_restored_ring_goes_on_exactly(student):
    ring, twin = (RingEnvironment(student, CONFIG, 3, np.random.default_rng(seed)) for seed in (0, 1))
    outcomes = played(ring, student, 153)
    struck = np.array([outcome.surprised for outcome in outcomes]).any(axis=0)
    assert struck[:3].any() and struck[3:].any()
    for name, live in twin.arrays().items():
        live[...] = ring.arrays()[name]
    twin.restored()
    twin.random.bit_generator.state = ring.random.bit_generator.state
    np.testing.assert_array_equal(
        *([each.reward for each in played(one, student, 20)] for one in (ring, twin))
    )


def test_one_who_is_left_standing_is_only_cut_short(student):
    ring = RingEnvironment(student, CONFIG, 2, np.random.default_rng(0))
    ring.controllers[1].view.qpos[0, 2] = 0.3
    (outcome,) = played(ring, student, 1)
    assert outcome.fell.tolist() == [False, False, True, False]
    assert outcome.timed_out.tolist() == [True, False, False, False]


def test_a_policy_that_does_not_flow_is_refused():
    with pytest.raises(InputError, match="flow"):
        RingEnvironment(load_policy("first-student"), CONFIG, 1, np.random.default_rng(0))
