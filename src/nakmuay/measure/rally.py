"""Gives each fighter of a trial his own list of presses, and notes how and when every strike lands."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nakmuay.arrays import Floats
from nakmuay.body.scene import TICK_SECONDS
from nakmuay.body.skeleton import HINGE_ANGLES
from nakmuay.control.command import NO_BUTTON, Command
from nakmuay.control.strike import StrikeResult
from nakmuay.geometry import dot
from nakmuay.measure.trial import Trial, ticks


@dataclass(frozen=True)
class Landing:
    result: StrikeResult
    seconds: float
    """From the first press, to the touch on the bag or the nearest pass of the target."""
    angles: Floats
    """Of his hinges at that moment."""


class Rally:
    """All presses are made at once, and wait their turn as they do in `Fighter`."""

    def __init__(self, trial: Trial, presses: Sequence[Sequence[Command]]) -> None:
        self._trial, self._waiting = trial, [deque(own) for own in presses]
        self.landings: list[list[Landing]] = [[] for _ in presses]
        self.starts: list[list[float]] = [[] for _ in presses]
        """When each technique began."""
        self._seconds, self._landed = 0.0, np.zeros(len(presses))
        self._angles = trial.controller.view.qpos[:, HINGE_ANGLES].copy()

    def run(self, aftermath_seconds: float) -> "Rally":
        """Until all have finished or fallen, and then for `aftermath_seconds`."""
        state = self._trial.controller.state
        for _ in range(ticks(6) * max(map(len, self._waiting))):
            self._press()
            if not ((state.in_technique | (state.queued_clip != NO_BUTTON)) & ~state.down).any():
                break
            self._tick()
        self._trial.run(aftermath_seconds)
        return self

    def _press(self) -> None:
        state = self._trial.controller.state
        for world, waiting in enumerate(self._waiting):
            while waiting and state.queued_clip[world] == NO_BUTTON and not state.down[world]:
                self._trial.command(waiting.popleft(), np.array([world]))
        for world in np.flatnonzero(state.in_technique & (state.progress == 0)):
            self.starts[world].append(self._seconds)

    def _tick(self) -> None:
        controller = self._trial.controller
        score, angles = controller.scorer.state, controller.view.qpos[:, HINGE_ANGLES]
        position, miss, touched, before = (
            each.copy() for each in (score.position, score.miss, score.touched, angles)
        )
        self._trial.run(TICK_SECONDS)
        along = score.position - position
        share = np.clip(dot(controller.state.target - position, along) / (dot(along, along) + 1e-12), 0, 1)
        share[score.touched] = 1
        nearer = ~touched & (score.touched | (score.miss != miss))
        self._landed[nearer] = self._seconds + share[nearer] * TICK_SECONDS
        self._angles[nearer] = (before + share[:, None] * (angles - before))[nearer]
        self._seconds += TICK_SECONDS
        for world in np.flatnonzero(controller.scorer.just_ended).tolist():
            if result := controller.scorer.result(world):
                self.landings[world].append(
                    Landing(result, float(self._landed[world]), self._angles[world].copy())
                )
