"""Labels for the actions that led up to a strike: the same, aimed off by however much it missed.

A reward says only how far a strike missed, and PPO needs very many throws to learn which way. But the miss
is a vector, and the clip's variants say how the servos' targets change with the aim.
"""

import numpy as np

from nakmuay.arrays import Floats, Ints
from nakmuay.body.skeleton import HINGE_NAMES, HINGES, SIDES
from nakmuay.geometry import length, yawed
from nakmuay.motion.clip import AIMS, COLUMNS, Clip
from nakmuay.task.environment import Environment

# A wider miss has some other cause than his aim, and one over the first figure is corrected no further.
_MOST_CORRECTED_M, _WIDEST_MISS_M = 0.12, 0.3
_NEAR_ENOUGH_RADII = 0.25
"""Mending the last centimetre over and over would bend the whole swing out of shape."""
_LARGEST_ACTION = 2.5
"""A target that the joints cannot reach would otherwise drive the actions up without end."""
_LEGS = np.array([hinge.region == "legs" for hinge in HINGES])


class Hindsight:
    """Call `before_step` and `after_step` round each tick of one rollout."""

    def __init__(self, environment: Environment) -> None:
        self._environment, self._controller = environment, environment.controller
        slopes = [_slopes(clip) for clip in self._controller.policy.clips]
        # The legs that he stands on are for his balance, which a miss says nothing about.
        for each, lifted in zip(slopes, self._controller.library.lifted_foot, strict=False):
            each[..., _LEGS & ~np.char.startswith(HINGE_NAMES, (*SIDES, "neither")[lifted])] = 0
        self._frames = np.array([len(each) for each in slopes])
        self._first_row = np.cumsum(self._frames) - self._frames
        self._slopes = np.concatenate(slopes) @ self._controller.drive.actions_to_turn()
        self._begin()

    def _begin(self) -> None:
        self._changes: list[Floats] = []
        """What to add to each tick's actions (worlds, actions)."""
        self._rows: list[Ints] = []
        self._approach_ticks = np.zeros(self._controller.view.count, int)

    def before_step(self) -> None:
        state, controller = self._controller.state, self._controller
        clip = np.maximum(state.clip, 0)
        self._rows.append(
            self._first_row[clip] + np.round(state.progress * (self._frames[clip] - 1)).astype(int)
        )
        self._changes.append(np.zeros(state.correction.shape, np.float32))
        self._approach_ticks[:] = (
            self._approach_ticks * (state.progress > 0) + 1
        ) * controller.scorer.state.outward
        self._heading = state.heading.copy()

    def labels(self, actions: Floats) -> Floats:
        """For the rollout's `actions` (ticks, worlds, actions). The next rollout begins."""
        most = np.maximum(np.abs(actions), _LARGEST_ACTION)
        labels = np.clip(actions + self._changes, -most, most)
        self._begin()
        return labels

    def after_step(self) -> None:
        scorer, hanging = self._controller.scorer, self._environment.arena.hanging
        # On a prop the limb is stopped short, and that is no fault of his aim.
        in_the_air = ~scorer.state.on_prop & ~(hanging.bag_stays if hanging else scorer.state.on_prop)
        for world in np.flatnonzero(scorer.just_ended & in_the_air & (self._environment.age > 0)):
            off = yawed(scorer.state.off_target[world], -self._heading[world])
            if (miss := length(off)) < _WIDEST_MISS_M:
                excess = miss - _NEAR_ENOUGH_RADII * self._controller.library.radius[scorer.state.clip[world]]
                off *= np.clip(excess, 0, _MOST_CORRECTED_M) / (miss + 1e-9)
                for tick in range(len(self._rows) - self._approach_ticks[world], len(self._rows)):
                    self._changes[tick][world] = -off @ self._slopes[self._rows[tick][world]]


def _slopes(clip: Clip) -> Floats:
    """How the servos' targets (frames, 3, 48) change for each metre that he aims ahead, left and up."""
    targets, strike = clip.rows[..., COLUMNS["servo_targets"]], clip.info.strike
    if not strike or len(targets) < len(AIMS):
        return np.zeros((targets.shape[1], 3, targets.shape[2]))
    at = dict(zip(AIMS, targets, strict=True))
    ahead, left = (
        (at["far"] - at["near"]) / sum(strike.depth),
        (at["left"] - at["right"]) / (2 * strike.sideways),
    )
    return np.stack([ahead, left, (at["high"] - at["low"]) / (strike.heights[2] - strike.heights[0])], axis=1)
