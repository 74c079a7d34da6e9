"""The reward: named terms, times a table of weights. Quiet stance earns about 1 a tick."""

from collections.abc import Container

import numpy as np

from nakmuay.arrays import Floats
from nakmuay.body.scene import TICK_SECONDS
from nakmuay.body.skeleton import HINGE_ANGLES, HINGES
from nakmuay.control.controller import Controller
from nakmuay.control.drive import MuscleDrive
from nakmuay.control.modes import STANCE_MODE
from nakmuay.control.observation import WEIGHT_N, technique_errors
from nakmuay.control.strike import TOUCH_RADIUS_M
from nakmuay.geometry import dot, length, smoothstep
from nakmuay.motion.clip import ANKLES, COLUMNS, FISTS, HEAD, SOLES

WEIGHTS = {
    "alive": 0.1,
    # Following the reference. In survive mode, outside a technique, `balance` is paid instead.
    "pose": 0.1,
    "feet": 0.15,
    "spacing": 0.16,
    "foot_direction": 0.07,
    "footing": 0.12,
    "hands": 0.06,
    "head_height": 0.05,
    "velocity": 0.13,
    "upright": 0.05,
    "heading": 0.12,
    "balance": 0.7,
    # Paid while he steps or throws. Falls are too rare to teach balance there, and this warns of them.
    "poise": 0.0,
    # Paid only while stepping. `stride` helps a beginner to lift his feet, but tempts him never to stop.
    "stride": 0.0,
    "travel": 0.6,
    # Paid only in a technique.
    "place": 0.2,
    "pivot": 0.5,
    "aim": 1.0,
    "strike": 14.0,
    "hit": 12.0,
    "power": 0.0,
    # Paid while he gets up, in place of all the above but `alive`.
    "rise": 1.0,
    # Costs.
    "creep": -0.15,
    "slip": -0.3,
    "skid": 0.0,
    "action_change": -0.04,
    "joint_limits": 0.0,
    "effort": 0.0,
    "co_contraction": 0.0,
}

_HEAVY_N_S = 25.0
_FOLLOWING_THROUGH_SECONDS = (0.08, 0.2)
"""After a strike is due. One that the next press cuts short is over by then, and may be light."""
_ROLLING_M_S = 0.06
"""A sole moves this fast as the foot rolls, without sliding."""
_MOST_CANCELLED_NM = 1000.0
"""Over all the hinges. A cost without a bound could make a fall the cheaper way out of a stumble."""
_LIMIT_MARGIN_RAD = np.radians(10)
_RANGES_RAD = np.radians([hinge.range_deg for hinge in HINGES])


def _near(squared_error: Floats, tolerance: float) -> Floats:
    """1 at no error and a half at `tolerance`, with a tail that still slopes far away."""
    return tolerance**2 / (tolerance**2 + squared_error)


def _squared(vectors: Floats) -> Floats:
    return dot(vectors, vectors)


def _mean_squared(pairs: Floats) -> Floats:
    """Of the left and right vectors (n, 2, 3)."""
    return np.einsum("nsi,nsi->n", pairs, pairs) / 2


def pose_score(angle_errors: Floats) -> Floats:
    """1 on the reference, and a half where the hinges are 0.11 rad from it, RMS."""
    return _near(_squared(angle_errors) / angle_errors.shape[1], 0.11)


