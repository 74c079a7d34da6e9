"""Two scripts trade strikes: how many land, and how often a fighter falls."""

from dataclasses import dataclass

from nakmuay.bout import Bout
from nakmuay.handle import FighterHandle
from nakmuay.measure.trial import ticks
from nakmuay.policy.policy import Policy

_AFTER_A_FALL_SECONDS = 1.0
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


def exchange(policy: Policy, seconds: float, seed: int = 0) -> Exchange:
    """The policy against itself. After a fall both start again, out of range, even if he could get up."""
    bout = Bout("basic", "basic", seed, red_policy=policy, blue_policy=policy)
    fighters, blows = (bout.red, bout.blue), []
    thrown = falls = 0
    for ticks_left in reversed(range(ticks(seconds))):
        bout.step()
        thrown += sum(map(_one_tick_into_a_technique, fighters))
        if (fallen := any(fighter.falls for fighter in fighters)) or not ticks_left:
            blows += bout.blows
            bout.step(ticks(_AFTER_A_FALL_SECONDS) * fallen)
            falls += sum(fighter.falls for fighter in fighters)
            bout.reset()
    clean = sum(blow.clean for blow in blows)
    return Exchange(seconds, thrown, clean, len(blows) - clean, falls)


def _one_tick_into_a_technique(fighter: FighterHandle) -> bool:
    state = fighter.controller.state
    return bool(state.in_technique[0] and state.blend_age[0] == 1)
