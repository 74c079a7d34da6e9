"""Retargeted poses as a technique's channels, footed and blended with the guard."""

import mujoco
import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from nakmuay.arrays import Floats
from nakmuay.body.scene import TICK_SECONDS
from nakmuay.body.skeleton import HINGE_ANGLES, HINGE_NAMES, SIDES
from nakmuay.geometry import smoothstep
from nakmuay.motion.ik import SIDED_HINGES, VERTEBRAE, kinematic_model
from nakmuay.motion.mocap.footing import Footing, plan_footing
from nakmuay.motion.mocap.framing import Framing
from nakmuay.motion.solve import site_path
from nakmuay.motion.tracks import Tracks, guard, guard_after

# A leg that lifts its foot higher than this follows its joint angles, and not a path over the floor.
_FREE_LIFT_M, _FREEING_SECONDS = 0.25, 0.26
# A kick passes its target about this long before it is furthest out.
_PAST_TARGET_SECONDS, _QUICKEST_FREEING_SECONDS = 0.08, 0.1
# With the pelvis any higher over a flat foot, the standing knee would lock.
_HIGHEST_STANDING_M = 0.95
_FOOT_YAW_SLACK_DEG = 25
_HEEL_NOISE_DEG, _HIGHEST_HEEL_DEG, _PIVOTING_HEEL_DEG = 6, 40, 14
_PUNCH_PRONATION_DEG = 50
_SPOTTING_DEG = 70


def channels_of(poses: Floats, framing: Framing, striker: str, furthest: float) -> tuple[Tracks, Floats, int]:
    """The tracks that follow `poses` between the two blends, the ground (2,) covered, and the whole turns.

    A turn that the capture leaves unfinished is completed if it is past half-way, and otherwise taken back.
    """
    com, feet_deg = _measured(poses)
    footing = plan_footing(
        {side: site_path(poses, f"{side}_sole") for side in SIDES},
        com,
        framing.closing_step,
        framing.opening_step,
    )
    degrees = dict(zip(HINGE_NAMES, np.degrees(poses[:, HINGE_ANGLES]).T, strict=True))
    spine = np.sum(
        [[degrees[f"{name}_{axis}"] for axis in ("twist", "lean", "side")] for name in VERTEBRAE], axis=0
    ).T
    pelvis = _yaw_pitch_roll_deg(poses[:, 3:7])
    turns = round((pelvis[-1, 0] - guard()["pelvis"][0]) / 360)
    tracks = {
        "com": com[:, :2] + footing.body_shift,
        "height": _height(poses[:, 2], footing),
        "pelvis": pelvis,
        "spine": spine,
        "gaze": _gaze(pelvis[:, :1] + spine[:, :1]),
    }
    for side in SIDES:
        for channel in ("hip", "knee", "ankle", "girdle", "shoulder", "elbow"):
            tracks[f"{side}_{channel}"] = np.column_stack(
                [degrees[f"{side}_{hinge}"] for hinge in SIDED_HINGES[channel]]
            )
        tracks |= _foot_turn(side, feet_deg[side], pelvis[:, 0], footing)
        if striker == f"{side}_fist":
            # Positions do not show the forearm's twist, so the fist turns over as the arm straightens.
            straight = 1 - tracks[f"{side}_elbow"] / guard()[f"{side}_elbow"]
            tracks[f"{side}_pronate"] = guard()[f"{side}_pronate"] + _PUNCH_PRONATION_DEG * smoothstep(
                straight
            )

    share, ended = framing.capture_share[:, None], guard_after(footing.travel, turns)
    late = (np.arange(len(poses)) > share.argmax())[:, None]
    tracks = {
        name: share * track + (1 - share) * np.where(late, ended[name], guard()[name])
        for name, track in tracks.items()
    }
    for side in SIDES:
        kicks = striker in (f"{side}_{part}" for part in ("shin", "instep", "sole"))
        tracks[f"{side}_foot"] = footing.soles[side]
        tracks[f"{side}_free"] = _freedom(side, footing, furthest if kicks else None)
    return tracks, footing.travel, turns