def reward_terms(
    controller: Controller,
    soles_before: Floats,
    correction_before: Floats,
    speed_bar: float = 1.0,
    unpaid: Container[str] = (),
) -> dict[str, Floats]:
    """Every term (n,), just after a tick. Strikes are paid as if `speed_bar` of their speeds were due.

    The dearer of the `unpaid` terms are not worked out, and come back as zero.
    """
    state, senses = controller.state, controller.senses
    load = np.minimum(controller.view.foot_load_n / WEIGHT_N, 1, order="F")
    staying_up = state.surviving & ~state.in_technique

    following = _following_terms(controller, load)
    terms: dict[str, Floats] = dict.fromkeys(WEIGHTS, np.zeros(len(load)))
    on_his_feet = ~state.rising & ~state.down
    terms |= zip(following, np.array(list(following.values())) * (on_his_feet & ~staying_up), strict=True)
    terms["alive"] = np.ones(len(load))
    terms["balance"] = (staying_up & on_his_feet) * (
        0.5 * _near(_squared(senses.capture_from_middle), 0.22)
        + 0.25 * _near(_squared(senses.tilt), 0.3)
        + 0.25 * _near(_mean_squared(senses.point_errors[:, SOLES]), 0.25)
    )
    terms["stride"] = state.stepping * following["velocity"] * following["footing"]
    if "poise" not in unpaid:
        terms["poise"] = (state.stepping | state.in_technique) * _poise(controller)
    if state.rising.any():
        terms["rise"] = _rise(controller)
    if state.steering.any():
        style = 0.4 + 0.3 * following["footing"] + 0.3 * following["spacing"]
        terms["travel"] = _travel(controller) * style
    if state.in_technique.any() or controller.scorer.just_ended.any():
        terms |= _technique_terms(controller, speed_bar)

    sole_speed = length((senses.soles_world - soles_before)[..., :2]) / TICK_SECONDS
    terms["slip"] = (np.minimum(sole_speed, 0.6) * np.minimum(6 * load, 1)).sum(axis=1) * (
        1 - 0.7 * (staying_up | state.rising)
    )
    if "skid" not in unpaid:
        skidding = np.clip(sole_speed - _ROLLING_M_S, 0, 0.5) * np.minimum(10 * load, 1)
        terms["skid"] = skidding.sum(axis=1) * (state.stepping & ~state.surviving)
    if "creep" not in unpaid:
        at_rest = (state.mode == STANCE_MODE) & (senses.spacing_error < controller.settings.settled_spacing_m)
        terms["creep"] = at_rest * (1 - _near(sole_speed**2, 0.03)).mean(axis=1)
    change = (state.correction - correction_before) / controller.drive.action_scale[0]
    terms["action_change"] = _squared(change) / (change.shape[1] / 3) * (1 - 0.6 * state.surviving)
    if "joint_limits" not in unpaid:
        terms["joint_limits"] = _crowding_limits(controller) * ~state.surviving
    if "effort" not in unpaid and (activation := controller.view.activation).size:
        # The cube charges most for the muscles that are near their limit.
        terms["effort"] = (activation * activation * activation).mean(axis=1) * (
            on_his_feet & ~state.surviving
        )
    if "co_contraction" not in unpaid and isinstance(controller.drive, MuscleDrive):
        cancelled_nm = controller.drive.muscles.opposing_torques_nm().min(axis=2).sum(axis=1)
        terms["co_contraction"] = np.minimum(cancelled_nm / _MOST_CANCELLED_NM, 1) * (
            on_his_feet & ~state.surviving
        )
    return terms


def _crowding_limits(controller: Controller) -> Floats:
    """1 for each hinge that rests on a limit, where the bone would carry him for nothing; 0 from 10° away.

    A hinge is not charged for being as near as the reference has it.
    """

    def nearness(angles: Floats) -> Floats:
        room = np.minimum(angles - _RANGES_RAD[:, 0], _RANGES_RAD[:, 1] - angles)
        return np.maximum(1 - room / _LIMIT_MARGIN_RAD, 0)

    wanted = controller.state.reference[:, COLUMNS["angles"]]
    return np.maximum(nearness(controller.view.qpos[:, HINGE_ANGLES]) - nearness(wanted), 0).sum(axis=1)


def _following_terms(controller: Controller, load: Floats) -> dict[str, Floats]:
    state, senses = controller.state, controller.senses
    errors, grounded = senses.point_errors, np.asfortranarray(state.reference[:, COLUMNS["grounded"]])
    wrongly_loaded = (np.minimum(5 * load, 1) * (1 - grounded)).max(axis=1)
    # A foot that is high in the air is excused the precision asked of one near the floor.
    lift_tolerance = 1 + 8 * (senses.points[:, SOLES, 2] - errors[:, SOLES, 2])
    velocity_error = senses.com_velocity - state.reference[:, COLUMNS["com_velocity"]]
    return {
        "pose": pose_score(senses.angle_errors),
        "feet": _near(_mean_squared(errors[:, SOLES]), 0.08),
        "spacing": _near(senses.spacing_error**2, 0.06),
        "foot_direction": _near(_mean_squared(errors[:, SOLES] - errors[:, ANKLES]), 0.03),
        "footing": _near(_squared(errors[:, SOLES, 2] / lift_tolerance), 0.025) * (1 - 0.6 * wrongly_loaded),
        "hands": _near(_mean_squared(errors[:, FISTS]) + _squared(errors[:, HEAD]), 0.09),
        "head_height": _near(errors[:, HEAD, 2] ** 2, 0.015),
        "velocity": _near(_squared(velocity_error), 0.22),
        "upright": _near(_squared(senses.tilt), 0.15),
        "heading": 0.6 * _near(senses.heading_error**2, 0.12)
        + 0.4 * np.maximum(1 - np.abs(senses.heading_error), 0),
    }


def _poise(controller: Controller) -> Floats:
    """How near his capture point is to the reference's, both measured from the feet that he stands on."""
    state, senses = controller.state, controller.senses
    grounded = state.reference[:, COLUMNS["grounded"], None]
    misplaced = (senses.point_errors[:, SOLES] * grounded).sum(axis=1) / np.maximum(grounded.sum(axis=1), 1)
    drifting = senses.com_velocity - state.reference[:, COLUMNS["com_velocity"]]
    error = (controller.settings.capture_seconds * drifting - misplaced)[:, :2]
    return _near(_squared(error), 0.06) * _near(senses.heading_error**2, 0.4)


