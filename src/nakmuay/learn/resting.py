"""The excitations that a directly driven body rests at."""

import dataclasses

import numpy as np

from nakmuay.arena.arena import Arena
from nakmuay.arrays import Floats
from nakmuay.body.muscles import musculature
from nakmuay.body.servo import DAMPING_SECONDS, STIFFNESS_NM_PER_RAD
from nakmuay.control.allocation import Allocator
from nakmuay.control.muscles import Muscles
from nakmuay.control.state import ControlState
from nakmuay.learn.drive_config import UPPER_LIMB, DriveConfig
from nakmuay.motion.clip import COLUMNS
from nakmuay.physics.cpu import CpuWorlds
from nakmuay.policy.policy import Policy

_PHASES = 16


def reference_torque(state: ControlState, correction: Floats | float = 0.0) -> Floats:
    """What the servos would give (n, 48) to a body that was exactly on the reference."""
    ahead = state.reference[:, COLUMNS["servo_targets"]] + correction - state.reference[:, COLUMNS["angles"]]
    return STIFFNESS_NM_PER_RAD * (ahead - DAMPING_SECONDS * state.reference_speeds)


def resting_excitations(config: DriveConfig, allocated: Policy) -> tuple[float, ...]:
    """For the body and the stance of `allocated`, which is any policy with joint targets for actions."""
    in_arms = np.isin(musculature(allocated.body).regions, UPPER_LIMB)
    levels = np.where(in_arms, config.arms_resting, config.resting)
    if config.hold_stance:
        worlds = CpuWorlds(dataclasses.replace(allocated.scene, hanging_props=False).compile(), _PHASES, 1)
        arena = Arena(worlds, allocated)
        arena.stand(worlds.everyone, [np.arange(_PHASES) / _PHASES])
        controller = arena.controller
        torque, duals = reference_torque(controller.state), controller.state.leg_duals * 0
        # Averaged over the rhythm, which leaves what holds him up.
        levels = Allocator(Muscles(controller.view, allocated.body), allocated.drive).settled(
            torque, levels, duals, worlds.everyone
        )
        levels = levels.mean(axis=0)
    return tuple(np.round(levels, 4).tolist())
