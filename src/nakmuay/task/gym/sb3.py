"""Stable-Baselines3's view of our vector environment. Needs the extra `compare`."""

import dataclasses
from collections.abc import Iterable
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from stable_baselines3.common.vec_env import VecEnv  # pyright: ignore[reportMissingImports]

from nakmuay import schema
from nakmuay.arrays import Floats, Mask
from nakmuay.errors import InputError
from nakmuay.policy.network import Network
from nakmuay.policy.policy import Policy
from nakmuay.task.gym.info import Info, unbatch
from nakmuay.task.gym.vector import FighterVectorEnv

Indices = int | Iterable[int] | None


class Sb3VecEnv(VecEnv):
    """The worlds are one object, so attributes and methods are the whole batch's, whatever `indices`."""

    def __init__(self, envs: VectorEnv[Any, Any, Any]) -> None:
        if not isinstance(envs, VectorEnv) or not isinstance(envs.unwrapped, FighterVectorEnv):
            raise InputError(f"Sb3VecEnv takes what gymnasium.make_vec makes of a nakmuay id, not {envs!r}.")
        if envs.metadata["autoreset_mode"] is not AutoresetMode.SAME_STEP:
            raise InputError('Stable-Baselines3 needs gymnasium.make_vec(..., autoreset_mode="SameStep").')
        self.envs, self.batch = envs, envs.unwrapped
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)

    def reset(self) -> Floats:
        observations, _ = self.envs.reset(seed=self._seeds[0], options=self._options[0] or None)
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: Floats) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Floats, Floats, Mask, list[Info]]:
        observations, rewards, fell, timed_out, info = self.envs.step(self._actions)
        ended, infos = fell | timed_out, unbatch(info, self.num_envs)
        for world in np.flatnonzero(ended):
            infos[world]["terminal_observation"] = info["final_obs"][world]
            infos[world]["TimeLimit.truncated"] = bool(timed_out[world])
        return observations, rewards.astype(np.float32), ended, infos

    def get_images(self) -> list[Any]:
        return list(self.envs.render() or [None] * self.num_envs)

    def close(self) -> None:
        self.envs.close()

    def get_attr(self, attr_name: str, indices: Indices = None) -> list[Any]:
        return self._for_each(getattr(self.batch, attr_name), indices)

    def set_attr(self, attr_name: str, value: Any, indices: Indices = None) -> None:
        setattr(self.batch, attr_name, value)

    def env_method(self, method_name: str, *args: Any, indices: Indices = None, **kwargs: Any) -> list[Any]:
        return self._for_each(getattr(self.batch, method_name)(*args, **kwargs), indices)

    def env_is_wrapped(self, wrapper_class: type, indices: Indices = None) -> list[bool]:
        return self._for_each(False, indices)

    def _for_each(self, value: Any, indices: Indices) -> list[Any]:
        return [value for _ in self._get_indices(indices)]


def to_policy(model: Any, envs: VectorEnv[Any, Any, Any]) -> Policy:
    """The networks of a PPO or A2C `MlpPolicy` with ELU neurons, trained on `envs`, as a policy of ours.

    The weights are rounded as a policy file rounds them, so he is the same before and after saving.
    """
    batch, networks = getattr(envs, "unwrapped", None), model.policy
    if not isinstance(batch, FighterVectorEnv) or (model.observation_space, model.action_space) != (
        batch.single_observation_space,
        batch.single_action_space,
    ):
        raise InputError("to_policy needs what gymnasium.make_vec made for the model to train on.")
    scaling = model.get_vec_normalize_env()
    if not batch.interface.normalises or (scaling is not None and scaling.norm_obs):
        raise InputError("to_policy needs normalise=True, and norm_obs=False in any VecNormalize.")
    if not hasattr(networks, "mlp_extractor") or networks.activation_fn.__name__ != "ELU":
        raise InputError("to_policy needs PPO or A2C, with policy_kwargs={'activation_fn': torch.nn.ELU}.")
    if networks.squash_output or networks.features_extractor_class.__name__ != "FlattenExtractor":
        raise InputError("A policy file has no place for squash_output or a features extractor.")
    interface, extractor = batch.interface, networks.mlp_extractor
    source = interface.policy
    spread_out = np.eye(source.actions, dtype=np.float32)[interface.columns]
    # Our critics give the reward a tick, and theirs its discounted sum.
    reward_unit = np.sqrt(scaling.ret_rms.var + scaling.epsilon) if scaling and scaling.norm_reward else 1
    to_reward_a_tick = np.full((1, 1), (1 - model.gamma) * reward_unit, np.float32)
    return dataclasses.replace(
        source,
        actor=_network([*extractor.policy_net[::2], networks.action_net], spread_out),
        critic=_network([*extractor.value_net[::2], networks.value_net], to_reward_a_tick),
        settings=dataclasses.replace(source.settings, action_limit=interface.action_limit),
        recipe={"task": schema.plain(batch.environment.config)},
        seed=model.seed or 0,
        steps=model.num_timesteps,
    )


def _network(linears: list[Any], then: Floats) -> Network:
    """Torch's linear layers, with the matrix `then` folded into the last."""
    *hidden, (weights, bias) = [
        (layer.weight.numpy(force=True).T.copy(), layer.bias.numpy(force=True).copy()) for layer in linears
    ]
    return Network((*hidden, (weights @ then, bias @ then))).at_half_precision()
