"""The opponents of a tactician in training, with everyone's Elo rating."""

from collections.abc import Sequence

import numpy as np

from nakmuay.arrays import Ints
from nakmuay.sparring.config import LeagueConfig
from nakmuay.sparring.scripts import SCRIPTS
from nakmuay.sparring.sight import Decider
from nakmuay.sparring.tactics import Tactics

FIRST_RATING = 1000.0
DUMMY = 0
_RATING_STEP, _RATING_SCALE = 8.0, 400.0


class League:
    """Opponents are numbered: the dummy, the scripts, the rivals, and then his past selves."""

    def __init__(self, config: LeagueConfig, rivals: Sequence[Tactics]) -> None:
        self._config = config
        self._fixed: list[Decider] = [*(SCRIPTS[name] for name in ("dummy", *config.scripts)), *rivals]
        self.past: list[Tactics] = []
        self.rating = FIRST_RATING
        self.ratings = [FIRST_RATING] * len(self._fixed)

    def __getitem__(self, number: int) -> Decider:
        return [*self._fixed, *self.past][number]

    def admit(self, tactics: Tactics) -> None:
        self.past.append(tactics)
        self.ratings.append(self.rating)

    def draw(self, count: int, random: np.random.Generator) -> Ints:
        fixed = len(self._fixed)
        others = random.integers(min(DUMMY + 1, fixed - 1), fixed, count)
        selves = fixed + random.integers(max(len(self.past), 1), size=count)
        return np.where(random.random(count) < self._config.past_share * bool(self.past), selves, others)

    def record(self, opponent: int, result: float) -> None:
        """`result` is 1 for his win, 0.5 for a draw and 0 for a loss. The first script's rating is fixed."""
        if opponent == DUMMY:
            return
        expected = 1 / (1 + 10 ** ((self.ratings[opponent] - self.rating) / _RATING_SCALE))
        change = _RATING_STEP * (result - expected)
        self.rating += change
        self.ratings[opponent] -= change * (opponent != DUMMY + 1)
