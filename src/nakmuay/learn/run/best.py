"""Keeps the best weights of a run, and notices when it has collapsed. Only steps count, never the clock."""

import dataclasses
import math
from dataclasses import dataclass, field
from typing import Any

from nakmuay.arrays import Floats
from nakmuay.body.scene import TICK_SECONDS
from nakmuay.learn.recipe import Recipe
from nakmuay.policy.network import Network
from nakmuay.policy.policy import Policy

WINDOW_ITERATIONS, WINDOW_STEPS = 20, 80_000
"""A score is taken over at least this many of each."""
# Two thresholds, so that a run which hovers at one is not announced at every iteration.
_COLLAPSED_SHARE, _RECOVERED_SHARE = 0.5, 0.8
_NETWORKS = ("actor", "critic")


def score(reward_a_tick: float, falls_a_tick: float, episode_ticks: float) -> float:
    """The reward a tick, times the share of an episode that he can expect to stay up for.

    The reward alone hides falls: a fallen fighter is stood up at once, in a pose that pays well.
    """
    falls = falls_a_tick * episode_ticks
    return reward_a_tick * (-math.expm1(-falls) / falls if falls else 1.0)


@dataclass
class _Record:
    difficulty: list[Any] = field(default_factory=list)
    iterations: int = 0
    """At this difficulty."""
    recent: list[list[float]] = field(default_factory=list)
    """[reward a tick, falls a tick] for each iteration of the last window."""
    latest_score: float = 0.0
    best_score: float = 0.0
    collapsed: bool = False


class BestKeeper:
    """A window's score goes to the weights that it began with, since its last update may be the ruin."""

    def __init__(self, recipe: Recipe) -> None:
        batch = recipe.ppo.worlds * recipe.ppo.horizon
        self._window = max(WINDOW_ITERATIONS, math.ceil(WINDOW_STEPS / batch))
        self._episode_ticks = recipe.task.episode_seconds / TICK_SECONDS
        self._record = _Record()
        self._policies: dict[str, Policy] = {}

    @property
    def fallback(self) -> Policy | None:
        """The best policy while the run is collapsed, and otherwise None."""
        return self._policies["best"] if self._record.collapsed else None

    @property
    def share_of_best(self) -> float:
        record = self._record
        return record.latest_score / record.best_score if record.best_score > 0 else 1.0

    def note(self, policy: Policy, difficulty: list[Any], reward_a_tick: float, falls_a_tick: float) -> None:
        """Take what `policy` did in one iteration. Scores at another `difficulty` are forgotten."""
        if difficulty != self._record.difficulty:
            self._record, self._policies = _Record(difficulty), {}
        record = self._record
        if record.iterations % self._window == 0:
            self._policies["candidate"] = policy
        record.iterations += 1
        record.recent = [*record.recent, [reward_a_tick, falls_a_tick]][-self._window :]
        if record.iterations < self._window:
            return
        reward, falls = (sum(column) / self._window for column in zip(*record.recent, strict=True))
        record.latest_score = score(reward, falls, self._episode_ticks)
        if record.iterations % self._window == 0 and record.latest_score > record.best_score:
            record.best_score, self._policies["best"] = record.latest_score, self._policies["candidate"]
        record.collapsed = self.share_of_best < (_RECOVERED_SHARE if record.collapsed else _COLLAPSED_SHARE)

    def snapshot(self) -> tuple[dict[str, Floats], dict[str, Any]]:
        arrays = {}
        for role, policy in self._policies.items():
            for name in _NETWORKS:
                for index, layer in enumerate(getattr(policy, name).layers):
                    arrays |= dict(zip(_layer_names(role, name, index), layer, strict=True))
        steps = {role: policy.steps for role, policy in self._policies.items()}
        return arrays, {"record": dataclasses.asdict(self._record), "steps": steps}

    def restore(self, arrays: dict[str, Floats], facts: dict[str, Any], like: Policy) -> None:
        def network(role: str, name: str) -> Network:
            names = [_layer_names(role, name, index) for index in range(len(getattr(like, name).layers))]
            return Network(tuple((arrays[weights], arrays[bias]) for weights, bias in names))

        self._record = _Record(**facts["record"])
        self._policies = {
            role: dataclasses.replace(like, steps=steps, **{name: network(role, name) for name in _NETWORKS})
            for role, steps in facts["steps"].items()
        }


def _layer_names(role: str, network: str, index: int) -> tuple[str, str]:
    return f"{role}.{network}.{index}.weights", f"{role}.{network}.{index}.bias"
