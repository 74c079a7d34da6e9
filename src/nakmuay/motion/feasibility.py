"""What a solved technique asks of the body, for whoever is keyframing it."""

import functools
from collections.abc import Iterator

import mujoco
import numpy as np
from scipy.ndimage import gaussian_filter1d

from nakmuay.arrays import Floats
from nakmuay.body import props
from nakmuay.body.scene import TICK_SECONDS, Scene
from nakmuay.body.servo import MAX_TORQUE_NM
from nakmuay.body.skeleton import HINGE_ANGLES, HINGE_NAMES, POSE
from nakmuay.geometry import length
from nakmuay.motion.balance import outside_support
from nakmuay.motion.clip import AIMS
from nakmuay.motion.dynamics import inverse_dynamics
from nakmuay.motion.form import measure_form
from nakmuay.motion.ik import guard_pose, kinematic_model
from nakmuay.motion.solve import Solution, position_at, site_path
from nakmuay.motion.technique import HEIGHT_NAMES, Strike

_OVERLAP_M = 0.012
_NEAR_LIMIT_RAD = np.radians(2.5)
# Inverse dynamics overstates brief peaks, and a policy rounds them off, so strikes that ask for twice a
# joint's torque for a moment are learnt.
_MOST_STRENGTHS = 3
_FALLEN_PELVIS_M = 0.55
_OFF_GUARD_M = 0.1
_SPIN_SMOOTHING_TICKS = 3


def impossibility(solution: Solution) -> str | None:
    """Why no training could make him do it, if that is so."""
    poses, technique = solution.middle, solution.technique
    if poses[:, 2].min() < _FALLEN_PELVIS_M:
        return f"he does not stay upright, for his pelvis sinks to {poses[:, 2].min():.2f} m, which is a fall"
    effort = np.abs((motion := inverse_dynamics(poses, TICK_SECONDS)).torque_nm) / MAX_TORQUE_NM
    at_guard = inverse_dynamics(guard_pose()[None], TICK_SECONDS).body_positions[0, 1:]
    off_m = length(motion.body_positions[-1, 1:] - [*technique.travel, 0] - at_guard).max()
    if off_m > _OFF_GUARD_M:
        return f"he does not end upright in the guard, but {off_m:.2f} m out of it"
    frame, hinge = np.unravel_index(effort.argmax(), effort.shape)
    if effort.max() > _MOST_STRENGTHS:
        return (
            f"it asks for {effort.max():.1f} times the strength of his {HINGE_NAMES[hinge]}, "
            f"{frame * TICK_SECONDS:.2f} s into the technique, and the limit is {_MOST_STRENGTHS} times"
        )
    return None


def spin_gained_on_one_foot(poses: Floats) -> float:
    """The most yaw momentum that the poses gain while a foot is up, in kg m²/s. One sole has little grip."""
    motion = inverse_dynamics(poses, TICK_SECONDS)
    spin = np.abs(gaussian_filter1d(motion.yaw_momentum, _SPIN_SMOOTHING_TICKS))
    on_both = motion.grounded.max(axis=2).min(axis=1) > 0.5
    lifted_at = np.maximum.accumulate(np.arange(len(spin)) * on_both)
    return float((spin - spin[lifted_at]).max())


def describe(solution: Solution) -> list[str]:
    """Short lines on aim, speed, timing, balance, strength, joint limits, overlaps and form."""
    poses, technique = solution.middle, solution.technique
    motion = inverse_dynamics(poses, TICK_SECONDS)
    lines = _describe_strike(solution, technique.strike) if technique.strike else []
    if (ready := solution.clip().info.ready) is not None:
        lines.append(f"The next technique can cut in at {ready:.2f} s of {technique.seconds:.2f} s")

    outside = length(outside_support(motion.pressure_centre, motion))
    lines.append(
        f"Pressure centre outside the feet: mean {100 * outside.mean():.1f} cm, "
        f"most {100 * outside.max():.0f} cm at {outside.argmax() * TICK_SECONDS:.2f} s"
    )
    effort = np.abs(motion.torque_nm) / MAX_TORQUE_NM
    strained = [
        f"{name} {share.max():.0%} at {share.argmax() * TICK_SECONDS:.2f} s"
        for name, share in zip(HINGE_NAMES, effort.T, strict=True)
        if share.max() > 1
    ]
    lines.append(f"Torque over the limit: {', '.join(strained) or 'none'}")
    low, high = kinematic_model().jnt_range[1:].T
    room = np.minimum(poses[:, HINGE_ANGLES] - low, high - poses[:, HINGE_ANGLES]).min(axis=0)
    limited = [name for name, angle in zip(HINGE_NAMES, room, strict=True) if angle < _NEAR_LIMIT_RAD]
    lines.append(f"At a joint limit: {', '.join(limited) or 'none'}")
    lines.append(f"Overlaps: {', '.join(_overlaps(poses)) or 'none'}")
    for check, value in zip(technique.form, measure_form(technique.form, poses), strict=True):
        bound = f"at least {check.at_least:g}" if check.at_least is not None else f"at most {check.at_most:g}"
        lines.append(f"Form, {check.name}: {value:.2f} ({bound}){'' if check.passes(value) else ' FAILS'}")
    return lines


