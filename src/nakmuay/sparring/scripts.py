"""Corners that follow a fixed plan."""

from collections.abc import Callable

import numpy as np

from nakmuay.arena.aim import BODY_RADIUS_M
from nakmuay.geometry import wrap
from nakmuay.handle import FighterHandle
from nakmuay.motion.technique import HEIGHT_NAMES
from nakmuay.policy.policy import FIRST_BUTTON

Corner = Callable[[FighterHandle, FighterHandle], object]
"""Given a fighter and his opponent ten times a second, and commands the first."""

# Waits are counted in decisions, from when the last strike began.
REST_DECISIONS, PATIENCE_DECISIONS = (0, 8), 14
NEAR_ENOUGH_M, SQUARE_ENOUGH_RAD = 0.13, 0.2
STICK_A_METRE, STICK_RANGE = 2.5, (0.35, 0.7)
TURN_A_RADIAN = 2.5


class Basic:
    """Draws a strike evenly from all that he has, faces the opponent, walks to its range and throws it."""

    def __init__(self, random: np.random.Generator) -> None:
        self._random = random
        self._strike: str | None = None
        self._rest = 0

    def __call__(self, me: FighterHandle, opponent: FighterHandle) -> None:
        strikes = {
            clip.info.name: clip.info.strike for clip in me.policy.clips[FIRST_BUTTON:] if clip.info.strike
        }
        if me.queue or me.mode in ("survive", "down", "rising") or opponent.mode in ("down", "rising"):
            me.walk(0, 0)
            me.turn(0)
            return
        if self._strike is None and strikes:
            self._strike = list(strikes)[self._random.integers(len(strikes))]
            self._rest = int(self._random.integers(*REST_DECISIONS))
        self._rest -= 1

        x, y, _ = opponent.position - me.position
        bearing = float(wrap(np.arctan2(y, x) - np.radians(me.facing)))
        wanted_m = strikes[self._strike].target[0] + BODY_RADIUS_M if self._strike else 1.0
        too_far_m = float(np.hypot(x, y) - wanted_m)
        square, placed = abs(bearing) < SQUARE_ENOUGH_RAD, abs(too_far_m) < NEAR_ENOUGH_M
        # The other may want another range, so in the end he settles for being too near.
        ready = square and (placed or (too_far_m < 0 and self._rest < -PATIENCE_DECISIONS))
        push = np.sign(too_far_m) * np.clip(STICK_A_METRE * abs(too_far_m), *STICK_RANGE)
        me.walk(0 if placed or ready else float(push), 0)
        me.turn(0 if square else float(np.clip(TURN_A_RADIAN * bearing, -1, 1)))
        if self._strike and ready and self._rest <= 0:
            me.press(self._strike, HEIGHT_NAMES[self._random.integers(len(HEIGHT_NAMES))])
            self._strike = None


SCRIPTS: dict[str, Callable[[np.random.Generator], Corner]] = {"basic": Basic}
"""Name -> what makes the script afresh for a bout."""
