"""MuJoCo Warp against MuJoCo on the CPU. With `-s`, the comparisons print their largest differences."""

import copy

import mujoco
import numpy as np
import pytest
import safetensors.numpy

from nakmuay import InputError
from nakmuay.arena.arena import Arena
from nakmuay.arena.disturb import throw_cubes
from nakmuay.body.scene import BODIES, Scene
from nakmuay.control.command import Command
from nakmuay.physics.cpu import CpuWorlds
from nakmuay.policy.file import load_policy
from nakmuay.task.config import TaskConfig
from nakmuay.task.environment import Environment

pytest.importorskip("mujoco_warp")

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
    return TaskConfig(elliptic=elliptic).scene(body, {}).compile()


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
    assert not ours.worlds.diverged().any() and not ours.worlds.overflows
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
    assert not environment.worlds.overflows


@pytest.mark.parametrize(
    ("room", "named"), [(Room(contacts=3), "BROADPHASE"), (Room(constraints=16), "NEFC")]
)
def test_an_overflow_is_reported_and_the_step_repeated_with_more_room(stance, caplog, room, named):
    cramped, roomy = (posed(stance, WarpWorlds(training_model(), COUNT, size)) for size in (room, Room()))
    for arena in (cramped, roomy):
        for _ in range(3):
            tick(arena)
    assert cramped.worlds.overflows == caplog.text.count("overflowed") > 0
    assert named in caplog.text
    np.testing.assert_allclose(cramped.worlds.qpos, roomy.worlds.qpos, atol=1e-5)
    np.testing.assert_allclose(cramped.worlds.foot_load_n, roomy.worlds.foot_load_n, atol=0.5)


def test_an_overflow_that_room_cannot_cure_stops_the_run(stance, monkeypatch):
    monkeypatch.setattr(warp, "_MOST_ROOM", Room(contacts=1))
    arena = posed(stance, WarpWorlds(training_model(), COUNT, Room(contacts=1)))
    with pytest.raises(InputError, match=r"overflowed.*BROADPHASE"):
        tick(arena)


def test_training_resumes_to_the_same_weights(command, tmp_path):
    import warp as wp

    if wp.get_device().is_cuda:
        pytest.skip("A GPU adds up in no fixed order.")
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
