"""Several teachers as one: each moment is labelled by whichever of them owns it."""

from collections.abc import Sequence

import numpy as np

from nakmuay.arrays import Floats, Ints
from nakmuay.control.state import FOOTWORK_CLIP, STANCE_CLIP, ControlState
from nakmuay.errors import InputError
from nakmuay.motion.clip import Clip
from nakmuay.policy.policy import FIRST_BUTTON, Policy


class Faculty:
    """The first has the stance and survive mode. A button, or the stick, goes to the last who knows it."""

    def __init__(self, teachers: Sequence[Policy]) -> None:
        if not teachers:
            raise InputError("Name at least one teacher.")
        first = teachers[0]
        for number, teacher in enumerate(teachers, start=1):
            if (teacher.body, teacher.drive, teacher.settings) != (first.body, first.drive, first.settings):
                raise InputError(
                    f"Teacher {number} has another body, drive or control settings than the first."
                )
        buttons = {
            clip.info.name: (index, clip)
            for index, teacher in enumerate(teachers)
            for clip in teacher.clips[FIRST_BUTTON:]
        }
        self.teachers = teachers
        self._walker = max(
            (index for index, teacher in enumerate(teachers) if "footwork" in teacher.skills), default=0
        )
        footwork = teachers[self._walker].clips[FOOTWORK_CLIP]
        self.clips: list[Clip] = [first.clips[STANCE_CLIP], footwork, *(clip for _, clip in buttons.values())]
        self._columns: list[Ints] = []
        self._owner = np.array([0] * FIRST_BUTTON + [index for index, _ in buttons.values()])

    def label(self, student: Policy, observation: Floats, state: ControlState) -> Floats:
        """The actions (n, 48) that the teachers would take, given the student's observations."""
        steered = state.stepping & (state.velocity[:, :2].any(axis=1) | (state.turn != 0))
        owner = np.where(steered, self._walker, self._owner[state.clip])
        actions = np.zeros((len(owner), student.actions), np.float32)
        self._columns = self._columns or [input_columns(teacher, student) for teacher in self.teachers]
        for index, (teacher, columns) in enumerate(zip(self.teachers, self._columns, strict=True)):
            own = owner == index
            actions[own] = teacher.act(observation[own][:, columns])
        return np.clip(actions, -student.settings.action_limit, student.settings.action_limit)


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
