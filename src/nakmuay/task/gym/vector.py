"""Gymnasium's vector environment, over one batch of worlds."""

import inspect
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from nakmuay.arrays import Floats, Mask
from nakmuay.body.scene import TICK_SECONDS
from nakmuay.control.modes import MODES
from nakmuay.errors import InputError, require_choice, require_count
from nakmuay.policy.policy import Policy
from nakmuay.render.sketch import pose_strip
from nakmuay.task.config import TaskConfig
from nakmuay.task.curriculum import Curriculum
from nakmuay.task.environment import Environment, Tick
from nakmuay.task.gym.arguments import (
    require_autoreset_mode,
    require_policy,
    require_reward_terms,
    require_switch,
    worlds_to_reset,
)
from nakmuay.task.gym.info import Info, masked
from nakmuay.task.gym.interface import REGIONS, Interface
from nakmuay.task.gym.lessons import task_for
from nakmuay.task.user_rewards import RewardTerm

METADATA: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": round(1 / TICK_SECONDS)}

_MOST_WORLDS, _MOST_THREADS = 65536, 1024


class FighterVectorEnv(VectorEnv[Floats, ArrayLike, Any]):
    """See docs/gymnasium.md for the arguments."""

    metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        *,
        lesson: str = "stance",
        body: str | None = None,
        policy: str | Path | Policy | None = None,
        task: TaskConfig | Mapping[str, Any] | None = None,
        extra_rewards: Mapping[str, RewardTerm] | None = None,
        normalise: bool = False,
        regions: Sequence[str] = REGIONS,
        action_limit: float | None = None,
        curriculum: bool = False,
        iteration_steps: int = 4096,
        stagger: bool = False,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        threads: int = 0,
        render_mode: str | None = None,
        **unknown: Any,
    ) -> None:
        for name in unknown:
            require_choice("argument", name, list(inspect.signature(FighterVectorEnv).parameters)[:-1])
        self.num_envs = require_count("num_envs", num_envs, 1, _MOST_WORLDS)
        if render_mode is not None:
            self.render_mode = require_choice("render_mode", render_mode, METADATA["render_modes"])
        self._autoreset = require_autoreset_mode(autoreset_mode)
        self.metadata = METADATA | {"autoreset_mode": self._autoreset}
        self._staggered = require_switch("stagger", stagger)
        self._from_nothing = require_switch("curriculum", curriculum)
        self._iteration_steps = require_count("iteration_steps", iteration_steps, 1)
        extra_rewards = require_reward_terms({} if extra_rewards is None else extra_rewards)

        policy = require_policy(policy, body)
        self.interface = Interface(policy, normalise, regions, action_limit)
        self.single_observation_space = self.interface.observation_space()
        self.single_action_space = self.interface.action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        threads = require_count("threads", threads, 0, _MOST_THREADS)
        config = task_for(lesson, task, policy)
        self.environment = Environment(policy, config, self.num_envs, 0, threads, extra_rewards=extra_rewards)
        self._begin_curriculum()
        self._over = np.zeros(self.num_envs, bool)
        """The episodes that have ended, and that the coming step is to reset."""
        self._has_reset = False

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Floats, Info]:
        """One seed serves the whole batch. It also restarts the curriculum, and the choice of techniques."""
        chosen = worlds_to_reset(options, self.num_envs)
        if not chosen.all() and (seed is not None or not self._has_reset):
            raise InputError(
                "The first reset, and any with a seed, is for every world. Leave out reset_mask."
            )
        super().reset(seed=None if seed is None else require_count("seed", seed))
        environment = self.environment
        if environment.random is not self.np_random:
            environment.draw_from(self.np_random)
            self._begin_curriculum()
        environment.reset(np.flatnonzero(chosen))
        if self._staggered and chosen.all():
            environment.stagger()
        self._over[chosen], self._has_reset = False, True
        return self._observation(), {}

    def step(self, actions: ArrayLike) -> tuple[Floats, Floats, Mask, Mask, Info]:
        if not self._has_reset:
            raise ResetNeeded("Call reset before step.")
        environment, over = self.environment, self._over
        asked = self.interface.action(actions, (self.num_envs,))
        asked[over] = 0
        tick = environment.play(asked, over)
        terms = dict(zip(environment.term_names, tick.terms, strict=True))
        reward = tick.terms.sum(axis=0)
        info = masked({"reward_terms": terms, **self._events(tick)}, ~over)

        ended, restart = tick.fell | tick.timed_out, over
        if self._autoreset is AutoresetMode.NEXT_STEP:
            self._over = ended
        elif self._autoreset is AutoresetMode.SAME_STEP and ended.any():
            info |= self._final(info, ended)
            restart = ended
        self._count(tick, self.num_envs - int(over.sum()))
        environment.move_on(restart)
        return self._observation(), reward, tick.fell, tick.timed_out, info

    def render(self) -> tuple[Any, ...] | None:
        """A sketch of each world, from his right, with the target of a strike under way."""
        if self.render_mode is None:
            return None
        worlds, controller = self.environment.worlds, self.environment.controller
        state, library, frames = controller.state, controller.library, []
        for pose, clip, mode, target in zip(worlds.qpos, state.clip, state.mode, state.target, strict=True):
            label = library.infos[clip].name if MODES[mode] == "technique" else MODES[mode]
            shown = target if library.strikes[clip] else None
            frames.append(np.array(pose_strip(worlds.model, pose[None], [label], ["right"], shown)))
        return tuple(frames)

    def _observation(self) -> Floats:
        return self.interface.observation(self.environment.observation())

    def _events(self, tick: Tick) -> Info:
        scorer = self.environment.controller.scorer
        struck, hit = scorer.just_ended.copy(), np.zeros(self.num_envs, bool)
        for world in np.flatnonzero(struck):
            result = scorer.result(int(world))
            hit[world] = result is not None and result.hit
        return {"struck": struck, "hit": hit, "diverged": tick.diverged}

    def _final(self, info: Info, ended: Mask) -> Info:
        observations, last = self._observation(), np.full(self.num_envs, None, object)
        for world in np.flatnonzero(ended):
            last[world] = observations[world].copy()
        return masked({"final_obs": last, "final_info": info}, ended)

    def _begin_curriculum(self) -> None:
        self.curriculum = Curriculum.from_nothing() if self._from_nothing else Curriculum()
        self.curriculum.apply(self.environment)
        self._tally = np.zeros(3, int)
        """Steps, falls and episodes ended, in the iteration under way."""

    def _count(self, tick: Tick, steps: int) -> None:
        self._tally += (steps, tick.fell.sum(), (tick.fell | tick.timed_out).sum())
        if self._tally[0] >= self._iteration_steps:
            self.curriculum.update(*self._tally.tolist(), self.num_envs)
            self.curriculum.apply(self.environment)
            self._tally[:] = 0
