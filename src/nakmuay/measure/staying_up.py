"""Falls in free play and out of a dash, and getting up after a knockdown."""

from dataclasses import dataclass

import numpy as np

from nakmuay.arrays import Ints
from nakmuay.body.scene import TICK_SECONDS
from nakmuay.control.command import NO_BUTTON, Command
from nakmuay.control.modes import STANCE_MODE
from nakmuay.measure.flow import Spread
from nakmuay.measure.trial import AFTERMATH_SECONDS, Trial, ticks
from nakmuay.policy.policy import FIRST_BUTTON, Policy

GET_UP_SECONDS = 7.0
_DASH_SECONDS, _ORDER_SECONDS, _KNOCKDOWN_NEWTONS = (1.0, 3.0), (0.3, 1.8), (900, 1600)
_MOST_WAITING = 8


@dataclass(frozen=True)
class Falls:
    trials: int
    falls: int


@dataclass(frozen=True)
class FreePlay:
    minutes: float
    presses: int
    falls: int


@dataclass(frozen=True)
class GettingUp:
    knockdowns: int
    in_time: int
    """In the stance within `GET_UP_SECONDS` of the fall, and still on his feet 3 s later."""
    seconds: Spread | None
    """For those."""


def dash_trials(policy: Policy, count: int = 30, seed: int = 0, threads: int = 0) -> dict[str, Falls]:
    """A dash of a random length, and then each of the ways to end it."""
    endings = ("let go", "turn", "reverse", *["strike"] * bool(policy.buttons))
    trial = Trial(policy, count * len(endings), seed, threads)
    random, groups = trial.random, dict(zip(endings, trial.worlds.everyone.reshape(-1, count), strict=True))
    trial.steer_for(Command(stick=np.array([1.0, 0])), random.uniform(*_DASH_SECONDS, trial.worlds.count))
    trial.command(Command(stick=np.zeros(2)))
    trial.command(Command(stick=np.array([1.0, 0]), turn=random.choice([-1.0, 1.0], count)), groups["turn"])
    trial.command(Command(stick=np.array([-1.0, 0])), groups["reverse"])
    if policy.buttons:
        trial.command(_random_presses(trial, count), groups["strike"])
    trial.run(1.5)
    trial.command(Command(stick=np.zeros(2), turn=0.0))
    trial.run(AFTERMATH_SECONDS + 1)
    return {name: Falls(count, int(trial.arena.falls[ids, 0].sum())) for name, ids in groups.items()}


def free_play(
    policy: Policy, minutes: float = 30, count: int = 30, seed: int = 0, threads: int = 0
) -> FreePlay:
    """At random moments: a press, a new stick, a turn or letting go. Whoever falls is stood up again."""
    trial = Trial(policy, count, seed, threads)
    state, random = trial.controller.state, trial.random
    due, waiting, presses, falls = np.zeros(count, int), np.zeros(count, int), 0, 0
    for _ in range(ticks(60 * minutes / count)):
        due -= 1
        for world in np.flatnonzero(due <= 0):
            due[world], order = ticks(random.uniform(*_ORDER_SECONDS)), random.integers(4)
            bearing, push = random.uniform(-np.pi, np.pi), np.sqrt(random.random())
            if order == 0:
                waiting[world] += bool(policy.buttons)
            else:
                stick = push * np.array([np.cos(bearing), np.sin(bearing)])
                orders = (
                    Command(stick=stick),
                    Command(turn=random.uniform(-1, 1)),
                    Command(stick=0 * stick, turn=0.0),
                )
                trial.command(orders[order - 1], np.array([world]))
        if (ids := np.flatnonzero((waiting > 0) & (state.queued_clip == NO_BUTTON))).size:
            trial.command(_random_presses(trial, len(ids)), ids)
            waiting[ids] -= 1
            presses += len(ids)
        trial.run(TICK_SECONDS)
        trial.take_trace()
        # One who never gets round to his presses has failed as surely as one who falls.
        fallen: Ints = np.flatnonzero((trial.arena.falls[:, 0] > 0) | (waiting > _MOST_WAITING))
        falls, waiting[fallen] = falls + len(fallen), 0
        trial.restart(fallen)
    return FreePlay(minutes, presses, falls)


def getting_up(policy: Policy, count: int = 100, seed: int = 0, threads: int = 0) -> GettingUp:
    """A hard shove from a random side. Those whom it fells are told to get up."""
    trial = Trial(policy, count, seed, threads)
    trial.command(Command(get_up=True))
    trial.shove(trial.random.uniform(*_KNOCKDOWN_NEWTONS, count), trial.random.uniform(0, 2 * np.pi, count))
    trial.run(2 + GET_UP_SECONDS + AFTERMATH_SECONDS)
    trace, times = trial.take_trace(), []
    felled = np.flatnonzero(trace.falls[ticks(2)] > 0)
    for world in felled:
        fell = int((trace.falls[:, world] > 0).argmax())
        stood = np.flatnonzero(trace.mode[fell:, world][: ticks(GET_UP_SECONDS) + 1] == STANCE_MODE)
        if stood.size and trace.falls[fell + stood[0], world] == trace.falls[-1, world]:
            times.append(float(stood[0] * TICK_SECONDS))
    return GettingUp(len(felled), len(times), Spread.of(times))


def _random_presses(trial: Trial, count: int) -> Command:
    clip = trial.random.integers(FIRST_BUTTON, len(trial.policy.clips), count)
    return Command(clip, trial.controller.library.heights[clip, trial.random.integers(3, size=count)])
