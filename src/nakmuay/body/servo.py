"""The servo drive: a torque-limited position servo on every hinge."""

import math

import mujoco
import numpy as np

from nakmuay.body.skeleton import HINGES, Hinge

DAMPING_SECONDS = 0.06
"""Each servo's damping, as a multiple of its stiffness."""

# Stiffness in N·m/rad. The first entry that a hinge's name contains applies.
_STIFFNESS_BY_NAME = {
    "neck": 100, "head": 60, "twist": 560, "lumbar": 800, "ribs": 800, "chest": 800,
    "girdle": 300, "shoulder_inward": 150, "shoulder": 250, "elbow": 150, "pronate": 30, "wrist": 40,
    "hip_outward": 300, "hip": 600, "knee": 600,
    "ankle_flex": 400, "ankle_roll": 200, "ankle_outward": 150, "toes": 60,
}  # fmt: skip
_SPARED_DEG, _UNLIMITED_RAD = 2.0, 100.0


def _stiffness(hinge: Hinge) -> float:
    return next(value for part, value in _STIFFNESS_BY_NAME.items() if part in hinge.name)


STIFFNESS_NM_PER_RAD = np.array([_stiffness(hinge) for hinge in HINGES], float)
MAX_TORQUE_NM = np.array([hinge.max_torque_nm for hinge in HINGES], float)


def _spared_range_rad(hinge: Hinge) -> tuple[float, float]:
    # A knee or an elbow needs a target beyond its limit to straighten quickly.
    if not hinge.name.startswith(("lumbar", "ribs", "chest")) and not hinge.name.endswith("_outward"):
        return -_UNLIMITED_RAD, _UNLIMITED_RAD
    low, high = hinge.range_deg
    return math.radians(low + _SPARED_DEG), math.radians(high - _SPARED_DEG)


SPARED_RANGES_RAD = np.array([_spared_range_rad(hinge) for hinge in HINGES]).T
"""(2, 48): the least and the most target that leaves a servo braking, not pushing, at a limit."""


def add_joint_inertia(spec: mujoco.MjSpec) -> None:
    """Every body has it, so that all have the same mass matrix and the references fit them all."""
    for hinge in HINGES:
        # A saturated servo's damping is integrated explicitly. This much inertia keeps light
        # segments from flipping between the torque limits at the 10 ms training step.
        spec.joint(hinge.name).armature = max(0.01, 0.004 * (DAMPING_SECONDS * _stiffness(hinge)))


def add_servos(spec: mujoco.MjSpec) -> None:
    """Give a bare skeleton its servos, in the order of `HINGES`."""
    for hinge in HINGES:
        stiffness = _stiffness(hinge)
        servo = spec.add_actuator(name=hinge.name, target=hinge.name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        servo.set_to_position(kp=stiffness, kv=DAMPING_SECONDS * stiffness)
        servo.forcerange = [-hinge.max_torque_nm, hinge.max_torque_nm]
