"""What one instant of a motion asks of the muscles and the floor, and how that changes with the motion."""

from dataclasses import dataclass

import daqp
import mujoco
import numpy as np

from nakmuay.arrays import Floats
from nakmuay.body.scene import FLOOR_FRICTION, Scene
from nakmuay.body.skeleton import HINGE_SPEEDS, HINGES
from nakmuay.geometry import length, smoothstep

DOFS = np.flatnonzero(
    [True] * HINGE_SPEEDS.start + [hinge.region in ("legs", "lower_back", "upper_back") for hinge in HINGES]
)
"""The root's, the back's and the legs' degrees of freedom. The arms and the neck stay as keyframed."""
NUDGE = 1e-5

# Each of these costs 1: so much force or torque that nothing supplies, or one muscle at this activation.
_UNMET = np.array([30.0] * 3 + [6.0] * 3 + [12.0] * (len(DOFS) - HINGE_SPEEDS.start))
_DEAR_ACTIVATION, _DEAR_PUSH_N = 0.45, 700.0
# He keeps the rest of his strength, of the floor's grip and of each sole's width for his balance.
_MOST_ACTIVATION, _USED_GRIP, _USED_SOLE = 0.6, 0.6, 0.5
_SLIDING_M_S = 0.12
_SIDEWAYS = np.array([[1.0, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0]])


@dataclass(frozen=True)
class Instant:
    pose: Floats
    velocity: Floats
    acceleration: Floats
    grounded: Floats
    """How far each pad of each sole is on the floor, (2, 5)."""
    sliding: Floats
    """The pads' velocities over the floor, (2, 5, 3)."""


@dataclass(frozen=True)
class Share:
    """The cheapest way to carry one instant."""

    cost: float
    unmet: Floats
    """For each of `DOFS`, in its unit. It is also half the cost's slope with what is needed there."""
    stiffness: Floats
    """Half the cost's curvature with the same."""
    activation: Floats
    wrenches: Floats
    """The floor's force and its moment about the origin on each body that has pads, (bodies, 2, 3)."""


