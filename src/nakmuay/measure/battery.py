"""Every measure of a policy, in one report."""

import functools
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from nakmuay.body.muscles import MUSCLE_BODIES
from nakmuay.measure import balance
from nakmuay.measure.exchange import Exchange, exchange
from nakmuay.measure.exertion import Energy, Limits, exertion_trials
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
    "footwork",
    "exchange",
    "energy",
    "limits",
    "precision",
]
SECTIONS: tuple[Section, ...] = get_args(Section)
SHOVE_NEWTONS = (260, 450, 600)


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
    footwork: dict[str, Walk] | None = None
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
    if "footwork" in policy.skills:
        jobs["footwork"] = lambda: walk_trials(policy, 1 if quick else 8, seed, threads)
        if any(clip.info.strike for clip in policy.clips):
            jobs["exchange"] = lambda: exchange(policy, 20 if quick else 600, seed)
    exertion = functools.cache(lambda: exertion_trials(policy, 1 if quick else 4, seed, threads))
    if policy.body in MUSCLE_BODIES:
        jobs["energy"] = lambda: exertion().energy
    jobs["limits"] = lambda: exertion().limits
    if full:
        jobs["precision"] = lambda: compare_precision(policy, full, seed, threads)

    results = {}
    for name, job in jobs.items():
        if name.replace("punches", "presses") in sections:
            announce(name)
            results[name] = job()
    return Report(path.name, policy.body, seed, quick, **results)
