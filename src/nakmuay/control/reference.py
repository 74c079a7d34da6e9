"""The pose that he should be in now: the current clip, aimed, and eased in from the last one."""

import numpy as np

from nakmuay.arrays import Floats, Ints
from nakmuay.body.scene import TICK_SECONDS
from nakmuay.control.footwork import gait_blend
from nakmuay.control.library import Library
from nakmuay.control.state import FOOTWORK_CLIP, ControlState
from nakmuay.geometry import dot, smoothstep, yawed
from nakmuay.motion.clip import AIM_LEFT_M, COLUMNS
from nakmuay.policy.settings import ControlSettings

# The columns from here on describe the new clip alone, and switch at once.
_FIRST_UNBLENDED = COLUMNS["striker"].start
_AIM_VARIANTS = np.arange(4)


def aim(state: ControlState, library: Library, settings: ControlSettings, ids: Ints) -> Floats:
    """How far (n, 2) the target is from the middle one: -1 low to 1 high, and left in `AIM_LEFT_M`."""
    clip = state.clip[ids]
    low, middle, high = library.heights[clip].T
    above = state.target[ids, 2] - middle
    height = np.clip(above / np.where(above > 0, high - middle, middle - low), -1, 1)
    left = (
        yawed(state.target[ids, :2] - state.anchor[ids], -state.heading[ids])[:, 1] - library.target[clip, 1]
    )
    left = np.clip(left, -settings.widest_aim_m, settings.widest_aim_m) / AIM_LEFT_M
    return np.column_stack([height, left]) * library.strikes[clip, None]


def clip_rows(state: ControlState, library: Library, settings: ControlSettings, ids: Ints) -> Floats:
    """The current clip's row for each world, before any easing."""
    clip, progress = state.clip[ids], state.progress[ids]
    rows = library.sample_first_variant(clip, progress)
    if (stepping := (clip == FOOTWORK_CLIP).nonzero()[0]).size:
        gaits, weights = gait_blend(state.velocity[ids[stepping]], library)
        rows[stepping] = library.sample(clip[stepping], progress[stepping], gaits, weights)
    if (striking := library.strikes[clip].nonzero()[0]).size:
        height, left = aim(state, library, settings, ids[striking]).T
        weights = np.array([np.maximum(-height, 0), 1 - np.abs(height) - left, np.maximum(height, 0), left]).T
        rows[striking] = library.sample(clip[striking], progress[striking], _AIM_VARIANTS, weights)
    return rows


def advance_reference(state: ControlState, library: Library, settings: ControlSettings) -> None:
    state.blend_age[:] = np.minimum(state.blend_age + 1, settings.blend_ticks)
    rows = clip_rows(state, library, settings, np.arange(len(state.clip)))
    if (easing := (state.blend_age < settings.blend_ticks).nonzero()[0]).size:
        fade = 1 - smoothstep(state.blend_age[easing] / settings.blend_ticks)
        rows[easing] += fade[:, None] * state.blend_offset[easing]
    np.subtract(rows[:, COLUMNS["angles"]], state.reference[:, COLUMNS["angles"]], out=state.reference_speeds)
    state.reference_speeds[:] /= TICK_SECONDS
    state.reference[:] = rows


def ease_into_clip(state: ControlState, library: Library, settings: ControlSettings, ids: Ints) -> None:
    """Call after changing `clip` or `progress`, so that the reference's pose does not jump."""
    rows = clip_rows(state, library, settings, ids)
    # A full turn ends on the guard's quaternion with the other sign, which would ease through zero.
    quat = COLUMNS["pelvis_quat"]
    state.reference[ids[dot(state.reference[ids, quat], rows[:, quat]) < 0], quat] *= -1
    state.reference[ids, _FIRST_UNBLENDED:] = rows[:, _FIRST_UNBLENDED:]
    state.blend_offset[ids] = state.reference[ids] - rows
    state.blend_age[ids] = 0