class Burden:
    def __init__(self, body: str) -> None:
        self.model = model = Scene(body, hanging_props=False, complete=False).compile()
        model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_CONSTRAINT | mujoco.mjtDisableBit.mjDSBL_SENSOR
        self._data = mujoco.MjData(model)
        self.pads = [geom for geom in range(model.ngeom) if "_pad" in model.geom(geom).name]
        self._bodies, self._body_of_pad = np.unique(model.geom_bodyid[self.pads], return_inverse=True)

    def share(self, instant: Instant) -> Share:
        model, data = self.model, self._data
        needed = self._needed(instant.pose, instant.velocity, instant.acceleration, np.zeros(model.nu))
        passive, moments = data.actuator_force.copy(), np.zeros((model.nu, model.nv))
        data.act[:] = _DEAR_ACTIVATION
        mujoco.mj_fwdActuation(model, data)
        mujoco.mju_sparse2dense(
            moments, data.actuator_moment, data.moment_rownnz, data.moment_rowadr, data.moment_colind
        )
        pulls = (data.actuator_force - passive)[:, None] * moments[:, DOFS]
        working = np.flatnonzero(np.abs(pulls).max(axis=1) > 1e-6)
        pads, wrenches, pushes = self._pushes(instant)
        matrix, wanted = (np.vstack([pulls[working], pushes]) / _UNMET).T, needed / _UNMET
        size = matrix.shape[1]
        most = np.where(np.arange(size) < len(working), _MOST_ACTIVATION / _DEAR_ACTIVATION, 1e3)
        used = daqp.solve(
            matrix.T @ matrix + np.eye(size), -wanted @ matrix, np.zeros((0, size)), most, np.zeros(size)
        )[0]
        unmet, free = wanted - matrix @ used, matrix[:, (used > 1e-9) & (used < most - 1e-9)]
        activation, on_bodies = np.zeros(model.nu), np.zeros((len(self._bodies), 2, 3))
        activation[working] = _DEAR_ACTIVATION * used[: len(working)]
        np.add.at(on_bodies, self._body_of_pad[pads], used[len(working) :, None, None] * wrenches)
        stiffness = np.linalg.inv(free @ free.T + np.eye(len(DOFS)))
        return Share(float(unmet @ unmet + used @ used), unmet, stiffness, activation, on_bodies)

    def slopes(self, instant: Instant, share: Share) -> Floats:
        """How `share.unmet` changes with the pose, the velocity and the acceleration: (3, DOFS, DOFS)."""
        model, data, steps = self.model, self._data, NUDGE * np.eye(self.model.nv)[DOFS]
        pose, velocity, acceleration = instant.pose, instant.velocity, instant.acceleration

        def left_over(pose: Floats) -> Floats:
            needed, carried = self._needed(pose, velocity, acceleration, share.activation), np.zeros(model.nv)
            for body, (force, moment) in zip(self._bodies, share.wrenches, strict=True):
                mujoco.mj_applyFT(model, data, force, moment, np.zeros(3), body, carried)
            return needed - carried[DOFS]

        by_pose = np.array([left_over(self.moved(pose, step)) for step in steps]) - left_over(pose)
        needed, mass = (data.qfrc_inverse - data.qfrc_actuator)[DOFS], np.zeros((model.nv, model.nv))
        mujoco.mj_fullM(model, data, mass)
        skip = mujoco.mjtStage.mjSTAGE_POS
        by_speed = [
            self._needed(pose, velocity + step, acceleration, share.activation, skip) for step in steps
        ]
        slopes = np.array([by_pose / NUDGE, (by_speed - needed) / NUDGE, mass[np.ix_(DOFS, DOFS)]])
        return (slopes / _UNMET).mT

    def moved(self, pose: Floats, step: Floats) -> Floats:
        pose = pose.copy()
        mujoco.mj_integratePos(self.model, pose, step, 1)
        return pose

    def _needed(
        self,
        pose: Floats,
        velocity: Floats,
        acceleration: Floats,
        activation: Floats,
        skip: int = mujoco.mjtStage.mjSTAGE_NONE,
    ) -> Floats:
        data = self._data
        data.qpos[:], data.qvel[:], data.qacc[:], data.act[:] = pose, velocity, acceleration, activation
        mujoco.mj_inverseSkip(self.model, data, skip, 1)
        mujoco.mj_fwdActuation(self.model, data)
        return (data.qfrc_inverse - data.qfrc_actuator)[DOFS]

    def _pushes(self, instant: Instant) -> tuple[Floats, Floats, Floats]:
        """The edges of the grounded pads' friction cones: their pads, wrenches and generalised forces."""
        model, data = self.model, self._data
        grounded, places = instant.grounded[..., None], data.geom_xpos[self.pads].reshape(2, -1, 3)
        middles = (places * grounded).sum(axis=1) / np.maximum(grounded.sum(axis=1), 1e-9)
        drawn_in = (middles[:, None] + _USED_SOLE * (places - middles[:, None])).reshape(-1, 3) * [1, 1, 0]
        pads, jacobian = np.flatnonzero(grounded > 0.05), np.zeros((3, model.nv))
        wrenches, pushes = np.zeros((len(pads), 4, 2, 3)), np.zeros((len(pads), 4, len(DOFS)))
        for pad, wrench, push in zip(pads, wrenches, pushes, strict=True):
            # A pad that slides, as in a pivot, can only be braked.
            speed = length(velocity := instant.sliding.reshape(-1, 3)[pad])
            slides = smoothstep(speed / _SLIDING_M_S)
            grip = (1 - slides) * _USED_GRIP * _SIDEWAYS - slides * velocity / max(speed, 1e-9)
            forces = _DEAR_PUSH_N * grounded.flat[pad] * (FLOOR_FRICTION * grip + [0, 0, 1])
            mujoco.mj_jac(model, data, jacobian, None, drawn_in[pad], model.geom_bodyid[self.pads[pad]])
            wrench[:, 0], wrench[:, 1] = forces, np.cross(drawn_in[pad], forces)
            push[:] = forces @ jacobian[:, DOFS]
        return np.repeat(pads, 4), wrenches.reshape(-1, 2, 3), pushes.reshape(-1, len(DOFS))
