"""Two scripts trade strikes: how many land, and how often a fighter falls."""

from dataclasses import dataclass

import numpy as np

from nakmuay.measure.sparring import pair_of
from nakmuay.measure.trial import evaluation_random
from nakmuay.policy.policy import Policy
from nakmuay.sparring.scripts import SCRIPTS
from nakmuay.sparring.task import DECISION_SECONDS

_SECONDS_A_RING = 40
_AFTER_A_FALL_DECISIONS = 10
"""He may take the other down with him."""


@dataclass(frozen=True)
class Exchange:
    """Counts are for both fighters together."""

    seconds: float
    """With both on their feet."""
    thrown: int
    clean: int
    blocked: int
    falls: int

    def a_fighter_a_minute(self, count: int) -> float:
        return count / (2 * self.seconds / 60)


def exchange(policy: Policy, seconds: float, seed: int = 0, threads: int = 0) -> Exchange:
    """The policy against itself. After a fall both start again, out of range, even if he could get up."""
    rings, random = max(round(seconds / _SECONDS_A_RING), 1), evaluation_random(seed)
    pair = pair_of(policy, rings, threads)
    arena, strikes = pair.arena, pair.arena.controller.library.strikes
    pair.reset(arena.worlds.everyone, random)
    since_a_fall, fought, counts = np.zeros(rings, int), 0.0, np.zeros(4, int)
    while fought < seconds:
        upright = np.flatnonzero(since_a_fall == 0)
        for side in pair.sides if upright.size else ():
            side.carry_out(upright, SCRIPTS["basic"].choose(side.sight().of(upright), random))
        pair.play_to_next_decision()
        fought += len(upright) * DECISION_SECONDS
        since_a_fall += arena.falls.any(axis=1)
        ended = np.flatnonzero((since_a_fall > _AFTER_A_FALL_DECISIONS) | (fought >= seconds))
        if ended.size:
            clean = [blow.clean for ring in ended for blow in arena.blows[ring]]
            thrown = sum((side.thrown[ended] * strikes).sum() for side in pair.sides)
            counts += [thrown, sum(clean), len(clean) - sum(clean), arena.falls[ended].sum()]
            since_a_fall[ended] = 0
            pair.reset(ended, random)
    return Exchange(round(fought, 1), *counts.tolist())
