"""What the stance and each technique cost him: energy, strain, and load on limits. See docs/energy.md."""

from dataclasses import dataclass

import numpy as np

from nakmuay.arrays import Floats, Mask
from nakmuay.body.scene import PLAY_HZ, Scene
from nakmuay.control.command import Command
from nakmuay.control.drive import MuscleDrive
from nakmuay.control.modes import STANCE_MODE
from nakmuay.measure.limits import GaugedScene, LimitGauge, LimitLoad
from nakmuay.measure.metabolism import BASAL_W, TERMS, Calorimeter
from nakmuay.measure.strain import Strain, StrainGauge
from nakmuay.measure.trial import AFTERMATH_SECONDS, WARM_UP_SECONDS, Trial
from nakmuay.policy.policy import FIRST_BUTTON, Policy

STANCE_SECONDS = 4 * WARM_UP_SECONDS
"""Whole rhythms, so that the phase he starts in does not count."""
RECOVERY_SECONDS = 1.0


@dataclass(frozen=True)
class StanceEnergy:
    trials: int
    falls: int
    strain: Strain
    watts: float | None = None
    """The mean of those who stayed up. None if nobody did."""
    terms_w: dict[str, float] | None = None
    watts_sd: float | None = None
    """The standard deviation between them. None unless there are two."""


@dataclass(frozen=True)
class TechniqueEnergy:
    """Means of those who stayed up."""

    trials: int
    falls: int
    seconds: float
    strain: Strain
    """Of every throw, since leaving out the fallen would hide the worst."""
    gross_j: float | None = None
    above_stance_j: float | None = None
    recovery_j: float | None = None
    """Above the stance, in the second after the technique."""
    terms_j: dict[str, float] | None = None
    """The parts of `gross_j`."""
    gross_sd_j: float | None = None
    """The standard deviation between throws. None unless two stayed up."""


@dataclass(frozen=True)
class Energy:
    muscle_mass_kg: float
    stance: StanceEnergy
    techniques: dict[str, TechniqueEnergy]


@dataclass(frozen=True)
class Loaded:
    trials: int
    falls: int
    loads: tuple[LimitLoad, ...]
    """Among those who stayed up."""


@dataclass(frozen=True)
class Limits:
    stance: Loaded
    techniques: dict[str, Loaded]


@dataclass(frozen=True)
class Exertion:
    energy: Energy | None
    """None on a body without muscles."""
    limits: Limits


class _GaugedPolicy(Policy):
    @property
    def scene(self) -> Scene:
        return GaugedScene(**vars(super().scene))


def exertion_trials(policy: Policy, repeats: int = 4, seed: int = 0, threads: int = 0) -> Exertion:
    """`repeats` fighters keep the stance, and as many throw each technique, in the air at middle height."""
    infos = [clip.info for clip in policy.clips[FIRST_BUTTON:]]
    seconds = [STANCE_SECONDS, *(info.seconds[0] for info in infos)]
    # All share one batch, since a small one spends its time in Python. Group 0 keeps the stance.
    group = np.repeat(np.arange(len(seconds)), repeats)
    trial = Trial(_GaugedPolicy(**vars(policy)), len(group), seed, threads)
    controller, throwing = trial.controller, np.flatnonzero(group)
    # Time is counted from the press, so every press must start at once.
    trial.restart(throwing[controller.state.mode[throwing] != STANCE_MODE])
    heights = np.repeat([info.height_in_metres("middle") for info in infos], repeats)
    trial.command(Command(FIRST_BUTTON - 1 + group[throwing], heights), throwing)

    ends = np.round(PLAY_HZ * np.array(seconds)).astype(int)[group]
    recovered, safe = (ends + (group > 0) * round(PLAY_HZ * s) for s in (RECOVERY_SECONDS, AFTERMATH_SECONDS))
    drive, gauge = controller.drive, LimitGauge(trial.worlds)
    muscles = drive.muscles if isinstance(drive, MuscleDrive) else None
    meter = muscles and Calorimeter(muscles, policy.body)
    strain_gauge = muscles and StrainGauge(muscles, policy.body)
    (during_j, after_j), step = np.zeros((2, len(group), len(TERMS))), 0

    def watch() -> None:
        nonlocal step
        if (watched := step < recovered).any():
            gauge.read(watched)
            if meter and strain_gauge:
                step_j, during = meter.read().sum(axis=1) / PLAY_HZ, step < ends
                strain_gauge.read(during)
                during_j[during] += step_j[during]
                after_j[watched & ~during] += step_j[watched & ~during]
        step += 1

    fell = np.zeros(len(group), bool)
    for until in np.unique(safe).tolist():
        trial.run((until - step) / PLAY_HZ, watch)
        fell[safe == until] = trial.arena.falls[safe == until, 0] > 0

    stayed = [(group == index) & ~fell for index in range(len(seconds))]
    stance, *thrown = (Loaded(repeats, repeats - int(up.sum()), gauge.loads(up)) for up in stayed)
    limits = Limits(stance, dict(zip(policy.buttons, thrown, strict=True)))
    if not (meter and strain_gauge):
        return Exertion(None, limits)
    strains = [strain_gauge.strain(group == index) for index in range(len(seconds))]
    standing = _stance_energy(during_j[stayed[0]], repeats, strains[0])
    techniques = {
        name: _technique_energy(during_j, after_j, up, repeats, lasts, strain, standing.watts)
        for name, up, lasts, strain in zip(policy.buttons, stayed[1:], seconds[1:], strains[1:], strict=True)
    }
    return Exertion(Energy(float(meter.mass_kg.sum()), standing, techniques), limits)


def _with_basal_j(terms_j: Floats, seconds: float) -> dict[str, float]:
    """The mean over worlds of (n, terms), by name."""
    return {"basal": BASAL_W * seconds} | dict(zip(TERMS, terms_j.mean(axis=0).tolist(), strict=True))


def _deviation(terms: Floats) -> float | None:
    """Of the sums of (n, terms), between worlds."""
    return float(terms.sum(axis=1).std(ddof=1)) if len(terms) > 1 else None


def _stance_energy(terms_j: Floats, trials: int, strain: Strain) -> StanceEnergy:
    if not len(terms_j):
        return StanceEnergy(trials, trials, strain)
    terms_w = {term: j / STANCE_SECONDS for term, j in _with_basal_j(terms_j, STANCE_SECONDS).items()}
    watts_sd = _deviation(terms_j / STANCE_SECONDS)
    return StanceEnergy(trials, trials - len(terms_j), strain, sum(terms_w.values()), terms_w, watts_sd)


def _technique_energy(
    during_j: Floats,
    after_j: Floats,
    up: Mask,
    trials: int,
    seconds: float,
    strain: Strain,
    stance_w: float | None,
) -> TechniqueEnergy:
    if not up.any():
        return TechniqueEnergy(trials, trials, seconds, strain)
    terms_j, later_j = _with_basal_j(during_j[up], seconds), _with_basal_j(after_j[up], RECOVERY_SECONDS)
    gross_j, above_j, recovery_j = sum(terms_j.values()), None, None
    if stance_w is not None:
        above_j, recovery_j = (
            gross_j - stance_w * seconds,
            sum(later_j.values()) - stance_w * RECOVERY_SECONDS,
        )
    falls, gross_sd_j = trials - int(up.sum()), _deviation(during_j[up])
    return TechniqueEnergy(trials, falls, seconds, strain, gross_j, above_j, recovery_j, terms_j, gross_sd_j)
