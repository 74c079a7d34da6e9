"""MuJoCo Warp against MuJoCo on the CPU. With `-s`, the comparisons print their largest differences."""

import collections
import copy

import mujoco
import numpy as np
import pytest
import safetensors.numpy

from nakmuay import InputError
from nakmuay.arena.arena import Arena
from nakmuay.arena.disturb import throw_cubes
from nakmuay.body.ring import Ring
from nakmuay.body.scene import BODIES, Scene
from nakmuay.control.command import Command
from nakmuay.physics.cpu import CpuWorlds
from nakmuay.policy.file import load_policy
from nakmuay.task.config import TaskConfig
from nakmuay.task.environment import Environment

pytest.importorskip("mujoco_warp")

import mujoco_warp as mjw
import warp as wp

from nakmuay.physics import warp
from nakmuay.physics.warp import WarpWorlds
from nakmuay.physics.warp_device import Room

pytestmark = pytest.mark.slow

COUNT = 3
PHASES = np.array([0.0, 0.3, 0.6])
STATE = ("qpos", "qvel", "act", "qacc_warmstart", "xfrc_applied", "mocap_pos")
ONE_STEP = {
    "qpos": 5e-5, "qvel": 0.01, "sites_m": 1e-5, "com": 1e-4, "foot_load_n": 1, "torque_nm": 0.01,
    "activation": 1e-5, "length_m": 1e-5, "speed_m_s": 1e-4, "levers_m": 1e-5,
}  # fmt: skip


def training_model(body="servo", elliptic=True):
    return TaskConfig(elliptic=elliptic).scene(Scene(body)).compile()


def converged(model):
    """The CPU's solvers stop early enough to be further from the answer than Warp is."""
    model = copy.copy(model)
    model.opt.solver, model.opt.tolerance, model.opt.iterations = mujoco.mjtSolver.mjSOL_NEWTON, 1e-14, 100
    return model


def posed(policy, worlds):
    arena = Arena(worlds, policy)
    arena.stand(worlds.everyone, [PHASES])
    return arena


def tick(arena, watcher=None):
    arena.step(arena.controller.policy.act(arena.controller.observation()), watcher=watcher)


def readings(arena):
    worlds = arena.worlds
    found = {
        "qpos": worlds.qpos, "qvel": worlds.qvel, "sites_m": worlds.site_xpos,
        "com": worlds.sensordata[:, : worlds.sensor_columns("com_velocity").stop],
        "foot_load_n": worlds.foot_load_n, "torque_nm": arena.controller.view.hinge_torque_nm,
    }  # fmt: skip
    if muscles := getattr(arena.controller.drive, "muscles", None):
        found |= {
            "activation": muscles.activation, "length_m": muscles.length_m, "speed_m_s": muscles.speed_m_s,
        }  # fmt: skip
        if muscles.per_leg:
            found["levers_m"] = muscles.leg_levers_m()
    return found


def widen(gaps, ours, theirs, names):
    one, other = readings(ours), readings(theirs)
    for name in (name for name in one if name in names):
        gaps[name] = np.maximum(gaps.get(name, 0), np.abs(one[name] - other[name]).max())


def copy_state(source, target):
    for name in STATE:
        target.field(name)[:] = source.field(name)


def disturb(arena, moment):
    """World 0 stands, world 1 is shoved, and world 2 is reset."""
    worlds = arena.worlds
    worlds.xfrc_applied[1, worlds.model.body("chest").id, 1] = 260 * (4 <= moment < 12)
    if moment == 10:
        arena.stand(np.array([2]), [np.array([0.8])])


def require_within(label, gaps, limits):
    print(f"\n{label}:", ", ".join(f"{name} {gap:.1e}" for name, gap in gaps.items()))
    assert {name: gaps[name] for name in gaps if not gaps[name] <= limits[name]} == {}