def _travel(controller: Controller) -> Floats:
    """How well he keeps up with the stick, with a slope all the way from standing still."""
    state = controller.state
    error = length(controller.senses.com_velocity[:, :2] - state.reference[:, COLUMNS["com_velocity"]][:, :2])
    asked = state.stepping & state.steering.any(axis=1)
    return asked * (_near(error**2, 0.15) + np.maximum(0, 1 - error / 1.2)) / 2


def _rise(controller: Controller) -> Floats:
    """Following the clip of getting up and, towards its end, coming to rest over his feet."""
    state, senses = controller.state, controller.senses
    errors = senses.point_errors
    following = (
        0.25 * _near(_squared(senses.tilt), 0.25)
        + 0.25 * _near((errors[..., 2] ** 2).mean(axis=1), 0.06)
        + 0.15 * _near((senses.angle_errors**2).mean(axis=1), 0.16)
        + 0.25 * _near(_squared(errors).mean(axis=1), 0.1)
    )
    standing = _near(_squared(senses.capture_from_middle), 0.12) + _near(senses.spacing_error**2, 0.1) / 2
    return state.rising * (following + 0.3 * smoothstep(4 * state.progress - 2.4) * standing)


def _hit(controller: Controller, speed_bar: float) -> Floats:
    """Accuracy, and speed at the target itself. Where the scene can feel it, the touch on a prop counts."""
    library, scorer = controller.library, controller.scorer
    score, clip = scorer.state, scorer.state.clip
    felt = score.on_prop & scorer.feels_touch
    miss = np.where(felt, score.touch_miss / TOUCH_RADIUS_M, score.miss / library.radius[clip])
    speed = np.where(felt, score.touch_speed, score.speed) / (speed_bar * library.hit_speed[clip])
    known = felt | ~score.on_prop
    return scorer.just_ended * np.where(known, np.minimum(speed / 1.45, 1) ** 2, 1) / (1 + (miss / 0.75) ** 3)


def pace(controller: Controller, speed_bar: float = 1.0) -> Floats:
    """From 0 to 1: how near the latest strike has come to the peak speed that is asked of it."""
    score = controller.scorer.state
    asked = np.maximum(speed_bar * controller.library.peak_speed[score.clip], 1e-9)
    return np.minimum(score.peak_speed / asked, 1) ** 3


def standing_foot_error(controller: Controller) -> Floats:
    """How far the worse standing ankle is from its place about the ball (pivot and heel), in metres."""
    errors, grounded = controller.senses.point_errors, controller.state.reference[:, COLUMNS["grounded"]]
    return (length(errors[:, SOLES] - errors[:, ANKLES]) * grounded).max(axis=1)


def _technique_terms(controller: Controller, speed_bar: float) -> dict[str, Floats]:
    state, senses, library, scorer = (
        controller.state,
        controller.senses,
        controller.library,
        controller.scorer,
    )
    striker_error, drift = technique_errors(state, senses, controller.view, library)
    since_strike = state.progress * library.seconds[state.clip] - library.strike_time[state.clip]
    approaching = np.exp(-(((since_strike + 0.03) / 0.07) ** 2)) * library.strikes[state.clip]
    off_course = length(striker_error)

    pivot_error = standing_foot_error(controller)

    score, clip = scorer.state, scorer.state.clip
    accuracy = (_near(score.miss**2, 0.03) + _near(score.miss**2, 0.1)) / 2
    # A prop stops the limb within the tick that it arrives, so there only the peak speed is known.
    brisk = np.maximum(
        1.25 * library.hit_speed[clip], 0.85 * library.peak_speed[clip] * bool(controller.settings.flow)
    )
    arrival = np.minimum(score.speed / (speed_bar * brisk), 1)
    arrival = np.where(score.on_prop, 1, arrival)
    following_through = since_strike == np.clip(since_strike, *_FOLLOWING_THROUGH_SECONDS)
    return {
        "power": (state.in_technique & following_through) * np.minimum(length(score.impulse) / _HEAVY_N_S, 1),
        "place": state.in_technique * (_near(_squared(drift), 0.08) + 1 - np.abs(senses.heading_error)) / 2,
        "pivot": state.in_technique
        * (_near(pivot_error**2, 0.03) + 2 * np.maximum(0, 1 - pivot_error / 0.15))
        / 3,
        # The straight slope reaches a metre: without it a kick that misses widely never learns to turn.
        "aim": approaching * (_near(off_course**2, 0.07) + np.maximum(0, 1 - off_course)),
        "strike": scorer.just_ended * accuracy * pace(controller, speed_bar) * arrival,
        "hit": _hit(controller, speed_bar),
    }
