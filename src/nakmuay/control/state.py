"""Everything the controller remembers from one tick to the next, with one row a world."""

from dataclasses import dataclass, fields

import numpy as np

from nakmuay.arrays import Floats, Ints, Mask
from nakmuay.body.skeleton import HINGES
from nakmuay.control.modes import DOWN_MODE, RISING_MODE, STANCE_MODE, SURVIVE_MODE, TECHNIQUE_MODE
from nakmuay.control.muscles import LEG_HINGES
from nakmuay.motion.clip import ROW_WIDTH
from nakmuay.policy.policy import FIRST_BUTTON

STANCE_CLIP, FOOTWORK_CLIP = range(FIRST_BUTTON)
RISING_CLIP = -1
"""It comes last in the library, after any number of buttons."""


@dataclass(frozen=True)
class ControlState:
    """All zeros is a fighter at the start of the rhythm, facing +x, with nothing asked of him."""

    heading: Floats
    """The facing that he means to keep, in the world."""
    stick: Floats
    turn: Floats
    queued_clip: Ints
    """Zero when no press is waiting."""
    queued_height: Floats
    queued_on_prop: Mask
    queued_aimed: Mask
    """Whether it is aimed at `queued_place`, on the floor, and not at its usual target."""
    queued_place: Floats
    queued_held: Mask
    closing_ticks: Ints
    """For how long he has been stepping towards that target."""
    steering: Floats
    """The stick and the turn that the footwork obeys: those above, unless a press is waiting."""
    gets_up: Mask

    clip: Ints
    progress: Floats
    """Through the clip, from 0 to 1."""
    reference: Floats
    reference_speeds: Floats
    blend_offset: Floats
    """The old reference less the new one, when the clip last changed. It fades out."""
    blend_age: Ints

    velocity: Floats
    """The footwork's planned forward, left and turning speeds."""
    beats: Ints
    """Since the steps began."""
    idle_beats: Ints
    """Since the plan came to rest."""
    stepping_mode: Ints
    """What the steps under way are reported as."""
    pause_ticks: Ints

    anchor: Floats
    """Where the technique's frame lies on the floor. Its yaw is `heading`."""
    target: Floats
    on_prop: Mask
    held_ticks: Ints
    held: Mask

    survive_ticks: Ints
    down: Mask
    down_ticks: Ints
    correction: Floats
    """The filtered action, in radians or, under direct drive, in excitation."""
    glide_targets: Floats
    """Where the joint targets got to by the end of the last tick, under a drive that glides."""
    leg_duals: Floats
    """Where the allocation to each leg's real muscles last ended, for the next to carry on from."""

    @staticmethod
    def zeros(count: int, actions: int = len(HINGES)) -> "ControlState":
        shapes = {
            "stick": [2], "reference": [ROW_WIDTH], "reference_speeds": [len(HINGES)],
            "blend_offset": [ROW_WIDTH], "velocity": [3], "anchor": [2], "target": [3],
            "correction": [actions], "leg_duals": LEG_HINGES.shape, "queued_place": [2], "steering": [3],
            "glide_targets": [len(HINGES)],
        }  # fmt: skip
        integers = (
            "queued_clip", "clip", "blend_age", "beats", "idle_beats",
            "stepping_mode", "pause_ticks", "survive_ticks", "closing_ticks", "down_ticks", "held_ticks",
        )  # fmt: skip
        flags = ("queued_on_prop", "queued_aimed", "queued_held", "gets_up", "on_prop", "held", "down")
        kinds: dict[str, type] = {**dict.fromkeys(integers, int), **dict.fromkeys(flags, bool)}
        return ControlState(
            *(
                np.zeros((count, *shapes.get(name, [])), kinds.get(name, float))
                for name in (field.name for field in fields(ControlState))
            )
        )

    def clear(self, ids: Ints) -> None:
        for array in vars(self).values():
            array[ids] = 0

    @property
    def in_technique(self) -> Mask:
        return self.clip >= FIRST_BUTTON

    @property
    def stepping(self) -> Mask:
        return self.clip == FOOTWORK_CLIP

    @property
    def rising(self) -> Mask:
        return self.clip == RISING_CLIP

    @property
    def surviving(self) -> Mask:
        return self.survive_ticks > 0

    @property
    def mode(self) -> Ints:
        """Indices into `MODES`."""
        mode = np.where(
            self.stepping, self.stepping_mode, np.where(self.in_technique, TECHNIQUE_MODE, STANCE_MODE)
        )
        mode = np.where(self.down, DOWN_MODE, np.where(self.surviving, SURVIVE_MODE, mode))
        return np.where(self.rising, RISING_MODE, mode)