@pytest.mark.parametrize(("body", "elliptic"), [*((body, True) for body in BODIES), ("servo", False)])
def test_every_step_agrees_with_the_cpus_from_the_same_state(body, elliptic):
    policy, model, gaps = load_policy(None, body), training_model(body, elliptic), {}
    ours = posed(policy, WarpWorlds(model, COUNT))
    theirs = posed(policy, CpuWorlds(converged(model), COUNT, 1))

    def follow():
        theirs.worlds.ctrl[:] = ours.worlds.ctrl
        theirs.worlds.batch.step()
        widen(gaps, ours, theirs, ONE_STEP.keys() - {"foot_load_n"})
        copy_state(ours.worlds, theirs.worlds)

    for moment in range(20):
        disturb(ours, moment)
        copy_state(ours.worlds, theirs.worlds)
        tick(ours, follow)
        theirs.worlds._read_foot_load()
        theirs.worlds.forward(theirs.worlds.everyone)
        widen(gaps, ours, theirs, ONE_STEP.keys() - {"torque_nm"})
    assert ours.controller.senses.com_world[1, 1] - ours.controller.senses.com_world[0, 1] > 0.03
    assert ours.worlds.foot_load_n[0].sum() > 300
    assert not ours.worlds.diverged().any() and ours.worlds.device.room == warp.FIRST_ROOM
    require_within(f"{body}, {elliptic=}, one step", gaps, ONE_STEP)


# With real leg muscles he is chaotic: two runs on the CPU that start 1e-7 apart part as quickly.
@pytest.mark.parametrize(
    ("body", "limit_m"), [("servo", 1e-4), ("joint-muscles", 2e-3), ("myoleg26", 0.2), ("myoleg80", 0.1)]
)
def test_left_to_run_he_moves_as_on_the_cpu(body, limit_m):
    policy, model = load_policy(None, body), training_model(body)
    ours = posed(policy, WarpWorlds(model, COUNT))
    others = {
        "converged": (converged(model), limit_m),
        "as trained": (model, max(limit_m, 0.06)),
    }
    theirs = {name: posed(policy, CpuWorlds(other, COUNT, 1)) for name, (other, _) in others.items()}
    gaps = {name: {} for name in others}
    for moment in range(20):
        for arena in (ours, *theirs.values()):
            disturb(arena, moment)
            tick(arena)
        for name, arena in theirs.items():
            widen(gaps[name], ours, arena, {"sites_m"})
    for name, (_, limit) in others.items():
        require_within(f"{body}, 0.4 s, {name}", gaps[name], {"sites_m": limit})


def test_a_punch_on_the_bag_and_a_heavy_cube_agree_in_the_complete_scene(student):
    model, gaps = Scene(physics_hz=250).compile(), {}
    ours = posed(student, WarpWorlds(model, COUNT))
    theirs = posed(student, CpuWorlds(converged(model), COUNT, 1))
    for arena in (ours, theirs):
        arena.command(np.array([0]), Command(2 + student.buttons.index("cross"), 1.44, True))
        throw_cubes(arena.worlds, np.array([1]), np.array([12.0]), np.array([5.0]), np.array([2.0]))
    for _ in range(25):
        for arena in (ours, theirs):
            tick(arena)
        widen(gaps, ours, theirs, {"qpos", "sites_m"})
    impulses = [arena.controller.scorer.result(0).impulse for arena in (ours, theirs)]
    print("\nimpulses on the bag:", impulses)
    assert impulses[0] == pytest.approx(impulses[1], rel=0.01) and impulses[1] > 1
    assert np.linalg.norm(ours.controller.senses.com_velocity[1]) > 0.3
    require_within("complete scene", gaps, {"qpos": 5e-3, "sites_m": 2e-3})


def test_a_reset_leaves_no_trace_and_touches_no_other_world(stance):
    arena = posed(stance, WarpWorlds(training_model(), COUNT))
    worlds = arena.worlds
    first = {name: values.copy() for name, values in everything(arena).items()}
    worlds.xfrc_applied[:, worlds.model.body("chest").id, 0] = 200
    for _ in range(3):
        tick(arena)
    later = {name: values.copy() for name, values in everything(arena).items()}
    arena.stand(np.array([1]), [PHASES[1:2]])
    for name, values in everything(arena).items():
        np.testing.assert_array_equal(values[1], first[name][1], err_msg=name)
        np.testing.assert_array_equal(values[::2], later[name][::2], err_msg=name)


