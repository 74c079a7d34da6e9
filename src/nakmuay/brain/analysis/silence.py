"""Hold neurons at rest, and see what breaks. See docs/brain.md."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from nakmuay.arena.arena import Arena
from nakmuay.arrays import Floats, Ints
from nakmuay.brain.analysis.signals import Table, rounded
from nakmuay.brain.events import Event, begin_event, fork
from nakmuay.control.strike import StrikeResult
from nakmuay.measure.trial import AFTERMATH_SECONDS, Trial
from nakmuay.policy.policy import Policy

COUNTS = (10, 40, 160)
BASELINE, OWN, OTHER, RANDOM, FLOOR = "baseline", "own", "other", "random", "floor"

_SWEEP_TICKS = 15
"""How often the fallen are taken out. A body on the floor has many contacts, and nothing more to tell."""
_MOST_MOVES_IN_FULL = 18


@dataclass(frozen=True)
class Study:
    name: str
    starts: int
    """Trials of each move in each condition."""
    starts_per_pair: int
    """Trials of every move without every other move's neurons. With 0, each start takes one other in turn."""

    def sized_for(self, moves: int) -> "Study":
        """With many moves each gets fewer trials, so that the time and the pooled counts change little."""
        share = min(1.0, _MOST_MOVES_IN_FULL / moves)
        per_pair = self.starts_per_pair and max(1, round(self.starts_per_pair * share**2))
        return Study(self.name, max(1, round(self.starts * share)), per_pair)


STUDIES = {"quick": Study("quick", 4, 0), "full": Study("full", 10, 3)}


@dataclass(frozen=True)
class Throw:
    """One trial. `move` and `source`, whose neurons are held, are indices of events."""

    move: int
    start: int
    condition: str
    neurons: Ints
    source: int | None = None


@dataclass(frozen=True)
class Outcome:
    throw: Throw
    fell: bool
    strike: StrikeResult | None


def plan_throws(study: Study, ranked: Sequence[Ints], width: int, move: int, seed: int) -> Iterator[Throw]:
    """Every trial of one move. `ranked` holds each move's neurons, the most responsive first."""
    random = np.random.default_rng([seed, move])
    others = [(move + step) % len(ranked) for step in range(1, len(ranked))]
    for start in range(study.starts):
        yield Throw(move, start, BASELINE, np.arange(0))
        yield Throw(move, start, FLOOR, np.arange(width))
        if study.starts_per_pair:
            sources = others if start < study.starts_per_pair else []
        else:
            # Spread out, because neighbours in the list of buttons tend to be kin.
            sources = others[(2 * start + 1) * len(others) // (2 * study.starts) :][:1]
        for count in clipped_counts(width):
            yield Throw(move, start, OWN, ranked[move][:count], move)
            yield Throw(move, start, RANDOM, random.choice(width, count, replace=False))
            yield from (Throw(move, start, OTHER, ranked[source][:count], source) for source in sources)


def clipped_counts(width: int) -> list[int]:
    return sorted({min(count, width) for count in COUNTS})


def held_levels(throws: Sequence[Throw], rest_mean: Floats) -> Floats:
    """(throws, width): a neuron's resting level where it is held, and NaN where it is free."""
    levels = np.full((len(throws), len(rest_mean)), np.nan, np.float32)
    for row, throw in zip(levels, throws, strict=True):
        row[throw.neurons] = rest_mean[throw.neurons]
    return levels


def silence(
    policy: Policy,
    moves: Sequence[Event],
    results: Table,
    study: Study,
    threads: int = 0,
    announce: Callable[[str], None] = lambda _: None,
) -> Table:
    """Run the study on the layer that `results` is about, from starts that did not choose the neurons."""
    layer, seed, study = results["layers"][results["layer"]], results["seed"], study.sized_for(len(moves))
    number, rest_mean = int(results["layer"].removeprefix("actor_")), np.array(layer["rest_mean"])
    ranked = [np.array(layer["top_neurons"][move.name]) for move in moves]
    starts = Trial(policy, study.starts, 2 * seed + 1, threads).arena
    outcomes: list[Outcome] = []
    for index, move in enumerate(moves):
        announce(f"Silencing: {move.label} ({index + 1} of {len(moves)})")
        throws = list(plan_throws(study, ranked, layer["width"], index, seed))
        arena = fork(starts, np.array([throw.start for throw in throws]), threads)
        outcomes += _run(policy, arena, move, throws, number, held_levels(throws, rest_mean), threads)
    return tabulate(outcomes, [move.name for move in moves], layer["width"], study)


def _run(
    policy: Policy, arena: Arena, move: Event, throws: list[Throw], layer: int, held: Floats,
    threads: int,
) -> Iterator[Outcome]:  # fmt: skip
    begin_event(arena, move)
    for tick in range(move.watched_ticks):
        arena.step(policy.act(arena.controller.observation(), {layer: held}))
        down, last = arena.falls[:, 0] > 0, tick == move.watched_ticks - 1
        if last or (tick % _SWEEP_TICKS == 0 and down.any()):
            for world in np.flatnonzero(down | last).tolist():
                yield Outcome(throws[world], bool(down[world]), arena.controller.scorer.result(world))
            standing = np.flatnonzero(~down)
            if last or not standing.size:
                return
            throws, held = [throws[world] for world in standing], held[standing]
            arena = fork(arena, standing, threads)


def tabulate(outcomes: Sequence[Outcome], names: Sequence[str], width: int, study: Study) -> Table:
    counts = clipped_counts(width)

    def scores(among: Sequence[Outcome], condition: str) -> list[Table]:
        chosen = [outcome for outcome in among if outcome.throw.condition == condition]
        return [score([o for o in chosen if len(o.throw.neurons) == count]) for count in counts]

    def conditions(among: Sequence[Outcome]) -> Table:
        ends = {end: score([o for o in among if o.throw.condition == end]) for end in (BASELINE, FLOOR)}
        return ends | {condition: scores(among, condition) for condition in (OWN, OTHER, RANDOM)}

    moves = {}
    for index, name in enumerate(names):
        thrown = [outcome for outcome in outcomes if outcome.throw.move == index]
        lent = [outcome for outcome in outcomes if outcome.throw.source == index]
        moves[name] = conditions(thrown) | {"on_others": scores(lent, OTHER)}
        if study.starts_per_pair:
            moves[name]["on_each"] = {
                other: scores([o for o in lent if o.throw.move == column], OWN if column == index else OTHER)
                for column, other in enumerate(names)
            }
    return {
        "study": study.name,
        "starts": study.starts,
        "counts": counts,
        "trials": len(outcomes),
        "watched_seconds_after": AFTERMATH_SECONDS,
        "pooled": conditions(outcomes),
        "moves": moves,
    }


def score(outcomes: Sequence[Outcome]) -> Table:
    """Misses and speeds are medians, over the trials that were strikes."""
    strikes = [outcome.strike for outcome in outcomes if outcome.strike]
    return {
        "trials": len(outcomes),
        "falls": sum(outcome.fell for outcome in outcomes),
        "strikes": len(strikes),
        "hits": sum(strike.hit for strike in strikes),
        "successes": sum(not o.fell and (o.strike is None or o.strike.hit) for o in outcomes),
        "miss_cm": rounded(np.median([100 * strike.miss for strike in strikes])) if strikes else None,
        "speed_m_s": rounded(np.median([strike.speed for strike in strikes])) if strikes else None,
    }
