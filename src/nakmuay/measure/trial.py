"""Many fighters at 500 Hz with no exploration noise, and a record of what they did."""

from dataclasses import dataclass, fields

import numpy as np

from nakmuay.arena.arena import Arena
from nakmuay.arena.disturb import SHOVE_SECONDS, towards_him
from nakmuay.arrays import Floats, Ints, Mask
from nakmuay.body.scene import TICK_SECONDS
from nakmuay.body.skeleton import HINGE_SPEEDS
from nakmuay.control.command import Command
from nakmuay.control.library import points_of
from nakmuay.control.modes import DOWN_MODE
from nakmuay.geometry import length, quat_yaw, wrap, yawed
from nakmuay.motion.clip import FISTS, HEAD, SOLES
from nakmuay.physics.cpu import CpuWorlds
from nakmuay.physics.worlds import Watcher
from nakmuay.policy.policy import Policy

WARM_UP_SECONDS = 0.8
AFTERMATH_SECONDS = 3.0
"""A fall counts if it comes this soon after the event's end."""

# "In the stance" means all three of these, for a second on end.
STANCE_SPACING_M, GUARD_M, STANCE_FACING_DEG, STANCE_SECONDS = 0.08, 0.1, 10.0, 1.0

# Training seeds its generators with a single number, so a pair can never repeat one of its streams.
_EVALUATION_STREAM = 500


def evaluation_random(seed: int) -> np.random.Generator:
    return np.random.default_rng([_EVALUATION_STREAM, seed])


def ticks(seconds: float) -> int:
    return round(seconds / TICK_SECONDS)


@dataclass(frozen=True)
class Trace:
    """Arrays are (ticks + 1, worlds, ...); the first row is the moment before the first tick."""

    pose: Floats
    hinge_speeds: Floats
    points: Floats
    """The clip's key points, in the world."""
    facing: Floats
    foot_load_n: Floats
    mode: Ints
    forecast: Floats
    falls: Ints
    """Since he was last stood up."""

    @property
    def fell(self) -> Mask:
        return self.falls[-1] > 0

    @property
    def pelvis_yaw(self) -> Floats:
        return np.unwrap(quat_yaw(self.pose[..., 3:7]), axis=0)


class Trial:
    def __init__(self, policy: Policy, count: int, seed: int = 0, threads: int = 0) -> None:
        """Stands `count` fighters up, each in its own phase of the rhythm, and lets them settle."""
        self.policy = policy
        self.random = evaluation_random(seed)
        self.worlds = CpuWorlds(policy.scene.compile(), count, threads)
        self.arena = Arena(self.worlds, policy)
        self.controller = self.arena.controller
        self._rows: list[tuple[Floats, ...]] = []
        self.restart(self.worlds.everyone)
        self._note()
        self.run(WARM_UP_SECONDS)
        self.warm_up = self.take_trace()

    def restart(self, ids: Ints) -> None:
        if len(ids):
            self.arena.reset(ids, self.random)

    def command(self, command: Command, ids: Ints | None = None) -> None:
        """To everyone, unless `ids` are given."""
        self.arena.command(self.worlds.everyone if ids is None else ids, command)

    def run(self, seconds: float, watcher: Watcher | None = None) -> None:
        for _ in range(ticks(seconds)):
            self.arena.step(self.policy.act(self.controller.observation()), watcher=watcher)
            self._note()

    def steer_for(self, command: Command, seconds: Floats) -> None:
        """Give each his `command` at such a moment that, on return, it has lasted his own `seconds` (n,)."""
        lasts = np.round(seconds / TICK_SECONDS)
        for left in range(int(lasts.max()), 0, -1):
            self.command(command, np.flatnonzero(lasts == left))
            self.run(TICK_SECONDS)

    def shove(self, newtons: Floats | float, bearing: Floats) -> None:
        """Push every chest, from `bearing` (n,) off his facing, and run until the push ends."""
        self.arena.shove(np.reshape(newtons, (-1, 1)) * towards_him(bearing + self.controller.senses.facing))
        self.run(SHOVE_SECONDS)

    def take_trace(self) -> Trace:
        """Everything since the last trace was taken."""
        rows, self._rows = self._rows, self._rows[-1:]
        return Trace(*(np.array([row[column] for row in rows]) for column in range(len(fields(Trace)))))

    def seconds_to_stance(self, trace: Trace, since_seconds: float, facing: Floats | None = None) -> Floats:
        """For each world, how long after `since_seconds` his last stay in the stance began; inf if none.

        The stay must last a second and run to the trace's end. His facing is compared with `facing`,
        or else with the trace's first.
        """
        guard = points_of(self.controller.library.guard)
        own = yawed(trace.points, -trace.facing)
        spacing = own[:, :, 0, :2] - own[:, :, 1, :2] - (guard[0, :2] - guard[1, :2])
        hands = own[:, :, FISTS] - own[:, :, HEAD, None] - (guard[FISTS] - guard[HEAD])
        there = (length(spacing) <= STANCE_SPACING_M) & (length(hands).max(axis=2) <= GUARD_M)
        turned = wrap(trace.facing - (trace.facing[0] if facing is None else facing))
        there &= np.abs(turned) <= np.radians(STANCE_FACING_DEG)
        there &= (trace.points[:, :, SOLES, 2].max(axis=2) < 0.1) & (trace.mode != DOWN_MODE)
        stayed = np.cumprod(there[::-1], axis=0).sum(axis=0) - 1
        began = np.maximum((len(there) - 1 - stayed) * TICK_SECONDS - since_seconds, 0)
        return np.where(stayed >= ticks(STANCE_SECONDS), began, np.inf)

    def heading_drift_deg(self, trace: Trace) -> Floats:
        """The change in the pelvis's mean yaw over one rhythm, from the warm-up to the trace's end."""
        before, after = (
            part.pelvis_yaw[-ticks(WARM_UP_SECONDS) :].mean(axis=0) for part in (self.warm_up, trace)
        )
        return np.degrees(np.abs(wrap(after - before)))

    def _note(self) -> None:
        controller, senses = self.controller, self.controller.senses
        self._rows.append(
            (
                controller.view.qpos.copy(),
                controller.view.qvel[:, HINGE_SPEEDS].astype(np.float32),
                yawed(senses.points, senses.facing) + (senses.com_world * [1, 1, 0])[:, None],
                senses.facing,
                controller.view.foot_load_n.copy(),
                controller.state.mode,
                self.policy.forecast(controller.observation()),
                self.arena.falls[:, 0].copy(),
            )
        )
