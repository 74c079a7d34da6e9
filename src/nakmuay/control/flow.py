"""When a waiting press may start out of steps or a recovery, and how he gets to a target out of range."""

from dataclasses import dataclass

import numpy as np

from nakmuay.arrays import Floats, Ints, Mask
from nakmuay.body.skeleton import HINGE_NAMES
from nakmuay.control.command import NO_BUTTON
from nakmuay.control.library import NO_FOOT, Library
from nakmuay.control.senses import Senses
from nakmuay.control.state import ControlState
from nakmuay.geometry import clipped, length, smoothstep, wrap, yawed
from nakmuay.motion.clip import COLUMNS
from nakmuay.policy.settings import ControlSettings, FlowSettings

_STICK_A_METRE, _STICK_RANGE, _TURN_A_RADIAN = 3.5, (0.35, 0.8), 4.0
_JUST_LANDED_SHARE = 0.1
_SQUARE_ENOUGH_RAD = 0.2
_ONE_LEGGED_TICKS = 44
_WELL_IN_RANGE_M = np.array([0.02, 0.035])
_POISE = np.array([[0.3, 0.2, 0.5], [0.15, 0.1, 0.2]])
"""The most that his heading, his feet's spacing and his speed may be off, after a punch, and round a kick."""
_EASY_TWIST_RAD, _SLOWING_A_RADIAN = 0.3, 3.0
_TWISTS = [HINGE_NAMES.index(f"{vertebra}_twist") for vertebra in ("lumbar", "ribs", "chest")]
_ANCHOR_GAIN, _FORESIGHT_SECONDS = 0.3, 0.12


@dataclass(frozen=True)
class Reach:
    """Where a strike can be aimed. Each field is the least and the most."""

    distance: tuple[float, float]
    """Over the floor from where he stands, in metres."""
    bearing: tuple[float, float]
    """To the left of his facing, in degrees."""
    height: tuple[float, float]


def reach(library: Library, settings: ControlSettings, clip: int) -> Reach:
    (ahead, left), (low, _, high) = library.target[clip].tolist(), library.heights[clip].tolist()
    if flow := settings.flow:
        distances, bearings = (
            np.array([-flow.step_back_m, flow.step_in_m]),
            np.array([-1, 1]) * flow.widest_turn_rad,
        )
    else:
        distances = library.leeway[clip, 0] + np.array([-1, 1]) * library.radius[clip]
        bearings = np.arctan2(left + library.leeway[clip, 1], ahead)
    return Reach(
        tuple((np.hypot(ahead, left) + distances).tolist()), tuple(np.degrees(bearings).tolist()), (low, high)
    )


def standing_place(
    state: ControlState, senses: Senses, library: Library, settings: ControlSettings
) -> Floats:
    """Where on the floor (n, 2) a technique that began now would have its origin."""
    between_soles = yawed(np.tile(library.between_soles, (len(state.clip), 1)), state.heading)
    place = senses.soles_world[..., :2].mean(axis=1) - between_soles
    if not (settings.flow and state.stepping.any()):
        return place
    to_rest = state.velocity[:, :2] * settings.flow.stopping_seconds - library.guard[COLUMNS["com"]][:2]
    return np.where(state.stepping[:, None], senses.com_world[:, :2] + yawed(to_rest, state.heading), place)


def steer(state: ControlState, senses: Senses, library: Library, settings: ControlSettings) -> Mask:
    """Set `state.steering`, and return who has to step or turn to the waiting press's target."""
    waiting, flow = state.queued_clip != NO_BUTTON, settings.flow
    state.steering[:, :2], state.steering[:, 2] = state.stick, state.turn
    state.steering[waiting] = 0
    closing = np.zeros(len(waiting), bool)
    if not flow or not (ids := (waiting & state.queued_aimed).nonzero()[0]).size:
        return closing
    clip, usual = state.queued_clip[ids], library.target[state.queued_clip[ids]]
    place = standing_place(state, senses, library, settings)[ids]
    seen = yawed(state.queued_place[ids] - place, -state.heading[ids])
    # A bag or a body is broad, and moves. A point needs him to go on stepping until it is well in range.
    exacting = state.stepping[ids] & ~state.queued_on_prop[ids]
    slack = np.take(flow.slack_m, state.stepping[ids] + 2 * state.in_technique[ids]) * ~exacting
    beyond = _beyond_leeway(seen - usual, library, clip, _WELL_IN_RANGE_M * exacting[:, None])
    closing[ids] = (length(beyond) > slack) & (state.closing_ticks[ids] < flow.patience_ticks)
    too_far = length(seen) - length(usual)
    push = clipped(_STICK_A_METRE * np.abs(too_far), *_STICK_RANGE) * np.sign(too_far)
    push *= np.abs(too_far) > min(flow.slack_m) / 2
    off_rad = wrap(np.arctan2(seen[:, 1], seen[:, 0]) - np.arctan2(usual[:, 1], usual[:, 0]))
    towards = seen * (push / np.maximum(length(seen), 1e-9))[:, None]
    steering = np.column_stack([towards, clipped(_TURN_A_RADIAN * off_rad, -1, 1)])
    state.steering[ids] = steering * closing[ids, None]
    return closing


