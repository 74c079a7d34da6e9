"""Hits, speeds, falls and form, for each button and for many in a row."""

from dataclasses import dataclass

import numpy as np

from nakmuay.arrays import Floats
from nakmuay.control.command import Command
from nakmuay.control.modes import STANCE_MODE
from nakmuay.control.strike import StrikeResult
from nakmuay.errors import require_choice
from nakmuay.fighter import Fighter
from nakmuay.geometry import yawed
from nakmuay.measure.trial import AFTERMATH_SECONDS, Trial, ticks
from nakmuay.motion.form import measure_form
from nakmuay.motion.technique import HEIGHT_NAMES
from nakmuay.policy.policy import FIRST_BUTTON, Policy

MOVED_TARGET_M = 0.06
PUNCH_FAMILY = "punch"
_STALLED_SECONDS = 20


@dataclass(frozen=True)
class Aim:
    height: str = "middle"
    on: str = "air"
    left_m: float = 0.0


@dataclass(frozen=True)
class AimResult:
    aim: Aim
    height_m: float
    trials: int
    hits: int
    miss_cm: float
    speed_m_s: float
    peak_speed_m_s: float
    impulse_n_s: float
    """This and the three before it are medians."""


@dataclass(frozen=True)
class FormResult:
    name: str
    worst: float
    at_least: float | None
    at_most: float | None
    passed: bool


@dataclass(frozen=True)
class TechniqueResult:
    family: str
    trials: int
    falls: int
    back_in_stance: int
    heading_drift_deg: float | None
    """The worst among those who stayed up."""
    aims: tuple[AimResult, ...]
    form: tuple[FormResult, ...]
    """Over every throw in the air."""


@dataclass(frozen=True)
class Presses:
    presses: int
    falls: int


def technique_trials(
    policy: Policy, name: str, repeats: int = 10, seed: int = 0, threads: int = 0
) -> TechniqueResult:
    """Throw one technique `repeats` times at each height, in the air and on its prop."""
    clip = FIRST_BUTTON + policy.buttons.index(require_choice("technique", name, policy.buttons))
    info = policy.clips[clip].info
    kinds = [Aim(height, on) for on in ("air", "bag") for height in HEIGHT_NAMES]
    if info.family == PUNCH_FAMILY:
        kinds += [Aim(left_m=MOVED_TARGET_M), Aim(left_m=-MOVED_TARGET_M)]
    aims = [aim for aim in kinds for _ in range(repeats)]

    trial = Trial(policy, len(aims), seed * 1000 + clip, threads)
    controller = trial.controller
    heights = np.array([info.height_in_metres(aim.height) for aim in aims])
    # The target can only be moved once the technique has begun, so every press must start at once.
    trial.restart(np.flatnonzero(controller.state.mode != STANCE_MODE))
    trial.take_trace()
    trial.command(Command(clip, heights, np.array([aim.on == "bag" for aim in aims])))
    sideways = yawed(np.array([[0, aim.left_m, 0] for aim in aims]), controller.state.heading)
    trial.command(Command(target=controller.state.target + sideways))
    trial.run(info.seconds[0] + AFTERMATH_SECONDS)
    trace = trial.take_trace()

    strikes = [controller.scorer.result(world) for world in range(len(aims))]
    in_air = [world for world, aim in enumerate(aims) if aim.on == "air"]
    poses = trace.pose[: ticks(info.seconds[0]) + 1]
    values = np.array([measure_form(info.form, poses[:, world], trace.facing[0, world]) for world in in_air])
    form = []
    for check, column in zip(info.form, values.T, strict=True):
        worst = float(column.min() if check.at_least is not None else column.max())
        form.append(FormResult(check.name, worst, check.at_least, check.at_most, check.passes(worst)))
    drift = trial.heading_drift_deg(trace)[~trace.fell]
    return TechniqueResult(
        family=info.family,
        trials=len(aims),
        falls=int(trace.fell.sum()),
        back_in_stance=int(np.isfinite(trial.seconds_to_stance(trace, info.seconds[0])).sum()),
        heading_drift_deg=float(drift.max()) if drift.size else None,
        aims=tuple(
            _summarise(aim, info.height_in_metres(aim.height), strikes[index * repeats :][:repeats])
            for index, aim in enumerate(kinds if info.strike else [])
        ),
        form=tuple(form),
    )


