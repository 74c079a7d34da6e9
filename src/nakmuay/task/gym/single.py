"""Gymnasium's single environment: a batch of one that never resets itself."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import ArrayLike

from nakmuay.arrays import Floats
from nakmuay.errors import InputError, require_count
from nakmuay.task.gym.arguments import require_finite
from nakmuay.task.gym.info import Info, unbatch
from nakmuay.task.gym.vector import METADATA, FighterVectorEnv

_BATCH_ONLY = ("num_envs", "autoreset_mode", "threads", "stagger")


class FighterEnv(gymnasium.Env[Floats, ArrayLike]):
    """Takes the arguments of `FighterVectorEnv`, but for those that only a batch needs."""

    metadata = METADATA

    def __init__(self, **arguments: Any) -> None:
        if misplaced := [name for name in _BATCH_ONLY if name in arguments]:
            raise InputError(f"{misplaced[0]} is an argument of gymnasium.make_vec, not of gymnasium.make.")
        self.batch = FighterVectorEnv(1, autoreset_mode=AutoresetMode.DISABLED, threads=1, **arguments)
        # Gymnasium's own vector environments write their autoreset mode into this.
        self.metadata = dict(METADATA)
        self.interface, self.environment = self.batch.interface, self.batch.environment
        self.observation_space = self.batch.single_observation_space
        self.action_space = self.batch.single_action_space
        self.render_mode = self.batch.render_mode

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Floats, Info]:
        super().reset(seed=None if seed is None else require_count("seed", seed))
        self.batch.np_random = self.np_random
        return self.batch.reset()[0][0], {}

    def step(self, action: ArrayLike) -> tuple[Floats, float, bool, bool, Info]:
        given = require_finite("action", action, self.interface.columns.shape)
        observations, rewards, fell, timed_out, info = self.batch.step(given[np.newaxis])
        return observations[0], float(rewards[0]), bool(fell[0]), bool(timed_out[0]), unbatch(info, 1)[0]

    def render(self) -> Any:
        frames = self.batch.render()
        return frames and frames[0]

    def close(self) -> None:
        self.batch.close_extras()
