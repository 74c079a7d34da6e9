"""Several teachers as one: each moment is labelled by whichever of them owns it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nakmuay.arrays import Floats, Ints
from nakmuay.control.library import turns_round
from nakmuay.control.state import FOOTWORK_CLIP, STANCE_CLIP, ControlState
from nakmuay.errors import InputError, require_count
from nakmuay.motion.clip import COLUMNS, FOOTWORK, RISING, Clip
from nakmuay.policy.policy import FIRST_BUTTON, Policy
from nakmuay.policy.settings import ControlSettings

_TURNED_AWAY_RAD = 0.6
_PELVIS_YAW = COLUMNS["pelvis_quat"].stop - 1


class Faculty:
    """The first has the stance, `recovery` (from 1) his balance, and the last who knows a skill has that."""

    def __init__(self, teachers: Sequence[Policy], recovery: int = 1, favoured: str | None = None) -> None:
        if not teachers:
            raise InputError("Name at least one teacher.")
        first = teachers[0]
        self._recovery = require_count("recovery_teacher", recovery, 1, len(teachers)) - 1
        for number, teacher in enumerate(teachers, start=1):
            alike = replace(teacher.settings, flow=first.settings.flow) == first.settings
            if (teacher.body, teacher.drive) != (first.body, first.drive) or not alike:
                raise InputError(
                    f"Teacher {number} has another body, drive or control settings than the first."
                )
        buttons: dict[str, tuple[int, Clip]] = {}
        for index, teacher in enumerate(teachers):
            for clip in teacher.clips[FIRST_BUTTON:]:
                # A teacher who only led in with a button does not take it from one who has learnt it.
                if clip.info.name in teacher.skills or clip.info.name not in buttons:
                    buttons[clip.info.name] = index, clip
        self.teachers = teachers
        self._walker, riser = (
            max((index for index, teacher in enumerate(teachers) if skill in teacher.skills), default=0)
            for skill in (FOOTWORK, RISING)
        )
        footwork = teachers[self._walker].clips[FOOTWORK_CLIP]
        self.clips: list[Clip] = [first.clips[STANCE_CLIP], footwork, *(clip for _, clip in buttons.values())]
        self.rising = teachers[riser].rising
        flowing = [each.settings for each in reversed(teachers) if each.settings.flow]
        self.settings = max(flowing, key=_spares_limits, default=first.settings)
        self._rescuer = np.array(
            [self._recovery] * FIRST_BUTTON
            + [
                index if name == favoured or turns_round(clip) else self._recovery
                for name, (index, clip) in buttons.items()
            ]
        )
        """By clip: who shows the way out. Only its own teacher has met a new kick, or a stalled spin."""
        self._columns: list[Ints] = []
        self._owner = np.array([0] * FIRST_BUTTON + [index for index, _ in buttons.values()] + [riser])

    def label(self, student: Policy, observation: Floats, state: ControlState, latest: Ints) -> Floats:
        """The actions (n, 48) that the teachers would take. `latest` is the clip of his last technique."""
        steered = state.stepping & (state.velocity[:, :2].any(axis=1) | (state.steering[:, 2] != 0))
        recovering = state.stepping | (state.surviving & (state.clip == STANCE_CLIP))
        heading_error = observation[:, _input_labels(student).index(("heading_error", 0))]
        leaving = state.surviving & (state.blend_age < student.settings.blend_ticks)
        leaving &= np.abs(state.blend_offset[:, _PELVIS_YAW]) > np.sin(_TURNED_AWAY_RAD / 2)
        turned_away = leaving | (np.abs(heading_error) > _TURNED_AWAY_RAD)
        rescuer = np.where(turned_away, self._rescuer[latest], self._recovery)
        owner = np.where(steered, self._walker, np.where(recovering, rescuer, self._owner[state.clip]))
        actions = np.zeros((len(owner), student.actions), np.float32)
        self._columns = self._columns or [input_columns(teacher, student) for teacher in self.teachers]
        for index, (teacher, columns) in enumerate(zip(self.teachers, self._columns, strict=True)):
            own = owner == index
            actions[own] = teacher.act(observation[own][:, columns])
        return np.clip(actions, -student.settings.action_limit, student.settings.action_limit)


def _spares_limits(settings: ControlSettings) -> bool:
    return bool(settings.flow and settings.flow.spares_limits)


def input_columns(policy: Policy, source: Policy) -> Ints:
    """For each of `policy`'s inputs, where `source` has the same one; -1 where it has none."""
    position = {label: column for column, label in enumerate(_input_labels(source))}
    return np.array([position.get(label, -1) for label in _input_labels(policy)])


def _input_labels(policy: Policy) -> list[tuple[str, str | int]]:
    return [
        (block.name, member)
        for block in policy.blocks
        for member in (policy.buttons if block.name == "buttons" else range(block.size))
    ]
