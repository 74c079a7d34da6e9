import dataclasses

import mujoco
import numpy as np
import pytest
from scipy.optimize import lsq_linear

from nakmuay import Fighter, InputError
from nakmuay.arena.arena import Arena
from nakmuay.body.anatomy import ANATOMIES
from nakmuay.body.muscles import MUSCLE_BODIES, musculature
from nakmuay.body.scene import Scene
from nakmuay.body.skeleton import HINGE_NAMES, HINGES, POSE
from nakmuay.control.allocation import Allocator, bounded_least_squares, share_in_pairs
from nakmuay.control.linear import MANY_WORLDS
from nakmuay.learn.drive_config import DriveConfig
from nakmuay.measure import muscles as measures
from nakmuay.measure.balance import quiet_stance
from nakmuay.measure.strain import StrainGauge
from nakmuay.measure.techniques import technique_trials
from nakmuay.physics.cpu import CpuWorlds
from nakmuay.policy.file import load_policy

EFFORT_COST = 0.05


@pytest.fixture(scope="module", params=MUSCLE_BODIES)
def policy(request):
    return load_policy(body=request.param)


@pytest.mark.parametrize(("body", "count"), [("joint-muscles", 96), ("myoleg26", 106), ("myoleg80", 152)])
def test_only_muscles_move_him(body, count):
    model, servo = Scene(body).compile(), Scene().compile()
    assert [model.actuator(index).name for index in range(model.nu)] == list(musculature(body).names)
    assert model.nu == count
    assert (model.actuator_gaintype == mujoco.mjtGain.mjGAIN_MUSCLE).all()
    assert (model.actuator_dynprm[:, :2] == [0.01, 0.04]).all()
    assert (model.actuator_ctrlrange == [0, 1]).all()
    assert model.actuator_gainprm[:, 6].max() <= 12
    own = 6 + len(HINGES)
    assert not model.dof_damping[:own].any()
    assert not model.dof_frictionloss[:own].any()
    assert not model.jnt_stiffness[: 1 + len(HINGES)].any()
    assert not model.tendon_damping.any()
    assert not model.tendon_stiffness.any()
    np.testing.assert_array_equal(model.dof_armature, servo.dof_armature)
    np.testing.assert_array_equal(model.body_mass, servo.body_mass)


@pytest.mark.parametrize(("word", "sign"), [("plus", 1), ("minus", -1)])
def test_a_pair_is_as_strong_as_its_servo_at_its_best_length(word, sign):
    model = Scene("joint-muscles").compile()
    data = mujoco.MjData(model)
    data.qpos[7 : POSE.stop] = np.radians([np.mean(hinge.range_deg) for hinge in HINGES])
    data.act[[model.actuator(f"{name}_{word}").id for name in HINGE_NAMES]] = 1
    mujoco.mj_forward(model, data)
    wanted = [sign * hinge.max_torque_nm for hinge in HINGES]
    np.testing.assert_allclose(data.qfrc_actuator[6 : 6 + len(HINGES)], wanted)


def test_our_force_curves_and_levers_are_mujocos(policy):
    fighter, random = Fighter(policy, policy.body), np.random.default_rng(0)
    data, muscles = fighter.data, fighter.controller.drive.muscles
    for _ in range(20):
        data.qpos[7 : POSE.stop] = np.radians([random.uniform(*hinge.range_deg) for hinge in HINGES])
        data.qvel[:], data.act[:] = random.normal(0, 15, fighter.model.nv), random.random(fighter.model.na)
        mujoco.mj_forward(fighter.model, data)
        pull = muscles.pull()
        np.testing.assert_allclose(
            (pull.active * data.act + pull.passive)[0], -data.actuator_force, atol=1e-6
        )
        stretching = muscles.stretch(data.qvel[None, 6 : 6 + len(HINGES)]) * muscles.optimal_length_m
        np.testing.assert_allclose(stretching[0], data.actuator_velocity, atol=1e-9)
        np.testing.assert_allclose(muscles.torque_nm(data.act[None])[0], data.qfrc_actuator[6:54], atol=1e-6)


