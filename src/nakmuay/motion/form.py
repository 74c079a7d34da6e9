"""Measures a technique's form on any sequence of poses, keyframed or simulated."""

import mujoco
import numpy as np

from nakmuay.arrays import Floats
from nakmuay.body.scene import TICK_SECONDS
from nakmuay.body.skeleton import POSE, SEGMENT_NAMES
from nakmuay.geometry import length, quat_difference, quat_yaw, yawed
from nakmuay.motion.ik import kinematic_model
from nakmuay.motion.technique import FormCheck


def measure_form(checks: tuple[FormCheck, ...], poses: Floats, facing: float = 0.0) -> list[float]:
    """The value of each check, for one pose a tick from the press on. `facing` is his at the press."""
    model = kinematic_model()
    data = mujoco.MjData(model)
    frames = []
    for pose in poses:
        data.qpos[:] = pose[POSE]
        mujoco.mj_kinematics(model, data)
        frames.append((data.site_xpos.copy(), data.xpos.copy(), data.xquat.copy()))
    sites, bodies, orientations = (np.array(column) for column in zip(*frames, strict=True))

    def path(name: str) -> Floats:
        # The shin is both a segment and a site, and here its name means the segment.
        world = bodies[:, model.body(name).id] if name in SEGMENT_NAMES else sites[:, model.site(name).id]
        return yawed(world, np.array(-facing))

    values = []
    for check in checks:
        start, end = (round(seconds / TICK_SECONDS) for seconds in check.during or (0, 1e3))
        axis = np.array(check.axis) / max(np.linalg.norm(check.axis), 1e-9)
        if check.measure == "turn":
            quats = orientations[:, model.body(check.of).id]
            series = np.degrees(np.abs(np.unwrap(quat_yaw(quat_difference(quats, quats[:1])))))
        elif check.measure == "distance":
            series = length(path(check.of) - path(check.to))
        elif check.measure == "offset":
            series = (path(check.of) - path(check.to)) @ axis
        else:
            series = (path(check.of) - path(check.of)[start]) @ axis
        values.append(float(series[start : end + 1].max()))
    return values