def everything(arena):
    worlds = arena.worlds
    return readings(arena) | {"state": worlds.saved_state(), "sensors": worlds.sensordata}


@pytest.mark.parametrize(
    ("body", "field", "value"),
    [("servo", "qvel", np.nan), ("servo", "qvel", 1e9), ("myoleg26", "qfrc_applied", 1e9)],
)
def test_a_world_that_blows_up_is_counted_and_reset_and_harms_no_other(body, field, value):
    policy = load_policy(None, body)
    environment = Environment(policy, TaskConfig(), COUNT, 0, physics="warp")
    action, healthy = policy.act(environment.observation()), Environment(policy, TaskConfig(), COUNT, 0, 1)
    environment.worlds.field(field)[1, 10:20] = value
    outcome = environment.step(action)
    healthy.step(action)
    assert outcome.diverged.tolist() == outcome.fell.tolist() == [False, True, False]
    assert np.isfinite(outcome.reward).all() and np.isfinite(environment.observation()).all()
    np.testing.assert_allclose(environment.worlds.qpos[::2], healthy.worlds.qpos[::2], atol=5e-3)
    assert not environment.step(policy.act(environment.observation())).diverged.any()
    assert environment.worlds.device.room == warp.FIRST_ROOM


@pytest.mark.parametrize(("room", "named"), [(Room(3, 128), "BROADPHASE"), (Room(48, 16), "NEFC")])
def test_an_overflow_is_reported_and_the_step_repeated_with_more_room(stance, caplog, room, named):
    cramped, roomy = (posed(stance, WarpWorlds(training_model(), COUNT)) for _ in range(2))
    cramped.worlds.device.allocate(room)
    for arena in (cramped, roomy):
        for _ in range(3):
            tick(arena)
    assert named in caplog.text and not cramped.diverged.any()
    np.testing.assert_allclose(cramped.worlds.qpos, roomy.worlds.qpos, atol=1e-5)
    np.testing.assert_allclose(cramped.worlds.foot_load_n, roomy.worlds.foot_load_n, atol=0.5)


def test_an_overflow_that_room_cannot_cure_is_a_divergence_unless_every_world_has_it(stance, monkeypatch):
    worlds = WarpWorlds(training_model(), COUNT)
    monkeypatch.setattr(warp, "MOST_ROOM", Room(48, 4))
    worlds.device.allocate(warp.MOST_ROOM)
    arena = posed(stance, worlds)
    worlds.qpos[::2, 2] += 1  # in the air, where nothing needs a constraint
    tick(arena)
    assert arena.diverged.tolist() == [False, True, False]
    assert (worlds.qvel[::2, 2] < 0).all()
    with pytest.raises(InputError, match=r"overflowed.*NEFC"):
        tick(posed(stance, worlds))


@pytest.fixture
def transfers(monkeypatch):
    """Counts every way that numbers pass between NumPy and a Warp array, each a copy on a GPU."""
    counts, depth = collections.Counter(), [0]

    def count(name, crosses=lambda *_, **__: True):
        original = getattr(wp.array, name)

        def counted(*arguments, **options):
            # These call one another, for the same copy.
            crossing = bool(crosses(*arguments, **options))
            counts[name] += crossing and not depth[0]
            depth[0] += crossing
            try:
                return original(*arguments, **options)
            finally:
                depth[0] -= crossing

        monkeypatch.setattr(wp.array, name, counted)

    for name in ("numpy", "list", "assign", "to", "cptr", "__dlpack__"):
        count(name)
    count("__init__", lambda _, data=None, *__, **___: data is not None)
    return counts


