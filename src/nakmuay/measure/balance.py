"""Quiet stance, shoves, cubes, and whether the critic sees a fall coming."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nakmuay.arena.disturb import CUBE_FLIGHT_SECONDS, SHOVE_SECONDS, throw_cubes
from nakmuay.body.scene import TICK_SECONDS
from nakmuay.body.skeleton import HINGE_ANGLES, HINGE_NAMES, HINGES
from nakmuay.geometry import length
from nakmuay.measure.trial import AFTERMATH_SECONDS, STANCE_SECONDS, WARM_UP_SECONDS, Trace, Trial, ticks
from nakmuay.motion.clip import HEAD, SOLES
from nakmuay.policy.policy import Policy

CREEP_SECONDS = 10.0
FORECAST_LEAD_SECONDS = 0.5
_KNOCKDOWN_NEWTONS = (600, 1400)
_REAR_KNEE = HINGE_NAMES.index("right_knee")


@dataclass(frozen=True)
class QuietStance:
    """The worst of the trials, in each case."""

    trials: int
    seconds: float
    falls: int
    creep_cm: float
    heading_drift_deg: float
    tremor_rad_s: float
    head_bob_cm: float
    rear_knee_mean_error_deg: float
    """The largest difference from the reference of its mean over any one rhythm."""
    rear_knee_error_deg: float
    """The same, at any tick."""
    rear_knee_margin_deg: float
    """Its least distance from either limit. Negative is past it."""


@dataclass(frozen=True)
class Shoved:
    newtons: float
    trials: int
    falls: int
    back_in_stance: int
    """How many were in the stance within 3 s of the shove's end."""
    slowest_return_s: float | None
    false_alarms: int
    """How many stayed up although the forecast halved."""


@dataclass(frozen=True)
class Cubes:
    trials: int
    falls: int


@dataclass(frozen=True)
class Knockdowns:
    falls: int
    foreseen: int
    """How many of those came half a second or more after the forecast halved."""
    median_warning_s: float | None


def quiet_stance(
    policy: Policy, count: int = 4, seconds: float = 60, seed: int = 0, threads: int = 0
) -> QuietStance:
    trial = Trial(policy, count, seed, threads)
    knee_errors = []
    for _ in range(ticks(seconds)):
        trial.run(TICK_SECONDS)
        knee_errors.append(trial.controller.senses.angle_errors[:, _REAR_KNEE])
    trace = trial.take_trace()
    knee_deg = np.degrees(trace.pose[..., HINGE_ANGLES.start + _REAR_KNEE])
    straight_deg, folded_deg = HINGES[_REAR_KNEE].range_deg
    soles = trace.points[:, :, SOLES, :2]
    lags = range(1, min(ticks(CREEP_SECONDS) + 1, len(soles)))
    rhythm = ticks(WARM_UP_SECONDS)
    head = trace.points[: len(soles) // rhythm * rhythm, :, HEAD, 2].reshape(-1, rhythm, count)
    windows = sliding_window_view(np.array(knee_errors), min(rhythm, len(knee_errors)), axis=0)
    return QuietStance(
        trials=count,
        seconds=seconds,
        falls=int(trace.fell.sum()),
        creep_cm=100 * max(float(length(soles[lag:] - soles[:-lag]).max()) for lag in lags),
        heading_drift_deg=float(trial.heading_drift_deg(trace).max()),
        tremor_rad_s=float(np.sqrt((np.diff(trace.hinge_speeds, axis=0) ** 2).mean(axis=(0, 2))).max()),
        head_bob_cm=100 * float(np.ptp(head, axis=1).mean(axis=0).min()),
        rear_knee_mean_error_deg=float(np.degrees(np.abs(windows.mean(axis=-1)).max())),
        rear_knee_error_deg=float(np.degrees(np.abs(knee_errors).max())),
        rear_knee_margin_deg=float(np.minimum(knee_deg - straight_deg, folded_deg - knee_deg).min()),
    )


def shove_trials(policy: Policy, newtons: float, count: int, seed: int = 0, threads: int = 0) -> Shoved:
    """One shove each, from 16 directions in turn."""
    trial = Trial(policy, count, seed, threads)
    trial.shove(newtons, np.arange(count) * 2 * np.pi / 16)
    trial.run(AFTERMATH_SECONDS + STANCE_SECONDS)
    trace = trial.take_trace()
    returned = trial.seconds_to_stance(trace, SHOVE_SECONDS)
    back = returned <= AFTERMATH_SECONDS
    return Shoved(
        newtons=newtons,
        trials=count,
        falls=int(trace.fell.sum()),
        back_in_stance=int(back.sum()),
        slowest_return_s=float(returned[back].max()) if back.any() else None,
        false_alarms=int((_halved(trial, trace).any(axis=0) & ~trace.fell).sum()),
    )


def cube_trials(policy: Policy, count: int = 40, seed: int = 0, threads: int = 0) -> Cubes:
    """Cubes of 4 to 6 kg arriving at 6.5 to 8 m/s, from evenly all round."""
    trial = Trial(policy, count, seed, threads)
    kg, speed = trial.random.uniform(4, 6, count), trial.random.uniform(6.5, 8, count)
    throw_cubes(trial.worlds, trial.worlds.everyone, kg, speed, np.arange(count) * 2 * np.pi / count)
    trial.run(CUBE_FLIGHT_SECONDS + 0.1 + AFTERMATH_SECONDS)
    return Cubes(count, int(trial.take_trace().fell.sum()))


def knockdown_trials(policy: Policy, count: int = 96, seed: int = 0, threads: int = 0) -> Knockdowns:
    trial = Trial(policy, count, seed, threads)
    trial.shove(trial.random.uniform(*_KNOCKDOWN_NEWTONS, count), trial.random.uniform(0, 2 * np.pi, count))
    trial.run(AFTERMATH_SECONDS)
    trace = trial.take_trace()
    halved = _halved(trial, trace)
    warning = ((trace.falls > 0).argmax(axis=0) - halved.argmax(axis=0)) * TICK_SECONDS
    warning = (warning * halved.any(axis=0))[trace.fell]
    foreseen = int((warning >= FORECAST_LEAD_SECONDS).sum())
    return Knockdowns(len(warning), foreseen, float(np.median(warning)) if len(warning) else None)


def _halved(trial: Trial, trace: Trace) -> np.ndarray:
    return trace.forecast < trial.warm_up.forecast.mean(axis=0) / 2