def ready(state: ControlState, senses: Senses, library: Library, flow: FlowSettings) -> Mask:
    """Where the waiting technique may cut the current one short."""
    arm = library.arm[state.clip]
    again = (arm > 0) & (arm == library.arm[state.queued_clip])
    due = library.ready[state.clip] + again * flow.same_arm_seconds
    # Out of a kick he has less to spare than out of a punch.
    heading, spacing, speed = _POISE.take(library.lifted_foot[state.clip] != NO_FOOT, axis=0).T
    poised = (np.abs(senses.heading_error) < heading) & (senses.spacing_error < spacing)
    poised &= _stumble(state, senses) < speed
    # A prop that has yet to be hung would appear round a limb that is still out.
    needs_a_prop = state.queued_on_prop & ~state.queued_aimed & library.strikes[state.queued_clip]
    return (state.progress * library.seconds[state.clip] >= due - 1e-6) & poised & ~needs_a_prop


def footed(state: ControlState, senses: Senses, library: Library, flow: FlowSettings) -> Mask:
    """Where the waiting technique may start out of steps: as a foot lands, and for a kick, the other one."""
    lifted = library.lifted_foot[state.queued_clip]
    first_share = np.take(flow.landing_shares, (lifted != NO_FOOT).astype(int))
    # The left foot lands at the end of the first beat, and the right at the end of the second.
    beats = (2 * state.progress - first_share) % 2
    landing = beats % 1 < 1 + _JUST_LANDED_SHARE - first_share
    in_time = np.where(
        lifted == NO_FOOT, landing | ~library.strikes[state.queued_clip], landing & (beats // 1 != lifted)
    )
    planned, (heading, spacing, speed) = length(state.velocity[:, :2]), _POISE[1]
    poised = (np.abs(senses.heading_error) < heading) & (senses.spacing_error < spacing)
    poised &= (_stumble(state, senses) < speed) & (planned <= flow.kicking_speed)
    steady = np.where(lifted == NO_FOOT, planned <= flow.striking_speed, poised)
    return in_time & steady & (np.abs(senses.heading_error) < _SQUARE_ENOUGH_RAD)


def held_long_enough(state: ControlState, library: Library) -> Mask:
    """Where he has stood on one leg for as long as he can. A check is not a pose of balance."""
    return (library.lifted_foot[state.clip] != NO_FOOT) & (state.held_ticks >= _ONE_LEGGED_TICKS)


def pace(state: ControlState, flow: FlowSettings) -> Floats:
    """The share of its speed that a technique goes at. It waits for a trunk that is still wound up."""
    offset = state.blend_offset
    twist = np.abs(2 * offset[:, COLUMNS["pelvis_quat"].stop - 1] + offset[:, _TWISTS].sum(axis=1))
    twist *= (1 - smoothstep(state.blend_age / flow.blend_ticks)) * state.in_technique
    return 1 / (1 + _SLOWING_A_RADIAN * np.maximum(twist - _EASY_TWIST_RAD, 0))


def follow_with_anchor(state: ControlState, senses: Senses, library: Library) -> None:
    """Until a strike lands, move its frame towards where he really is, so that his aim allows for that."""
    to_go = library.strike_time[state.clip] - state.progress * library.seconds[state.clip]
    if not (ids := (library.strikes[state.clip] & (to_go > 0)).nonzero()[0]).size:
        return
    reference, heading = state.reference[ids], state.heading[ids]
    drifting = (senses.com_velocity[ids] - reference[:, COLUMNS["com_velocity"]])[:, :2]
    ahead = (
        drifting * np.minimum(to_go[ids], _FORESIGHT_SECONDS)[:, None] - reference[:, COLUMNS["com"]][:, :2]
    )
    state.anchor[ids] += _ANCHOR_GAIN * (
        senses.com_world[ids, :2] + yawed(ahead, heading) - state.anchor[ids]
    )
    bring_into_range(state, library, ids)


def bring_into_range(state: ControlState, library: Library, ids: Ints) -> None:
    """Move the frames of these strikes until their clips can aim at their targets. He has to follow."""
    clip, heading = state.clip[ids], state.heading[ids]
    aside = yawed(state.target[ids, :2] - state.anchor[ids], -heading) - library.target[clip]
    beyond = aside - library.within_stretch(aside, clip, state.on_prop[ids])
    state.anchor[ids] += yawed(beyond, heading) * library.strikes[clip, None]


def _stumble(state: ControlState, senses: Senses) -> Floats:
    return length((senses.com_velocity - state.reference[:, COLUMNS["com_velocity"]])[:, :2])


def _beyond_leeway(aside: Floats, library: Library, clip: Ints, margin: Floats) -> Floats:
    least, most = library.leeway[clip, :, 0], library.leeway[clip, :, 1]
    # A taught strike may have very little leeway, and he cannot stop on a pin.
    middle = (least + most) / 2
    narrowed = np.minimum(least + margin, middle - margin), np.maximum(most - margin, middle + margin)
    return aside - clipped(aside, *narrowed)
