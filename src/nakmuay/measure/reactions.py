"""What pushes back on him in one world: the floor, a hanging prop, and his hinges' limits.

Each reads the constraint forces of the last physics step, in the world's axes.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import mujoco
import numpy as np

from nakmuay.arrays import Floats, Mask
from nakmuay.body.props import HANGING_PROPS
from nakmuay.body.skeleton import HINGE_ANGLES, HINGE_NAMES, SIDES

_UNLOADED_N = 1e-6


@dataclass(frozen=True)
class GroundReaction:
    """The floor's whole action on each foot. Arrays are (..., side, 3)."""

    force_n: Floats
    centre_m: Floats
    """The centre of pressure, on the floor. For a foot that bears nothing, the point below its ankle."""
    free_moment_nm: Floats
    """What moment is left about that centre. It is vertical."""


class Reactions:
    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        self._model, self._data = model, data
        self._floor = self._geoms_named(["floor"])
        self._props = self._geoms_named([prop.name for prop in HANGING_PROPS])
        self._his = model.body_rootid[model.geom_bodyid] == model.body("pelvis").id
        self._ankles = [model.body(f"{side}_foot").id for side in SIDES]
        self._feet = [
            np.isin(model.geom_bodyid, [ankle, model.body(f"{side}_toes").id])
            for side, ankle in zip(SIDES, self._ankles, strict=True)
        ]
        self._hinges = np.array([model.joint(name).id for name in HINGE_NAMES])

    def on_feet(self) -> GroundReaction:
        force_n, free_moment_nm = np.zeros((2, len(SIDES), 3))
        centre_m = self._data.xpos[self._ankles] * [1, 1, 0]
        for side, foot in enumerate(self._feet):
            points_m, forces_n = self._contacts(self._floor, foot)
            force_n[side] = forces_n.sum(axis=0)
            if force_n[side, 2] > _UNLOADED_N:
                moment_nm = np.cross(points_m, forces_n).sum(axis=0)
                centre_m[side] = np.cross([0, 0, 1], moment_nm) / force_n[side, 2]
                free_moment_nm[side, 2] = (moment_nm - np.cross(centre_m[side], force_n[side]))[2]
        return GroundReaction(force_n, centre_m, free_moment_nm)

    def from_floor_n(self) -> Floats:
        """On all of him, which is more than on his feet when he has fallen."""
        return self._contacts(self._floor, self._his)[1].sum(axis=0)

    def on_prop_n(self) -> Floats:
        """His force on the bag or the ball."""
        return self._contacts(self._his, self._props)[1].sum(axis=0)

    def from_limits_nm(self) -> Floats:
        """The torque (48,) of each hinge's limit: positive at the lower end, negative at the upper."""
        model, data = self._model, self._data
        limits = data.efc_type == mujoco.mjtConstraint.mjCNSTR_LIMIT_JOINT
        size_nm = np.bincount(data.efc_id[limits], data.efc_force[limits], model.njnt)[self._hinges]
        return size_nm * np.sign(model.jnt_range[self._hinges].mean(axis=1) - data.qpos[HINGE_ANGLES])

    def _geoms_named(self, names: Sequence[str]) -> Mask:
        return np.isin(np.arange(self._model.ngeom), [self._model.geom(name).id for name in names])

    def _contacts(self, by: Mask, on: Mask) -> tuple[Floats, Floats]:
        """The points (contacts, 3) where the geoms `by` touch the geoms `on`, and their forces there."""
        contacts, wrench = self._data.contact, np.zeros(6)
        first, second = contacts.geom1, contacts.geom2
        # MuJoCo gives the force on a contact's second geom.
        signs = 1 * (by[first] & on[second]) - (on[first] & by[second])
        touching = np.flatnonzero(signs)
        forces_n = np.zeros((len(touching), 3))
        for force_n, index in zip(forces_n, touching.tolist(), strict=True):
            mujoco.mj_contactForce(self._model, self._data, index, wrench)
            force_n[:] = signs[index] * wrench[:3] @ contacts.frame[index].reshape(3, 3)
        return contacts.pos[touching], forces_n