@pytest.mark.parametrize("complete", [False, True])
def test_a_servo_tick_of_training_makes_one_copy_each_way_whatever_happens_in_it(
    student, transfers, complete
):
    task = TaskConfig(
        complete_scene=complete, technique_share=0.7, walk_share=0.2, prop_share=0.7,
        practised=("jab", "cross"), episode_seconds=0.7, shove_every_seconds=(0.3, 0.5),
    )  # fmt: skip
    environment, seen = Environment(student, task, 4, 1, 1, "warp"), collections.Counter()
    state, score = environment.controller.state, environment.controller.scorer.state
    environment.step(student.act(environment.observation()))  # which records the graph
    for _ in range(45):
        transfers.clear()
        outcome = environment.step(student.act(environment.observation()))
        assert +transfers == {"__init__": 1, "numpy": 1}
        seen.update(
            resets=(outcome.fell | outcome.timed_out).sum(), props=state.on_prop.sum(),
            touches=score.touched.sum(), shoves=environment.shoves.forces().any(),
        )  # fmt: skip
    assert seen["resets"] and seen["props"] and seen["shoves"] and bool(seen["touches"]) == complete


def test_two_fighters_land_the_blow_that_they_do_on_the_cpu(student):
    model, arenas = Ring(Scene(physics_hz=250), Scene(physics_hz=250)).compile(), []
    for worlds in (WarpWorlds(model, 2), CpuWorlds(converged(model), 2, 1)):
        arena = Arena(worlds, student, student)
        arena.stand(worlds.everyone, [np.zeros(2)] * 2)
        arena.controllers[1].view.qpos[:, 0] -= 1.26
        arena.refresh()
        for fighter in range(2):
            arena.command(
                np.array([fighter]), Command(2 + student.buttons.index("body_cross"), 1.05), fighter
            )
        for _ in range(25):
            arena.step(*(student.act(each.observation()) for each in arena.controllers))
        arenas.append(arena)
    for corner, (ours,), (theirs,) in zip(("red", "blue"), *(arena.blows for arena in arenas), strict=True):
        print(f"\n{ours}\n{theirs}")
        assert (ours.who, ours.where, ours.clean, ours.time) == (
            corner,
            theirs.where,
            theirs.clean,
            theirs.time,
        )
        assert (ours.speed, ours.impulse) == pytest.approx((theirs.speed, theirs.impulse), rel=0.01)
        assert ours.impulse > 1
    gap = np.abs(arenas[0].worlds.site_xpos - arenas[1].worlds.site_xpos).max()
    require_within("two fighters", {"sites_m": gap}, {"sites_m": 2e-3})


def test_warp_is_deterministic_and_saves_the_state_as_format_1_does():
    worlds = WarpWorlds(Scene("myoleg26").compile(), 1)
    assert worlds.device.model.opt.deterministic == mjw.DeterminismType.ALL
    worlds.saved_state()[:] = np.arange(worlds.saved_state().size)
    order = "qpos qvel act qacc_warmstart ctrl qfrc_applied xfrc_applied mocap_pos mocap_quat"
    stored = np.concatenate([worlds.field(name).ravel() for name in order.split()])
    np.testing.assert_array_equal(stored, worlds.saved_state()[0])


def test_training_resumes_to_the_same_weights(command, tmp_path):
    if wp.get_device().is_cuda:
        pytest.skip("JAX does not promise to repeat itself on a GPU.")
    flags = ("--physics", "warp", "--ppo.worlds", COUNT, "--ppo.horizon", 8, "--hidden", 16, 16)
    flags += ("--task.episode_seconds", 0.5, "--threads", 1)
    whole, parts = tmp_path / "whole", tmp_path / "parts"
    assert command("train", "stance", *flags, "--out", whole, "--steps", 96).status == 0
    assert command("train", "stance", *flags, "--out", parts, "--steps", 48).status == 0
    assert command("train", "stance", "--resume", "--threads", 1, "--out", parts, "--steps", 96).status == 0
    assert load_policy(parts).steps == 96
    one, other = (safetensors.numpy.load_file(run / "checkpoint.safetensors") for run in (whole, parts))
    for name in (name for name in one if not name.startswith("history.")):
        np.testing.assert_array_equal(one[name], other[name], err_msg=name)