def test_a_pair_uses_one_muscle_and_outpulls_one_that_cannot_let_go():
    gains, high = np.array([100.0, 50.0]), np.ones(2)
    assert share_in_pairs(np.array(30.0), gains, np.zeros(2), high) == pytest.approx([0.3, 0])
    assert share_in_pairs(np.array(-80.0), gains, np.zeros(2), high) == pytest.approx([0, 1])
    assert share_in_pairs(np.array(30.0), gains, np.array([0, 0.4]), high) == pytest.approx([0.5, 0.4])


@pytest.mark.parametrize("seed", range(10))
def test_least_squares_finds_scipys_answer_and_never_does_worse_than_its_start(seed):
    random = np.random.default_rng(seed)
    matrix, wanted, rest = random.normal(0, 0.4, (8, 40)), random.normal(0, 1, 8), np.full(40, 0.02)
    low = random.uniform(0, 0.3, 40)
    high, start = low + random.uniform(0.1, 0.7, 40), low + 0.05
    stacked = np.vstack([matrix, EFFORT_COST**0.5 * np.eye(40)]), np.append(wanted, EFFORT_COST**0.5 * rest)

    def solved(duals, steps):
        return bounded_least_squares(matrix, wanted, rest, EFFORT_COST, (low, high), start, duals, steps)

    def cost(x):
        return np.linalg.norm(stacked[0] @ x - stacked[1])

    best = lsq_linear(*stacked, (low, high), method="bvls").x
    np.testing.assert_allclose(solved(np.zeros(8), 1000), best, atol=1e-6)
    assert cost(solved(random.normal(0, 50, 8), 1)) <= cost(start) + 1e-12


@pytest.mark.parametrize("body", ANATOMIES)
def test_muscles_that_rest_at_zero_still_give_the_torque(body):
    fighter = Fighter(body=body)
    muscles, wanted = fighter.controller.drive.muscles, np.zeros((1, len(HINGES)))
    wanted[0, knee := HINGE_NAMES.index("left_knee")] = -60
    allocator = Allocator(muscles, DriveConfig().settings(body))
    levels = allocator.settled(wanted, 0.0, np.zeros((1, 2, 8)), np.arange(1))
    assert muscles.torque_nm(levels)[0, knee] == pytest.approx(-60, abs=5)


def strain_in_a_cross(body, **changes):
    policy = load_policy(body=body)
    fighter = Fighter(dataclasses.replace(policy, drive=dataclasses.replace(policy.drive, **changes)))
    gauge, everyone = StrainGauge(fighter.controller.drive.muscles, body), np.ones(1, bool)
    fighter.press("cross")
    fighter.step(35, watcher=lambda: gauge.read(everyone))
    return gauge.strain(everyone)


def test_targets_that_glide_spare_co_contraction():
    gliding, jumping = (strain_in_a_cross("joint-muscles", glides=each) for each in (True, False))
    assert gliding.co_contraction < 0.85 * jumping.co_contraction


def test_a_cost_on_strain_keeps_muscles_from_saturating():
    charged, free = strain_in_a_cross("myoleg80"), strain_in_a_cross("myoleg80", strain_cost=0.0)
    assert charged.saturated_muscles < 0.6 * free.saturated_muscles


@pytest.mark.parametrize(
    ("body", "total"), [("joint-muscles", 10.96), ("myoleg26", 11.684), ("myoleg80", 17.273)]
)
def test_a_policy_of_format_1_works_its_muscles_as_it_always_has(body, total):
    fighter = Fighter(dataclasses.replace(load_policy("first-student"), body=body))
    fighter.press("jab")
    # Any later, and myoleg26 has grown one processor's rounding into another total.
    fighter.step(3)
    assert fighter.data.act.sum() == pytest.approx(total, abs=0.003)


def test_the_batch_steps_muscles_as_the_single_world_does(policy):
    fighter = Fighter(policy, policy.body)
    twin = Arena(CpuWorlds(policy.scene.compile(), 1, 1), policy)
    for arena in (fighter._arena, twin):
        arena.stand(np.array([0]), [np.array([0.3])])
        for _ in range(5):
            arena.step(policy.act(arena.controller.observation()))
    np.testing.assert_allclose(twin.worlds.activation[0], fighter.data.act, atol=1e-5)


