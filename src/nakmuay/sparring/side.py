"""One fighter of each ring, as his corner has him: it looks through his eyes, and he does as it chooses."""

import numpy as np

from nakmuay.arena.aim import BODY_RADIUS_M
from nakmuay.arena.arena import Arena
from nakmuay.arrays import Floats, Ints, Mask
from nakmuay.body.ropes import room_towards
from nakmuay.body.scene import TICK_SECONDS
from nakmuay.control.command import NO_BUTTON, Command
from nakmuay.control.controller import Controller
from nakmuay.control.library import points_of
from nakmuay.geometry import clipped, length, wrap, yawed
from nakmuay.motion.clip import HEAD
from nakmuay.policy.policy import FIRST_BUTTON
from nakmuay.sparring.sight import STAY, STEPS, Choice, Sight

DECISION_TICKS = 5
"""A corner is asked ten times a second."""
LATE_DECISIONS = 2
"""So it sees the opponent as he was 0.2 s ago."""
NEWEST_HABIT = 0.1
"""The share that his latest technique has in his habits."""

_LIMBS = [0, 1, 2, 3, HEAD]
_GLIMPSE = dict(place=slice(0, 2), velocity=slice(2, 4), heading=4, clip=5, seconds=6, staggering=7)
_GLIMPSE_LIMBS = slice(8, 8 + 3 * len(_LIMBS))
_STICKS = np.array(list(STEPS.values()))
_STEPS_TO_A_STRIKE_M, _WITHOUT_STEPS_M, _WIDEST_BEARING_RAD = (-0.3, 0.4), (-0.3, 0.12), 0.6
_AHEAD_OF_READY_SECONDS, _PATIENCE_DECISIONS = 0.12, 10
_SQUARE_ENOUGH_RAD, _TURN_A_RADIAN = 0.16, 2.5
_WORK_SECONDS = 8.0
_STANDING_OFF_M, _PULL_TO_THE_MIDDLE = 1.9, 0.3


