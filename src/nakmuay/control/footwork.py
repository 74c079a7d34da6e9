"""The footwork planner: the stick becomes a velocity, and the velocity a blend of stepping cycles.

Each beat, half a cycle, one foot steps to the spot that the planned velocity has carried its place in
the stance to. Faster gaits have shorter cycles, so the beat quickens with speed.
"""

import numpy as np

from nakmuay.arrays import Floats, Ints
from nakmuay.body.ropes import HALF_WIDTH_M
from nakmuay.body.scene import TICK_SECONDS
from nakmuay.control.library import Library
from nakmuay.control.state import ControlState
from nakmuay.geometry import clipped, dot, length, yawed
from nakmuay.motion.clip import GAITS
from nakmuay.policy.settings import ControlSettings

BLEND_SLOTS = 5
_ROPE_MARGIN_M, _BRAKING_M = 0.3, 1.7
_GENTLE_TURN, _TOO_FAST_TO_TURN = 0.2, 0.3
"""A share of the full turn, and m/s above a walk."""
_GAIT = {name: index for index, name in enumerate(GAITS)}


def keep_off_the_ropes(state: ControlState, place: Floats, settings: ControlSettings) -> None:
    """Weaken the part of his steering that takes him from `place` (n, 2) towards a rope, in time to stop."""
    stick = yawed(state.steering[:, :2], state.heading)
    most = (HALF_WIDTH_M - np.sign(stick) * place - _ROPE_MARGIN_M) / _BRAKING_M
    most *= most >= settings.short_step_stick
    if (near := (np.abs(stick) > most).any(axis=1)).any():
        state.steering[near, :2] = yawed(clipped(stick, -most, most), -state.heading)[near]


def asked_velocity(state: ControlState, library: Library, settings: ControlSettings) -> Floats:
    """The forward, left and turning speeds (n, 3) that his steering asks for."""
    if not state.steering.any():
        return np.zeros_like(state.velocity)
    stick, turn = state.steering[:, :2], state.steering[:, 2]
    speed, push = library.gait_speed, length(stick)
    direction = stick / np.maximum(push, 1e-9)[:, None]
    dash = clipped((push - settings.dash_stick) / (settings.full_dash_stick - settings.dash_stick), 0, 1)
    if settings.flow:
        # He can only curve gently at a run. A harder turn slows him to a walk, and grows as he gets there.
        dash *= (np.abs(turn) <= _GENTLE_TURN) & settings.flow.dashes
        most = clipped(1 - (state.velocity[:, 0] - speed["forward"]) / _TOO_FAST_TO_TURN, _GENTLE_TURN, 1)
        turn = clipped(turn, -most, most)
    hurry = 1 + dash * (settings.dash_gain - 1)
    forward = speed["forward"] + dash * (speed["dash"] - speed["forward"])
    along = np.where(direction[:, 0] > 0, forward, hurry * speed["backward"])
    # The top speed in each direction lies on an ellipse.
    top = 1 / np.maximum(np.hypot(direction[:, 0] / along, direction[:, 1] / (hurry * speed["left"])), 1e-9)
    travel = (
        direction * (top * np.minimum(push / settings.dash_stick, 1) * (push > settings.dead_zone))[:, None]
    )
    turning = turn * speed["turn_left"] * (np.abs(turn) > settings.dead_zone)
    return np.column_stack([travel, turning])


def plan_velocity(
    state: ControlState, asked: Floats, heading_error: Floats, settings: ControlSettings
) -> None:
    """Move the plan one tick towards what is asked, turning back towards the heading on the way."""
    if not state.stepping.any():
        state.velocity[:] = 0
        return
    short_steps = (length(state.steering[:, :2]) < settings.short_step_stick) & (asked[:, 2] == 0)
    goal = asked * ~(short_steps & (state.beats >= 2))[:, None]
    state.heading[:] += goal[:, 2] * TICK_SECONDS * state.stepping
    goal[:, 2] = clipped(goal[:, 2] - settings.settling_turn_gain * heading_error, -1.2, 1.2)

    change = goal - state.velocity
    # At a steady speed this product is rounding error, whose sign must not choose the limit.
    slowing = dot(change[:, :2], state.velocity[:, :2]) < -1e-12
    most = np.where(slowing, (settings.flow or settings).slowing_down, settings.speeding_up) * TICK_SECONDS
    change[:, :2] *= np.minimum(1, most / np.maximum(length(change[:, :2]), 1e-9))[:, None]
    change[:, 2] = clipped(change[:, 2], -most, most)
    state.velocity[:] = (state.velocity + change) * state.stepping[:, None]


def gait_blend(velocity: Floats, library: Library) -> tuple[Ints, Floats]:
    """The gaits (n, 5) and weights (n, 5) that add up to `velocity`; stepping in place makes up the rest."""
    speed, (forward, left, turning) = library.gait_speed, velocity.T
    dash = np.maximum(forward - speed["forward"], 0) / (speed["dash"] - speed["forward"])
    along = np.where(
        forward > 0, np.minimum(forward / speed["forward"], 1) - dash, -forward / speed["backward"]
    )
    across, around = np.abs(left) / speed["left"], np.abs(turning) / speed["turn_left"]
    gaits = np.zeros((len(velocity), BLEND_SLOTS), int)
    gaits[:, 1] = np.where(forward > 0, _GAIT["forward"], _GAIT["backward"])
    gaits[:, 2] = np.where(left > 0, _GAIT["left"], _GAIT["right"])
    gaits[:, 3] = np.where(turning > 0, _GAIT["turn_left"], _GAIT["turn_right"])
    gaits[:, 4] = _GAIT["dash"]
    return gaits, np.array([1 - (along + across + around + dash), along, across, around, dash]).T


def cycle_seconds(velocity: Floats, library: Library) -> Floats:
    gaits, weights = gait_blend(velocity, library)
    return dot(library.gait_seconds[gaits], weights)
