"""What the judges make of blows and knockdowns. docs/bout.md has the rules in words."""

from collections.abc import Sequence
from dataclasses import dataclass

from nakmuay.arena.blows import Blow
from nakmuay.body.ring import CORNERS

POINTS_WITH = {"fist": 1.0, "elbow": 1.2, "sole": 1.2, "knee": 1.6, "shin": 1.8, "instep": 1.8}
POINTS_ON = {"head": 1.25, "trunk": 1.0, "thigh": 0.8}
SOLID_N_S = 25.0
"""A blow with this impulse is worth its points. One with none is worth half, and none is worth over 1.5."""
WEAR_ON = {"head": 3.0, "trunk": 1.0, "thigh": 1.0}
HARD_N_S, STOPPING_WEAR_N_S = 12.0, 900.0
LEVEL_POINTS = 0.5
"""A round is even if the points differ by less."""
WINNING_MARK, LOWEST_MARK = 10, 7


def points(blow: Blow) -> float:
    if not blow.clean:
        return 0.0
    return POINTS_WITH[blow.limb] * POINTS_ON[blow.where] * (1 + min(blow.impulse / SOLID_N_S, 2)) / 2


def wear(blow: Blow) -> float:
    """The share that this blow takes of all that a fighter can stand."""
    return WEAR_ON[blow.where] * max(blow.impulse - HARD_N_S, 0) / STOPPING_WEAR_N_S if blow.clean else 0.0


@dataclass(frozen=True)
class RoundScore:
    """Each field is by corner, and counts what that corner did to the other."""

    marks: dict[str, int]
    """On the ten-point system."""
    points: dict[str, float]
    clean: dict[str, int]
    knockdowns: dict[str, int]


@dataclass(frozen=True)
class Scorecard:
    rounds: tuple[RoundScore, ...]
    """The last may still be under way."""
    marks: dict[str, int]
    """Over all of them."""
    wear: dict[str, float]
    """How worn down each is, from 0. At 1 the referee stops the bout."""
    winner: str | None
    """None until the bout is over, and for a draw."""
    ending: str | None
    """Once it is over: decision, count or stoppage."""


def judge_round(blows: Sequence[Blow], knockdowns: dict[str, int]) -> RoundScore:
    own = {corner: [blow for blow in blows if blow.who == corner and blow.clean] for corner in CORNERS}
    earned = {corner: float(sum(map(points, landed))) for corner, landed in own.items()}

    def mark(corner: str, other: str) -> int:
        if behind := knockdowns[other] - knockdowns[corner]:
            return WINNING_MARK if behind < 0 else max(WINNING_MARK - 1 - behind, LOWEST_MARK)
        return WINNING_MARK - (earned[other] - earned[corner] >= LEVEL_POINTS)

    marks = {corner: mark(corner, other) for corner, other in (CORNERS, CORNERS[::-1])}
    return RoundScore(marks, earned, {corner: len(own[corner]) for corner in CORNERS}, dict(knockdowns))
