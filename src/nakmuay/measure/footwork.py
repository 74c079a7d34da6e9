"""Walking in eight directions, the dash, short steps and turning."""

from dataclasses import dataclass

import numpy as np

from nakmuay.arrays import Floats
from nakmuay.control.command import Command
from nakmuay.geometry import length, wrap, yawed
from nakmuay.measure.trial import AFTERMATH_SECONDS, Trace, Trial, ticks
from nakmuay.motion.clip import SOLES
from nakmuay.policy.policy import Policy

WALK_SECONDS = 5.0
WALK_STICK, SHORT_STICK = 0.75, 0.2
LOADED_N = 50.0
_SPEEDING_UP_SECONDS = 1.0
_LIFTED_M = 0.015
_DIRECTIONS = ("forward", "forward left", "left", "back left", "back", "back right", "right", "forward right")

# Name -> (forward, left, turn).
_CONTROLS = {
    **{
        name: (WALK_STICK * np.cos(index * np.pi / 4), WALK_STICK * np.sin(index * np.pi / 4), 0)
        for index, name in enumerate(_DIRECTIONS)
    },
    "dash": (1, 0, 0),
    "short steps": (SHORT_STICK, 0, 0),
    "turn left": (0, 0, 1),
    "turn right": (0, 0, -1),
}


@dataclass(frozen=True)
class Walk:
    """The worst of the trials, except where it says otherwise."""

    trials: int
    falls: int
    speed_m_s: float
    """Along the stick, after the first second."""
    off_stick_deg: float
    turned_deg: float
    """By the end of the walk. Unless he was asked to turn, this is drift."""
    lift_cm: float
    """The median height of a step."""
    slip_cm: float
    """The mean distance that a loaded sole slides between landing and lifting."""
    worst_slip_cm: float
    back_in_stance_s: float | None
    """After letting go; None if some trial never was."""


def walk_trials(policy: Policy, repeats: int = 4, seed: int = 0, threads: int = 0) -> dict[str, Walk]:
    offered = {name: each for name, each in _CONTROLS.items() if name != "dash" or policy.dashes}
    controls = np.repeat(np.array(list(offered.values()), float), repeats, axis=0)
    trial = Trial(policy, len(controls), seed, threads)
    state = trial.controller.state
    trial.command(Command(stick=controls[:, :2], turn=controls[:, 2]))
    trial.run(WALK_SECONDS)
    walk = trial.take_trace()
    trial.command(Command(stick=np.zeros(2), turn=0.0))
    trial.run(AFTERMATH_SECONDS + 0.5)
    stop = trial.take_trace()

    travel = yawed(walk.pose[-1, :, :2] - walk.pose[ticks(_SPEEDING_UP_SECONDS), :, :2], -walk.facing[0])
    velocity, push = travel / (WALK_SECONDS - _SPEEDING_UP_SECONDS), length(controls[:, :2])
    speed = (velocity * controls[:, :2]).sum(axis=1) / np.maximum(push, 1e-9)
    off_stick = wrap(np.arctan2(*velocity.T[::-1]) - np.arctan2(controls[:, 1], controls[:, 0])) * (push > 0)
    turning = controls[:, 2] != 0
    turned = np.degrees(np.abs(walk.pelvis_yaw[-1] - walk.pelvis_yaw[0]))
    turned = np.where(turning, turned, trial.heading_drift_deg(walk))
    settled = trial.seconds_to_stance(stop, 0, np.where(turning, state.heading, walk.facing[0]))
    lift, slip, worst_slip = np.array([_lift_and_slip(walk, world) for world in range(len(controls))]).T

    results = {}
    for index, name in enumerate(offered):
        own = slice(index * repeats, (index + 1) * repeats)
        results[name] = Walk(
            trials=repeats,
            falls=int(stop.fell[own].sum()),
            speed_m_s=float(speed[own].min()),
            off_stick_deg=float(np.degrees(np.abs(off_stick[own]).max())),
            turned_deg=float(turned[own].min() if turning[own].any() else turned[own].max()),
            lift_cm=100 * float(lift[own].min()),
            slip_cm=100 * float(slip[own].max()),
            worst_slip_cm=100 * float(worst_slip[own].max()),
            back_in_stance_s=float(settled[own].max()) if np.isfinite(settled[own]).all() else None,
        )
    return results


def _lift_and_slip(trace: Trace, world: int) -> tuple[float, float, float]:
    """The median height of a step, and the mean and the most that a sole slid between landing and lifting."""
    heights, slid = [], []
    for foot in range(2):
        sole: Floats = trace.points[:, world, SOLES][:, foot]
        loaded, lifted = trace.foot_load_n[:, world, foot] > LOADED_N, sole[:, 2] > _LIFTED_M
        sliding = np.append(0, length(np.diff(sole[:, :2], axis=0)) * (loaded[1:] & loaded[:-1]))
        for spell in np.split(np.arange(len(sole)), np.flatnonzero(np.diff(lifted)) + 1):
            if lifted[spell[0]]:
                heights.append(sole[spell, 2].max())
            else:
                slid.append(sliding[spell].sum())
    return float(np.median(heights or [0])), float(np.mean(slid or [0])), float(max(slid, default=0))
