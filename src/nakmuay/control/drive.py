"""The plug between the policy's filtered action and the body's actuators."""

from abc import ABC, abstractmethod

import numpy as np

from nakmuay.arrays import Floats, Ints
from nakmuay.body.muscles import MUSCLE_BODIES
from nakmuay.body.scene import TICK_SECONDS
from nakmuay.body.servo import DAMPING_SECONDS, MAX_TORQUE_NM, SPARED_RANGES_RAD, STIFFNESS_NM_PER_RAD
from nakmuay.body.skeleton import HINGE_ANGLES, HINGE_SPEEDS
from nakmuay.control.allocation import Allocator
from nakmuay.control.muscles import Muscles
from nakmuay.control.state import ControlState
from nakmuay.geometry import clipped
from nakmuay.motion.clip import COLUMNS
from nakmuay.physics.view import View
from nakmuay.physics.worlds import Control
from nakmuay.policy.policy import Policy

EXCITATION_AN_ACTION = 0.2
"""With actions limited to 5, a muscle can go from off to full on, wherever it rests."""


def servo_torque(targets: Floats, view: View) -> Floats:
    """What the servos would give (n, 48), were they there."""
    error = targets - view.qpos[:, HINGE_ANGLES] - DAMPING_SECONDS * view.qvel[:, HINGE_SPEEDS]
    return np.clip(STIFFNESS_NM_PER_RAD * error, -MAX_TORQUE_NM, MAX_TORQUE_NM)


class Drive(ABC):
    def __init__(self, policy: Policy, view: View, state: ControlState) -> None:
        self._view, self._state, self._settings = view, state, policy.drive
        self.action_scale = np.array([policy.settings.action_rad, policy.settings.survive_action_rad])
        """What one unit of each action is worth: ordinarily, and in survive mode."""
        self._spares_limits = bool(policy.settings.flow and policy.settings.flow.spares_limits)

    @abstractmethod
    def begin(self, ids: Ints) -> None:
        """Make the actuators ready, in worlds that have just been posed as the reference."""

    @abstractmethod
    def control(self) -> Control:
        """The actuators' controls for the coming tick."""

    def actions_to_turn(self) -> Floats:
        """The change of the actions (48, actions) that moves each hinge's set point by a radian."""
        return np.diag(1 / self.action_scale[0])

    def _targets(self) -> Floats:
        targets = self._state.reference[:, COLUMNS["servo_targets"]] + self._state.correction
        if self._spares_limits:
            throwing = self._state.in_technique
            targets[throwing] = clipped(targets[throwing], *SPARED_RANGES_RAD)
        return targets


class ServoDrive(Drive):
    def begin(self, ids: Ints) -> None:
        self._view.ctrl[ids] = self._targets()[ids]

    def control(self) -> Control:
        return self._targets()


class MuscleDrive(Drive):
    def __init__(self, policy: Policy, view: View, state: ControlState) -> None:
        super().__init__(policy, view, state)
        self.muscles = Muscles(view, policy.body)

    def _activate(self, ids: Ints, activation: Floats) -> None:
        self._view.ctrl[ids] = self.muscles.activation[ids] = activation


class AllocatedDrive(MuscleDrive):
    """At every physics step, the muscles are asked for the torques that the servos would give."""

    def __init__(self, policy: Policy, view: View, state: ControlState) -> None:
        super().__init__(policy, view, state)
        self._allocator = Allocator(self.muscles, policy.drive)

    def begin(self, ids: Ints) -> None:
        # Muscles are tensed for the lengths that the pose gives them.
        self._view.worlds.forward(ids)
        duals = np.zeros_like(self._state.leg_duals[ids])
        torque = servo_torque(self._targets(), self._view)[ids]
        self._activate(ids, self._allocator.settled(torque, self._settings.tone, duals, ids))
        self._state.leg_duals[ids], self._state.glide_targets[ids] = duals, self._targets()[ids]

    def control(self) -> Control:
        targets = iter(self._targets_by_step())
        return lambda: self._allocator.excitations(
            servo_torque(next(targets), self._view), self._state.leg_duals
        )

    def _targets_by_step(self) -> list[Floats]:
        """Muscles tense faster than they relax, so a target that jumps would pump both of a pair up."""
        state, targets, steps = self._state, self._targets(), self._view.worlds.substeps
        if not self._settings.glides:
            return [targets] * steps
        # A clip's targets are for the middle of the tick.
        first, last = state.glide_targets.copy(), targets + TICK_SECONDS / 2 * state.reference_speeds
        state.glide_targets[:] = last
        return [first + (step + 0.5) / steps * (last - first) for step in range(steps)]


class DirectDrive(MuscleDrive):
    """The policy excites each muscle. A stretch reflex, if there is one, adds to that at every step."""

    def __init__(self, policy: Policy, view: View, state: ControlState) -> None:
        super().__init__(policy, view, state)
        self.resting = np.array(policy.drive.resting)
        self.action_scale = np.full((2, len(self.resting)), EXCITATION_AN_ACTION)

    def begin(self, ids: Ints) -> None:
        self._activate(ids, self.resting)

    def control(self) -> Control:
        asked = self.resting + self._state.correction
        if not self._settings.reflex_gain:
            return np.clip(asked, 0, 1)
        return lambda: np.clip(asked + self.reflex(), 0, 1)

    def actions_to_turn(self) -> Floats:
        """As much as offsets the reflex. Real leg muscles are left out, since their levers vary."""
        stretch = self.muscles.stretch_of_pairs(np.eye(len(MAX_TORQUE_NM)))
        changes = np.zeros((len(stretch), len(self.resting)))
        changes[:, self.muscles.pairs] = stretch / self.muscles.optimal_length_m[self.muscles.pairs]
        return -self._settings.reflex_gain * changes / EXCITATION_AN_ACTION

    def reflex(self) -> Floats:
        """Excitation (n, muscles) for being longer than in the reference; negative for being shorter."""
        state, view, settings = self._state, self._view, self._settings
        away = view.qpos[:, HINGE_ANGLES] - state.reference[:, COLUMNS["angles"]]
        away += settings.reflex_seconds * (view.qvel[:, HINGE_SPEEDS] - state.reference_speeds)
        return settings.reflex_gain * self.muscles.stretch(away)


def make_drive(policy: Policy, view: View, state: ControlState) -> Drive:
    if policy.body not in MUSCLE_BODIES:
        return ServoDrive(policy, view, state)
    return (DirectDrive if policy.drive.direct else AllocatedDrive)(policy, view, state)
