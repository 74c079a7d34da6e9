"""Says whether a run is going as it should. Only figures taken at one difficulty are compared."""

from enum import Enum

import numpy as np

from nakmuay.body.scene import TICK_SECONDS
from nakmuay.learn.run.best import score

# A quarter of the time at one difficulty must be this long before its falls are more than chance.
_QUARTER_ITERATIONS, _QUARTER_STEPS = 15, 60_000
_RECENT_ITERATIONS = 20
_BETTER, _WORSE = 1.1, 0.7
_FREQUENT_FALLS_A_MINUTE = 15
_SCORED_TICKS = 500
_TELLING_RATING = 50


class Outlook(Enum):
    EARLY = "Too early to judge. Falls are normal at first."
    PROMOTED = "On track: he has passed a level. A rise in falls is normal at the next."
    IMPROVING = "On track: he is improving."
    STEADY = "On track: he is holding his level."
    STUCK = "GOING BADLY: he keeps falling, and is not improving."
    WORSE = "GOING BADLY: he is getting worse at the same task."

    @property
    def bad(self) -> bool:
        return self in (Outlook.STUCK, Outlook.WORSE)


def outlook(history: dict[str, list[float]]) -> Outlook:
    """From the figures of every iteration so far."""
    level = history["difficulty"][-1]
    first = history["difficulty"].index(level)
    steps, reward, falls = (np.array(history[name][first:]) for name in ("steps", "reward", "falls_a_minute"))
    if len(steps) < 4 * _QUARTER_ITERATIONS or steps[-1] - steps[0] < 4 * _QUARTER_STEPS:
        return Outlook.PROMOTED if level else Outlook.EARLY
    # The first quarter is left out. At the start it flatters him, since every world has just been stood up.
    quarters = np.array_split(np.arange(len(steps)), 4)[1:]
    if "rating" in history:
        # His opponents grow with him, so a tactician's reward says little.
        *_, before, now = (np.array(history["rating"][first:])[each].mean() for each in quarters)
        gain = round((now - before) / _TELLING_RATING)
        return Outlook.IMPROVING if gain > 0 else Outlook.WORSE if gain < -2 else Outlook.STEADY
    *earlier, now = (
        score(reward[each].mean(), falls[each].mean() / 60 * TICK_SECONDS, _SCORED_TICKS) for each in quarters
    )
    if now < _WORSE * max(earlier):
        return Outlook.WORSE
    if now > _BETTER * earlier[0]:
        return Outlook.IMPROVING
    return Outlook.STUCK if falls[quarters[-1]].mean() > _FREQUENT_FALLS_A_MINUTE else Outlook.STEADY


def recent_falls(history: dict[str, list[float]]) -> str:
    """The share of episodes that end in a fall stays at 100 % for long. This shows progress at once."""
    falls = np.nanmean(history["falls_a_minute"][-_RECENT_ITERATIONS:])
    return f"a fall every {60 / falls:.1f} s" if falls else "no falls"
