"""How much rounding the weights to half precision changes what he does."""

from dataclasses import dataclass

import numpy as np

from nakmuay.arena.disturb import throw_cubes
from nakmuay.control.command import Command
from nakmuay.control.drive import DirectDrive
from nakmuay.measure.balance import cube_trials
from nakmuay.measure.techniques import punch_trials
from nakmuay.measure.trial import Trial
from nakmuay.motion.clip import COLUMNS
from nakmuay.policy.policy import FIRST_BUTTON, Policy

_WORLDS, _TICKS = 30, 100


@dataclass(frozen=True)
class Precision:
    moments: int
    cubes: int
    punches: int
    falls: dict[str, dict[str, int]]
    """By precision (half, full), then by trial (cubes, punches)."""
    typical_target_rad: float | None = None
    mean_difference_rad: float | None = None
    largest_difference_rad: float | None = None
    typical_excitation: float | None = None
    """Under direct drive, this and the next two take the place of the three before."""
    mean_difference_excitation: float | None = None
    largest_difference_excitation: float | None = None


def compare_precision(half: Policy, full: Policy, seed: int = 0, threads: int = 0) -> Precision:
    """Both actors' unfiltered targets on the same cubes, techniques and rhythm; then each alone."""
    trial = Trial(half, _WORLDS, seed, threads)
    controller, random = trial.controller, trial.random
    cubed, striking = np.arange(8), np.arange(8, _WORLDS - 4)
    throw_cubes(trial.worlds, cubed, random.uniform(4, 6, 8), random.uniform(6.5, 8, 8), cubed * np.pi / 4)
    if half.buttons:
        clips = FIRST_BUTTON + striking % len(half.buttons)
        trial.command(Command(clips, controller.library.heights[clips, 1]), striking)
    drive, state = controller.drive, controller.state
    targets, differences = [], []
    for _ in range(_TICKS):
        observation, scale = controller.observation(), drive.action_scale[state.surviving.astype(int)]
        action = half.act(observation)
        if isinstance(drive, DirectDrive):
            targets.append(np.clip(drive.resting + scale * action, 0, 1))
        else:
            targets.append(state.reference[:, COLUMNS["servo_targets"]] + scale * action)
        differences.append(scale * (action - full.act(observation)))
        trial.arena.step(action)

    policies = {"half": half, "full": full}
    cubes = {name: cube_trials(policy, seed=seed, threads=threads) for name, policy in policies.items()}
    punches = {name: punch_trials(policy, seed, threads) for name, policy in policies.items()}
    figures = np.abs(targets).mean(), np.abs(differences).mean(), np.abs(differences).max()
    names = ("typical_target_rad", "mean_difference_rad", "largest_difference_rad")
    if half.drive.direct:
        names = ("typical_excitation", "mean_difference_excitation", "largest_difference_excitation")
    return Precision(
        moments=_WORLDS * _TICKS,
        cubes=cubes["half"].trials,
        punches=punches["half"].presses,
        falls={name: {"cubes": cubes[name].falls, "punches": punches[name].falls} for name in policies},
        **dict(zip(names, map(float, figures), strict=True)),
    )