def _measured(poses: Floats) -> tuple[Floats, dict[str, Floats]]:
    """The centre of mass, and each foot's yaw, pitch and roll."""
    model = kinematic_model()
    data, com, feet = mujoco.MjData(model), [], []
    for pose in poses:
        data.qpos[:] = pose
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)
        com.append(data.subtree_com[1].copy())
        feet.append([data.body(f"{side}_foot").xquat.copy() for side in SIDES])
    turns = map(_yaw_pitch_roll_deg, np.swapaxes(feet, 0, 1))
    return np.array(com), dict(zip(SIDES, turns, strict=True))


def _yaw_pitch_roll_deg(quats: Floats) -> Floats:
    angles = Rotation.from_quat(np.roll(quats, -1, axis=1)).as_euler("ZYX")
    return np.degrees(np.unwrap(angles, axis=0))


def _gaze(chest_yaw_deg: Floats) -> Floats:
    """He looks at the target for as long as he can, then his head comes round ahead of his chest."""
    whole, part = np.divmod(chest_yaw_deg, 360)
    return 360 * (whole + smoothstep((part - _SPOTTING_DEG) / (360 - 2 * _SPOTTING_DEG)))


def _height(pelvis_z: Floats, footing: Footing) -> Floats:
    lowest_sole = np.minimum(*(sole[:, 2] for sole in footing.soles.values()))
    height = np.minimum(pelvis_z, _HIGHEST_STANDING_M + lowest_sole)
    return gaussian_filter1d(height, 1.5, mode="nearest")[:, None]


def _foot_turn(side: str, captured_deg: Floats, pelvis_yaw: Floats, footing: Footing) -> Tracks:
    """The foot's yaw and heel. In the air it turns with the pelvis, from how it left to how it lands."""
    frames = np.arange(len(captured_deg))
    down = np.setdiff1d(frames, [frame for swing in footing.swings[side] for frame in swing[1:-1]])
    from_pelvis, pitch = (captured_deg[down, 0] - pelvis_yaw[down] + 180) % 360 - 180, captured_deg[down, 1]
    yaw, stance_yaw = pelvis_yaw + np.interp(frames, down, from_pelvis), guard()[f"{side}_foot_yaw"][0]
    # He keeps our stance's angle where that is near the capture's, and so pivots only as the capture does.
    yaw += np.clip(stance_yaw - yaw[0], -_FOOT_YAW_SLACK_DEG, _FOOT_YAW_SLACK_DEG)
    flat = np.clip(np.percentile(pitch, 20), -20, 20)
    heel = np.clip(pitch - flat - _HEEL_NOISE_DEG, 0, _HIGHEST_HEEL_DEG)
    yaw, heel = (
        gaussian_filter1d(track, 2, mode="nearest") for track in (yaw, np.interp(frames, down, heel))
    )
    pivoting = gaussian_filter1d(smoothstep(np.abs(np.gradient(yaw, TICK_SECONDS)) / 200), 2)
    heel = np.maximum(heel, _PIVOTING_HEEL_DEG * pivoting)
    return {f"{side}_foot_yaw": yaw[:, None], f"{side}_heel": heel[:, None]}


def _freedom(side: str, footing: Footing, furthest: float | None) -> Floats:
    """`furthest` is when this foot's kick is furthest out, if it kicks.

    A foot that is held to its path cannot be aimed, so even a low or quick kick is free by its target.
    """
    free = np.zeros(len(footing.body_shift))
    for swing in footing.swings[side]:
        times = np.array(swing) * TICK_SECONDS
        leaves, lands = times[[0, -1]]
        rising = falling = min(_FREEING_SECONDS, 0.4 * (lands - leaves))
        is_high = footing.soles[side][swing, 2].max() > _FREE_LIFT_M
        if furthest is not None and leaves < furthest < lands:
            rising = min(rising, max(furthest - leaves - _PAST_TARGET_SECONDS, _QUICKEST_FREEING_SECONDS))
            # Only its path keeps a low foot off the floor on the way back.
            lands = lands if is_high else min(lands, furthest + falling)
        elif not is_high:
            continue
        free[swing] = smoothstep(np.minimum((times - leaves) / rising, (lands - times) / falling))
    return free[:, None]
