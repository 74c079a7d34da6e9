"""A policy with joint targets, beside a directly driven one: his torques, as that one's actions."""

import numpy as np

from nakmuay.arrays import Floats
from nakmuay.body.skeleton import HINGES
from nakmuay.control.allocation import Allocator
from nakmuay.control.drive import EXCITATION_AN_ACTION, DirectDrive, servo_torque
from nakmuay.control.muscles import Muscles
from nakmuay.errors import InputError
from nakmuay.learn.drive_config import TutorConfig
from nakmuay.motion.clip import COLUMNS
from nakmuay.policy.policy import Policy
from nakmuay.task.environment import Environment


class Tutor:
    def __init__(self, teacher: Policy, config: TutorConfig, pupil: Policy, environment: Environment) -> None:
        self._teacher, self._config, self._pupil, self._environment = teacher, config, pupil, environment
        if teacher.drive.direct:
            raise InputError(f"The tutor {config.policy} must give joint targets, and not excitations.")
        if unknown := [name for name in pupil.buttons if name not in self._teacher.buttons]:
            raise InputError(f"The tutor {config.policy} has no button {unknown[0]!r} to show.")
        self._buttons = np.equal.outer(
            np.array(pupil.buttons, object), np.array(self._teacher.buttons, object)
        ).astype(float)
        self._allocator = Allocator(Muscles(environment.controller.view, pupil.body), pupil.drive)
        self._taught = np.isin(pupil.drive.action_regions(pupil.body), config.regions)
        self._resting = np.array(pupil.drive.resting)
        self.correction = np.zeros((environment.worlds.count, len(HINGES)))
        """The teacher's own filtered action, as if he had been acting."""

    def weights(self, steps: int) -> Floats:
        """How much each action's distance from the label counts, at this point of the run."""
        weight = self._config.weight * max(0.0, 1 - steps / self._config.fade_steps)
        return (weight * self._taught).astype(np.float32)

    def label(self) -> Floats:
        """The actions (n, muscles) that would give the teacher's torques now. Call it once a tick."""
        teacher, controller = self._teacher, self._environment.controller
        state, view, settings = controller.state, controller.view, teacher.settings
        self.correction[self._environment.age == 0] = 0
        blocks = controller.observation_blocks()
        blocks |= {"correction": self.correction, "buttons": blocks["buttons"] @ self._buttons}
        action = teacher.act(np.concatenate([blocks[block.name] for block in teacher.blocks], axis=1))
        scale = np.where(state.surviving[:, None], settings.survive_action_rad, settings.action_rad)
        asked = np.clip(action, -settings.action_limit, settings.action_limit) * scale
        self.correction += settings.action_filter * (asked - self.correction)

        torque = servo_torque(state.reference[:, COLUMNS["servo_targets"]] + self.correction, view)
        levels = self._allocator.settled(torque, self._resting, state.leg_duals * 0, view.everyone)
        # The reflex will add its own pull towards the reference, which would halve every step that he takes.
        if isinstance(controller.drive, DirectDrive):
            levels = levels - controller.drive.reflex()
        limit = self._pupil.settings.action_limit
        return np.clip((levels - self._resting) / EXCITATION_AN_ACTION, -limit, limit).astype(np.float32)
