import mujoco
import numpy as np
import pytest

from nakmuay.body.scene import Scene
from nakmuay.physics.cpu import CpuWorlds
from nakmuay.task.config import TaskConfig
from nakmuay.task.environment import Environment

NO_SUCH_INTEGRATOR = 99
"""With it, a step makes MuJoCo raise a fatal error."""


def test_a_tick_is_ten_plain_steps(fighter):
    fighter.shove(200, 30)
    fighter.step(12)
    twin = mujoco.MjData(fighter.model)
    mujoco.mj_copyData(twin, fighter.model, fighter.data)
    fighter.step()
    twin.ctrl[:] = fighter.data.ctrl
    mujoco.mj_step(fighter.model, twin, 10)
    mujoco.mj_forward(fighter.model, twin)
    np.testing.assert_array_equal(twin.qpos, fighter.data.qpos)
    np.testing.assert_array_equal(twin.site_xpos, fighter.data.site_xpos)
    assert not fighter.data.qfrc_applied.any()


@pytest.mark.parametrize("way", ["plain", "watched", "with another field"])
def test_each_batched_world_keeps_its_own_forces_and_has_current_positions(way):
    model = Scene(physics_hz=100, complete=False, hanging_props=False).compile()
    worlds = CpuWorlds(model, 3, 1)
    torques = worlds.field("qfrc_actuator")
    pulling = worlds.field("actuator_force") if way == "with another field" else None
    controls = np.random.default_rng(0).uniform(0, 0.1, (3, 48))
    for _ in range(10):
        worlds.step(controls, (lambda: None) if way == "watched" else None)
    assert worlds.foot_load_n.any(axis=1).all()
    for world, control in enumerate(controls):
        data = mujoco.MjData(model)
        data.ctrl[:] = control
        mujoco.mj_step(model, data, 20)
        mujoco.mj_step1(model, data)
        np.testing.assert_array_equal(worlds.site_xpos[world], data.site_xpos)
        np.testing.assert_array_equal(worlds.sensordata[world], data.sensordata)
        np.testing.assert_array_equal(torques[world], data.qfrc_actuator)
        if pulling is not None:
            np.testing.assert_array_equal(pulling[world], data.actuator_force)


def test_a_world_that_blows_up_is_reported(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # MuJoCo logs the warning to a file here
    worlds = CpuWorlds(Scene().compile(), 2, 1)
    worlds.qvel[1, 0] = 1e20
    worlds.step(np.zeros((2, 48)))
    assert worlds.diverged().tolist() == [False, True]
    worlds.reset(np.array([1]))
    assert not worlds.diverged().any()


def test_arrays_stay_live_when_the_batch_is_driven_directly():
    worlds = CpuWorlds(Scene().compile(), 2, 1)
    for call in (worlds.batch.forward, worlds.batch.step, worlds.batch.reset):
        worlds.ctrl[:] += [[0.1], [0.2]]
        call()
        assert worlds.sensordata.any()
        np.testing.assert_array_equal(worlds.sensordata, worlds.batch.sensordata)
        np.testing.assert_array_equal(worlds.field("qfrc_actuator"), worlds.batch.qfrc_actuator)


def test_an_engine_error_in_one_world_is_its_divergence_and_the_others_step_as_they_would_have(
    stance, caplog
):
    broken, healthy = (Environment(stance, TaskConfig(), 3, 0, 1) for _ in range(2))
    action, integrators = stance.act(healthy.observation()), broken.worlds.batch.expand("opt.integrator")
    integrators[1] = NO_SUCH_INTEGRATOR
    outcome, expected = broken.step(action), healthy.step(action)
    assert outcome.diverged.tolist() == outcome.fell.tolist() == [False, True, False]
    assert len(outcome.wrecks) == 1 and "invalid integrator" in caplog.text
    np.testing.assert_array_equal(outcome.reward[::2], expected.reward[::2])
    np.testing.assert_array_equal(broken.worlds.saved_state()[::2], healthy.worlds.saved_state()[::2])
    np.testing.assert_array_equal(broken.observation()[::2], healthy.observation()[::2])
    integrators[1] = integrators[0]
    assert not broken.step(stance.act(broken.observation())).fell.any()


def test_an_engine_error_puts_one_fighter_down_until_he_is_reset(fighter, caplog):
    integrator, fighter.model.opt.integrator = fighter.model.opt.integrator, NO_SUCH_INTEGRATOR
    fighter.step()
    fighter.model.opt.integrator = integrator
    assert fighter.mode == "down" and "invalid integrator" in caplog.text
    fighter.reset()
    fighter.step(5)
    assert fighter.mode == "stance"