def _summarise(aim: Aim, height: float, strikes: list[StrikeResult | None]) -> AimResult:
    thrown = [strike for strike in strikes if strike]
    figures = [[100 * strike.miss, strike.speed, strike.peak_speed, strike.impulse] for strike in thrown]
    medians = np.median(figures, axis=0).tolist() if thrown else [0.0] * 4
    return AimResult(aim, height, len(strikes), sum(strike.hit for strike in thrown), *medians)


def punch_trials(policy: Policy, seed: int = 0, threads: int = 0) -> Presses:
    """Every punch but the rear uppercut, once at each height, in the air and on its prop."""
    infos = {clip: policy.clips[clip].info for clip in range(FIRST_BUTTON, len(policy.clips))}
    throws = [
        (clip, info.height_in_metres(height), on_prop)
        for clip, info in infos.items()
        if info.family == PUNCH_FAMILY and info.name != "rear_uppercut"
        for height in HEIGHT_NAMES
        for on_prop in (False, True)
    ]
    if not throws:
        return Presses(0, 0)
    trial = Trial(policy, len(throws), seed, threads)
    trial.command(Command(*(np.array(column) for column in zip(*throws, strict=True))))
    trial.run(max(infos[clip].seconds[0] for clip, _, _ in throws) + AFTERMATH_SECONDS)
    return Presses(len(throws), int(trial.take_trace().fell.sum()))


def random_presses(
    policy: Policy, runs: int = 4, presses: int = 200, seed: int = 0, threads: int = 0
) -> Presses:
    """Runs of random buttons, heights and props, each press queued while the last is still going.

    A fighter who falls is stood up again, and his run goes on. Never getting to a press counts as a fall.
    """
    trial = Trial(policy, runs, seed, threads)
    controller, state, random = trial.controller, trial.controller.state, trial.random
    pressed, falls, rested_ticks = np.zeros(runs, int), 0, 0
    waited_ticks = np.zeros(runs, int)
    while rested_ticks < ticks(AFTERMATH_SECONDS):
        ids = np.flatnonzero((state.queued_clip == 0) & (pressed < presses))
        clip = random.integers(FIRST_BUTTON, len(policy.clips), len(ids))
        heights = controller.library.heights[clip, random.integers(0, len(HEIGHT_NAMES), len(ids))]
        trial.command(Command(clip, heights, random.random(len(ids)) < 0.5), ids)
        pressed[ids] += 1
        waited_ticks[ids] = 0
        waited_ticks += ticks(0.1) * (state.queued_clip > 0)
        trial.run(0.1)
        trial.take_trace()
        if (
            fallen := np.flatnonzero((trial.arena.falls[:, 0] > 0) | (waited_ticks > ticks(_STALLED_SECONDS)))
        ).size:
            falls += len(fallen)
            trial.restart(fallen)
            waited_ticks[fallen] = 0
        busy = (pressed < presses) | (state.queued_clip > 0) | state.in_technique
        rested_ticks = 0 if busy.any() else rested_ticks + ticks(0.1)
    return Presses(int(pressed.sum()), falls)


def simulated_poses(policy: Policy, name: str, on: str = "air") -> tuple[Floats, Floats | None]:
    """One pose a tick of the policy throwing a technique (or keeping the stance), and its target."""
    names = [clip.info.name for clip in policy.clips]
    seconds = policy.clips[names.index(require_choice("clip of this policy", name, names))].info.seconds[0]
    fighter = Fighter(policy)
    fighter.step(50)
    target = fighter.press(name, on=on) if name in policy.buttons else None
    poses = [fighter.data.qpos.copy()]
    while len(poses) <= ticks(seconds) or (
        fighter.controller.state.mode[0] != STANCE_MODE and len(poses) < 150
    ):
        fighter.step()
        poses.append(fighter.data.qpos.copy())
    return np.array(poses), target
