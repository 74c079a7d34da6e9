"""How an episode begins. This is the only code that writes a fighter's pose, and only resets call it."""

import numpy as np

from nakmuay.arrays import Floats, Ints
from nakmuay.body.skeleton import HINGE_ANGLES, HINGE_SPEEDS
from nakmuay.control import flow, footwork
from nakmuay.control.controller import Controller
from nakmuay.control.library import points_of
from nakmuay.control.modes import WALK_MODE
from nakmuay.control.observation import WEIGHT_N
from nakmuay.control.reference import clip_rows
from nakmuay.control.state import FOOTWORK_CLIP, RISING_CLIP
from nakmuay.geometry import length, yawed, yawed_quat
from nakmuay.motion.clip import COLUMNS, PELVIS

_TOO_LATE_SECONDS = 0.1
"""A strike that is joined less than this before it is due is not scored, and gets no prop."""
_DROP_M, _DROP_TICKS = 0.42, 28


def start_in_stance(controller: Controller, ids: Ints, phase: Floats, heading: float) -> None:
    """Forget everything, and begin at `phase` (0 to 1) of the rhythm."""
    controller.state.clear(ids)
    controller.scorer.clear(ids)
    controller.state.progress[ids], controller.state.heading[ids] = phase, heading


def start_in_technique(controller: Controller, ids: Ints, progress: Floats) -> Ints:
    """Skip to `progress` through the technique that has just begun. Returns where the strike is too near."""
    state, library = controller.state, controller.library
    state.progress[ids], clip = progress, state.clip[ids]
    too_late = ids[progress * library.seconds[clip] > library.strike_time[clip] - _TOO_LATE_SECONDS]
    state.on_prop[too_late] = controller.scorer.state.outward[too_late] = False
    return too_late


def start_in_walk(controller: Controller, ids: Ints) -> None:
    """Skip to the full speed that the stick asks for."""
    state = controller.state
    state.clip[ids], state.stepping_mode[ids] = FOOTWORK_CLIP, WALK_MODE
    flow.steer(state, controller.senses, controller.library, controller.settings)
    state.velocity[ids] = footwork.asked_velocity(state, controller.library, controller.settings)[ids]


def start_in_rising(controller: Controller, ids: Ints, progress: Floats) -> None:
    """Skip to `progress` through getting up."""
    state = controller.state
    state.clip[ids], state.progress[ids], state.down[ids], state.gets_up[ids] = (
        RISING_CLIP,
        progress,
        True,
        True,
    )


def start_lying(controller: Controller, ids: Ints, roll: Floats) -> None:
    """After posing: tip him over as he is, rolled about his spine, to drop to the floor and then get up."""
    state, view, flow_settings = controller.state, controller.view, controller.settings.flow
    assert flow_settings
    cos, sin = np.cos(roll / 2), np.sin(roll / 2)
    view.qpos[ids, 2], view.qpos[ids, 3:7] = _DROP_M, np.column_stack([cos, sin, cos, sin]) / np.sqrt(2)
    state.down[ids], state.gets_up[ids] = True, True
    state.down_ticks[ids] = flow_settings.lying_ticks - _DROP_TICKS


def pose_as_reference(controller: Controller, ids: Ints, place: Floats, angle_noise: Floats | float) -> None:
    """Give him the pose and the motion of his current clip, with its origin at `place` (2,) on the floor."""
    state, view = controller.state, controller.view
    rows = clip_rows(state, controller.library, ids)
    progress, heading, nudge = state.progress[ids], state.heading[ids], 1e-3
    state.progress[ids] += nudge
    rate = (clip_rows(state, controller.library, ids) - rows) / nudge
    rate *= controller.progress_rate()[ids, None]
    state.progress[ids] = progress

    state.reference[ids], state.reference_speeds[ids] = rows, rate[:, COLUMNS["angles"]]
    state.blend_offset[ids] = 0
    view.qpos[ids, :3] = yawed(points_of(rows)[:, PELVIS] + rows[:, COLUMNS["com"]] * [1, 1, 0], heading)
    view.qpos[ids, :2] += place
    quat = rows[:, COLUMNS["pelvis_quat"]]
    view.qpos[ids, 3:7] = yawed_quat(quat / length(quat)[:, None], heading)
    view.qpos[ids, HINGE_ANGLES] = rows[:, COLUMNS["angles"]] + angle_noise
    travel = points_of(rate)[:, PELVIS] + rows[:, COLUMNS["com_velocity"]] * [1, 1, 0]
    view.qvel[ids, :3] = yawed(travel, heading)
    view.qvel[ids, 3:6] = rows[:, COLUMNS["pelvis_spin"]]
    view.qvel[ids, HINGE_SPEEDS] = state.reference_speeds[ids]
    grounded = rows[:, COLUMNS["grounded"]]
    view.foot_load_n[ids] = WEIGHT_N * grounded / np.maximum(grounded.sum(axis=1, keepdims=True), 1)
