"""From nothing to a solved stance: hold the pose, keep the rhythm, then take growing shoves."""

import math
from dataclasses import dataclass, field

from nakmuay.task.environment import Environment

SOLVED_ITERATIONS, SOLVED_FALL_SHARE = 20, 0.05

# The early stages only need to be met often enough to build on, so they move on at a high fall rate.
_RECENT_ITERATIONS = 4
_MOVE_ON_TICKS_A_FALL = 150
# Left to himself he topples in about 100 ticks. Holding the pose and keeping the rhythm last at least this
# many in every world, and are judged on the later half, when the worlds no longer all fall together.
_PROVING_TICKS = 250
_FIRST_STRENGTH, _STRENGTH_STEP = 0.4, 0.1
# Shoves grow past their full strength, and come twice as often, until he takes most of those: the last
# few percent of falls go much sooner than if he only ever met the shoves that he is tested on.
_DRILL_STRENGTH, _DRILL_FREQUENCY, _DRILL_TICKS_A_FALL = 1.2, 2, 450
# Most shoves teach him nothing new. One that has just felled him does, so it usually comes again at once.
_REPEAT_SHARE = 0.8
_DRILL_ITERATIONS = 8


@dataclass
class Curriculum:
    stage: str = "full"
    """One of hold, rhythm, shoves and full, in that order."""
    strength: float = 1.0
    history: list[list[int]] = field(default_factory=list)
    """[ticks, falls, episodes ended] for each recent iteration at the current difficulty."""

    @staticmethod
    def from_nothing() -> "Curriculum":
        return Curriculum("hold", 0.0)

    def apply(self, environment: Environment) -> None:
        environment.controller.rhythm_rate = 0.0 if self.stage == "hold" else 1.0
        environment.shoves.strength = self.strength
        environment.shoves.frequency = _DRILL_FREQUENCY if self.stage == "shoves" else 1
        environment.repeat_share = _REPEAT_SHARE if self.stage == "shoves" else 0

    def update(self, ticks: int, falls: int, episodes: int, worlds: int) -> None:
        """Take one iteration's counts over all `worlds`, and raise the difficulty if he has earned it."""
        drilling = self.strength == _DRILL_STRENGTH
        needed = recent = _DRILL_ITERATIONS if drilling else _RECENT_ITERATIONS
        if self.stage in ("hold", "rhythm"):
            needed = max(recent, math.ceil(_PROVING_TICKS * worlds / ticks))
            recent = max(recent, math.ceil(needed / 2))
        self.history = [*self.history, [ticks, falls, episodes]][-max(needed, SOLVED_ITERATIONS) :]
        if self.stage == "full" or len(self.history) < needed:
            return
        ticks, falls, _ = map(sum, zip(*self.history[-recent:], strict=True))
        if ticks < (_DRILL_TICKS_A_FALL if drilling else _MOVE_ON_TICKS_A_FALL) * falls:
            return
        self.history = []
        if self.stage == "hold":
            self.stage = "rhythm"
        elif drilling:
            self.stage, self.strength = "full", 1.0
        else:
            self.stage, self.strength = (
                "shoves",
                round(max(_FIRST_STRENGTH, self.strength + _STRENGTH_STEP), 6),
            )

    @property
    def fall_share(self) -> float:
        """Falls as a share of the episodes that have ended lately."""
        episodes = sum(entry[2] for entry in self.history)
        return sum(entry[1] for entry in self.history) / episodes if episodes else float("nan")

    @property
    def solved(self) -> bool:
        long_enough = len(self.history) == SOLVED_ITERATIONS
        return self.stage == "full" and long_enough and self.fall_share <= SOLVED_FALL_SHARE
