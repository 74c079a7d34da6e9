"""A technique file to a balanced clip, aimed at each of its targets."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import mujoco
import numpy as np
from scipy.ndimage import gaussian_filter1d

from nakmuay.arrays import Floats
from nakmuay.body.scene import TICK_SECONDS
from nakmuay.geometry import quat_difference, quat_yaw, smoothstep
from nakmuay.motion.balance import com_correction
from nakmuay.motion.clip import COLUMNS, STANCE, Clip, ClipInfo
from nakmuay.motion.dynamics import inverse_dynamics
from nakmuay.motion.ik import PoseSolver, Ranges, kinematic_model
from nakmuay.motion.tabulate import tabulate
from nakmuay.motion.technique import Strike, Technique
from nakmuay.motion.tracks import Tracks, keyframed_tracks

_BALANCING_PASSES = 2
# Around a jump the correction can grow without bound, and the motion is better left as it is.
_WIDEST_SHIFT_M = 0.4
# Aiming eases in over the approach, holds through the target, and eases out on the way back.
_AIM_IN_SECONDS, _AIM_HOLD_SECONDS, _AIM_OUT_SECONDS = 0.24, 0.06, 0.24
_FOLLOW_THROUGH_SECONDS, _STEADYING_SECONDS = 0.06, 0.14
_SQUARE_ENOUGH_RAD = 1.0


@dataclass(frozen=True)
class Solution:
    technique: Technique
    keyframed: Floats
    """The balanced poses (frames, nq), before aiming."""
    variants: list[Floats]
    balanced: bool = True
    """False where balancing was given up."""

    @property
    def middle(self) -> Floats:
        """The poses for the middle target."""
        return self.variants[1 if self.technique.strike else 0]

    def clip(self) -> Clip:
        technique, strike = self.technique, self.technique.strike
        seconds = (len(self.keyframed) - 1) * TICK_SECONDS
        info = ClipInfo(
            technique.name,
            technique.family,
            (seconds,) * len(self.variants),
            strike,
            technique.form,
            technique.description,
            hold=technique.hold,
        )
        if technique.name == STANCE:
            # A cycle's speeds and look-ahead run on into the next beat.
            frames = len(self.keyframed) - 1
            rows = tabulate(np.tile(self.keyframed[:-1], (3, 1)), TICK_SECONDS)
            return Clip(info, rows[None, frames : 2 * frames + 1])
        striker = strike.striker if strike else None
        # Thirty techniques make the page's download, so they keep half precision: about a millimetre.
        rows = np.array([tabulate(poses, TICK_SECONDS, striker) for poses in self.variants], np.float16)
        ready = _ready_seconds(technique, rows[1 if strike else 0].astype(float))
        return Clip(replace(info, ready=ready), rows.astype(np.float32))


def _ready_seconds(technique: Technique, rows: Floats) -> float:
    if technique.ready is not None:
        return technique.ready
    quats = rows[:, COLUMNS["pelvis_quat"]]
    busy = rows[:, COLUMNS["grounded"]].min(axis=1) < 0.5
    busy |= np.abs(quat_yaw(quat_difference(quats, quats[-1:]))) > _SQUARE_ENOUGH_RAD
    done = technique.strike.time + _FOLLOW_THROUGH_SECONDS if technique.strike else technique.hold
    landed = (busy.nonzero()[0].max(initial=0) + 1) * TICK_SECONDS + _STEADYING_SECONDS
    return round(min(max(done or technique.seconds, landed), technique.seconds), 6)


def solve(
    technique: Technique, ranges_deg: Ranges | None = None, refine: Callable[[Floats], Floats] | None = None
) -> Solution:
    """`refine` may change the balanced poses before they are aimed."""
    times = np.arange(round(technique.seconds / TICK_SECONDS) + 1) * TICK_SECONDS
    tracks, solver = keyframed_tracks(technique, times), PoseSolver(ranges_deg)
    poses = _smoothed(solver.follow(tracks))
    balanced = True
    for _ in range(_BALANCING_PASSES):
        shift = com_correction(inverse_dynamics(poses, TICK_SECONDS), TICK_SECONDS)
        balanced = bool(np.abs(shift).max() < _WIDEST_SHIFT_M)
        if not balanced or np.abs(shift).max() < 1e-3:
            break
        tracks["com"] = tracks["com"] + shift
        poses = _smoothed(solver.follow(tracks))
    strike, poses = technique.strike, refine(poses) if refine else poses
    return Solution(
        technique, poses, _aimed(solver, poses, tracks, strike, times) if strike else [poses], balanced
    )


def site_path(poses: Floats, site: str) -> Floats:
    """Where a site is in each pose, (frames, 3)."""
    model = kinematic_model()
    data, path = mujoco.MjData(model), []
    for pose in poses:
        data.qpos[:] = pose[: model.nq]
        mujoco.mj_kinematics(model, data)
        path.append(data.site(site).xpos.copy())
    return np.array(path)


def position_at(path: Floats, seconds: float) -> Floats:
    times = np.arange(len(path)) * TICK_SECONDS
    return np.array([np.interp(seconds, times, axis) for axis in path.T])


def _aimed(solver: PoseSolver, poses: Floats, tracks: Tracks, strike: Strike, times: Floats) -> list[Floats]:
    start, end = max(0.0, strike.time - _AIM_IN_SECONDS), strike.time + _AIM_HOLD_SECONDS
    share = smoothstep((times - start) / (strike.time - start))
    share *= 1 - smoothstep((times - end) / min(_AIM_OUT_SECONDS, times[-1] - end))
    passes_at = position_at(site_path(poses, strike.striker), strike.time)
    forward, left = strike.target
    targets = [(forward, left, height) for height in strike.heights]
    aside = [(0, strike.sideways), (0, -strike.sideways), (-strike.depth[0], 0), (strike.depth[1], 0)]
    targets += [(forward + x, left + y, strike.heights[1]) for x, y in aside]
    goals = np.add(targets, [*strike.aim_off, *[strike.aim_off[1]] * len(aside)])
    return [
        solver.aim(
            poses, tracks, strike.striker, np.outer(share, goal - passes_at), strike.time / TICK_SECONDS
        )
        for goal in goals
    ]


def _smoothed(poses: Floats) -> Floats:
    poses = gaussian_filter1d(poses, 0.6, axis=0, mode="nearest")
    poses[:, 3:7] /= np.linalg.norm(poses[:, 3:7], axis=1, keepdims=True)
    return poses
