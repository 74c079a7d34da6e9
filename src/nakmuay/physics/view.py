"""One fighter's part of some worlds."""

import numpy as np

from nakmuay.body.skeleton import HINGE_SPEEDS, POSE, SITE_NAMES, VELOCITY
from nakmuay.physics.worlds import Worlds


class View:
    """Arrays are live, have one row a world, and are laid out as if he were alone in the scene."""

    def __init__(self, worlds: Worlds, prefix: str = "") -> None:
        self.worlds, self.prefix, model = worlds, prefix, worlds.model
        self.count, self.everyone = worlds.count, worlds.everyone
        pelvis = model.body(self.body_id("pelvis"))
        first_position, self.first_dof = int(model.jnt_qposadr[pelvis.jntadr[0]]), int(pelvis.dofadr[0])
        dofs = slice(self.first_dof, self.first_dof + VELOCITY.stop)
        self.qpos = worlds.qpos[:, first_position : first_position + POSE.stop]
        self.qvel = worlds.qvel[:, dofs]
        self.hinge_torque_nm = worlds.field("qfrc_actuator")[:, dofs][:, HINGE_SPEEDS]

        own = [index for index in range(model.nu) if model.actuator(index).name.startswith(prefix)]
        self.actuators = slice(own[0], own[-1] + 1)
        self.ctrl = worlds.ctrl[:, self.actuators]
        first_muscle, muscles = model.actuator_actnum[: own[0]].sum(), model.actuator_actnum[own].sum()
        self.activation = worlds.activation[:, first_muscle : first_muscle + muscles]

        first_foot = worlds.foot_sensors.index(f"{prefix}left_foot_force")
        self.foot_load_n = worlds.foot_load_n[:, first_foot : first_foot + 2]
        self.site_ids = np.array([model.site(prefix + name).id for name in SITE_NAMES])
        """In `worlds.site_xpos`, where muscles' paths put their own points in between."""

    def body_id(self, name: str) -> int:
        return self.worlds.model.body(self.prefix + name).id

    def sensor_columns(self, name: str) -> slice:
        return self.worlds.sensor_columns(self.prefix + name)
