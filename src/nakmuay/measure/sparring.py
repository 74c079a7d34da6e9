"""Many one-round bouts between two corners, at 500 Hz: who wins, and how each of them fights."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import stats

from nakmuay.arrays import Floats
from nakmuay.body.ring import CORNERS, Ring
from nakmuay.control.library import NO_FOOT
from nakmuay.errors import require_count
from nakmuay.measure.text_table import TextTable
from nakmuay.measure.trial import evaluation_random
from nakmuay.physics.cpu import CpuWorlds
from nakmuay.policy.policy import Policy
from nakmuay.sparring.contest import Contest
from nakmuay.sparring.pair import Pair
from nakmuay.sparring.referee import ROUND_SECONDS
from nakmuay.sparring.rewards import CROWDED_M, IN_RANGE_M
from nakmuay.sparring.sight import Choice, Decider, Sight
from nakmuay.sparring.task import DECISION_SECONDS

_RESAMPLES = 2000
_REGULAR_SHARE = 0.03


@dataclass(frozen=True)
class Estimate:
    """With its 95 % interval: Wilson's for wins, and otherwise from resampling the rounds."""

    value: float
    low: float
    high: float

    def text(self, scale: float = 1, digits: int = 1) -> str:
        return "{} ({} to {})".format(*(f"{scale * each:.{digits}f}" for each in vars(self).values()))


@dataclass(frozen=True)
class Showing:
    """Of one corner. Rates are for a minute of the round, and shares are of his strikes."""

    wins: Estimate
    strikes: Estimate
    clean: Estimate
    defences: Estimate
    falls: Estimate
    legs: Estimate
    combined: Estimate
    shares: dict[str, float]
    """Of each strike that he threw, the commonest first."""


@dataclass(frozen=True)
class Series:
    rounds: int
    red: Showing
    blue: Showing
    in_range: Estimate
    crowded: Estimate
    """These two are shares of the time."""
    counted_out: int
    stopped: int
    """These two are the rounds that ended early."""


@dataclass(frozen=True)
class Defenceless:
    """The same corner with every defence masked, which shows what they were worth."""

    decider: Decider

    def choose(self, sight: Sight, random: np.random.Generator) -> Choice:
        return self.decider.choose(replace(sight, may_press=sight.may_press & sight.library.strikes), random)


def pair_of(policy: Policy, rings: int, threads: int, blue: Policy | None = None) -> Pair:
    blue = blue or policy
    return Pair(CpuWorlds(Ring(policy.scene, blue.scene).compile(), rings, threads), policy, blue)


def series(
    deciders: tuple[Decider, Decider],
    policies: tuple[Policy, Policy],
    rounds: int = 40,
    round_seconds: float = ROUND_SECONDS,
    seed: int = 0,
    threads: int = 0,
) -> Series:
    pair = pair_of(policies[0], require_count("bouts", rounds, 2, 2000), threads, policies[1])
    contest, random = Contest(pair, deciders, 1, round_seconds), evaluation_random(seed)
    contest.reset(random)
    minutes, in_range, crowded = np.zeros((3, rounds))
    falls = pair.arena.falls.copy()
    while not contest.over:
        going = np.array([referee.phase != "over" for referee in contest.referees])
        contest.play_to_next_decision()
        for total, counted in (
            (minutes, True),
            (in_range, pair.distance <= IN_RANGE_M),
            (crowded, pair.distance < CROWDED_M),
        ):
            total += going * counted * DECISION_SECONDS / 60
        falls[going] = pair.arena.falls[going]
    cards, draws = (
        [referee.score for referee in contest.referees],
        random.integers(rounds, size=(_RESAMPLES, rounds)),
    )

    def ratio(counts: Floats, among: Floats) -> Estimate:
        resampled = counts[draws].sum(axis=1) / np.maximum(among[draws].sum(axis=1), 1e-9)
        return Estimate(
            float(counts.sum() / max(among.sum(), 1e-9)), *np.quantile(resampled, [0.025, 0.975]).tolist()
        )

    def showing(fighter: int) -> Showing:
        side, library, corner = pair.sides[fighter], pair.arena.controllers[fighter].library, CORNERS[fighter]
        thrown, won = side.thrown * library.strikes, sum(card.winner == corner for card in cards)
        strikes, each = thrown.sum(axis=1), thrown.sum(axis=0)
        return Showing(
            wins=Estimate(
                won / rounds, *map(float, stats.binomtest(won, rounds).proportion_ci(method="wilson"))
            ),
            strikes=ratio(strikes, minutes),
            clean=ratio(np.array([card.rounds[0].clean[corner] for card in cards]), minutes),
            defences=ratio(side.thrown.sum(axis=1) - strikes, minutes),
            falls=ratio(falls[:, fighter], minutes),
            legs=ratio(thrown[:, library.lifted_foot != NO_FOOT].sum(axis=1), strikes),
            combined=ratio(side.combined, strikes),
            shares={library.infos[c].name: float(each[c] / each.sum()) for c in np.argsort(-each) if each[c]},
        )

    early = (sum(card.ending == ending for card in cards) for ending in ("count", "stoppage"))
    return Series(rounds, showing(0), showing(1), ratio(in_range, minutes), ratio(crowded, minutes), *early)


def series_table(result: Series, red: str, blue: str) -> TextTable:
    def column(own: Showing) -> list[str]:
        return [
            own.wins.text(100, 0), own.strikes.text(), own.clean.text(), own.defences.text(),
            own.falls.text(digits=2), own.legs.text(100, 0), own.combined.text(100, 0),
            next((f"{name} {100 * share:.0f}" for name, share in own.shares.items()), "–"),
            str(sum(share >= _REGULAR_SHARE for share in own.shares.values())),
            result.in_range.text(100, 0), result.crowded.text(100, 0),
        ]  # fmt: skip

    names = (
        "Rounds won, %", "Strikes a minute", "Clean blows a minute", "Defences a minute", "Falls a minute",
        "Strikes with the legs, %", "Strikes in combinations, %", "Commonest strike, %",
        f"Techniques that are {_REGULAR_SHARE:.0%} of his strikes or more".replace("%", " %"),
        f"Time within {IN_RANGE_M} m, %", f"Time within {CROWDED_M} m, %",
    )  # fmt: skip
    early = f"{result.counted_out} ended by a count and {result.stopped} by a stoppage"
    title = f"{result.rounds} rounds, of which {early} (95 % intervals)"
    return TextTable(
        title, ("", red, blue), list(zip(names, column(result.red), column(result.blue), strict=True))
    )
