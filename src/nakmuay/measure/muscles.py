"""The measures that compare bodies and drives. docs/muscles.md defines each."""

import functools
import time
from dataclasses import dataclass

import numpy as np

from nakmuay.arrays import Floats
from nakmuay.body.muscles import musculature
from nakmuay.body.scene import TICK_SECONDS
from nakmuay.control.drive import MuscleDrive
from nakmuay.control.library import points_of
from nakmuay.geometry import length
from nakmuay.measure.trial import Trial, ticks
from nakmuay.motion.clip import HEAD, POINTS
from nakmuay.physics.worlds import Control
from nakmuay.policy.policy import Policy
from nakmuay.task.config import TaskConfig
from nakmuay.task.environment import Environment
from nakmuay.task.rewards import pose_score

STANDING_SECONDS = 10.0
RHYTHM_SHARE = 0.5
"""Of the variance of the head's height that the reference's must explain, for him to have the rhythm."""
REVERSAL_RAD_S = 0.5
JAB_AGONISTS = ("left_shoulder_flex_plus", "left_elbow_minus")
JAB_ANTAGONISTS = ("left_shoulder_flex_minus", "left_elbow_plus")

_STANDERS, _LONGEST_FOLD_SECONDS, _OPEN_LOOP_SECONDS = 4, 10.0, 0.3


@dataclass(frozen=True)
class Standing:
    """Quiet stance, for as long as all of a few fighters stayed up."""

    seconds: float
    rhythm: float
    pose_score: float
    reversals_a_second: float
    co_contraction: float | None

    @property
    def upright(self) -> bool:
        return ticks(self.seconds) >= ticks(STANDING_SECONDS)

    @property
    def in_rhythm(self) -> bool:
        return self.upright and self.rhythm >= RHYTHM_SHARE


def standing(policy: Policy, seed: int = 0, threads: int = 0) -> Standing:
    trial = Trial(policy, _STANDERS, seed, threads)
    controller, poses, opposed, wanted_heights = trial.controller, [], [], []
    while not poses or (len(poses) < ticks(STANDING_SECONDS) and not trial.arena.falls.any()):
        trial.run(TICK_SECONDS)
        poses.append(pose_score(controller.senses.angle_errors))
        wanted_heights.append(points_of(controller.state.reference)[:, HEAD, 2].copy())
        if isinstance(controller.drive, MuscleDrive):
            opposed.append(controller.drive.muscles.opposing_torques_nm())
    trace = trial.take_trace()
    return Standing(
        seconds=0.0 if trial.warm_up.fell.any() else (len(poses) - int(trace.fell.any())) * TICK_SECONDS,
        rhythm=explained(trace.points[1:, :, HEAD, 2], np.array(wanted_heights)),
        pose_score=float(np.mean(poses)),
        reversals_a_second=float(reversals(trace.hinge_speeds).mean() / (len(poses) * TICK_SECONDS)),
        co_contraction=co_contraction(np.array(opposed)) if opposed else None,
    )


def explained(found: Floats, wanted: Floats) -> float:
    """The share of the variance of `wanted` (ticks, worlds) that `found` follows, in the worst world."""
    return float(max(0, (1 - (found - wanted).var(axis=0) / (wanted.var(axis=0) + 1e-12)).min()))


def reversals(speeds: Floats) -> Floats:
    """How often each speed (ticks, ...) went from above `REVERSAL_RAD_S` one way to above it the other."""
    count, last = np.zeros(speeds.shape[1:]), np.zeros(speeds.shape[1:])
    for direction in np.sign(speeds) * (np.abs(speeds) > REVERSAL_RAD_S):
        count += direction * last < 0
        last = np.where(direction != 0, direction, last)
    return count


def co_contraction(torques: Floats) -> float:
    """The share of all the muscles' torque (..., 2) that only cancels another's."""
    return float(2 * torques.min(axis=-1).sum() / max(torques.sum(), 1e-9))


def seconds_to_fold(policy: Policy, count: int = 8, seed: int = 0, threads: int = 0) -> float:
    """The median time from the stance to a fall, with every action at zero."""
    trial = Trial(policy, count, seed, threads)
    trial.restart(trial.worlds.everyone)
    falls, up_ticks = trial.arena.falls[:, 0], np.zeros(count)
    while not falls.all() and up_ticks.max() < ticks(_LONGEST_FOLD_SECONDS):
        up_ticks += falls == 0
        trial.arena.step(np.zeros((count, policy.actions)))
    return float(np.median(up_ticks)) * TICK_SECONDS


def ticks_a_second(policy: Policy, task: TaskConfig, worlds: int = 256, rounds: int = 20) -> float:
    """Of the training environment with the policy acting, by processor time on one thread."""
    environment = Environment(policy, task, worlds, seed=0, threads=1)
    began = time.process_time()
    for _ in range(rounds):
        environment.step(policy.act(environment.observation()))
    return worlds * rounds / (time.process_time() - began)


def open_loop_jab_speed(policy: Policy, antagonists: float, seed: int = 0) -> float:
    """The lead fist's peak speed with the jab's two muscles forced on, and their opponents at `antagonists`.

    The policy goes on holding the stance with every other muscle. The opponents start at their level.
    """
    trial = Trial(policy, 1, seed, 1)
    worlds, drive, names = trial.worlds, trial.controller.drive, musculature(policy.body).names
    on, opposing = ([names.index(name) for name in group] for group in (JAB_AGONISTS, JAB_ANTAGONISTS))
    worlds.activation[:, opposing] = antagonists
    own_control = drive.control

    def forced(control: Control) -> Floats:
        excitation = control() if callable(control) else control
        excitation[:, on], excitation[:, opposing] = 1, antagonists
        return excitation

    drive.control = lambda: functools.partial(forced, own_control())
    trial.run(_OPEN_LOOP_SECONDS)
    fist = trial.take_trace().points[:, 0, POINTS.index("left_fist")]
    return float(length(np.diff(fist, axis=0)).max() / TICK_SECONDS)
