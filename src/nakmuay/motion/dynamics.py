"""Inverse dynamics: the torques and ground forces that a sequence of poses would take."""

from dataclasses import dataclass

import mujoco
import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.optimize import nnls

from nakmuay.arrays import Floats
from nakmuay.body.scene import FLOOR_FRICTION
from nakmuay.body.skeleton import HINGE_SPEEDS, MASS_KG, SOLE_RADIUS
from nakmuay.geometry import smoothstep
from nakmuay.motion.ik import kinematic_model

WEIGHT_N = 9.81 * MASS_KG
_LIFTED_M = 0.012
_FRICTION_EDGES = np.array([[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0]]) * FLOOR_FRICTION + [0, 0, 1]


@dataclass(frozen=True)
class Dynamics:
    """Everything is in the world frame, with one row a frame."""

    velocity: Floats
    torque_nm: Floats
    com: Floats
    com_velocity: Floats
    yaw_momentum: Floats
    """About the vertical through the centre of mass, in kg m²/s."""
    pressure_centre: Floats
    """Where the floor would have to push (x, y). The motion is balanced if this lies under the feet."""
    pads: Floats
    """The sole spheres' centres, (frames, 2 feet, 5, 3)."""
    grounded: Floats
    """How far each pad is on the floor, from 0 to 1, (frames, 2 feet, 5)."""
    site_positions: Floats
    body_positions: Floats


def inverse_dynamics(poses: Floats, frame_seconds: float) -> Dynamics:
    model = kinematic_model()
    data = mujoco.MjData(model)
    pad_ids = [geom for geom in range(model.ngeom) if "_pad" in model.geom(geom).name]
    steps = np.zeros((len(poses) + 1, model.nv))
    for index in range(1, len(poses)):
        mujoco.mj_differentiatePos(model, steps[index], frame_seconds, poses[index - 1], poses[index])
    velocity = (steps[1:] + steps[:-1]) / 2
    acceleration = gaussian_filter1d(np.diff(steps, axis=0) / frame_seconds, 0.7, axis=0)

    frames = []
    for pose, speed, speeding_up in zip(poses, velocity, acceleration, strict=True):
        data.qpos[:], data.qvel[:] = pose, speed
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)
        mujoco.mj_comVel(model, data)
        mujoco.mj_subtreeVel(model, data)
        data.qacc[:] = speeding_up
        needed = np.zeros(model.nv)
        mujoco.mj_rne(model, data, 1, needed)
        needed += model.dof_armature * speeding_up
        moment = data.xmat[1].reshape(3, 3) @ needed[3:6] + np.cross(pose[:3], needed[:3])
        pads = data.geom_xpos[pad_ids]
        grounded = 1 - smoothstep((pads[:, 2] - SOLE_RADIUS) / _LIFTED_M)
        frames.append(
            (
                (needed - _ground_forces(model, data, pad_ids, grounded, needed))[HINGE_SPEEDS],
                data.subtree_com[1].copy(),
                data.subtree_linvel[1].copy(),
                data.subtree_angmom[1, 2],
                np.array([-moment[1], moment[0]]) / max(needed[2], 0.4 * WEIGHT_N),
                pads.reshape(2, -1, 3),
                grounded.reshape(2, -1),
                data.site_xpos.copy(),
                data.xpos.copy(),
            )
        )
    return Dynamics(velocity, *(np.array(column) for column in zip(*frames, strict=True)))


def _ground_forces(
    model: mujoco.MjModel, data: mujoco.MjData, pad_ids: list[int], grounded: Floats, needed: Floats
) -> Floats:
    """The generalised force of the pushes, within friction and evenly shared, that best carry the root."""
    jacobian, edges = np.zeros((3, model.nv)), []
    for geom, share in zip(pad_ids, grounded, strict=True):
        mujoco.mj_jac(model, data, jacobian, None, data.geom_xpos[geom], model.geom_bodyid[geom])
        edges.append(share * _FRICTION_EDGES @ jacobian)
    basis = np.concatenate(edges).T
    count = basis.shape[1]
    pushes, _ = nnls(np.vstack([basis[:6], 0.05 * np.eye(count)]), np.append(needed[:6], np.zeros(count)))
    return basis @ pushes
