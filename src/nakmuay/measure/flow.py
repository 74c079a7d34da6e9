"""Combinations, strikes out of a walk, and aim over the whole of each strike's reach."""

from dataclasses import dataclass

import numpy as np

from nakmuay.arena.targets import within_reach
from nakmuay.arrays import Floats
from nakmuay.body.skeleton import HINGE_NAMES
from nakmuay.control.command import Command
from nakmuay.measure.footwork import WALK_STICK
from nakmuay.measure.rally import Landing, Rally
from nakmuay.measure.trial import AFTERMATH_SECONDS, Trial
from nakmuay.policy.policy import FIRST_BUTTON, Policy

CLASSIC = ("jab", "cross", "lead_hook", "low_kick")
CLASSIC_SECONDS = 1.7
_BAG_PLACES_M = ((0.78, -0.1), (0.92, 0.15))


@dataclass(frozen=True)
class Spread:
    median: float
    worst: float

    @staticmethod
    def of(values: list[float]) -> "Spread | None":
        return Spread(float(np.median(values)), max(values)) if values else None


@dataclass(frozen=True)
class Thrown:
    """Of some trials, each of one or more strikes."""

    trials: int
    strikes: int
    hits: int
    all_hit: int
    """The trials in which every strike hit."""
    falls: int
    seconds: Spread | None
    """From the first press until the last strike landed, in those trials."""


@dataclass(frozen=True)
class Flow:
    jab_to_cross_s: Spread | None
    classic: Thrown
    """Jab, cross, lead hook and low kick, on one swinging bag."""
    classic_in_time: int
    hung_classic: Thrown
    """The same on a bag that was hung at a random place, and not by the jab."""
    hung_classic_in_time: int
    triples: Thrown
    walking_jab: Thrown


@dataclass(frozen=True)
class Landed:
    """Medians of one strike at its middle height in the air, thrown from the stance."""

    seconds: float
    ready_s: float
    """From the press until a jab, pressed straight after it, begins."""
    speed_m_s: float
    bend_deg: float
    """Of the striking limb's elbow or knee."""


def _press(policy: Policy, name: str, on_bag: bool = False, height: str = "middle") -> Command:
    clip = FIRST_BUTTON + policy.buttons.index(name)
    return Command(clip, policy.clips[clip].info.height_in_metres(height), on_bag)


def _thrown(trial: Trial, landings: list[list[Landing]], each: int) -> Thrown:
    whole = [own[-1].seconds for own in landings if sum(one.result.hit for one in own) == each]
    hits = sum(one.result.hit for own in landings for one in own)
    falls = int((trial.arena.falls[:, 0] > 0).sum())
    return Thrown(len(landings), each * len(landings), hits, len(whole), falls, Spread.of(whole))


def _classic(policy: Policy, trial: Trial) -> tuple[Thrown, int]:
    """And in how many trials it was all in time."""
    presses = [[_press(policy, name, True) for name in CLASSIC]] * trial.worlds.count
    landings = Rally(trial, presses).run(AFTERMATH_SECONDS).landings
    in_time = [sum(one.result.hit and one.seconds <= CLASSIC_SECONDS for one in own) for own in landings]
    return _thrown(trial, landings, len(CLASSIC)), in_time.count(len(CLASSIC))


def strike_names(policy: Policy) -> list[str]:
    return [clip.info.name for clip in policy.clips[FIRST_BUTTON:] if clip.info.strike]


def flow_trials(policy: Policy, count: int = 40, seed: int = 0, threads: int = 0) -> Flow:
    """For a policy that has the buttons of `CLASSIC`."""
    trial = Trial(policy, count, seed, threads)
    pairs = Rally(trial, [[_press(policy, name) for name in CLASSIC[:2]]] * count).run(0).landings
    gap = Spread.of([own[1].seconds - own[0].seconds for own in pairs if len(own) == 2])

    classic = _classic(policy, Trial(policy, count, seed, threads))
    trial = Trial(policy, count, seed, threads)
    everyone, ahead = trial.worlds.everyone, trial.random.uniform(*_BAG_PLACES_M, (count, 2))
    assert trial.arena.hanging
    trial.arena.hanging.hang_bag(everyone, trial.controller.standing_place(everyone) + ahead)
    hung = _classic(policy, trial)

    trial = Trial(policy, 3 * count, seed, threads)
    names, heights = strike_names(policy), ("low", "middle", "high")
    drawn = [
        [_press(policy, trial.random.choice(names), height=trial.random.choice(heights)) for _ in range(3)]
        for _ in range(3 * count)
    ]
    triples = _thrown(trial, Rally(trial, drawn).run(AFTERMATH_SECONDS).landings, 3)

    trial = Trial(policy, count, seed, threads)
    trial.steer_for(Command(stick=np.array([WALK_STICK, 0])), trial.random.uniform(1, 2, count))
    trial.command(Command(stick=np.zeros(2)))
    walking = _thrown(
        trial, Rally(trial, [[_press(policy, "jab")]] * count).run(AFTERMATH_SECONDS).landings, 1
    )
    return Flow(gap, *classic, *hung, triples, walking)


def aim_trials(policy: Policy, name: str, count: int = 40, seed: int = 0, threads: int = 0) -> Thrown:
    """One strike each, at a point drawn evenly over its reach."""
    clip = FIRST_BUTTON + policy.buttons.index(name)
    trial = Trial(policy, count, seed * 1000 + clip, threads)
    points = within_reach(trial.controller, trial.worlds.everyone, np.full(count, clip), trial.random)
    return _thrown(
        trial, Rally(trial, [[Command(clip, at=at)] for at in points]).run(AFTERMATH_SECONDS).landings, 1
    )


def landing_trials(policy: Policy, count: int = 10, seed: int = 0, threads: int = 0) -> dict[str, Landed]:
    names = strike_names(policy)
    trial = Trial(policy, count * len(names), seed, threads)
    presses = [[_press(policy, name), _press(policy, CLASSIC[0])] for name in names for _ in range(count)]
    rally, results = Rally(trial, presses).run(0), {}
    for index, name in enumerate(names):
        strike = policy.clips[FIRST_BUTTON + policy.buttons.index(name)].info.strike
        side, part = strike.striker.split("_") if strike else ("", "")
        joint = HINGE_NAMES.index(f"{side}_{'elbow' if part in ('fist', 'elbow') else 'knee'}")
        own = slice(index * count, (index + 1) * count)
        rows: list[Floats] = [
            np.array(
                [first.seconds, [*starts, np.inf][1], first.result.speed, np.degrees(first.angles[joint])]
            )
            for (first, *_), starts in filter(all, zip(rally.landings[own], rally.starts[own], strict=True))
        ]
        if rows and np.isfinite(medians := np.median(rows, axis=0)).all():
            results[name] = Landed(*medians.tolist())
    return results
