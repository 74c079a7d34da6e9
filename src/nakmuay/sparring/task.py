"""The tactician's task: many rings, each with an opponent from the league, that reset themselves."""

import dataclasses
from dataclasses import dataclass
from typing import Any

import numpy as np

from nakmuay import schema
from nakmuay.arena.blows import Blow
from nakmuay.arrays import Floats, Ints, Mask
from nakmuay.body.ring import Ring
from nakmuay.body.scene import TICK_SECONDS, use_the_quick_solver
from nakmuay.physics.cpu import CpuWorlds
from nakmuay.policy.policy import Policy
from nakmuay.sparring import rules
from nakmuay.sparring.config import LeagueConfig
from nakmuay.sparring.league import DUMMY, League
from nakmuay.sparring.pair import Pair
from nakmuay.sparring.rewards import Purse
from nakmuay.sparring.side import DECISION_TICKS
from nakmuay.sparring.tactics import Repertoire

DECISION_SECONDS = DECISION_TICKS * TICK_SECONDS


@dataclass(frozen=True)
class Turn:
    """Arrays have a row for each fighter who learns: every red one, and then the blue ones in the mirror."""

    terms: dict[str, Floats]
    """Not yet weighted."""
    fell: Mask
    """Either of the two. Waiting for him to get up would teach nothing, so the episode ends."""
    timed_out: Mask
    diverged: Mask


class SparringTask:
    def __init__(
        self, fighter: Policy, league: League, config: LeagueConfig, rings: int, seed: int, threads: int
    ) -> None:
        scene = dataclasses.replace(fighter.scene, physics_hz=config.physics_hz)
        use_the_quick_solver(spec := Ring(scene, scene).spec())
        self.pair = Pair(CpuWorlds(spec.compile(), rings, threads), fighter, fighter)
        self.random, self.warming_up = np.random.default_rng(seed), bool(config.dummy_steps)
        self._league, self._config, self._repertoire = league, config, Repertoire.of(fighter)
        self._purse, self._everyone = Purse(self.pair), self.pair.arena.worlds.everyone
        self._opponents, self._seconds_left = np.zeros(rings, int), np.zeros(rings)
        self._reset(self._everyone)
        # So that the rings do not all time out together.
        self._seconds_left *= self.random.random(rings)

    @property
    def _mirrored(self) -> int:
        """How many rings, counted from the first, are in the mirror."""
        return round(self._config.mirror_share * len(self._everyone)) * (not self.warming_up)

    def observe(self) -> tuple[Floats, Mask]:
        """The inputs, and the actions that are allowed."""
        red, blue = (side.sight() for side in self.pair.sides)
        sights, known = (
            (red, blue.of(self._everyone[: self._mirrored]))[: 1 + bool(self._mirrored)],
            self._repertoire,
        )
        return np.concatenate([*map(known.inputs, sights)]), np.concatenate([*map(known.allowed, sights)])

    def step(self, actions: Ints) -> Turn:
        pair, (red, blue), mirrored = self.pair, self.pair.sides, self._mirrored
        sight, rings = blue.sight(), len(self._everyone)
        red.carry_out(self._everyone, self._repertoire.choice(actions[:rings], sight.library))
        if mirrored:
            blue.carry_out(self._everyone[:mirrored], self._repertoire.choice(actions[rings:], sight.library))
        for opponent in np.unique(self._opponents[mirrored:]).tolist():
            ids = mirrored + np.flatnonzero(self._opponents[mirrored:] == opponent)
            blue.carry_out(ids, self._league[opponent].choose(sight.of(ids), self.random))
        pair.play_to_next_decision()

        self._seconds_left -= DECISION_SECONDS
        terms, falls = self._purse.settle(), pair.arena.falls > 0
        fell, diverged = np.asarray(falls.any(axis=1)), pair.arena.diverged.copy()
        timed_out = (self._seconds_left <= 0) & ~fell
        lead = self._purse.points[0] - self._purse.points[1]
        lead = np.where(fell, falls @ [-1, 1], np.sign(lead) * (np.abs(lead) >= rules.LEVEL_POINTS))
        ended = np.flatnonzero(fell | timed_out)
        for ring in ended[ended >= mirrored].tolist():
            self._league.record(int(self._opponents[ring]), (1 + float(lead[ring])) / 2)
        if ended.size:
            self._reset(ended)
        return Turn(
            {name: term.ravel()[: rings + mirrored] for name, term in terms.items()},
            *(np.resize(flags, rings + mirrored) for flags in (fell, timed_out, diverged)),
        )

    def snapshot(self) -> tuple[dict[str, Floats], dict[str, Any]]:
        """Live arrays, and facts that JSON can hold, from which `restore` carries on exactly."""
        own = {"opponents": self._opponents, "seconds_left": self._seconds_left}
        purse = {f"purse.{name}": array for name, array in self._purse.arrays().items()}
        blows = [[vars(blow) for blow in ring] for ring in self.pair.arena.blows]
        return self.pair.arrays() | purse | own, {"blows": blows, "random": self.random.bit_generator.state}

    def restore(self, arrays: dict[str, Floats], facts: dict[str, Any]) -> None:
        for name, live in self.snapshot()[0].items():
            live[...] = arrays[name]
        for live_blows, saved in zip(self.pair.arena.blows, facts["blows"], strict=True):
            live_blows[:] = [schema.build(Blow, blow) for blow in saved]
        self.random.bit_generator.state = facts["random"]
        self.pair.arena.refresh()

    def _reset(self, ids: Ints) -> None:
        self.pair.reset(ids, self.random)
        self._purse.reset(ids)
        self._seconds_left[ids] = self._config.episode_seconds
        self._opponents[ids] = DUMMY if self.warming_up else self._league.draw(len(ids), self.random)
