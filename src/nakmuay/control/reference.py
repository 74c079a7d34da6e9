"""The pose that he should be in now: the current clip, aimed, and eased in from the last one."""

import numpy as np

from nakmuay.arrays import Floats, Ints
from nakmuay.body.scene import TICK_SECONDS
from nakmuay.body.servo import DAMPING_SECONDS
from nakmuay.control.footwork import gait_blend
from nakmuay.control.library import Library
from nakmuay.control.state import FOOTWORK_CLIP, ControlState
from nakmuay.geometry import clipped, dot, smoothstep, yawed
from nakmuay.motion.clip import COLUMNS
from nakmuay.policy.settings import ControlSettings

# The columns from here on describe the new clip alone, and switch at once.
_FIRST_UNBLENDED = COLUMNS["striker"].start
_HEIGHT_VARIANTS = np.arange(3)


def aim(state: ControlState, library: Library, ids: Ints) -> tuple[Floats, Floats]:
    """Where he aims, from the usual target: -1 low to 1 high (n,), and ahead and left in metres (n, 2)."""
    clip = state.clip[ids]
    low, middle, high = library.heights[clip].T
    above = state.target[ids, 2] - middle
    height = clipped(above / np.where(above > 0, high - middle, middle - low), -1, 1)
    aside = yawed(state.target[ids, :2] - state.anchor[ids], -state.heading[ids]) - library.target[clip]
    aside = library.within_stretch(aside, clip, state.on_prop[ids])
    return height * library.strikes[clip], aside * library.strikes[clip, None]


def _aim_blend(state: ControlState, library: Library, ids: Ints) -> tuple[Ints, Floats]:
    """The variants (n, 5) and weights (n, 5) that add up to that aim."""
    height, aside = aim(state, library, ids)
    chosen = state.clip[ids, None], np.arange(2), (aside > 0).astype(int)
    ahead, left = (aside / library.aim_span[chosen]).T
    variants = np.column_stack(
        [np.tile(_HEIGHT_VARIANTS, (len(ids), 1)), library.aim_variant[chosen][:, ::-1]]
    )
    middle = 1 - np.abs(height) - left - ahead
    return variants, np.array([np.maximum(-height, 0), middle, np.maximum(height, 0), left, ahead]).T


def clip_rows(state: ControlState, library: Library, ids: Ints) -> Floats:
    """The current clip's row for each world, before any easing."""
    clip, progress = state.clip[ids], state.progress[ids]
    rows = library.sample_first_variant(clip, progress)
    if (stepping := (clip == FOOTWORK_CLIP).nonzero()[0]).size:
        gaits, weights = gait_blend(state.velocity[ids[stepping]], library)
        rows[stepping] = library.sample(clip[stepping], progress[stepping], gaits, weights)
    if (striking := library.strikes[clip].nonzero()[0]).size:
        variants, weights = _aim_blend(state, library, ids[striking])
        rows[striking] = library.sample(clip[striking], progress[striking], variants, weights)
    return rows


def advance_reference(state: ControlState, library: Library, settings: ControlSettings) -> None:
    state.blend_age[:] = np.minimum(state.blend_age + 1, settings.blend_ticks)
    rows = clip_rows(state, library, np.arange(len(state.clip)))
    if (easing := (state.blend_age < settings.blend_ticks).nonzero()[0]).size:
        flowing = state.in_technique[easing] & (settings.flow is not None)
        ticks = np.where(flowing, settings.flow.blend_ticks if settings.flow else 0, settings.blend_ticks)
        age, offset = state.blend_age[easing], state.blend_offset[easing]
        fade = 1 - smoothstep(age / ticks)
        rows[easing] += fade[:, None] * offset
        # Out of another technique the easing is itself a fast motion, which the servos' damping would resist.
        fading = (1 - smoothstep((age + 1) / ticks) - fade) * flowing * (0.5 + DAMPING_SECONDS / TICK_SECONDS)
        rows[easing, COLUMNS["servo_targets"]] += fading[:, None] * offset[:, COLUMNS["angles"]]
    np.subtract(rows[:, COLUMNS["angles"]], state.reference[:, COLUMNS["angles"]], out=state.reference_speeds)
    state.reference_speeds[:] /= TICK_SECONDS
    state.reference[:] = rows


def ease_into_clip(state: ControlState, library: Library, settings: ControlSettings, ids: Ints) -> None:
    """Call after changing `clip` or `progress`, so that the reference's pose does not jump."""
    rows = clip_rows(state, library, ids)
    # A full turn ends on the guard's quaternion with the other sign, which would ease through zero.
    quat = COLUMNS["pelvis_quat"]
    state.reference[ids[dot(state.reference[ids, quat], rows[:, quat]) < 0], quat] *= -1
    state.reference[ids, _FIRST_UNBLENDED:] = rows[:, _FIRST_UNBLENDED:]
    if settings.flow:
        # The old clip's feed-forward is for a motion that he is no longer making.
        angles, targets, cut = COLUMNS["angles"], COLUMNS["servo_targets"], state.in_technique[ids]
        state.reference[ids[cut], targets] = (
            state.reference[ids, angles] - rows[:, angles] + rows[:, targets]
        )[cut]
        # Lying down he is nowhere near the guard's place, so only his joints ease out of it.
        state.reference[ids[state.rising[ids]], targets.stop :] = rows[state.rising[ids], targets.stop :]
    state.blend_offset[ids] = state.reference[ids] - rows
    state.blend_age[ids] = 0
