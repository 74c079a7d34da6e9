import re
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.wrappers.vector import RecordEpisodeStatistics

from nakmuay import Fighter, InputError

pytestmark = pytest.mark.slow

PAGE = Path(__file__).parents[2] / "docs" / "gymnasium.md"


# Imported here, so that a run which leaves out the slow tests does not wait for torch to load.
@pytest.fixture
def sb3():
    pytest.importorskip("stable_baselines3")
    from nakmuay.task.gym import sb3

    return sb3


def batch(**arguments):
    defaults = {"policy": "stance", "autoreset_mode": "SameStep", "normalise": True, "threads": 1}
    return gymnasium.make_vec("nakmuay/Stance-v0", 3, **defaults | arguments)


def untrained(sb3, envs, activation="ELU", **scaling):
    import torch
    from stable_baselines3 import PPO
    from stable_baselines3.common.vec_env import VecNormalize

    network = {"activation_fn": getattr(torch.nn, activation)}
    wrapped = VecNormalize(sb3.Sb3VecEnv(envs), **scaling) if scaling else sb3.Sb3VecEnv(envs)
    return PPO("MlpPolicy", wrapped, policy_kwargs=network, device="cpu", seed=0)


def test_the_docs_examples_run(sb3, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    code = "\n".join(re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL))
    code, changes = re.subn(r"STEPS = [\d_]+", "STEPS = 1", code)
    assert changes == 1
    exec(code, {})
    assert re.fullmatch(r"After 10 s: \w+\nSolved: False at \d+ steps\n", capsys.readouterr().out)
    Fighter("mine.safetensors").step()


def test_a_converted_model_acts_and_forecasts_as_it_did(sb3):
    envs = batch(regions=["legs", "neck"], action_limit=0.5)
    model, interface = untrained(sb3, envs), envs.interface
    model.policy.action_net.weight.data *= 200
    converted, original = Fighter(sb3.to_policy(model, envs)), Fighter("stance")
    seen = interface.observation(original.observation)
    value = model.policy.predict_values(model.policy.obs_to_tensor(seen)[0]).item()
    assert converted.forecast == pytest.approx(value * (1 - model.gamma), abs=1e-4)
    action = model.predict(seen, deterministic=True)[0]
    assert np.abs(action).min() < np.abs(action).max() == 0.5
    converted.step()
    original.step(action=interface.action(action))
    assert converted.data.ctrl == pytest.approx(original.data.ctrl, abs=1e-3)


def test_a_forecast_is_in_our_units_though_the_rewards_were_scaled(sb3):
    envs = batch()
    model = untrained(sb3, envs, norm_obs=False)
    plain = Fighter(sb3.to_policy(model, envs)).forecast
    model.get_vec_normalize_env().ret_rms.var = np.float64(9)
    assert Fighter(sb3.to_policy(model, envs)).forecast == pytest.approx(3 * plain, rel=0.01)


def test_only_ended_worlds_report_an_end(sb3):
    envs = sb3.Sb3VecEnv(RecordEpisodeStatistics(batch(task={"episode_seconds": 0.5}, stagger=True)))
    envs.seed(0)
    envs.reset()
    ends = 0
    for _ in range(25):
        observations, _, ended, infos = envs.step(np.zeros((3, *envs.action_space.shape)))
        for observation, done, info in zip(observations, ended, infos, strict=True):
            assert done == ("episode" in info) == info.get("TimeLimit.truncated", False)
            assert done != np.array_equal(observation, info.get("terminal_observation", observation))
        ends += ended.sum()
    assert ends == 3


def test_what_cannot_work_is_refused(sb3):
    with pytest.raises(InputError, match="SameStep"):
        sb3.Sb3VecEnv(batch(autoreset_mode="NextStep"))
    with pytest.raises(InputError, match="make_vec"):
        sb3.Sb3VecEnv(gymnasium.make("nakmuay/Stance-v0"))
    envs, raw = batch(), batch(normalise=False)
    for model, source, message in [
        (untrained(sb3, envs, "Tanh"), envs, "ELU"),
        (untrained(sb3, raw), raw, "normalise=True"),
        (untrained(sb3, envs, norm_obs=True), envs, "norm_obs=False"),
        (untrained(sb3, raw), envs, "to train on"),
    ]:
        with pytest.raises(InputError, match=message):
            sb3.to_policy(model, source)