class Side:
    def __init__(self, arena: Arena, fighter: int) -> None:
        self._arena, self._fighter = arena, fighter
        count, clips = arena.worlds.count, len(self._own.library.seconds)
        self.glimpses = np.zeros((count, LATE_DECISIONS + 1, _GLIMPSE_LIMBS.stop))
        """Of the opponent, in the world, the oldest first."""
        self.habits, self.work_rate = np.zeros((count, clips)), np.zeros(count)
        self.step, self.waited = np.zeros((2, count), int)

        self.thrown = np.zeros((count, clips), int)
        """How often he has begun each clip's technique, since the reset."""
        self.combined = np.zeros(count, int)
        """How many of those were strikes that cut another short, or were cut short by one."""
        self.strike_ends, self.in_combination = np.zeros(count), np.zeros(count, bool)

    def arrays(self) -> dict[str, Floats]:
        return {name: array for name, array in vars(self).items() if not name.startswith("_")}

    def reset(self, ids: Ints) -> None:
        for array in self.arrays().values():
            array[ids] = 0
        self.glimpses[ids] = self._glimpse()[ids, None]

    def after_tick(self) -> None:
        state, library = self._own.state, self._own.library
        self.work_rate *= 1 - TICK_SECONDS / _WORK_SECONDS
        if not (ids := np.flatnonzero(state.in_technique & (state.blend_age == 1))).size:
            return
        clip, now = state.clip[ids], self._arena.seconds[ids]
        self.thrown[ids, clip] += 1
        self.habits[ids] *= 1 - NEWEST_HABIT
        self.habits[ids, clip] += NEWEST_HABIT
        striking = library.strikes[clip]
        follows = striking & (now < self.strike_ends[ids])
        self.combined[ids] += follows * (2 - self.in_combination[ids])
        self.in_combination[ids], self.strike_ends[ids] = follows, (now + library.seconds[clip]) * striking
        self.work_rate[ids] += striking * 60 / _WORK_SECONDS

    def glance(self) -> None:
        """Call once before each decision."""
        self.glimpses[:, :-1], self.glimpses[:, -1] = self.glimpses[:, 1:].copy(), self._glimpse()

    def sight(self) -> Sight:
        own, state, seen = self._own, self._own.state, self.glimpses[:, 0]
        place, own_seconds = self._place(), state.progress * own.library.seconds[state.clip]
        waiting, able = state.queued_clip != NO_BUTTON, ~(state.surviving | state.down | state.rising)
        return Sight(
            place=place,
            velocity=yawed(seen[:, _GLIMPSE["velocity"]], -state.heading),
            turned=wrap(seen[:, _GLIMPSE["heading"]] - state.heading - np.pi),
            limbs=seen[:, _GLIMPSE_LIMBS].copy(),
            clip=seen[:, _GLIMPSE["clip"]].astype(int),
            seconds=seen[:, _GLIMPSE["seconds"]].copy(),
            staggering=seen[:, _GLIMPSE["staggering"]] > 0,
            own_velocity=own.senses.com_velocity[:, :2].copy(),
            own_clip=state.clip.copy(),
            own_seconds=own_seconds,
            room=self._room(),
            habits=self.habits.copy(),
            work_rate=self.work_rate.copy(),
            step=self.step.copy(),
            may_press=self._may_press(place, own_seconds, waiting) & able[:, None],
            may_step=able & ~waiting & ~state.in_technique,
            library=own.library,
            opponents_library=self._other.library,
        )

    def carry_out(self, ids: Ints, choice: Choice) -> None:
        state, pressing = self._own.state, choice.button != NO_BUTTON
        closing = (state.queued_clip[ids] != NO_BUTTON) & ~state.in_technique[ids]
        self.waited[ids] = (self.waited[ids] + 1) * (closing & ~pressing)
        self.step[ids] = choice.step
        self._command(ids, Command(stick=_STICKS[choice.step]))
        self.face(ids)
        # An opponent who keeps his distance must not hold him to one press for ever.
        if (changed := pressing | (self.waited[ids] > _PATIENCE_DECISIONS)).any():
            button = choice.button[changed]
            self._command(
                ids[changed], Command(button, self._own.library.heights[button, choice.zone[changed]])
            )

    def face(self, ids: Ints) -> None:
        """Turn to where he sees the opponent."""
        ahead, left = self._place()[ids].T
        bearing = np.arctan2(left, ahead)
        turn = clipped(_TURN_A_RADIAN * bearing, -1, 1) * (np.abs(bearing) > _SQUARE_ENOUGH_RAD)
        self._command(ids, Command(turn=turn))

    def stand_off(self, ids: Ints) -> None:
        """Forget any press, and back away towards the open ring."""
        own, place = self._own, self._place()[ids]
        middle = yawed(-own.senses.com_world[ids, :2], -own.state.heading[ids])
        away = _PULL_TO_THE_MIDDLE * middle - place / np.maximum(length(place), 1e-9)[:, None]
        push = length(_STICKS[1]) * (length(place) < _STANDING_OFF_M) / np.maximum(length(away), 1e-9)
        self.step[ids] = STAY
        self._command(ids, Command(NO_BUTTON, hold=False, stick=away * push[:, None]))
        self.face(ids)

    @property
    def _own(self) -> Controller:
        return self._arena.controllers[self._fighter]

    @property
    def _other(self) -> Controller:
        return self._arena.controllers[1 - self._fighter]

    def _command(self, ids: Ints, command: Command) -> None:
        self._arena.command(ids, command, self._fighter)

    def _glimpse(self) -> Floats:
        """Only what shows. A press that is still waiting does not."""
        state, senses, library = self._other.state, self._other.senses, self._other.library
        limbs = (senses.points - points_of(library.guard))[:, _LIMBS].reshape(len(state.clip), -1)
        velocity, seconds = (
            yawed(senses.com_velocity, senses.facing),
            state.progress * library.seconds[state.clip],
        )
        return np.column_stack(
            [
                senses.com_world[:, :2],
                velocity[:, :2],
                senses.facing,
                state.clip,
                seconds,
                state.surviving,
                limbs,
            ]
        )

    def _place(self) -> Floats:
        own = self._own
        return yawed(self.glimpses[:, 0, _GLIMPSE["place"]] - own.senses.com_world[:, :2], -own.state.heading)

    def _room(self) -> Floats:
        angles = self._own.state.heading[:, None] + np.arange(4) * np.pi / 2
        return room_towards(self._own.senses.com_world[:, None, :2], angles)

    def _may_press(self, place: Floats, own_seconds: Floats, waiting: Mask) -> Mask:
        """A strike needs the opponent within a step. One that waits gives way to a defence only in need."""
        own, state, library = self._own, self._own.state, self._own.library
        least, most = _STEPS_TO_A_STRIKE_M if own.settings.flow else _WITHOUT_STEPS_M
        beyond = length(place)[:, None] - BODY_RADIUS_M - length(library.target)
        square = np.abs(np.arctan2(place[:, 1], place[:, 0])) < _WIDEST_BEARING_RAD
        in_reach = (beyond > least) & (beyond < most) & (square & ~waiting)[:, None]
        ready = np.minimum(library.ready, library.seconds)[state.clip] - _AHEAD_OF_READY_SECONDS
        free = ~state.in_technique | ((own_seconds >= ready) & ~waiting)
        free &= ~waiting | self._other.library.strikes[self.glimpses[:, 0, _GLIMPSE["clip"]].astype(int)]
        learnt = np.zeros(len(library.seconds), bool)
        learnt[FIRST_BUTTON : len(library.infos)] = [name in own.policy.skills for name in own.policy.buttons]
        return (in_reach | ~library.strikes) & learnt & free[:, None]
