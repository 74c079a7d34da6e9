"""The motor task against a real body: two of him trade strikes in each ring, and both learn.

A bag and timed blows are not enough. A kick that meets an arm, or a teep taken on one leg, still fells him.
"""

import dataclasses

import numpy as np

from nakmuay.arrays import Floats, Ints
from nakmuay.body.ring import Ring
from nakmuay.control.controller import Controller
from nakmuay.errors import InputError
from nakmuay.physics.cpu import CpuWorlds
from nakmuay.policy.policy import Policy
from nakmuay.sparring.pair import Pair
from nakmuay.sparring.scripts import Script
from nakmuay.sparring.side import DECISION_TICKS
from nakmuay.task.config import TaskConfig
from nakmuay.task.environment import HINTS, Outcome, going_down
from nakmuay.task.rewards import WEIGHTS, pace, reward_terms

_PARTNERS = tuple(
    Script("", range_m, attacks=0.16, follows_up=0.08, counters=0.1, defends=0.2, circles=0.03)
    for range_m in (0.85, 1.0, 1.2)
)
"""Each is far busier than a fighter would be, since it is the contacts that teach."""
_EPISODE_SECONDS = 20.0
_PAID_ON_A_BODY = 0.6
"""Of `strike` and `hit`, about what he earns in the air. Where a guard stops the limb is not his doing."""


class RingEnvironment:
    """As `Environment`, with a row for every red fighter and then one for every blue."""

    term_names = tuple(WEIGHTS)

    def __init__(
        self, policy: Policy, config: TaskConfig, rings: int, random: np.random.Generator, threads: int = 0
    ) -> None:
        if not (policy.settings.flow and policy.buttons):
            raise InputError("Training in rings needs task.flow, and at least one button.")
        hz = config.scene(policy.scene).physics_hz
        scene, eager = dataclasses.replace(policy.scene, physics_hz=hz), policy.with_skills(*policy.buttons)
        worlds = CpuWorlds(Ring(scene, scene).compile(), rings, threads)
        self._pair, self.random = Pair(worlds, eager, eager, counts_blows=False), random
        self.controllers = self._pair.arena.controllers
        self._weights = np.array([config.rewards[name] for name in WEIGHTS])
        self._unpaid = {name for name in WEIGHTS if not config.rewards[name]}
        self._ticks, self._seconds_allowed = np.zeros(1, int), np.zeros(rings)
        self._reset(worlds.everyone)

    def observation(self) -> Floats:
        return np.concatenate([controller.observation() for controller in self.controllers])

    def hints(self) -> Floats:
        return np.zeros((2 * self._pair.arena.worlds.count, HINTS), np.float32)

    def step(self, action: Floats) -> Outcome:
        pair, arena = self._pair, self._pair.arena
        before = [(each.senses.soles_world, each.state.correction.copy()) for each in self.controllers]
        pair.tick(*np.split(action, 2))
        diverged = np.tile(arena.diverged, 2)
        fell = np.concatenate([going_down(each) for each in self.controllers]) | diverged
        terms = np.hstack(
            [self._terms(each, *was) for each, was in zip(self.controllers, before, strict=True)]
        )
        terms = np.where(fell, 0, self._weights[:, None] * terms)

        # One who is left standing has only had his episode cut short.
        over = fell.reshape(2, -1).any(axis=0) | (arena.seconds >= self._seconds_allowed)
        if over.any():
            self._reset(np.flatnonzero(over))
        self._ticks += 1
        if self._ticks[0] % DECISION_TICKS == 0:
            self._decide()
        surprised = np.concatenate(
            [each.state.in_technique & (each.state.progress == 0) for each in self.controllers]
        )
        return Outcome(
            terms.sum(axis=0), fell, np.tile(over, 2) & ~fell, surprised, diverged, terms.mean(axis=1), []
        )

    def arrays(self) -> dict[str, Floats]:
        """As `Environment.arrays`."""
        own = self._pair.arrays() | {"ticks": self._ticks, "seconds_allowed": self._seconds_allowed}
        return {f"ring.{name}": array for name, array in own.items()}

    def restored(self) -> None:
        self._pair.arena.refresh()

    def _terms(self, controller: Controller, soles: Floats, correction: Floats) -> Floats:
        terms = reward_terms(controller, soles, correction, unpaid=self._unpaid)
        terms["strike"] = terms["hit"] = _PAID_ON_A_BODY * controller.scorer.just_ended * pace(controller)
        return np.array([terms[name] for name in WEIGHTS])

    def _decide(self) -> None:
        self._pair.glance()
        for side in self._pair.sides:
            sight = side.sight()
            for first, script in enumerate(_PARTNERS):
                if (ids := self._pair.arena.worlds.everyone[first :: len(_PARTNERS)]).size:
                    side.carry_out(ids, script.choose(sight.of(ids), self.random))

    def _reset(self, ids: Ints) -> None:
        self._pair.reset(ids, self.random)
        self._seconds_allowed[ids] = _EPISODE_SECONDS * self.random.uniform(0.5, 1.5, len(ids))
