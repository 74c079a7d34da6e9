"""Poses of our body that point each bone the way the capture's points. Its joint angles are never used."""

import mink
import numpy as np

from nakmuay.arrays import Floats
from nakmuay.body.skeleton import HINGE_NAMES, HINGE_SPEEDS, SEGMENTS, SIDES
from nakmuay.geometry import length
from nakmuay.motion.ik import LIMIT_MARGIN_RAD, guard_pose, kinematic_model, position_task
from nakmuay.motion.mocap.placing import Landmarks, middle, unit_vectors

_OFFSET = {segment.name.removeprefix("left_"): np.array(segment.offset) for segment in SEGMENTS}
# Each limb from its root outwards: a landmark, and the segment whose origin lies there.
_LIMBS = (
    (("hip", "thigh"), ("knee", "shin"), ("ankle", "foot"), ("ball", "toes")),
    (("shoulder", "upper_arm"), ("elbow", "forearm"), ("wrist", "hand")),
)
_TRUNK_M = sum(_OFFSET[name][2] for name in ("lumbar", "ribs", "chest", "girdle")) - _OFFSET["thigh"][2]
_HALF_WIDTH_M = {"hip": _OFFSET["thigh"][1], "shoulder": _OFFSET["girdle"][1] + _OFFSET["upper_arm"][1]}

_POSITION_COST = 3.0
# How firmly a hinge keeps to the guard. The first entry that its name contains applies. Positions say
# nothing of the neck or the wrists, and little of how the back shares out a bend.
_GUARD_COST = {
    "neck": 2, "head": 2, "wrist": 2, "pronate": 2, "toes": 2, "lumbar": 0.3, "ribs": 0.3, "chest": 0.3,
    "girdle": 0.35, "ankle_roll": 0.5, "ankle_outward": 0.3, "": 0.03,
}  # fmt: skip
# Of a turn since the last frame, so that a straight limb does not spin about its own length.
_STEADINESS_COST = 0.08
_FIRST_FRAME_ITERATIONS, _ITERATIONS = 40, 5


def leg_scale(landmarks: Landmarks) -> float:
    """Our leg's length over the capture's."""
    hip, knee, ankle = (landmarks[f"left_{joint}"] for joint in ("hip", "knee", "ankle"))
    theirs = np.median(length(knee - hip) + length(ankle - knee))
    return float((length(_OFFSET["shin"]) + length(_OFFSET["foot"])) / theirs)


def retarget(landmarks: Landmarks) -> Floats:
    """One pose (frames, nq) for each frame of the landmarks, within our joint limits. The feet may slide."""
    model, goals = kinematic_model(), _on_our_bones(landmarks)
    at_guard = guard_pose()
    cost = np.zeros(model.nv)
    cost[HINGE_SPEEDS] = [next(c for part, c in _GUARD_COST.items() if part in name) for name in HINGE_NAMES]
    keep_guard, keep_steady = mink.PostureTask(model, cost), mink.PostureTask(model, _STEADINESS_COST)
    keep_guard.set_target(at_guard)
    tasks = {segment: mink.FrameTask(segment, "body", _POSITION_COST, 0) for segment in goals}
    limits = [mink.ConfigurationLimit(model, min_distance_from_limits=LIMIT_MARGIN_RAD)]

    across = (goals["left_thigh"] - goals["right_thigh"])[0]
    turn = mink.SO3.from_z_radians(np.arctan2(-across[0], across[1]))
    body = mink.Configuration(model, np.concatenate([goals["left_thigh"][0], turn.wxyz, at_guard[7:]]))
    poses = []
    for frame in range(len(goals["left_thigh"])):
        for _ in range(_ITERATIONS if poses else _FIRST_FRAME_ITERATIONS):
            keep_steady.set_target(poses[-1] if poses else body.q)
            aimed = [position_task(task, body, goals[segment][frame]) for segment, task in tasks.items()]
            step = mink.solve_ik(body, [keep_guard, keep_steady, *aimed], 1.0, "daqp", 0.02, limits=limits)
            body.integrate_inplace((0.8 if poses else 0.4) * step, 1.0)
        poses.append(body.q)
    return np.array(poses)


def _on_our_bones(landmarks: Landmarks) -> dict[str, Floats]:
    """Segment name -> where its origin should be (frames, 3)."""
    hips = middle(landmarks, "hip") * leg_scale(landmarks)
    trunk = middle(landmarks, "shoulder") - middle(landmarks, "hip")
    # The trunk shortens as the back bends, so it is scaled and not only pointed.
    centres = {"hip": hips, "shoulder": hips + trunk * _TRUNK_M / length(trunk).max()}
    goals = {}
    for (root, root_segment), *further in _LIMBS:
        leftwards = unit_vectors(landmarks[f"left_{root}"] - landmarks[f"right_{root}"])
        for side, sign in zip(SIDES, (1, -1), strict=True):
            point, previous = centres[root] + sign * _HALF_WIDTH_M[root] * leftwards, root
            goals[f"{side}_{root_segment}"] = point
            for joint, segment in further:
                bone = unit_vectors(landmarks[f"{side}_{joint}"] - landmarks[f"{side}_{previous}"])
                point, previous = point + length(_OFFSET[segment]) * bone, joint
                goals[f"{side}_{segment}"] = point
    return goals
