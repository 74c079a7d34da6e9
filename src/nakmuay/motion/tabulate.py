"""Poses to the rows of a clip, with feed-forward servo targets."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from nakmuay.arrays import Floats
from nakmuay.body.scene import TICK_SECONDS
from nakmuay.body.servo import DAMPING_SECONDS, MAX_TORQUE_NM, STIFFNESS_NM_PER_RAD
from nakmuay.body.skeleton import HINGE_ANGLES
from nakmuay.geometry import yawed, yawed_quat
from nakmuay.motion.clip import COLUMNS, POINT_BODIES, POINT_SITES, SOLES
from nakmuay.motion.dynamics import inverse_dynamics
from nakmuay.motion.ik import kinematic_model

# Rows are rounded to this grid (a quarter of a millimetre, or 0.014 degrees), so that they compress well.
_GRID = 2.0**-12


def _later(values: Floats, frames: int) -> Floats:
    return values[np.minimum(np.arange(len(values)) + frames, len(values) - 1)]


def tabulate(
    poses: Floats, frame_seconds: float, striker: str | None = None, turn_rate: float = 0, afoot: bool = True
) -> Floats:
    """Rows (frames, ROW_WIDTH) for poses whose facing starts at zero and turns at `turn_rate` rad/s.

    Torques are worked out for a body that only its soles carry, so they are left out unless he is `afoot`.
    """
    model, motion = kinematic_model(), inverse_dynamics(poses, frame_seconds)
    unturn = -turn_rate * frame_seconds * np.arange(len(poses))
    under_com = motion.com * [1, 1, 0]

    # A servo holds its target for a whole tick, so aim at the tick's middle, and add what cancels the
    # servo's damping and supplies the torque.
    angles = poses[:, HINGE_ANGLES]
    speeds = (_later(angles, 1) - angles) / frame_seconds
    torque = gaussian_filter1d((motion.torque_nm + _later(motion.torque_nm, 1)) / 2, 0.5, axis=0)
    torque = np.clip(torque, -MAX_TORQUE_NM, MAX_TORQUE_NM) * afoot
    targets = angles + (TICK_SECONDS / 2 + DAMPING_SECONDS) * speeds + torque / STIFFNESS_NM_PER_RAD

    sites = motion.site_positions[:, [model.site(name).id for name in POINT_SITES]]
    bodies = motion.body_positions[:, [model.body(name).id for name in POINT_BODIES]]
    points = yawed(np.concatenate([sites, bodies], axis=1) - under_com[:, None], unturn)
    striking = motion.site_positions[:, model.site(striker).id] - under_com if striker else 0 * under_com
    com_velocity = yawed(motion.com_velocity, unturn)
    grounded = motion.grounded.max(axis=2)

    near, far = (round(seconds / frame_seconds) for seconds in (0.1, 0.3))
    soles = points[:, SOLES].reshape(len(poses), -1)
    changes = [(soles, near), (soles, far), (com_velocity, near), (grounded, near), (grounded, far)]
    columns = {
        "angles": angles,
        "servo_targets": targets,
        "pelvis_quat": yawed_quat(poses[:, 3:7], unturn),
        "pelvis_spin": motion.velocity[:, 3:6],
        "com": motion.com,
        "com_velocity": com_velocity,
        "points": points.reshape(len(poses), -1),
        "striker": striking,
        "grounded": grounded,
        "soon": np.concatenate([_later(values, frames) - values for values, frames in changes], axis=1),
    }
    rows = np.concatenate([columns[name] for name in COLUMNS], axis=1)
    return (np.round(rows / _GRID) * _GRID).astype(np.float32)
