"""Refereed bouts, one in each ring. `Bout`, the PettingZoo environment and the measures all run on this."""

from collections.abc import Sequence

import numpy as np

from nakmuay.arrays import Floats, Mask
from nakmuay.control.command import Command
from nakmuay.errors import require_count, require_number
from nakmuay.physics.worlds import Watcher
from nakmuay.sparring.pair import Pair
from nakmuay.sparring.referee import Referee
from nakmuay.sparring.side import DECISION_TICKS
from nakmuay.sparring.sight import Decider


class Contest:
    def __init__(
        self, pair: Pair, deciders: Sequence[Decider | None], rounds: int | None, round_seconds: float
    ) -> None:
        """A fighter without a decider is commanded by the caller. Reset it before the first tick."""
        self.pair, self._deciders = pair, deciders
        self._rounds = None if rounds is None else require_count("rounds", rounds, 1, 1000)
        self._round_seconds = require_number("round_seconds", round_seconds, 1, 3600)

    def reset(self, random: np.random.Generator) -> None:
        self._random, self._ticks, arena = random, 0, self.pair.arena
        self.pair.reset(arena.worlds.everyone, random)
        self.referees = [Referee(blows, self._rounds, self._round_seconds) for blows in arena.blows]

    @property
    def deciding(self) -> bool:
        """Whether the corners are asked before the coming tick."""
        return self._ticks % DECISION_TICKS == 0

    @property
    def fighting(self) -> Mask:
        return np.array([referee.phase == "fight" for referee in self.referees])

    @property
    def over(self) -> bool:
        return all(referee.phase == "over" for referee in self.referees)

    def decide(self) -> None:
        """Call before a tick, when `deciding`."""
        fighting, apart = np.flatnonzero(self.fighting), np.flatnonzero(~self.fighting)
        for side, decider in zip(self.pair.sides, self._deciders, strict=True):
            if decider and fighting.size:
                side.carry_out(fighting, decider.choose(side.sight().of(fighting), self._random))
            if apart.size:
                side.stand_off(apart)

    def tick(self, *actions: Floats, watcher: Watcher | None = None) -> None:
        pair, arena, was_fighting = self.pair, self.pair.arena, self.fighting
        pair.tick(*actions, watcher=watcher)
        self._ticks += 1
        if self.deciding:
            pair.glance()
        floored = pair.floored
        for referee, seconds, down, staggering in zip(
            self.referees, arena.seconds.tolist(), floored.tolist(), pair.staggering.tolist(), strict=True
        ):
            referee.watch(seconds, down, staggering)
        resumed = np.flatnonzero(self.fighting & ~was_fighting)
        for fighter in range(2):
            if floored[:, fighter].any():
                arena.command(np.flatnonzero(floored[:, fighter]), Command(get_up=True), fighter)
            if resumed.size:
                arena.command(resumed, Command(stick=np.zeros(2), turn=0.0), fighter)

    def play_to_next_decision(self) -> None:
        self.decide()
        for _ in range(DECISION_TICKS):
            self.tick()
