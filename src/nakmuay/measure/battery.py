"""Every measure of a policy, in one report."""

import functools
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from nakmuay.body.muscles import MUSCLE_BODIES
from nakmuay.measure import balance, staying_up
from nakmuay.measure.exchange import Exchange, exchange
from nakmuay.measure.exertion import Energy, Limits, exertion_trials
from nakmuay.measure.flow import (
    CLASSIC,
    Flow,
    Landed,
    Thrown,
    aim_trials,
    flow_trials,
    landing_trials,
    strike_names,
)
from nakmuay.measure.footwork import Walk, walk_trials
from nakmuay.measure.precision import Precision, compare_precision
from nakmuay.measure.techniques import (
    Presses,
    TechniqueResult,
    punch_trials,
    random_presses,
    technique_trials,
)
from nakmuay.policy.file import find_policy, load_full_precision, load_policy

FORMAT = 1
Section = Literal[
    "stance",
    "shoves",
    "cubes",
    "forecast",
    "techniques",
    "presses",
    "flow",
    "aim",
    "footwork",
    "play",
    "rising",
    "exchange",
    "energy",
    "limits",
    "precision",
]
SECTIONS: tuple[Section, ...] = get_args(Section)
SHOVE_NEWTONS = (260, 450, 600)
_SECTION_OF = {"punches": "presses", "landings": "flow", "dashes": "play"}
"""The parts of a report that are asked for under another's name."""


@dataclass(frozen=True)
class Report:
    """A section is None where it was not asked for, or does not apply to the policy."""

    policy: str
    body: str
    seed: int
    quick: bool
    stance: balance.QuietStance | None = None
    shoves: tuple[balance.Shoved, ...] | None = None
    cubes: balance.Cubes | None = None
    forecast: balance.Knockdowns | None = None
    techniques: dict[str, TechniqueResult] | None = None
    punches: Presses | None = None
    presses: Presses | None = None
    flow: Flow | None = None
    landings: dict[str, Landed] | None = None
    aim: dict[str, Thrown] | None = None
    footwork: dict[str, Walk] | None = None
    dashes: dict[str, staying_up.Falls] | None = None
    play: staying_up.FreePlay | None = None
    rising: staying_up.GettingUp | None = None
    exchange: Exchange | None = None
    energy: Energy | None = None
    limits: Limits | None = None
    precision: Precision | None = None
    format: int = FORMAT


def evaluate(
    policy_name: str | Path | None = None,
    body: str | None = None,
    sections: Collection[Section] = SECTIONS,
    quick: bool = False,
    seed: int = 0,
    threads: int = 0,
    announce: Callable[[str], None] = lambda _: None,
) -> Report:
    """`quick` takes fewer and shorter trials, for a first look; published figures do not use it."""
    policy = load_policy(policy_name, body)
    path = find_policy(policy_name, policy.body)
    full = load_full_precision(path) if "precision" in sections else None
    shoves, repeats, presses = (16, 1, 10) if quick else (160, 10, 200)

    def throw(name: str) -> TechniqueResult:
        announce(name)
        return technique_trials(policy, name, repeats, seed, threads)

    jobs = {
        "stance": lambda: balance.quiet_stance(policy, 1 if quick else 4, 10 if quick else 60, seed, threads),
        "shoves": lambda: tuple(
            balance.shove_trials(policy, n, shoves, seed, threads) for n in SHOVE_NEWTONS
        ),
        "cubes": lambda: balance.cube_trials(policy, 8 if quick else 40, seed, threads),
        "forecast": lambda: balance.knockdown_trials(policy, shoves, seed, threads),
    }
    if policy.buttons:
        jobs["techniques"] = lambda: {name: throw(name) for name in policy.buttons}
        jobs["punches"] = lambda: punch_trials(policy, seed, threads)
        jobs["presses"] = lambda: random_presses(policy, 4, presses, seed, threads)
    few = 4 if quick else 40
    if policy.settings.flow:
        jobs["aim"] = lambda: {
            name: aim_trials(policy, name, few, seed, threads) for name in strike_names(policy)
        }
    if policy.settings.flow and set(CLASSIC) <= set(policy.buttons):
        jobs["flow"] = lambda: flow_trials(policy, few, seed, threads)
        jobs["landings"] = lambda: landing_trials(policy, 1 if quick else 5, seed, threads)
    if policy.rising:
        jobs["rising"] = lambda: staying_up.getting_up(policy, 8 if quick else 120, seed, threads)
    if "footwork" in policy.skills:
        if policy.dashes:
            jobs["dashes"] = lambda: staying_up.dash_trials(policy, 2 if quick else 30, seed, threads)
        jobs["play"] = lambda: staying_up.free_play(policy, *((1, 6) if quick else (30, 30)), seed, threads)
        jobs["footwork"] = lambda: walk_trials(policy, 1 if quick else 8, seed, threads)
        if any(clip.info.strike for clip in policy.clips):
            jobs["exchange"] = lambda: exchange(policy, 20 if quick else 1200, seed, threads)
    exertion = functools.cache(lambda: exertion_trials(policy, 1 if quick else 4, seed, threads))
    if policy.body in MUSCLE_BODIES:
        jobs["energy"] = lambda: exertion().energy
    jobs["limits"] = lambda: exertion().limits
    if full:
        jobs["precision"] = lambda: compare_precision(policy, full, seed, threads)

    results = {}
    for name, job in jobs.items():
        if _SECTION_OF.get(name, name) in sections:
            announce(name)
            results[name] = job()
    return Report(path.name, policy.body, seed, quick, **results)
