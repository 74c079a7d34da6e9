"""The clock, the bell and the count of one bout. The referee only watches, and never touches the physics."""

from collections.abc import Sequence

from nakmuay.arena.blows import Blow
from nakmuay.body.ring import CORNERS
from nakmuay.body.scene import TICK_SECONDS
from nakmuay.sparring import rules

ROUND_SECONDS, BREAK_SECONDS, COUNT_SECONDS = 60.0, 4.0, 10.0
FELLING_SECONDS = 2.0
"""A fall is a knockdown if it comes this soon after a clean blow."""
HELPLESS_SECONDS = 5.0
"""One who has been off balance for this long, as when he hangs on the ropes, counts as down."""


class Referee:
    def __init__(self, blows: list[Blow], rounds: int | None, round_seconds: float) -> None:
        """`blows` is the arena's live list."""
        self.rounds, self.round_seconds = rounds, round_seconds
        self.phase = "fight"
        """One of fight, count, break and over."""
        self._blows, self._seen = blows, 0
        self._judged: list[list[int]] = [[]]
        """For each round, where those of `blows` are that landed while they were to fight."""
        self._knockdowns: list[dict[str, int]] = [dict.fromkeys(CORNERS, 0)]
        self._round_ticks = self._break_ticks = 0
        self._floored_ticks = dict.fromkeys(CORNERS, 0)
        self._staggering_ticks = dict.fromkeys(CORNERS, 0)
        self._beaten: list[str] = []
        self._ending: str | None = None

    @property
    def round(self) -> int:
        """Counted from 1."""
        return len(self._judged)

    @property
    def clock(self) -> float:
        """Seconds since the round began."""
        return self._round_ticks * TICK_SECONDS

    @property
    def count(self) -> float:
        """For how many seconds a fighter has been off his feet."""
        return max(self._floored_ticks.values()) * TICK_SECONDS

    @property
    def score(self) -> rules.Scorecard:
        rounds = tuple(
            rules.judge_round([self._blows[index] for index in judged], knockdowns)
            for judged, knockdowns in zip(self._judged, self._knockdowns, strict=True)
        )
        marks = {corner: sum(each.marks[corner] for each in rounds) for corner in CORNERS}
        behind = [corner for corner in CORNERS if marks[corner] < max(marks.values())]
        losers = behind if self._ending == "decision" else self._beaten
        winner = CORNERS[1 - CORNERS.index(losers[0])] if len(losers) == 1 else None
        return rules.Scorecard(rounds, marks, self._wear(), winner, self._ending)

    def watch(self, seconds: float, floored: Sequence[bool], staggering: Sequence[bool]) -> None:
        """Call after every tick, with the arena's time, who is down or rising, and who is off balance."""
        if self._ending:
            return
        if self.phase == "fight":
            self._judged[-1] += range(self._seen, len(self._blows))
        self._seen = len(self._blows)
        lately = [self._blows[index] for index in self._judged[-1][-8:]]
        lately = [blow for blow in lately if blow.clean and seconds - blow.time <= FELLING_SECONDS]
        for corner, other, down, shaky in zip(CORNERS, CORNERS[::-1], floored, staggering, strict=True):
            self._staggering_ticks[corner] = (self._staggering_ticks[corner] + 1) * (shaky and not down)
            helpless = self._staggering_ticks[corner] > round(HELPLESS_SECONDS / TICK_SECONDS)
            self._floored_ticks[corner] = (self._floored_ticks[corner] + 1) * (down or helpless)
            if self._floored_ticks[corner] == 1 and any(blow.who == other for blow in lately):
                self._knockdowns[-1][other] += 1

        counting = self.count > 0
        if self.count >= COUNT_SECONDS - 1e-9:
            self._ending = "count"
            self._beaten = [
                c for c, ticks in self._floored_ticks.items() if ticks * TICK_SECONDS == self.count
            ]
        elif self.rounds and lately and (worn := [c for c, wear in self._wear().items() if wear >= 1]):
            self._ending, self._beaten = "stoppage", worn
        else:
            self._keep_time(counting)
        self.phase = (
            "over" if self._ending else "count" if counting else "break" if self._break_ticks else "fight"
        )

    def _keep_time(self, counting: bool) -> None:
        """The bell saves nobody: it waits until the count is over."""
        if self._break_ticks:
            self._break_ticks = max(self._break_ticks - 1, counting)
            if not self._break_ticks:
                self._round_ticks = 0
                self._judged.append([])
                self._knockdowns.append(dict.fromkeys(CORNERS, 0))
            return
        last_tick = round(self.round_seconds / TICK_SECONDS) if self.rounds else None
        self._round_ticks += self._round_ticks != last_tick
        if self._round_ticks == last_tick and not counting:
            if self.round == self.rounds:
                self._ending = "decision"
            else:
                self._break_ticks = round(BREAK_SECONDS / TICK_SECONDS)

    def _wear(self) -> dict[str, float]:
        judged = [self._blows[index] for indices in self._judged for index in indices]
        return {corner: float(sum(rules.wear(b) for b in judged if b.who != corner)) for corner in CORNERS}
