"""Gymnasium's vector environment, over one batch of worlds."""

import inspect
from collections.abc import Mapping, Sequence
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from nakmuay.arrays import Floats, Mask
from nakmuay.body.scene import TICK_SECONDS
from nakmuay.body.skeleton import LOWER_BODY
from nakmuay.errors import InputError, require_choice, require_count
from nakmuay.policy.policy import Policy
from nakmuay.render.staging import Camera
from nakmuay.task.config import TaskConfig
from nakmuay.task.curriculum import Curriculum
from nakmuay.task.environment import Environment, Tick
from nakmuay.task.gym.arguments import (
    require_autoreset_mode,
    require_policy,
    require_reward_terms,
    require_switch,
    seeds_of_worlds,
    worlds_to_reset,
)
from nakmuay.task.gym.frames import Frames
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
        regions: Sequence[str] | None = REGIONS,
        action_limit: float | None = None,
        curriculum: bool = False,
        iteration_steps: int = 4096,
        stagger: bool = False,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        threads: int = 0,
        render_mode: str | None = None,
        width: int = 480,
        height: int = 480,
        camera: str | Camera = "corner",
        **unknown: Any,
    ) -> None:
        for name in unknown:
            require_choice("argument", name, list(inspect.signature(FighterVectorEnv).parameters)[:-1])
        self.num_envs = require_count("num_envs", num_envs, 1, _MOST_WORLDS)
        if render_mode is not None:
            self.render_mode = require_choice("render_mode", render_mode, METADATA["render_modes"])
        self._frames = Frames(width, height, camera)
        self._autoreset = require_autoreset_mode(autoreset_mode)
        self.metadata = METADATA | {"autoreset_mode": self._autoreset}
        self._staggered = require_switch("stagger", stagger)
        self._from_nothing = require_switch("curriculum", curriculum)
        self._iteration_steps = require_count("iteration_steps", iteration_steps, 1)
        extra_rewards = require_reward_terms({} if extra_rewards is None else extra_rewards)

        policy = require_policy(policy, body)
        if regions is None:
            regions = REGIONS if policy.buttons else LOWER_BODY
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

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[Floats, Info]:
        """Seeding every world also restarts the curriculum, and the choice of techniques."""
        chosen, seeds = worlds_to_reset(options, self.num_envs), seeds_of_worlds(seed, self.num_envs)
        if not (chosen.all() or self._has_reset):
            raise InputError("The first reset is for every world. Leave out reset_mask.")
        if chosen.all() and isinstance(seed, Integral):
            # The whole batch then starts in one go, exactly as in our own trainer.
            super().reset(seed=int(seed))
            seeds = [None] * self.num_envs
        elif chosen.all() and None not in seeds:
            super().reset(seed=int(np.random.SeedSequence(np.array(seeds, object)).generate_state(1)[0]))
        environment = self.environment
        if environment.random is not self.np_random:
            environment.draw_from(self.np_random)
            self._begin_curriculum()
        if (unseeded := np.flatnonzero(chosen & [each is None for each in seeds])).size:
            environment.reset(unseeded)
        for world, own_seed in enumerate(seeds):
            if chosen[world] and own_seed is not None:
                self._reset_alone(world, own_seed)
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
        return self._frames.draw(self.environment.controller) if self.render_mode else None

    def close_extras(self, **_: Any) -> None:
        self._frames.close()

    def _reset_alone(self, world: int, seed: int) -> None:
        """Everything in the environment draws from one generator, which the seed borrows for a moment."""
        bits = self.np_random.bit_generator
        kept, bits.state = bits.state, type(bits)(seed).state
        self.environment.reset(np.array([world]))
        bits.state = kept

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
            ticks, falls, episodes = self._tally.tolist()
            self.curriculum.update(ticks, falls, episodes, self.num_envs)
            self.curriculum.apply(self.environment)
            self._tally[:] = 0