def test_many_worlds_get_the_excitations_that_one_does(policy):
    """Their arithmetic is done in another way, and in single precision."""
    many = Arena(CpuWorlds(policy.scene.compile(), MANY_WORLDS, 1), policy)
    random = np.random.default_rng(0)
    many.reset(many.worlds.everyone, random, noise_rad=0.05)
    many.step(random.normal(0, 1, (MANY_WORLDS, policy.actions)))
    few = many.copied_into(CpuWorlds(many.worlds.model, 1, 1), np.array([7]))
    for arena in (many, few):
        arena.controller.drive.begin(arena.worlds.everyone)
        arena.worlds.qvel[:, 6:54] += 0.3
        arena.worlds.ctrl[:] = arena.controller.drive.control()()
    assert np.ptp(few.worlds.ctrl) > 0.3
    for name in ("act", "ctrl"):
        np.testing.assert_allclose(many.worlds.field(name)[7], few.worlds.field(name)[0], atol=1e-4)


def test_he_stands_and_jabs_fast_on_muscles(policy):
    stood = quiet_stance(policy, count=1, seconds=3)
    assert stood.falls == 0
    assert stood.tremor_rad_s < 0.2
    assert stood.rear_knee_mean_error_deg < 10
    jab = technique_trials(policy, "jab", repeats=1)
    assert jab.falls == 0
    assert sum(aim.hits for aim in jab.aims) >= len(jab.aims) / 2
    assert min(aim.peak_speed_m_s for aim in jab.aims) >= 4.5


def test_a_cut_muscle_pulls_nothing_and_others_take_over():
    fighter, helpers = Fighter(body="myoleg80"), ("right_vasmed", "right_vasint")

    def helping():
        fighter.reset(0)
        levels = []
        fighter.step(30, watcher=lambda: levels.append(sum(fighter.activations[name] for name in helpers)))
        return np.mean(levels)

    healthy = helping()
    fighter.set_strength("right_vaslat", 0)
    assert helping() > 1.2 * healthy
    assert fighter.data.actuator("right_vaslat").force[0] == 0
    fighter.set_strength("right_vaslat", 1)
    assert helping() == healthy


@pytest.mark.parametrize(
    ("body", "muscle", "strength", "named"),
    [
        ("servo", "left_soleus", 1, "no muscles"),
        ("myoleg26", "left_solus", 1, "left_soleus"),
        ("myoleg26", "left_soleus", -1, "from 0 to 10"),
        ("myoleg26", "left_soleus", float("nan"), "finite"),
    ],
)
def test_a_bad_strength_is_refused(body, muscle, strength, named):
    with pytest.raises(InputError, match=named):
        Fighter(body=body).set_strength(muscle, strength)


def test_neurons_can_be_silenced_on_muscles():
    fighter = Fighter(body="joint-muscles")
    fighter.silence(1, [3])
    assert fighter.neurons[0][3] == fighter.quiet_levels()[0][3]


def test_opposing_muscles_brake_the_open_loop_jab():
    policy = load_policy(body="joint-muscles")
    assert measures.open_loop_jab_speed(policy, 0.0) > 1.3 * measures.open_loop_jab_speed(policy, 0.5) > 0


def test_reversals_co_contraction_and_rhythm_on_made_up_signals():
    speeds = np.array([1, 0.2, -0.3, 0.9, -0.6, 0, -2, 0.7])
    assert measures.reversals(speeds[:, None]) == [2]
    assert measures.co_contraction(np.array([[30.0, 10.0], [0.0, 10.0]])) == pytest.approx(0.4)
    wave = np.sin(np.linspace(0, 20, 200))[:, None]
    assert measures.explained(wave / 2 + 7, wave) == pytest.approx(0.75)
    assert measures.explained(-wave, wave) == 0


def test_he_folds_sooner_with_his_muscles_cut():
    policy = load_policy(body="joint-muscles")
    cut = dict.fromkeys(("left_knee_minus", "right_knee_minus"), 0.0)
    injured = dataclasses.replace(policy, drive=dataclasses.replace(policy.drive, strengths=cut))
    assert measures.seconds_to_fold(injured, 1) < 0.7 * measures.seconds_to_fold(policy, 1)