def way_out_peak_speed(poses: Floats, strike: Strike) -> float:
    """The striker's, from the press until just after the target."""
    path = site_path(poses[: round(strike.time / TICK_SECONDS) + 3], strike.striker)
    return float(length(np.diff(path, axis=0)).max() / TICK_SECONDS)


def arrival_speed(poses: Floats, strike: Strike) -> float:
    velocity = np.gradient(site_path(poses, strike.striker), TICK_SECONDS, axis=0)
    return float(length(velocity[round(strike.time / TICK_SECONDS)]))


def edge_misses_m(solution: Solution, strike: Strike) -> dict[str, float]:
    """How far the striker passes from the left, right, near and far targets."""
    (near, far), middle = strike.depth, np.array([*strike.target, strike.heights[1]])
    asides = [(0, strike.sideways, 0), (0, -strike.sideways, 0), (-near, 0, 0), (far, 0, 0)]
    return {
        name: float(length(position_at(site_path(poses, strike.striker), strike.time) - middle - aside))
        for name, aside, poses in zip(AIMS[-4:], asides, solution.variants[-4:], strict=True)
    }


def _describe_strike(solution: Solution, strike: Strike) -> list[str]:
    keyframed = position_at(site_path(solution.keyframed, strike.striker), strike.time)
    lines = [
        f"Before aiming, the {strike.striker} is at {np.round(keyframed, 2).tolist()} at {strike.time} s"
    ]
    at = round(strike.time / TICK_SECONDS)
    for name, height, poses in zip(HEIGHT_NAMES, strike.heights, solution.variants, strict=False):
        path, target = site_path(poses, strike.striker), np.array([*strike.target, height])
        velocity = np.gradient(path, TICK_SECONDS, axis=0)[at]
        peak = way_out_peak_speed(poses, strike)
        beyond = ((path[at:][:12] - target) @ velocity).max() / length(velocity)
        early = _overlaps(poses[: max(at - 1, 1)], strike, target)
        lines.append(
            f"{name}: misses by {100 * length(position_at(path, strike.time) - target):.1f} cm at "
            f"{length(velocity):.1f} m/s along {np.round(velocity / length(velocity), 2).tolist()}, peak "
            f"{peak:.1f} m/s, goes {100 * beyond:.0f} cm beyond"
            + (f"; meets the {strike.prop} early: {', '.join(early)}" if early else "")
        )
    misses = (f"{name} {100 * miss:.1f}" for name, miss in edge_misses_m(solution, strike).items())
    lines.append(f"At the edges of its aim it misses by, in cm: {', '.join(misses)}")
    return lines


@functools.cache
def _complete_model() -> mujoco.MjModel:
    return Scene().compile()


def first_touch_m(solution: Solution, strike: Strike) -> float:
    """How far from the target he first meets the strike's prop, at the worst of the three heights."""
    worst = 0.0
    for height, poses in zip(strike.heights, solution.variants, strict=False):
        target, frames = np.array([*strike.target, height]), np.arange(len(poses))
        finely = np.arange(0, strike.time / TICK_SECONDS + 3, 0.2)
        between = np.column_stack([np.interp(finely, frames, column) for column in poses.T])
        touches = (where for _, names, _, where in _contacts(between, strike, target) if strike.prop in names)
        worst = max(worst, float(length(next(touches, target + np.inf) - target)))
    return worst


def _overlaps(poses: Floats, strike: Strike | None = None, target: Floats | None = None) -> list[str]:
    """Segments that sink into each other or the floor or, given a strike, into its prop."""
    deepest: dict[str, tuple[float, float]] = {}
    for frame, names, depth, _ in _contacts(poses, strike, target):
        if (strike.prop in names) if strike else (depth > _OVERLAP_M):
            pair = " and ".join(names)
            deepest[pair] = max(deepest.get(pair, (0.0, 0.0)), (depth, frame * TICK_SECONDS))
    return [f"{pair} {100 * depth:.0f} cm at {time:.2f} s" for pair, (depth, time) in deepest.items()]


def _contacts(
    poses: Floats, strike: Strike | None, target: Floats | None
) -> Iterator[tuple[int, list[str], float, Floats]]:
    """The frame, the two bodies, the depth and the place of each, with any strike's prop at `target`."""
    model = _complete_model()
    data = mujoco.MjData(model)
    if strike and target is not None:
        prop = props.BY_NAME[strike.prop]
        mocap = model.body(f"{prop.name}_rest").mocapid[0]
        data.mocap_pos[mocap] = props.hanging_centre(prop, target, np.array(strike.approach))
    for frame, pose in enumerate(poses):
        data.qpos[POSE] = pose
        mujoco.mj_kinematics(model, data)
        mujoco.mj_collision(model, data)
        for contact in data.contact:
            names = [
                model.body(model.geom_bodyid[geom]).name.replace("world", "floor") for geom in contact.geom
            ]
            yield frame, names, -contact.dist, contact.pos.copy()
