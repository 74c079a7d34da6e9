"""Keeps a strike that was given no point of its own aimed at the swinging bag, or at the opponent."""

import numpy as np

from nakmuay.arena.hanging import Hanging
from nakmuay.arrays import Floats, Ints
from nakmuay.control.command import NO_BUTTON, Command
from nakmuay.control.controller import Controller
from nakmuay.geometry import clipped, length, yawed

BODY_RADIUS_M = 0.1
"""From the middle of the head, the trunk or a thigh to its surface, roughly."""
_AIMED_AT = ("head", "chest", "lumbar", "left_shin")
"""The origin of the shin is the knee."""
_COMMITTED_SECONDS = {"bag": 0.05, "opponent": 0.2}
"""This long before a strike is due, its target stops moving. So he cannot follow a slip that is in time."""
_FORESIGHT_SECONDS = 0.2


class Sights:
    def __init__(self, own: Controller, opponent: Controller | None, hanging: Hanging | None) -> None:
        self._own, self._opponent, self._hanging = own, opponent, hanging
        self.waiting, self.current = np.zeros((2, own.worlds.count), bool)
        """Whether the waiting press, and the technique under way, leave their aim to this."""

    def note(self, ids: Ints, command: Command) -> None:
        if command.button is not None:
            self.waiting[ids] = True if command.at is None else np.isnan(command.at[..., 0])
        if command.target is not None:
            self.current[ids] = False

    def begin(self, ids: Ints) -> None:
        """Call as techniques start. One that finds no bag near has a prop hung at its target instead."""
        self.current[ids] = self.waiting[ids] & (self._hanging.bag_near()[ids] if self._hanging else True)
        if self._opponent:
            # Most strikes at him meet something, so the policy is told to expect that, as on the bag.
            state = self._own.state
            state.on_prop[ids] = self.current[ids] & self._own.library.strikes[state.clip[ids]]

    def follow(self) -> None:
        own, state, library = self._own, self._own.state, self._own.library
        waiting = self.waiting & (state.queued_clip != NO_BUTTON) & library.strikes[state.queued_clip]
        to_go = library.strike_time[state.clip] - state.progress * library.seconds[state.clip]
        committed = to_go <= _COMMITTED_SECONDS["opponent" if self._opponent else "bag"]
        current = self.current & library.strikes[state.clip] & ~committed
        if self._hanging:
            near = self._hanging.bag_near()
            waiting, current = waiting & near & state.queued_on_prop, current & near & state.on_prop
        if (ids := waiting.nonzero()[0]).size:
            clip, place = state.queued_clip[ids], own.standing_place(ids)
            at = self._point(ids, clip, place, state.queued_height[ids], library.strike_time[clip])
            if self._opponent:
                # He does not chase an opponent who is further off than he could step.
                beyond = length(at[:, :2] - place) - length(library.target[clip])
                at[beyond > (own.settings.flow.step_in_m if own.settings.flow else -np.inf)] = np.nan
            own.command(ids, Command(at=at, on_prop=~np.isnan(at[:, 0])))
        if (ids := current.nonzero()[0]).size:
            point = self._point(ids, state.clip[ids], state.anchor[ids], state.target[ids, 2], to_go[ids])
            own.command(ids, Command(target=self._within_leeway(ids, point) if self._opponent else point))

    def _point(self, ids: Ints, clip: Ints, origin: Floats, height: Floats, seconds: Floats) -> Floats:
        seconds = np.minimum(seconds, _FORESIGHT_SECONDS)
        if self._hanging:
            return self._hanging.point_on_bag(ids, clip, origin, height, seconds)
        assert self._opponent
        own = self._own
        parts = own.worlds.xpos[ids][:, [self._opponent.view.body_id(name) for name in _AIMED_AT]]
        part = parts[np.arange(len(ids)), np.abs(parts[..., 2] - height[:, None]).argmin(axis=1)]
        inwards = yawed(np.tile([BODY_RADIUS_M, 0], (len(ids), 1)), own.state.heading[ids])
        senses = self._opponent.senses
        moving = yawed(senses.com_velocity[ids, :2], senses.facing[ids])
        ahead = moving * seconds[:, None]
        return np.column_stack([part[:, :2] + ahead - inwards, height])

    def _within_leeway(self, ids: Ints, point: Floats) -> Floats:
        """An opponent can get away in mid-strike, and he must not be drawn off his feet after him."""
        state, library = self._own.state, self._own.library
        clip, anchor, heading = state.clip[ids], state.anchor[ids], state.heading[ids]
        aside = yawed(point[:, :2] - anchor, -heading) - library.target[clip]
        nearest = library.target[clip] + clipped(
            aside, library.leeway[clip, :, 0], library.leeway[clip, :, 1]
        )
        return np.column_stack([anchor + yawed(nearest, heading), point[:, 2]])
