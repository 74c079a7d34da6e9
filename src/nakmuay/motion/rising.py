"""Getting up: from his back he rolls over, comes to all fours, plants the lead foot and stands.

The poses are keyframed as joint angles, and each frame is lowered until it rests on the floor.
"""

import mujoco
import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.spatial.transform import Rotation, Slerp

from nakmuay.arrays import Floats
from nakmuay.body.scene import TICK_SECONDS
from nakmuay.body.skeleton import HINGE_ANGLES, HINGE_NAMES, SIDES
from nakmuay.motion.clip import RISING, ROLLING_SECONDS, Clip, ClipInfo
from nakmuay.motion.ik import VERTEBRAE, guard_pose, kinematic_model
from nakmuay.motion.tabulate import tabulate

_STANDING_SECONDS, _END_SECONDS = 4.2, 4.6

_Joints = dict[str, float | tuple[float, float]]
"""Degrees, for both sides or for the left and the right."""

_GUARD: _Joints = {"shoulder_flex": 60, "elbow": 128}
# Seconds -> how far the pelvis is tipped forward and rolled about the spine, the spine's curl, and the limbs.
# He rises from his forearms: with his arms at his sides, his gloves would stick to the floor.
_KEYS: dict[float, tuple[float, float, float, _Joints]] = {
    0.0: (90, 179, 0, {"hip_flex": 12, "hip_abduct": 5, "knee": 22, "ankle_flex": -15} | _GUARD),
    0.5: (90, 90, 0, {
        "hip_flex": (60, 15), "knee": (75, 25), "ankle_flex": -15, "shoulder_flex": (70, 110), "elbow": 90,
    }),
    ROLLING_SECONDS: (84, 0, -18, {
        "hip_flex": 5, "hip_abduct": 8, "knee": 20, "ankle_flex": -10,
        "shoulder_flex": 65, "shoulder_abduct": 15, "elbow": 100,
    }),
    1.7: (80, 0, 0, {
        "hip_flex": 85, "hip_abduct": 8, "knee": 105, "ankle_flex": 20, "toes": 55,
        "shoulder_flex": 80, "shoulder_abduct": 10, "elbow": 15,
    }),
    2.4: (58, 0, 24, {
        "hip_flex": (132, 55), "hip_abduct": (25, 5), "knee": (120, 105), "ankle_flex": (30, 25),
        "toes": (10, 60), "shoulder_flex": 80, "elbow": 10,
    }),
    3.0: (22, 0, 9, {
        "hip_flex": (112, 15), "hip_abduct": 10, "knee": (105, 100), "ankle_flex": (15, 28), "toes": (0, 65),
    } | _GUARD),
    3.6: (20, 0, 9, {
        "hip_flex": (70, 12), "hip_abduct": 10, "knee": (65, 55), "ankle_flex": (15, 28), "toes": (0, 35),
    } | _GUARD),
}  # fmt: skip
# Real leg muscles cannot swing a foot under the chest from the knees. With the hips raised it nearly hangs
# there, and his arms then push his weight back over his feet.
_KEYS_WITH_HIPS_RAISED = {seconds: key for seconds, key in _KEYS.items() if seconds <= ROLLING_SECONDS} | {
    1.7: (82, 0, -4, {
        "hip_flex": 86, "hip_abduct": 6, "knee": 101, "ankle_flex": 19, "toes": 55,
        "shoulder_flex": 69, "shoulder_abduct": 10, "elbow": 20,
    }),
    2.1: (98, 0, 7, {
        "hip_flex": 84, "hip_abduct": (14, 2), "knee": (48, 38), "ankle_flex": (15, 20), "toes": 38,
        "shoulder_flex": 98, "shoulder_abduct": 10, "elbow": 15,
    }),
    2.35: (78, 0, 64, {
        "hip_flex": (112, 62), "hip_abduct": (10, 2), "knee": (98, 31), "ankle_flex": (13, 24),
        "toes": (15, 25), "shoulder_flex": 142, "shoulder_abduct": 10, "elbow": 19,
    }),
    2.6: (69, 0, 66, {
        "hip_flex": (121, 73), "hip_abduct": 16, "knee": (74, 67), "ankle_flex": (24, 22), "toes": (0, 39),
        "shoulder_flex": 134, "shoulder_abduct": 10, "elbow": 32,
    }),
    2.9: (59, 0, 72, {
        "hip_flex": (114, 92), "hip_abduct": 10, "knee": (84, 92), "ankle_flex": (12, 26), "toes": (0, 45),
        "shoulder_flex": 152, "shoulder_abduct": 10, "elbow": 16,
    }),
    3.2: (46, 0, 36, {
        "hip_flex": (102, 62), "hip_abduct": 10, "knee": (64, 86), "ankle_flex": (6, 27), "toes": (0, 37),
        "shoulder_flex": 72, "shoulder_abduct": 10, "elbow": 28,
    }),
    3.6: (22, 0, 12, {
        "hip_flex": (68, 25), "hip_abduct": (14, 8), "knee": (52, 60), "ankle_flex": (4, 26), "toes": (0, 22),
    } | _GUARD),
}  # fmt: skip


def solve_rising(hips_raised: bool = False) -> Clip:
    keys = _KEYS_WITH_HIPS_RAISED if hips_raised else _KEYS
    guard, times = guard_pose(), np.arange(round(_END_SECONDS / TICK_SECONDS) + 1) * TICK_SECONDS
    knots = [*keys, _STANDING_SECONDS, _END_SECONDS + TICK_SECONDS]
    turns = [Rotation.from_euler("YZ", key[:2], degrees=True) for key in keys.values()]
    turns += [Rotation.from_quat(guard[3:7], scalar_first=True)] * 2
    angles = [_angles(curl, joints) for _, _, curl, joints in keys.values()] + [guard[HINGE_ANGLES]] * 2
    quats = Slerp(knots, Rotation.concatenate(turns))(times).as_quat(scalar_first=True)
    poses = np.column_stack([np.zeros((len(times), 3)), quats, PchipInterpolator(knots, angles)(times)])
    rows = tabulate(np.array([_on_the_floor(pose) for pose in poses]), TICK_SECONDS, afoot=False)
    return Clip(ClipInfo(RISING, RISING, (_END_SECONDS,)), rows[None].astype(np.float16).astype(np.float32))


def _angles(curl: float, joints: _Joints) -> Floats:
    degrees = {f"{vertebra}_lean": curl / len(VERTEBRAE) for vertebra in VERTEBRAE}
    for joint, value in joints.items():
        degrees |= zip([f"{side}_{joint}" for side in SIDES], np.broadcast_to(value, 2), strict=True)
    return np.radians([degrees.get(name, 0) for name in HINGE_NAMES])


def _on_the_floor(pose: Floats) -> Floats:
    """The same pose, just touching the floor, with its centre of mass over the origin."""
    model, lifted_m = kinematic_model(), 2.0
    data = mujoco.MjData(model)
    data.qpos[:] = [0, 0, lifted_m, *pose[3:]]
    mujoco.mj_kinematics(model, data)
    mujoco.mj_comPos(model, data)
    floor = model.geom("floor").id
    gaps = (
        mujoco.mj_geomDistance(model, data, floor, geom, 5, None) for geom in range(floor + 1, model.ngeom)
    )
    return np.array([*-data.subtree_com[1, :2], lifted_m - min(gaps), *pose[3:]])
